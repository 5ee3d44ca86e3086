// One point: its picture or whole text, its true neighbours, those that each picture gives it, and its columns.
import { shortNumber } from "./columns.js";
import { correctedLabel } from "./corrections.js";
import { el, fill } from "./dom.js";
import { withFilter } from "./filters.js";
import { nearestTo } from "./geometry.js";
import { KEY_HELP } from "./gestures.js";
import { captionOf, ITEM_KEYS, standFor, tile } from "./items.js";
import { arrowKeys } from "./roving.js";
import { marked } from "./search.js";

const NEIGHBOR_CHARACTERS = 2000;
// Which sections the user has opened or closed, by title.
const toggled = new Map();

export function inspector(scene, store) {
  const pane = el("div.inspector", { role: "region", ariaLabel: "Inspector", tabIndex: 0 });
  store.watch(["inspected", "tableColumns", "edits", "pattern", ...ITEM_KEYS], ({ inspected, tableColumns }) => {
    const focused = pane.contains(document.activeElement);
    const point = tableColumns ? inspected?.point : undefined;
    fill(pane, point === undefined ? help() : content(scene, store));
    if (pane.point !== point) Object.assign(pane, { point, scrollTop: 0 });
    // Walking from neighbour to neighbour must not lose the keyboard's place.
    if (focused) pane.focus();
  });
  return pane;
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

function content(scene, store) {
  const { point, lists } = store.values.inspected;
  const drawn = scene.projections.flatMap(({ title, views }) =>
    views.flatMap(({ axes }, side) => {
      const truth = lists[`true${side}`]?.points;
      if (!truth?.length) return [];
      const points = nearestTo(point, axes, scene.size, scene.neighbors);
      // A copy of the point or of a true neighbour is drawn on it, and is as near as that.
      const isTrue = (other) => [point, ...truth].some((known) => axes.every((axis) => axis[known] === axis[other]));
      return { title, side, points, wrong: points.filter((other) => !isTrue(other)), fault: "not a true neighbour" };
    }),
  );
  return [portrait(scene, store, point, drawn), neighbors(scene, store, drawn), facts(store, scene, point)];
}

function portrait(scene, store, point, drawn) {
  const { pictures, captions, pattern, visited = [] } = store.values;
  const [label, suggestion] = [scene.special.label, scene.special.suggestion].map((name) => scene.loaded.get(name));
  const given = label && correctedLabel(scene, point, [label.text(point)]);
  const caption =
    captions === label ? given : captions?.values ? marked(captions, point, pattern) : captionOf(store.values, point);
  const differs = suggestion && ![null, label.value(point)].includes(suggestion.value(point));
  const home =
    point >= scene.size
      ? `A known item, of ${scene.reference.name}`
      : point >= scene.ownSize && `Only in ${scene.names[1]}`;
  const onclick = () => store.set({ point: visited.at(-1), visited: visited.slice(0, -1), hover: undefined });
  return el(
    "div.portrait",
    {},
    pictures?.element(point),
    el(
      "div",
      {},
      visited.length > 0 && el("button.quiet.back", { onclick }, "Back"),
      el("h3", {}, caption),
      captions !== label && el("p", {}, given || correctedLabel(scene, point, [])),
      differs && el("p", {}, el("span.note", {}, "suggested: "), suggestion.text(point)),
      home && el("p.note", {}, home),
      !scene.pair &&
        drawn.length > 0 &&
        el(
          "p.note",
          {},
          `False neighbours: ${drawn.map(({ title, wrong }) => `${wrong.length} in ${title}`).join(", ")}`,
        ),
    ),
  );
}

/** With two runs their lines alternate, so that like lies over like. */
function neighbors(scene, store, drawn) {
  const { point, lists } = store.values.inspected;
  if (point >= scene.size) return [];
  if (!scene.block) return el("p.note", {}, "This file leaves the neighbours out.");
  const section = (title, side, note, found, open) => {
    const name = scene.pair ? `${title} of ${scene.names[side]}` : title;
    const content = () => found && neighborList(scene, store, name, found);
    return foldable(
      title,
      open,
      [el("b", {}, title), scene.pair && el("span.run", {}, scene.names[side]), el("span.note", {}, note)],
      content,
    );
  };
  const faults = ({ points, wrong }) => `${wrong.length} of ${points.length}`;

  const trueSections = scene.sides.map(({ hasGraph }, side) => {
    const title = hasGraph ? "True neighbours" : "Reduced vectors";
    const ours = lists[`compared${side}`];
    const { points, distances } = lists[`true${side}`];
    if (!points.length) return section(title, side, scene.pair ? "lacks this item" : "none", undefined, true);
    if (!ours?.points.length)
      return section(title, side, "nearest first", { points: points.slice(0, scene.neighbors), distances }, true);
    const found = {
      ...ours,
      wrong: lists[`lost${side}`].points,
      fault: "a neighbour in this run only",
    };
    return section(title, side, `${faults(found)} only in this run`, found, true);
  });
  const drawnSections = drawn.map((found) =>
    section(found.title, found.side, `${faults(found)} false`, found, !!store.values.pictures),
  );
  const known =
    lists.known?.points.length && section("Nearest known items", 0, `in ${scene.reference.name}`, lists.known, true);
  return [known, trueSections, drawnSections];
}

function foldable(title, openAtFirst, summary, content) {
  const details = el("details", { open: toggled.get(title) ?? openAtFirst }, el("summary", {}, summary));
  const complete = () => details.children.length < 2 && details.append(content() ?? "");
  details.firstChild.onclick = () => {
    toggled.set(title, !details.open);
    complete();
  };
  if (details.open) complete();
  return details;
}

function neighborList(scene, store, ariaLabel, { points, distances, wrong = [], fault }) {
  const { pictures, captions } = store.values;
  const label = scene.loaded.get(scene.special.label);
  const buttons = points.map((point, place) => {
    const distance =
      Number.isFinite(distances?.[place]) && el("span.note", { title: "distance" }, shortNumber(distances[place]));
    const text = el("span.text", {}, captionOf(store.values, point).slice(0, NEIGHBOR_CHARACTERS));
    const differs = label && label.value(point) !== label.value(store.values.inspected.point);
    // A class alone would not tell the neighbours apart.
    const note = label === captions ? `row ${scene.loaded.get("row").text(point)}` : differs && label.text(point);
    const button = pictures
      ? tile(scene, store, point, distance)
      : standFor(
          el("button.neighbor", {}, el("span", {}, text, note && el("span.note", {}, ` ${note}`)), distance),
          scene,
          store,
          point,
        );
    if (wrong.includes(point)) {
      button.classList.add("false");
      button.title = [button.title, fault].filter(Boolean).join(": ");
    }
    return button;
  });
  return arrowKeys(el(pictures ? "div.tiles" : "div", { role: "group", ariaLabel }, buttons));
}

/** A class is a button that shows only its items, which reaches also those past the legend's end. */
function facts(store, scene, point) {
  const { tableColumns, pattern } = store.values;
  const entry = (column) => {
    const text = marked(column, point, pattern);
    const number = column.numbers?.[point];
    const isGroup = column.name === scene.special.group && number >= 0;
    const rule = isGroup
      ? { range: [number, number] }
      : column.values?.length < scene.size / 2 && { only: [column.value(point)] };
    const onclick = () => store.set(withFilter(store.values, column.name, rule));
    const value = rule ? el("button.value", { title: "Show only these", onclick }, text) : text;
    return [el("dt", { title: column.name }, column.name), el("dd", {}, value)];
  };
  return foldable("Columns", true, el("b", {}, "Columns"), () => el("dl", {}, tableColumns.flatMap(entry)));
}
