// Which run suits the labels best. A cell opens the items behind its figure.
import { el, fill } from "./dom.js";
import { NO_FILTERS } from "./filters.js";

export function scoreboardPage(scene, store) {
  if (!scene.pair && scene.otherRuns().length === 0) return undefined;
  const [choices, tables] = [el("div.rivals", { role: "group", ariaLabel: "Runs to score" }), el("div")];

  store.watch(["panel"], ({ panel, rivals = [] }) => {
    if (panel !== "scores") return;
    const boxes = scene
      .otherRuns()
      .map((value) => el("input", { type: "checkbox", value, checked: rivals.includes(value) }));
    choices.onchange = () => store.set({ rivals: boxes.filter(({ checked }) => checked).map(({ value }) => value) });
    const labels = boxes.map((box) => el("label", {}, box, box.value));
    fill(choices, boxes.length > 0 && el("span.note", {}, `Score ${scene.names.join(" and ")} against`), labels);
  });
  store.derive(["panel", "rivals"], async ({ panel, rivals = [] }) => {
    if (panel !== "scores") return {};
    const others = rivals.filter((name) => scene.otherRuns().includes(name));
    fill(tables, el("p.note", {}, "Scoring…"));
    const board = await scene
      .part("scoreboard", others.length ? JSON.stringify(others) : "")
      .catch((error) => ({ error }));
    return { board: { ...board, names: [...scene.names, ...others] } };
  });
  store.watch(["board"], ({ board }) => {
    if (!board) return;
    const note =
      board.tables?.length > 0 && el("p.note", {}, "These figures are of all shared items, whatever the filters.");
    fill(
      tables,
      board.error?.message,
      board.tables?.map((one) => table(scene, store, one, board.names)),
      note,
    );
  });
  return el("div.scoreboard", {}, choices, tables);
}

function table(scene, store, { caption, columns, rows }, names) {
  const named = (text) => text.replace(/\{(\d+)\}/g, (_, place) => names[place]);
  const cell = ({ text, run, points, title, pair }) => {
    const button = (title, onclick) => el("button.quiet", { title, onclick }, text);
    if (points) {
      const held = { title: named(title), points, scene };
      return button(`List the items ${held.title}`, () => store.set({ ...NO_FILTERS, held, panel: "items" }));
    }
    if (!pair) return text ?? names[run];
    const [first, other] = pair.map((place) => names[place]);
    const view = { ...NO_FILTERS, list: "changed", panel: "items" };
    const isShown = first === scene.names[0] && other === scene.names[1];
    return button("List the items that changed most", () =>
      isShown ? store.set(view) : scene.reopen({ ...view, run: first, other }),
    );
  };
  return el(
    "table",
    {},
    el("caption", {}, caption),
    el(
      "tr",
      {},
      columns.map((name) => el("th", {}, named(name))),
    ),
    rows.map((cells) =>
      el(
        "tr",
        {},
        cells.map((one) => el("td", {}, cell(one))),
      ),
    ),
  );
}
