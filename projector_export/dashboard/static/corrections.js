// The corrections of a scene's items. An edit shows at once. Where the host can save it, the run's folder is the truth.
import { el } from "./dom.js";

export const CORRECTED = { key: "corrected", title: "Corrected", meaning: "The items that have a correction." };

// As corrections.py numbers them.
const ACTIONS = [undefined, "relabel", "confirm", "drop"];
const MARKS = { relabel: "→", confirm: "✓", drop: "drop" };

// They outlive their scenes, so that a look at another run loses neither an unsaved edit nor the way to undo one.
const ledgers = new Map();

export const hasUnsaved = () => [...ledgers.values()].some((ledger) => ledger.unsaved);

export function correctionsOf(scene) {
  const key = JSON.stringify([scene.query.run, scene.versions.split("+")[0]]);
  for (const [other, { done, undone }] of ledgers) if (!done.length && !undone.length) ledgers.delete(other);
  if (!ledgers.has(key)) ledgers.set(key, new Ledger(scene.ownSize));
  return Object.assign(ledgers.get(key), { scene });
}

/** The given label's nodes, followed by its correction if it has one. */
export function correctedLabel({ corrections }, point, given) {
  const action = corrections.actionOf(point);
  if (!action) return given;
  const change = el(`b.${action}`, {}, MARKS[action], action === "relabel" && ` ${corrections.labelOf(point)}`);
  return el("span.corrected", {}, action === "confirm" ? given : el("s", {}, given), " ", change);
}

class Ledger {
  /** Why edits are not saved, if they are not. Undefined until that is known. */
  obstacle;
  unplaced = 0;
  saving = false;
  done = [];
  undone = [];
  onChange = () => {};
  #actions;
  #labels = new Map();
  #revision = "";
  #waiting = [];
  #turns = 0;
  #downloaded = false;

  constructor(size) {
    this.#actions = new Uint8Array(size);
  }

  /** Whether this page holds edits that are neither saved nor downloaded. */
  get unsaved() {
    return this.#waiting.length > 0 && !this.#downloaded;
  }

  actionOf(point) {
    return ACTIONS[this.#actions[point]];
  }

  labelOf(point) {
    return this.#labels.get(point);
  }

  typedLabels() {
    return new Set(this.#labels.values());
  }

  get count() {
    return this.points().length;
  }

  points() {
    const points = [];
    for (let point = 0; point < this.#actions.length; point++) if (this.#actions[point]) points.push(point);
    return Int32Array.from(points);
  }

  /** `action` is accept, relabel, confirm, drop or clear. The first two need `labelOf`. */
  edit(points, action, labelOf) {
    const code = Math.max(ACTIONS.indexOf(action === "accept" ? "relabel" : action), 0);
    const edit = {
      points,
      before: points.map((point) => [this.#actions[point], this.#labels.get(point)]),
      after: points.map((point) => [code, labelOf?.(point)]),
    };
    this.done.push(edit);
    this.undone = [];
    const label = action === "relabel" ? labelOf(points[0]) : undefined;
    this.#apply(edit, "after", () => ({ action, points, label }));
  }

  /** Each gives the points that it changed. */
  undo() {
    return this.#turn(this.done, this.undone, "before", "undo");
  }

  redo() {
    return this.#turn(this.undone, this.done, "after", "redo");
  }

  markDownloaded() {
    this.#downloaded = true;
    this.onChange();
  }

  /** Learn whether edits can be saved. Save those that wait, or else take in those of other windows. */
  async refresh() {
    if (this.saving) return;
    const turns = this.#turns;
    // It is asked as a change is, so that it meets whatever would stop one.
    const state = await this.scene.ask("corrections", "", { revision: this.#revision }).catch((error) => ({ error }));
    if (turns !== this.#turns) return;
    const obstacle = state.error?.message ?? state.obstacle;
    if (this.#waiting.length && !obstacle) return this.#save();
    const isNews = !this.#waiting.length && state.points && state.revision !== this.#revision;
    if (isNews) {
      this.#actions.fill(0);
      this.#labels.clear();
      this.#set(state.points, (index) => [state.actions[index], state.labels[index] ?? undefined]);
      [this.#revision, this.unplaced] = [state.revision, state.unplaced];
    }
    if (!isNews && obstacle === this.obstacle) return;
    this.obstacle = obstacle;
    this.onChange();
  }

  #turn(from, to, state, action) {
    const edit = from.pop();
    if (!edit) return [];
    to.push(edit);
    this.#apply(edit, state, () => ({ action, edit: edit.name }));
    return edit.points;
  }

  #set(points, stateOf) {
    for (const [index, point] of points.entries()) {
      const [code, label] = stateOf(index);
      this.#actions[point] = code;
      if (label === undefined) this.#labels.delete(point);
      else this.#labels.set(point, label);
    }
  }

  #apply(edit, state, change) {
    this.#set(edit.points, (index) => edit[state][index]);
    this.#waiting.push({ edit, change });
    this.#turns++;
    this.#downloaded = false;
    if (!this.obstacle) this.#save();
    this.onChange();
  }

  /** In order. What fails stays in line, for `refresh` to try again. */
  async #save() {
    if (this.saving) return;
    this.saving = true;
    try {
      for (; this.#waiting.length; this.#waiting.shift()) {
        const [{ edit, change }] = this.#waiting;
        edit.name = (await this.scene.ask("correct", "", change())).edit;
      }
      this.obstacle = null;
    } catch (error) {
      this.obstacle = error.message;
    }
    this.saving = false;
    this.onChange();
  }
}
