// Search: for words in the labels, or by meaning.
import { columnOf, maskOf } from "./columns.js";
import { el, field, options } from "./dom.js";
import { choose } from "./items.js";

// Lengths past this sort as equal.
const LONGEST = 1000;

export function searchSection(scene, store) {
  const names = scene.columnNames("label");
  const input = el("input", { type: "search" });
  const scopes = [
    ["all labels", {}],
    ...(scene.searchesByMeaning ? [["meaning", { byMeaning: true }]] : []),
    ...[...names, ...scene.special.topics.filter((name) => scene.roles.get(name) === "derived")].map((name) => [
      `column: ${name}`,
      { within: name },
    ]),
  ];
  const scope = el("select", {}, options(scopes.map(([text], index) => [index, text])));

  input.oninput = () => store.set({ search: input.value || undefined });
  input.onkeydown = async ({ key }) => {
    if (key !== "Enter") return;
    await store.settled();
    if (store.values.listed.length) choose(scene, store, store.values.listed[0]);
  };
  scope.onchange = () => store.set({ within: undefined, byMeaning: undefined, ...scopes[scope.value][1] });
  store.watch(["search", "within", "byMeaning"], ({ search = "", within, byMeaning }) => {
    if (input.value !== search) input.value = search;
    scope.value = scopes.findLastIndex(([, its]) => its.within === within && its.byMeaning === byMeaning);
    input.placeholder = byMeaning ? "a question or a phrase" : names.length ? "a label, or row 12" : "row 12";
  });
  // The model takes a moment to load, which passes while the question is typed.
  store.watch(["byMeaning"], ({ byMeaning }) => byMeaning && scene.part("meaning").catch((error) => store.fail(error)));
  return el("section", {}, field("Search", input), scopes.length > 2 && field("Search in", scope));
}

/** The matches as a `mask`, their `order`, and the `pattern` to mark or the `columns` to show. */
export async function searched(scene, typed, within, byMeaning) {
  const text = typed?.trim();
  if (!text) return undefined;
  if (byMeaning) return nearInMeaning(scene, text);
  const row = /^row (\d+)$/.exec(text);
  const names = row ? ["row"] : within ? [within] : scene.columnNames("label");
  // Any space matches any other, so a phrase is found across a line break.
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+"), "iu");
  const lengths = new Int32Array(scene.size);
  for (const column of await Promise.all(names.map((name) => scene.column(name)))) {
    column.search({ text: row?.[1] ?? text, pattern }, lengths);
  }
  return {
    mask: maskOf(scene.size, (point) => lengths[point]),
    order: (points) => shortestFirst(points, lengths),
    pattern: row ? undefined : { expression: pattern, names },
  };
}

async function nearInMeaning(scene, text) {
  const { points, distances } = await scene.ask("meaning", text);
  const numbers = new Float32Array(scene.extent).fill(NaN);
  for (const [place, point] of points.entries()) numbers[point] = distances[place];
  return {
    mask: maskOf(scene.size, (point) => !Number.isNaN(numbers[point])),
    order: () => points,
    columns: [columnOf({ name: "distance to the search", numbers })],
  };
}

/** A counting sort, since one letter may match a million items. */
function shortestFirst(points, lengths) {
  const starts = new Int32Array(LONGEST + 2);
  for (let index = 0; index < points.length; index++) starts[Math.min(lengths[points[index]], LONGEST) + 1]++;
  for (let length = 1; length < starts.length; length++) starts[length] += starts[length - 1];
  const sorted = new Int32Array(points.length);
  for (let index = 0; index < points.length; index++) {
    sorted[starts[Math.min(lengths[points[index]], LONGEST)]++] = points[index];
  }
  return sorted;
}

/** A cell's text as nodes, with what was searched for marked. Past `most` characters, it is the part with the match. */
export function marked(column, point, pattern, most = Infinity) {
  let text = column.text(point);
  const sought = pattern?.names.includes(column.name) && column.exact(point) && !column.numbers && !column.numeric;
  const start = sought && text.length > most ? text.search(pattern.expression) - most / 4 : 0;
  if (start > most / 4) text = `…${text.slice(start)}`;
  if (text.length > most) text = `${text.slice(0, most)}…`;
  // A class such as card_arrival may break after its underscores.
  if (!sought) return text.split(/(?<=^\S{4,60}_)/).map((part, place) => [place > 0 && el("wbr"), part]);
  const parts = text.split(new RegExp(`(${pattern.expression.source})`, "iu"));
  return parts.map((part, place) => (place % 2 ? el("mark", {}, part) : part));
}
