// The lassoed or matching points: what they are made of, a sample of them, and their CSV.
import { bar, count, el, fill, plural } from "./dom.js";
import { ITEM_KEYS, itemGroup, tile } from "./items.js";
import { countByEntry, swatch } from "./legend.js";
import { css } from "./palette.js";

const SAMPLE = 120;

export function selectionPage(scene, store) {
  const page = el("div.selection");
  store.watch(["selection", ...ITEM_KEYS], ({ selection, legend }) => {
    if (!selection || !legend) {
      return fill(
        page,
        el(
          "div.help",
          {},
          el("p.lead", {}, "Shift-drag around points in one view, or search, to see where they lie in the others."),
        ),
      );
    }
    const onclick = () => download(scene, selection).catch((error) => store.set({ notice: error.message }));
    const actions = el(
      "div.actions",
      {},
      el("h3", {}, plural(selection.length, "point")),
      el("button.primary", { onclick, disabled: !selection.length }, "Download CSV"),
      el("button", { onclick: () => store.set({ lasso: undefined, search: undefined }) }, "Clear"),
    );
    // The selection is in drawing order, which is shuffled.
    const sample = Array.from(selection.slice(0, SAMPLE), (point) => tile(scene, store, point));
    const note = selection.length > SAMPLE && el("p.note", {}, `A sample of ${SAMPLE}`);
    fill(
      page,
      el("div.facts", {}, el("div", {}, actions, breakdown(legend, selection))),
      el("div.sample", {}, note, itemGroup("div.tiles", scene, store, "Selected points", sample)),
    );
  });
  return page;
}

function breakdown(legend, selection) {
  const present = [...countByEntry(legend, selection).entries()].filter(([, size]) => size);
  if (!legend.ordered) present.sort((a, b) => b[1] - a[1]);
  const lines = present.map(([code, size]) => {
    const [name, color] = [legend.names[code], legend.colors[code]];
    return el(
      "li",
      {},
      swatch(color),
      el("span.name", { title: name }, name),
      bar(size / selection.length, css(color)),
      el("span.note", {}, count(size)),
    );
  });
  return el("ul.breakdown", {}, lines);
}

async function download(scene, selection) {
  const chosen = new Uint8Array(scene.size);
  for (const point of selection) chosen[point] = 1;
  const href = URL.createObjectURL(await scene.askForFile("table", chosen));
  el("a", { href, download: `${scene.names[0]}-selection.csv` }).click();
  URL.revokeObjectURL(href);
}
