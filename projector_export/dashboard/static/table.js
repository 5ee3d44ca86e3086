// The items that pass the filters, as a table or as a grid of pictures. A ranked list is this table, sorted.
import { correctedLabel } from "./corrections.js";
import { el, fill } from "./dom.js";
import { captionOf, ITEM_KEYS, standFor, swatch, tile } from "./items.js";
import { Scroller } from "./scroller.js";
import { marked } from "./search.js";

const CELL_CHARACTERS = 600;
const TILE_PIXELS = 76;
const PROSE_CHARACTERS = 36;
const ARGUED = "suggested, and the neighbours that argue for it";
const [SHOWN_TEXTS, SHOWN_PICTURES] = [2, 4];

export function itemTable(scene, store) {
  const scroller = new Scroller();
  const table = Object.assign(scroller.element, { role: "grid", ariaLabel: "Items" });
  const empty = el("p.empty", {}, "No item passes every filter.");
  let across = 1;

  store.derive(["drawn"], async ({ drawn }) => {
    const names = scene.columnNames("label", "known", "row", "pair", "derived");
    return { tableColumns: drawn && (await Promise.all(names.map((name) => scene.column(name)))) };
  });

  const markChosen = () => {
    for (const item of table.querySelectorAll(".item")) item.ariaSelected = item.point === store.values.point;
  };
  // A line grows when its neighbours come, which must not push the chosen one out of sight.
  let following = false;
  const onGrowth = () => {
    scroller.place();
    if (following) reveal();
  };
  const show = () => {
    const { listed, tableColumns, grid, pictures } = store.values;
    if (!listed || !tableColumns) return;
    const tiled = grid && pictures;
    const columns = tiled ? [] : arranged(scene, store.values);
    across = tiled ? Math.max(Math.floor((table.clientWidth - 12) / TILE_PIXELS), 1) : 1;
    table.style.setProperty(
      "--columns",
      columns.map(({ width, growth }) => `minmax(${width}px, ${growth}fr)`).join(" "),
    );
    table.style.setProperty("--width", `${columns.reduce((sum, { width }) => sum + width, 0)}px`);
    fill(
      scroller.head,
      !tiled &&
        el(
          "div.line",
          { role: "row" },
          columns.map((column) => heading(store, column)),
        ),
    );
    const make = tiled
      ? (line) => tileLine(scene, store, listed.subarray(line * across, (line + 1) * across))
      : (index) => tableLine(scene, store, columns, index, onGrowth);
    const lines = Math.ceil(listed.length / across);
    scroller.show(lines, make, tiled ? TILE_PIXELS : pictures ? 61 : 30);
    table.ariaRowCount = lines + 1;
    empty.hidden = listed.length > 0;
  };
  const reveal = () => {
    const index = store.values.listed?.indexOf(store.values.point) ?? -1;
    if (index >= 0) scroller.reveal(Math.floor(index / across));
  };

  store.watch(["filters", "search", "lasso", "held", "list", "sort", "grid"], () => {
    following = false;
    table.scrollTop = 0;
  });
  store.watch(["listed", "tableColumns", "grid", "edits", ...ITEM_KEYS], show);
  store.watch(["point", "tableColumns"], () => {
    following = true;
    markChosen();
    reveal();
  });
  new ResizeObserver(() => store.values.grid && show()).observe(table);
  table.onwheel = table.onpointerdown = () => {
    following = false;
  };
  // The lines come and go, so the table itself keeps the focus.
  table.onmousedown = (event) => {
    if (!event.target.closest(".tile")) return;
    event.preventDefault();
    table.focus();
  };
  table.onkeydown = (event) => {
    const page = across * Math.max(scroller.lines.length - 4, 1);
    const sideways = across > 1 ? { ArrowLeft: -1, ArrowRight: 1 } : {};
    const steps = { ArrowUp: -across, ArrowDown: across, PageUp: -page, PageDown: page, ...sideways };
    const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    stepThrough(store, step);
  };
  return el("div.table", {}, table, empty);
}

/** Choose the item that many places on in the table; the first, if none of its items is chosen. */
export function stepThrough(store, step) {
  const { listed, point } = store.values;
  const index = listed.indexOf(point);
  const next = index < 0 && Number.isFinite(step) ? 0 : Math.min(Math.max(index + step, 0), listed.length - 1);
  store.set({ point: listed[next], hover: undefined });
}

