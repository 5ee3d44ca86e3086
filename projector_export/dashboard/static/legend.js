// The menus for colours and captions, and a legend or a histogram for each column that colours or filters.
import { shownValue } from "./columns.js";
import { closer, count, el, field, fill, options } from "./dom.js";
import { countByBin, filterOn, withFilter } from "./filters.js";
import { histogram } from "./histogram.js";
import { swatch } from "./items.js";
import { arrowKeys } from "./roving.js";

const NAME_CHARACTERS = 200;

export function legendSections(scene, store) {
  const named = (...roles) => options(scene.columnNames(...roles).map((name) => [name, name]));
  const choices = () => [
    named("label", "known", "row", "derived", "pair"),
    el("optgroup", { label: "Principal components" }, named("component")),
  ];
  const menu = (key) => {
    const select = el("select", { onchange: () => store.set({ [key]: select.value }) }, choices());
    store.watch([key], (values) => {
      select.value = values[key];
    });
    return select;
  };
  const adder = el("select", {}, options([["", "another column…"]]), choices());
  adder.onchange = () => {
    if (!filterOn(store.values, adder.value)) store.set(withFilter(store.values, adder.value, {}));
    adder.selectedIndex = 0;
  };

  const [colors, others] = [el("div.facet"), el("div.facets")];
  const facets = new Map();
  const facetOf = (column) => {
    if (!facets.has(column)) facets.set(column, (column.numbers ? histogram : legend)(column, store, scene.size));
    return facets.get(column);
  };
  let arranged;
  store.derive(["filters"], async ({ filters = [] }) => ({
    filtered: await Promise.all(filters.map(({ column }) => scene.column(column))),
  }));
  store.watch(["coloring", "filtered", "failures"], ({ coloring, filtered, failures }) => {
    if (!coloring || !filtered || !failures) return;
    const columns = [...new Set([coloring, ...filtered])];
    // Moving a facet would take the pointer and the focus from it.
    if (columns.length !== arranged?.length || columns.some((column, place) => column !== arranged[place])) {
      if (coloring !== arranged?.[0]) fill(colors, facetOf(coloring).element);
      fill(
        others,
        columns.slice(1).map((column) => titled(store, column.name, facetOf(column).element)),
      );
      arranged = columns;
    }
    for (const column of columns) facetOf(column).update(column === coloring);
  });
  return [
    el("section.colors", {}, field("Caption", menu("caption")), field("Colour by", menu("color")), colors),
    el("section.filters", {}, field("Filter by", adder), others),
  ];
}

function titled(store, name, element) {
  const close = closer(`Remove the filter on ${name}`, () => store.set(withFilter(store.values, name)));
  return el("div.facet", {}, el("div.title", {}, el("b.name", { title: name }, name), close), element);
}

/** A filter names values and not places, so it means the same in another epoch. The rest is whatever is not named. */
function legend(column, store) {
  const named = column.values.slice(0, column.colors.length - 1);
  const names = [
    ...named.map((value) => shownValue(value).slice(0, NAME_CHARACTERS)),
    ...(column.rest ? [column.rest] : []),
  ];
  const passing = () => {
    const { only, except = [] } = filterOn(store.values, column.name) ?? {};
    return names.map((_, entry) =>
      entry === named.length ? !only : (only ?? except).includes(named[entry]) === !!only,
    );
  };
  const toggle = (entry, alone) => {
    const passes = passing().map((passed, other) => (alone ? other === entry : passed !== (other === entry)));
    const [kept, hidden] = [true, false].map((wanted) => named.filter((_, other) => passes[other] === wanted));
    const byHidden = column.rest ? passes.at(-1) : hidden.length < kept.length;
    const rule = !byHidden ? { only: kept } : hidden.length ? { except: hidden } : {};
    store.set(
      withFilter(
        store.values,
        column.name,
        passes.every(Boolean) && store.values.color === column.name ? undefined : rule,
      ),
    );
  };
  const entries = names.map((name, entry) =>
    el(
      "button",
      { title: name, onclick: (event) => toggle(entry, event.shiftKey) },
      swatch(column.colors[entry]),
      el("span.name", {}, name),
      el("span.note"),
    ),
  );
  const group = arrowKeys(el("div.legend", { role: "group" }, entries));
  const hint = el("p.note", {}, "Click to hide, Shift-click to show alone");

  const update = (colors) => {
    const { selection, hiding } = store.values;
    const [counts, passes] = [countByBin(store.values, column.name, column.shades, names.length), passing()];
    for (const [entry, button] of entries.entries()) {
      button.ariaPressed = passes[entry];
      button.lastChild.textContent = count(counts[entry]);
    }
    // Under other filters the legend says what is left, the commonest first.
    const narrowed = selection || [...hiding.keys()].some((name) => name !== column.name);
    const left = [...entries.keys()].filter((entry) => !narrowed || counts[entry]);
    const order = (narrowed ? left.sort((a, b) => counts[b] - counts[a]) : left).map((entry) => entries[entry]);
    if (order.length !== group.children.length || order.some((button, place) => button !== group.children[place]))
      fill(group, order);
    group.ariaLabel = colors ? "Legend" : `Filter by ${column.name}`;
    group.classList.toggle("plain", !colors);
    hint.hidden = !colors;
  };
  return { element: [group, hint], update };
}
