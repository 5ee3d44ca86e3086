// A point as a button: its thumbnail or caption. Hovering lights it in the views, and clicking inspects it.
import { el } from "./dom.js";
import { css } from "./palette.js";
import { arrowKeys } from "./roving.js";
import { gallery, thumbnail } from "./thumbnails.js";

/** The values that an item shows. Whoever lists items lists them again when one changes. */
export const ITEM_KEYS = ["legend", "captions", "sheet"];

export function captionOf(scene, { captions }, point) {
  return captions?.(point) ?? `row ${scene.rows[point]}`;
}

export function itemGroup(selector, scene, store, ariaLabel, items) {
  return gallery(scene, store.values, arrowKeys(el(selector, { role: "group", ariaLabel }, items)));
}

/** A thumbnail if the run has them, else a caption. */
export function tile(scene, store, point) {
  const face = thumbnail(scene, point) ?? el("span.name", {}, captionOf(scene, store.values, point));
  return item(scene.sprite ? "button.tile.pictured" : "button.tile", scene, store, point, face);
}

export function listLine(scene, store, point, note) {
  const caption = el("span.name", {}, captionOf(scene, store.values, point));
  return item(
    "button.line",
    scene,
    store,
    point,
    thumbnail(scene, point),
    el("span.text", {}, caption, el("span.note", {}, note)),
  );
}

function item(selector, scene, store, point, ...children) {
  const { legend } = store.values;
  const row = scene.rows[point];
  const title = [...new Set([captionOf(scene, store.values, point), `row ${row}`])].join(", ");
  const [light, unlight] = [point, undefined].map((hover) => () => store.set({ hover }));
  const button = el(
    selector,
    { title, value: row, onpointermove: light, onpointerleave: unlight, onfocus: light, onblur: unlight },
    ...children,
  );
  button.onclick = () => store.set({ row, hover: undefined, panel: "point" });
  if (legend) button.style.setProperty("--color", css(legend.colors[legend.codes[point]]));
  return button;
}
