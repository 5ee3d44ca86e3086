// The panel under the views, with its three pages.
import { componentsPage } from "./components.js";
import { count, el } from "./dom.js";
import { inspectorPage } from "./inspector.js";
import { arrowKeys } from "./roving.js";
import { selectionPage } from "./selection.js";

const PAGES = {
  point: ["Inspector", inspectorPage],
  selection: ["Selection", selectionPage],
  pca: ["Components", componentsPage],
};
export const PANELS = [...Object.keys(PAGES), "none"];

export function panel(scene, store) {
  const [tabs, pages] = [{}, {}];
  for (const [key, [ariaLabel, build]] of Object.entries(PAGES)) {
    tabs[key] = el("button", { role: "tab", onclick: () => store.set({ panel: key }) }, ariaLabel);
    pages[key] = Object.assign(build(scene, store), { role: "tabpanel", ariaLabel });
  }
  const fold = el("button.quiet", {
    onclick: () => store.set({ panel: store.values.panel === "none" ? "point" : "none" }),
  });
  store.watch(["panel"], ({ panel }) => {
    for (const key in PAGES) {
      tabs[key].ariaSelected = key === panel;
      pages[key].hidden = key !== panel;
    }
    fold.textContent = panel === "none" ? "Show" : "Hide";
  });
  store.watch(
    ["selection"],
    ({ selection }) =>
      (tabs.selection.textContent = selection ? `Selection (${count(selection.length)})` : "Selection"),
  );
  const tabList = arrowKeys(el("div", { role: "tablist" }, Object.values(tabs)));
  return el("div.panel", {}, el("nav", {}, tabList, fold), Object.values(pages));
}
