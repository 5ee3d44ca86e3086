// A point on the page: its caption, its colour, and what pointing at it and choosing it do.
import { el } from "./dom.js";
import { css } from "./theme.js";

/** The values that an item shows. Whoever lists items lists them again when one changes. */
export const ITEM_KEYS = ["coloring", "captions"];

export function captionOf({ captions }, point) {
  if (!captions) return "";
  return (captions.name === "row" ? "row " : "") + captions.text(point);
}

export const colorOf = ({ coloring }, point) => coloring.colors[coloring.shades[point]];

/** Keep a point in the inspector, or none. Back returns to the one before. */
export function choose(scene, store, point) {
  const { point: before, visited = [] } = store.values;
  if (point === undefined || before === undefined || point === before) return store.set({ point });
  scene.host.link?.keep(store.values);
  return store.set({ point, visited: [...visited, before] });
}

/** Hovering over the element lights the point in the views, and clicking inspects it. */
export function standFor(element, scene, store, point) {
  const [light, unlight] = [point, undefined].map((hover) => () => store.set({ hover }));
  Object.assign(element, { point, onpointermove: light, onpointerleave: unlight, onfocus: light, onblur: unlight });
  element.onclick = () => {
    choose(scene, store, point);
    unlight();
  };
  element.style.setProperty("--color", css(colorOf(store.values, point)));
  return element;
}

export function tile(scene, store, point, ...children) {
  const title = captionOf(store.values, point).slice(0, 300);
  const button = el("button.tile", { title, ariaLabel: title }, store.values.pictures.element(point), ...children);
  return standFor(button, scene, store, point);
}

export function swatch(color) {
  const element = el("span.swatch");
  element.style.color = css(color);
  return element;
}
