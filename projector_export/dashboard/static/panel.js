// The panel under the views: the table and the other pages, beside the inspector.
import { shortNumber, shownValue } from "./columns.js";
import { componentsPage } from "./components.js";
import { confusionsPage } from "./confusions.js";
import { closer, count, el, field, fill, options, plural } from "./dom.js";
import { download } from "./download.js";
import { NO_FILTERS, narrows, withFilter } from "./filters.js";
import { inspector } from "./inspector.js";
import { arrowKeys } from "./roving.js";
import { scoreboardPage } from "./scoreboard.js";
import { itemTable } from "./table.js";

const PAGES = {
  items: ["Items", itemsPage],
  confusions: ["Confusions", confusionsPage],
  scores: ["Scoreboard", scoreboardPage],
  pca: ["Components", componentsPage],
};
export const PANELS = [...Object.keys(PAGES), "none"];
const KEY_PIXELS = 40;

export function panel(scene, store, correctionBar) {
  const offered = Object.entries(PAGES).flatMap(([key, [ariaLabel, build]]) => {
    const page = build(scene, store, correctionBar);
    if (!page) return [];
    const tab = el("button", { role: "tab", onclick: () => store.set({ panel: key }) }, ariaLabel);
    return { key, tab, page: Object.assign(page, { role: "tabpanel", ariaLabel }) };
  });
  const fold = el("button.quiet", {
    onclick: () => store.set({ panel: store.values.panel === "none" ? "items" : "none" }),
  });
  const tabs = arrowKeys(
    el(
      "div",
      { role: "tablist" },
      offered.map(({ tab }) => tab),
    ),
  );
  const body = el(
    "div.body",
    {},
    offered.map(({ page }) => page),
    inspector(scene, store),
  );
  store.watch(["panel"], ({ panel }) => {
    const shown = panel === "none" || offered.some(({ key }) => key === panel) ? panel : "items";
    for (const { key, tab, page } of offered) [tab.ariaSelected, page.hidden] = [key === shown, key !== shown];
    body.hidden = panel === "none";
    fold.textContent = body.hidden ? "Show" : "Hide";
  });
  return el("div.panel", {}, divider(body), el("nav", {}, tabs, filterLine(scene, store), fold), body);
}

/** The height is kept on the root, so that it outlasts the scene. */
function divider(body) {
  const grip = el("div.divider", { role: "separator", tabIndex: 0, ariaLabel: "Height of the panel" });
  const resize = (height) => document.documentElement.style.setProperty("--panel", `${height}px`);
  grip.onpointerdown = (press) => {
    grip.setPointerCapture(press.pointerId);
    const bottom = press.clientY + body.offsetHeight;
    grip.onpointermove = ({ clientY }) => resize(bottom - clientY);
  };
  grip.onlostpointercapture = () => {
    grip.onpointermove = null;
  };
  grip.onkeydown = ({ key }) => resize(body.offsetHeight + ({ ArrowUp: KEY_PIXELS, ArrowDown: -KEY_PIXELS }[key] ?? 0));
  return grip;
}

/** How many items pass, and each filter with the means to end it. */
function filterLine(scene, store) {
  const [total, chips] = [el("b.total", { role: "status" }), el("div.chips")];
  const chip = (text, changes) =>
    el(
      "span.chip",
      { title: text },
      el("span.name", {}, text),
      closer(`Clear ${text}`, () => store.set(changes())),
    );
  store.watch(["listed"], ({ listed, filters = [], search, byMeaning, lasso, held, list }) => {
    if (!listed) return;
    total.textContent = (listed.length < scene.size ? `${count(listed.length)} of ` : "") + plural(scene.size, "item");
    const active = [
      ...filters
        .filter(narrows)
        .map((filter) => chip(described(filter), () => withFilter(store.values, filter.column))),
      search && chip(`${byMeaning ? "like " : ""}“${search}”`, () => ({ search: undefined })),
      lasso && chip("lasso", () => ({ lasso: undefined })),
      held && chip(held.title, () => ({ held: undefined })),
      list && chip(scene.lists.find(({ key }) => key === list).title, () => ({ list: undefined })),
    ].filter(Boolean);
    fill(chips, active, active.length > 0 && el("button.quiet", { onclick: () => store.set(NO_FILTERS) }, "Show all"));
  });
  return el("div.passing", {}, total, chips);
}

function described({ column, only, except, range }) {
  if (range) return `${column}: ${range.map((end) => shortNumber(end, 4)).join(" to ")}`;
  const values = only ?? except;
  const named = values.length && values.length < 3 ? values.map(shownValue).join(", ") : plural(values.length, "value");
  return `${column}: ${only ? "" : "not "}${named}`;
}

function itemsPage(scene, store, correctionBar) {
  const lists = el("select", {}, options([["", "all items"], ...scene.lists.map(({ key, title }) => [key, title])]));
  lists.onchange = () => store.set({ list: lists.value || undefined, sort: undefined });
  const meaning = el("p.meaning");
  const grid = store.values.pictures && el("button", { title: "Show only the pictures" }, "Grid");
  if (grid) grid.onclick = () => store.set({ grid: store.values.grid ? undefined : true });
  const save = el("button", { title: "The listed items, as they are sorted" }, "Download CSV");
  save.onclick = () =>
    store
      .settled()
      .then(() => download(scene, store.values.listed))
      .catch((error) => store.fail(error));
  store.watch(["list", "grid"], (values) => {
    lists.value = values.list ?? "";
    meaning.title = meaning.textContent = scene.lists.find(({ key }) => key === values.list)?.meaning ?? "";
    if (grid) grid.ariaPressed = !!values.grid;
  });
  return el(
    "div.items",
    {},
    el("div.tools", {}, field("List", lists), meaning, grid, save),
    itemTable(scene, store),
    correctionBar,
  );
}