/** What tells most comes first: the item itself, its class, and what the list is ranked by. */
function arranged(scene, { tableColumns, evidence, pictures, captions }) {
  const [label, suggestion] = [scene.special.label, scene.special.suggestion].map((name) => scene.loaded.get(name));
  const argued = scene.block > 0 && evidence.includes(suggestion) && suggestion;
  const first = [captions?.name !== "row" && captions, label, argued];
  const columns = [...new Set([...first, ...evidence, ...tableColumns].filter(Boolean))].map((column) => {
    const { name, values } = column;
    if (column === argued) return { name, column, title: ARGUED, width: pictures ? 380 : 320, growth: 4 };
    const lengths = values?.slice(0, 50).map((value) => value?.length ?? 9) ?? [7];
    const usual = lengths.sort((a, b) => a - b)[Math.floor(0.8 * lengths.length)];
    if (usual > PROSE_CHARACTERS) return { name, column, width: argued ? 240 : 380, growth: 4 };
    return {
      name,
      column,
      width: Math.max(7 * usual + (column === label ? 40 : 20), 6.6 * name.length + 32),
      growth: 1,
    };
  });
  if (!label && scene.corrections.count) columns.splice(1, 0, { name: "correction", width: 150, growth: 1 });
  return pictures ? [{ name: "", width: 72, growth: 0 }, ...columns] : columns;
}

/** A click sorts upwards, the next downwards, and the third returns to the list's own order. */
function heading(store, { name, column, title = name }) {
  if (!column) return el("div", { role: "columnheader" }, name);
  const sort = store.values.sort?.column === name ? store.values.sort : undefined;
  const next = !sort ? { column: name } : sort.descending ? undefined : { column: name, descending: true };
  const ariaSort = sort ? (sort.descending ? "descending" : "ascending") : "none";
  const onclick = async ({ currentTarget }) => {
    const [head, focused] = [currentTarget.closest(".head"), currentTarget.matches(":focus-visible")];
    store.set({ sort: next });
    await store.settled();
    if (focused) [...head.querySelectorAll("button")].find((button) => button.textContent === title)?.focus();
  };
  const button = el("button", { title: `Sort by ${name}`, onclick }, title);
  return el(column.numbers ? "div.number" : "div", { role: "columnheader", ariaSort }, button);
}

function tableLine(scene, store, columns, index, onGrowth) {
  const { listed, pictures, pattern, coloring, evidence, sort } = store.values;
  const point = listed[index];
  const content = ({ name, column, title }) => {
    if (!column) return name ? correctedLabel(scene, point, []) : pictures.element(point);
    const text = el("span.text", {}, marked(column, point, pattern, CELL_CHARACTERS));
    if (title === ARGUED) return el("div.argued", {}, text, witnesses(scene, store, point, onGrowth));
    const dot = column === coloring && column.values && swatch(column.colors[column.shades[point]]);
    return [dot, name === scene.special.label ? correctedLabel(scene, point, [text]) : text];
  };
  const cells = columns.map((column) =>
    el(column.column?.numbers ? "div.number" : "div", { role: "gridcell" }, content(column)),
  );
  const line = item(el("div.line", { role: "row", ariaRowIndex: index + 2 }, cells), scene, store, point);
  const groups = !sort && evidence.find(({ name }) => name === scene.special.group);
  line.classList.toggle("continues", !!groups && groups.exact(point) === groups.exact(listed[index + 1] ?? -1));
  return standFor(line, scene, store, point);
}

function tileLine(scene, store, points) {
  const tiles = Array.from(points, (point) => {
    const button = tile(scene, store, point, scene.corrections.actionOf(point) && el("span.badge", {}, "✎"));
    return Object.assign(item(button, scene, store, point), { tabIndex: -1, role: "gridcell" });
  });
  return el("div.tiles", { role: "row" }, tiles);
}

function item(element, scene, store, point) {
  element.classList.add("item");
  element.classList.toggle("dropped", scene.corrections.actionOf(point) === "drop");
  return Object.assign(element, { ariaSelected: point === store.values.point });
}

/** The nearest of the point's true neighbours that have the suggested label. */
function witnesses(scene, store, point, onGrowth) {
  const holder = el("div.witnesses");
  const { pictures } = store.values;
  const show = ({ witnesses: { points } }) => {
    const shown = points.slice(0, pictures ? SHOWN_PICTURES : SHOWN_TEXTS);
    const text = (other) => el("span.text", {}, captionOf(store.values, other).slice(0, CELL_CHARACTERS));
    fill(
      holder,
      shown.length ? shown.map((other) => (pictures ? pictures.element(other) : text(other))) : "none of its nearest",
    );
  };
  if (scene.neighborsAtHand(point)) show(scene.neighborsAtHand(point));
  else
    scene
      .neighborsOf(point)
      .then(show)
      .then(onGrowth, (error) => store.fail(error));
  return holder;
}
