// The menus for colours and captions, and the legend that filters.
import { count, el, field, fill, options } from "./dom.js";
import { css } from "./palette.js";
import { arrowKeys } from "./roving.js";

export function legendSection(scene, store) {
  const menu = (key, ...more) => {
    const select = el("select", { onchange: () => store.set({ [key]: select.value }) }, named(scene.columns), more);
    store.watch([key], (values) => (select.value = values[key]));
    return select;
  };
  const components = el("optgroup", { label: "Principal components" }, named(scene.componentColumns));
  const entries = arrowKeys(el("div.legend", { role: "group", ariaLabel: "Legend" }));
  const status = el("p.filter");

  store.watch(["legend"], ({ legend }) => legend && fill(entries, legendEntries(legend, store)));
  store.watch(["legend", "filter", "shown"], ({ legend, filter, shown }) => {
    const hidden = hiddenIn(legend, filter);
    [...entries.children].forEach((entry, code) => (entry.ariaPressed = !hidden.includes(code)));
    const showAll = el("button.quiet", { onclick: () => store.set({ filter: undefined }) }, "Show all");
    if (filter && shown) fill(status, el("span", {}, `${count(shown.length)} shown, by ${filter.column}`), showAll);
    else fill(status, "Click to hide, Shift-click to show alone");
  });
  return el(
    "section.colors",
    {},
    field("Caption", menu("caption")),
    field("Colour by", menu("color", components)),
    entries,
    status,
  );
}

export function countByEntry({ names, codes }, points = codes.keys()) {
  const counts = names.map(() => 0);
  for (const point of points) counts[codes[point]]++;
  return counts;
}

export function swatch(color) {
  const element = el("span.swatch");
  element.style.color = css(color);
  return element;
}

const named = (columns) => options(columns.map((name) => [name, name]));
const hiddenIn = (legend, filter) => (filter && filter.column === legend?.column ? filter.hidden : []);

function legendEntries(legend, store) {
  const counts = countByEntry(legend);
  const toggle = (code, alone) => {
    const before = hiddenIn(legend, store.values.filter);
    const flipped = before.includes(code) ? before.filter((other) => other !== code) : [...before, code];
    const hidden = alone ? [...counts.keys()].filter((other) => other !== code) : flipped;
    store.set({ filter: hidden.length ? { column: legend.column, hidden } : undefined });
  };
  return legend.names.map((name, code) =>
    el(
      "button",
      { title: name, onclick: (event) => toggle(code, event.shiftKey) },
      swatch(legend.colors[code]),
      el("span.name", {}, name),
      el("span.note", {}, count(counts[code])),
    ),
  );
}
