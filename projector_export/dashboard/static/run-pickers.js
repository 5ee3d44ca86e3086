// The menus that choose a run, a second one, and the column that matches their items.
import { el, field, fill, options, plural } from "./dom.js";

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
    offer(this.#menus.run, oncePerSeries(runs, pairs, run), run);
    offer(this.#menus.other, [["", "no other run"], ...pairs.filter(([name]) => name !== run)], other);
    this.#menus.id.parentElement.hidden = !other;
  }

  offerIds({ idColumns, pair }, id) {
    const automatic = pair && id === undefined ? `automatic: ${pair.matchedBy}` : "automatic";
    offer(this.#menus.id, [["", automatic], ["row", "row"], ...idColumns.map((name) => [name, name])], id);
  }
}

/** A series stands for the step that is open, or else for its last. */
function oncePerSeries(runs, pairs, open) {
  const series = new Map();
  for (const [name, text] of pairs) {
    const key = runs.get(name)?.series ?? `/${name}`;
    series.set(key, [...(series.get(key) ?? []), { step: 0, ...runs.get(name), name, text }]);
  }
  return Array.from(series, ([key, steps]) => {
    const { name, text, unit } = steps.find(({ name }) => name === open) ?? steps.sort((a, b) => b.step - a.step)[0];
    return [name, steps.length > 1 ? `${key.slice(0, -unit.length - 1)} (${plural(steps.length, unit)})` : text];
  });
}

function offer(menu, pairs, chosen) {
  fill(menu, options(pairs));
  menu.value = chosen ?? "";
}
