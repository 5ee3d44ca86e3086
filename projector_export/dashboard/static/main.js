// The tab's entry: it opens the view that the address names, and follows the runs as they change.
import { el } from "./dom.js";
import { onLinkOpened, readLink, savedKeys, writeLink } from "./link.js";
import { problem } from "./notices.js";
import { RunPickers } from "./run-pickers.js";
import { openScene } from "./scene.js";
import { listRuns } from "./server.js";
import { Store } from "./store.js";
import { loadStyles, onTheme } from "./theme.js";
import { workspace } from "./workspace.js";

const POLL_MILLISECONDS = 2000;

export async function render() {
  const styled = loadStyles();
  const page = new Page();
  await styled;
  document.body.replaceChildren(page.element);
}

class Page {
  #runs = null;
  #store = new Store(readLink());
  #opened = null;
  #pickers = new RunPickers((choice) => this.#choose(choice));
  #controls = el("div.controls");
  #main = el("main");
  element = el("div.page", {}, el("aside", {}, this.#pickers.element, this.#controls), this.#main);

  constructor() {
    onTheme((theme) => this.#store.set({ theme }));
    onLinkOpened((saved) => (this.#runs ? this.#open(saved) : this.#store.set(saved)));
    this.#poll();
  }

  async #poll() {
    // A server that is restarting will answer a later poll.
    const runs = document.hidden && this.#runs ? null : await listRuns().catch(() => null);
    if (runs) {
      this.#runs = runs;
      const saved = this.#store.values;
      if ((!saved.run && runs.size) || this.#opened?.versions !== this.#versions(saved)) this.#open(saved);
      else this.#pickers.show(runs, saved);
    }
    setTimeout(() => this.#poll(), POLL_MILLISECONDS);
  }

  #versions({ run, other }) {
    return [run, other].flatMap((name) => this.#runs.get(name) ?? []).join("+");
  }

  #choose(choice) {
    const { run, other, id, color, caption, row, search } = this.#store.values;
    const kept =
      "run" in choice ? { other: other === choice.run ? undefined : other } : { other, color, caption, row, search };
    this.#open({ run, id, ...kept, ...choice });
  }

  async #open(wanted) {
    const run = wanted.run ?? this.#runs.keys().next().value;
    const saved = { ...Object.fromEntries(savedKeys.map((key) => [key, wanted[key]])), run };
    const versions = this.#versions(saved);
    const opened = (this.#opened = { versions });
    const store = (this.#store = new Store({ ...saved, theme: this.#store.values.theme }));
    store.watch(savedKeys, (values) => store === this.#store && writeLink(values));
    this.#pickers.show(this.#runs, saved);
    this.#main.ariaBusy = this.#main.inert = this.#controls.inert = true;

    const scene = await openScene(this.#runs, saved).catch((error) => error);
    if (opened !== this.#opened) return;
    this.#main.ariaBusy = this.#main.inert = this.#controls.inert = false;
    if (scene instanceof Error) {
      this.#controls.replaceChildren();
      this.#main.replaceChildren(problem(scene.message, () => this.#open(saved)));
      return;
    }
    const { controls, main } = workspace(scene, store, versions);
    this.#pickers.offerIds(scene.labelColumns, saved.id);
    this.#controls.replaceChildren(...controls);
    this.#main.replaceChildren(...main);
  }
}
