// One point: its picture and metadata, and its true neighbours over those that each projection gives it.
import { el, fill } from "./dom.js";
import { KEY_HELP } from "./gestures.js";
import { ITEM_KEYS, captionOf, itemGroup, tile } from "./items.js";
import { gallery, thumbnail } from "./thumbnails.js";

export function inspectorPage(scene, store) {
  const page = el("div.inspector");
  store.watch(["details", ...ITEM_KEYS], ({ details }) => {
    const focused = page.contains(document.activeElement);
    fill(page, details ? [facts(scene, store.values, details), neighborTable(scene, store, details)] : help());
    // Walking from neighbour to neighbour must not lose the keyboard's place.
    if (focused) page.querySelector(".facts")?.focus();
  });
  return page;
}

function help() {
  return el(
    "div.help",
    {},
    el("p.lead", {}, "Hover over a point to light its true neighbours in every view. Click to keep it here."),
    el("p", {}, "Drag to pan, scroll to zoom, Shift-drag to lasso."),
    el("p", {}, `In a view: ${KEY_HELP}`),
  );
}

function facts(scene, values, { point, metadata }) {
  const entries = metadata.flatMap(([name, value]) => [el("dt", { title: name }, name), el("dd", {}, value)]);
  const caption = captionOf(scene, values, point);
  const text = el("div", {}, el("h3", { title: caption }, caption), el("dl", {}, entries));
  return el(
    "div.facts",
    { tabIndex: 0, ariaLive: "polite" },
    scene.sprite && gallery(scene, values, el("div.portrait", {}, thumbnail(scene, point))),
    text,
  );
}

/** With two runs their lines alternate, so that like lies over like. */
function neighborTable(scene, store, { sides }) {
  const line = (title, side, note, neighbors = [], fault = "") => {
    const run = scene.pair && scene.names[side];
    const heading = el(
      "div.heading",
      {},
      el("b", { title: run || title }, title, run && el("span.run", {}, run)),
      el("span.note", {}, note),
    );
    const tiles = neighbors.map((neighbor) => neighborTile(scene, store, neighbor, fault));
    return [heading, itemGroup("div.tiles", scene, store, run ? `${title} of ${run}` : title, tiles)];
  };
  const faults = (neighbors) => `${neighbors.filter((neighbor) => !neighbor.agrees).length} of ${neighbors.length}`;

  const trueLines = sides.flatMap((lists, side) => {
    const title = !scene.sides[side].hasGraph ? "Reduced vectors" : scene.pair ? "True" : "True neighbours";
    if (!lists) return line(title, side, "lacks this item");
    const note = scene.pair && sides[1] ? `${faults(lists.true)} only in this run` : "nearest first";
    return line(title, side, note, lists.true, "a neighbour in this run only");
  });
  const drawnLines = scene.projections.flatMap(({ title }, projection) =>
    sides.flatMap((lists, side) => {
      const neighbors = lists?.drawn[projection];
      return neighbors ? line(title, side, `${faults(neighbors)} false`, neighbors, "not a true neighbour") : [];
    }),
  );
  return el("div.neighbors", {}, trueLines, drawnLines);
}

function neighborTile(scene, store, { point, row, agrees }, fault) {
  const button =
    point >= 0
      ? tile(scene, store, point)
      : el(
          "button.tile",
          { disabled: true, title: `row ${row} of ${scene.names[1]}` },
          el("span.name", {}, `row ${row}`),
        );
  if (!agrees) {
    button.classList.add("false");
    button.title += `: ${fault}`;
  }
  button.ariaLabel = button.title;
  return button;
}
