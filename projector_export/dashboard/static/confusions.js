// The pairs of classes that are taken for each other, counted among the items that pass the filters.
import { bar, count, el, fill } from "./dom.js";
import { arrowKeys } from "./roving.js";

export function confusionsPage(scene, store) {
  if (!scene.special.suggestion) return undefined;
  const page = el("div.confusions");
  store.derive(["panel"], async ({ panel, pairs }) => ({
    pairs: pairs ?? (panel === "confusions" ? (await scene.part("confusions")).pairs : undefined),
  }));
  store.watch(["pairs", "failures", "panel"], ({ pairs, failures, panel }) => {
    if (!pairs || !failures || panel !== "confusions") return;
    const left = pairs
      .map((pair) => ({ ...pair, items: pair.points.filter((point) => !failures[point]).length }))
      .filter(({ items }) => items)
      .sort((a, b) => b.items - a.items);
    const lines = left.map(({ names, points, items }) => {
      const title = names.join(" → ");
      const onclick = () => store.set({ held: { title, points, scene }, panel: "items" });
      return el(
        "button",
        { title, onclick },
        el("span.name", {}, title),
        bar(items / left[0].items),
        el("span.note", {}, count(items)),
      );
    });
    const meaning = "Each given label, and the one suggested in its place. Click a pair to list its items.";
    fill(
      page,
      el("p.note", {}, lines.length ? meaning : "No two classes are confused among these items."),
      arrowKeys(el("div", { role: "group", ariaLabel: "Confused pairs" }, lines)),
    );
  });
  return page;
}
