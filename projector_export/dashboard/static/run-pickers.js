// The menus that choose a run, a second one, and the column that matches their items.
import { el, field, fill, options } from "./dom.js";

export class RunPickers {
  #menus;
  #listed;

  constructor(choose) {
    const menu = (key) => el("select", { onchange: ({ target }) => choose({ [key]: target.value || undefined }) });
    this.#menus = { run: menu("run"), other: menu("other"), id: menu("id") };
    const { run, other, id } = this.#menus;
    this.element = el("section.runs", {}, field("Run", run), field("Beside", other), field("Match by", id));
  }

  show(runs, { run, other }) {
    const names = [...new Set([...runs.keys(), run, other])].filter(Boolean);
    const pairs = names.map((name) => [name, runs.has(name) ? name : `${name} (not found)`]);
    // Refilling a menu would close it under the pointer.
    const listed = JSON.stringify([pairs, run, other]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    offer(this.#menus.run, pairs, run);
    offer(this.#menus.other, [["", "no other run"], ...pairs.filter(([name]) => name !== run)], other);
    this.#menus.id.parentElement.hidden = !other;
  }

  offerIds({ idColumns, pair }, id) {
    const automatic = pair && id === undefined ? `automatic: ${pair.matchedBy}` : "automatic";
    offer(this.#menus.id, [["", automatic], ["row", "row"], ...idColumns.map((name) => [name, name])], id);
  }
}

function offer(menu, pairs, chosen) {
  fill(menu, options(pairs));
  menu.value = chosen ?? "";
}
