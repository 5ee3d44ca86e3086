// Search and the ranked lists. They share one list of results, which a search takes over while it lasts.
import { count, el, field, fill, options } from "./dom.js";
import { ITEM_KEYS, itemGroup, listLine } from "./items.js";

const LISTED_MATCHES = 100;

export function finder(scene, store) {
  const search = el("input", {
    type: "search",
    placeholder: scene.labelColumns.length ? "a label, or row 12" : "row 12",
  });
  const lists = el("select", {}, options([["", "none"], ...scene.lists]));
  const meaning = el("p.meaning", { role: "status" });
  const results = el("div.results");

  search.oninput = () => store.set({ search: search.value || undefined, lasso: undefined });
  search.addEventListener("keydown", ({ key }) => key === "Enter" && results.querySelector("button")?.click());
  lists.onchange = () => store.set({ list: lists.value || undefined, search: undefined });
  store.watch(["search", "list"], (values) => {
    if (search.value !== (values.search ?? "")) search.value = values.search ?? "";
    lists.value = values.list ?? "";
  });

  store.derive("ranking", ["list"], ({ list }) => list && scene.ask("ranking", { list }));
  store.watch(["matches", "ranking", ...ITEM_KEYS], ({ matches, ranking }) => {
    const found = matches ? asRanking(scene, matches) : ranking;
    fill(meaning, found?.meaning, found === ranking && found?.points.length === 0 && " There are none.");
    const lines = Array.from(found?.points ?? [], (point, place) => listLine(scene, store, point, found.notes[place]));
    fill(results, itemGroup("div", scene, store, "Results", lines));
  });
  store.watch(["matches", "ranking"], () => (results.scrollTop = 0));
  store.watch(["row", "matches", "ranking", ...ITEM_KEYS], ({ row }) => {
    for (const line of results.querySelectorAll("button")) line.ariaCurrent = Number(line.value) === row;
  });
  return el("section.finder", {}, field("Search", search), field("List", lists), meaning, results);
}

function asRanking(scene, matches) {
  const points = matches.slice(0, LISTED_MATCHES);
  const total = matches.length === 1 ? "1 match" : `${count(matches.length)} matches`;
  return {
    points,
    notes: Array.from(points, (point) => `row ${scene.rows[point]}`),
    meaning: matches.length > points.length ? `${total}; the first ${points.length} are listed.` : `${total}.`,
  };
}
