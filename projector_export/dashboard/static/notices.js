// What the page says when something is missing or wrong.
import { count, el, fill } from "./dom.js";

export function problem(message, retry) {
  return el(
    "div.problem",
    { role: "alert" },
    el("p", {}, message),
    retry && el("button", { onclick: retry }, "Try again"),
  );
}

export function notices(scene, store) {
  const passing = el("div", { role: "status" });
  store.watch(["notice", "outage"], ({ notice, outage }) => {
    const dismiss = el("button.quiet", { onclick: () => store.set({ notice: undefined }) }, "Dismiss");
    fill(passing, outage && el("p.notice", {}, outage), notice && el("p.notice", {}, el("span", {}, notice), dismiss));
  });
  const cut = el("div");
  store.watch(["tableColumns"], ({ tableColumns = [] }) => {
    const say = ({ name, cut }) =>
      `To fit the browser, the texts of ${name} are cut to ${count(cut)} characters here, also in search and downloads.`;
    fill(
      cut,
      tableColumns.map((column) => column.cut && el("p.notice", {}, say(column))),
    );
  });
  const lasting = [scene.pairProblem, ...scene.sides.map((side, index) => withoutLayouts(side, scene.names[index]))];
  return el("div.notices", {}, ...lasting.map((text) => text && el("p.notice", {}, text)), cut, passing);
}

function withoutLayouts({ hasGraph }, name) {
  return (
    !hasGraph &&
    `${name} has no layouts or scores, and its neighbours come from the reduced vectors. ` +
      "For t-SNE, UMAP and true neighbours, export it again with layouts."
  );
}
