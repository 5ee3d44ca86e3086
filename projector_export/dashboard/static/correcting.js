// The line under the table that corrects the chosen item or all that are listed, and its keys.
import { CORRECTED } from "./corrections.js";
import { count, el, fill, options, plural } from "./dom.js";
import { download } from "./download.js";
import { stepThrough } from "./table.js";

const MAX_LABEL_LENGTH = 1000;
const OFFERED_LABELS = 2000;

export function correctionBar(scene, store) {
  const { corrections, special } = scene;
  const scope = el(
    "select",
    { ariaLabel: "Correct" },
    options([
      ["one", "This item"],
      ["all", ""],
    ]),
  );
  const offered = el("datalist", { id: "labels" });
  const typed = el("input", { ariaLabel: "New label", maxLength: MAX_LABEL_LENGTH, hidden: true });
  Object.assign(typed, { placeholder: "New label, then Enter" }).setAttribute("list", offered.id);
  const status = el("p.status", { role: "status" });
  let returnTo;

  const targets = () => {
    const { point, listed } = store.values;
    return Array.from(scope.value === "all" ? listed : [point]).filter((point) => point < scene.ownSize);
  };
  const correct = (action, labelOf) => {
    const points = targets().filter((point) => !labelOf || labelOf(point) !== null);
    if (!points.length) return;
    corrections.edit(points, action, labelOf);
    if (scope.value === "one" && action !== "clear" && store.values.listed.includes(points[0])) stepThrough(store, 1);
    // One slip of a key must not then change thousands.
    scope.value = "one";
    update();
  };
  const turn = (points) => points.length === 1 && store.set({ point: points[0] });
  const askForLabel = () => {
    const given = scene.loaded.get(special.label)?.values.slice(0, OFFERED_LABELS) ?? [];
    fill(
      offered,
      [...new Set([...given, ...corrections.typedLabels()])].map((value) => value && el("option", { value })),
    );
    returnTo = document.activeElement;
    Object.assign(typed, { hidden: false, value: "" }).focus();
  };
  typed.onblur = () => {
    typed.hidden = true;
  };
  typed.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    // Enter would also press the button that gets the focus back.
    event.preventDefault();
    const label = typed.value.trim();
    returnTo.focus();
    typed.blur();
    if (event.key === "Enter" && label) correct("relabel", () => label);
  };

  const suggested = (point) => scene.loaded.get(special.suggestion).value(point);
  const actions = [
    special.suggestion && ["a", "Accept", "Take the suggested label", () => correct("accept", suggested)],
    ["l", "Label", "Type a label", askForLabel],
    special.label && ["c", "Confirm", "The label is right", () => correct("confirm")],
    ["d", "Drop", "Mark to be left out", () => correct("drop")],
    ["r", "Reset", "Remove the correction", () => correct("clear")],
    ["u", "Undo", "Take back the last edit; Shift-U makes it again", () => turn(corrections.undo())],
  ].filter(Boolean);
  const buttons = new Map(
    actions.map(([key, name, meaning, onclick]) => [
      key,
      el("button.keyed", { title: `${meaning} (${key.toUpperCase()})`, ariaKeyShortcuts: key, onclick }, name),
    ]),
  );

  function update() {
    const { point, listed = [], tableColumns } = store.values;
    scope.options[1].textContent = `All ${count(listed.length)} listed`;
    const ready = tableColumns && corrections.obstacle !== undefined;
    const aimed = ready && (scope.value === "all" ? listed.length > 0 : point < scene.ownSize);
    for (const [key, button] of buttons) button.disabled = key === "u" ? !corrections.done.length : !aimed;
  }
  scope.onchange = update;
  store.watch(["point", "listed", "tableColumns", "edits"], update);
  store.watch(["edits"], () => fill(status, state(scene, store)));
  corrections.onChange = () => store.set({ edits: {} });
  corrections.refresh();

  const onKey = (event) => {
    if (event.altKey || event.target.matches("input:not([type=checkbox], [type=range])")) return;
    const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() === "z" && "u" : event.key.toLowerCase();
    // In a menu a letter picks an option, but this one has just been set in order to correct.
    if (!buttons.has(key) || (event.target.matches("select") && event.target !== scope)) return;
    event.preventDefault();
    // A key that is held down must not correct items that nobody has looked at.
    if (event.repeat && key !== "u") return;
    if (key === "u" && event.shiftKey) turn(corrections.redo());
    else if (store.values.panel === "items") buttons.get(key).click();
  };
  return { element: el("div.correcting", {}, scope, [...buttons.values()], typed, offered, status), onKey };
}

function state(scene, store) {
  const { obstacle, unplaced, saving, count: made } = scene.corrections;
  const list =
    made > 0 && el("button.quiet", { onclick: () => store.set({ list: CORRECTED.key }) }, plural(made, "correction"));
  const aside = unplaced > 0 && ` ${count(unplaced)} more are kept for items that this export lacks.`;
  if (!obstacle) return [list, list && (saving ? " saving…" : " saved."), aside];
  const onclick = () => download(scene).catch((error) => store.fail(error));
  const offer = el(
    "button.quiet",
    { onclick, title: "Every item, with its given and its corrected label" },
    "Download them",
  );
  return [list, list && "· ", el("span.warning", {}, "Corrections are not saved here. "), obstacle, offer];
}
