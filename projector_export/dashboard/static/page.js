// The whole page: it opens the view that the address names, and follows the runs as they change.
//
// Its host lists the runs (`listRuns`) and answers questions about them (`ask`). It may have a `link`, the address;
// `chosen`, the only runs that it can show; `contents`, a note on what it holds; and `onScene`, to follow the page.
import { hasUnsaved } from "./corrections.js";
import { el } from "./dom.js";
import { savedKeys } from "./link.js";
import { glide, noteOrigins } from "./motion.js";
import { problem } from "./notices.js";
import { RunPickers } from "./run-pickers.js";
import { carriedOver, fitted } from "./saved-view.js";
import { openScene } from "./scene.js";
import { Store } from "./store.js";
import { THEMES } from "./theme.js";
import { Timeline } from "./timeline.js";
import { workspace } from "./workspace.js";

const POLL_MILLISECONDS = 2000;

export class Page {
  #host;
  #runs;
  #store;
  // What is shown or on its way: the runs' stamps, and the scene once it has come.
  #opened = {};
  #pickers = new RunPickers((choice) => this.#choose(choice));
  #timeline = new Timeline((run) => this.#choose({ run }));
  #controls = el("div.controls");
  #main = el("main", { ariaBusy: true });
  element = el(
    "div.page",
    {},
    el("aside", {}, this.#pickers.element, this.#timeline.element, this.#controls),
    this.#main,
  );

  constructor(host) {
    this.#host = host;
    this.#store = new Store({ ...host.link?.read(), ...host.chosen });
    this.#pickers.element.hidden = !!host.chosen;
    host.link?.onOpened((saved) => this.#follow({ ...saved, ...host.chosen }));
    addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
    addEventListener("focus", () => this.#opened.scene?.corrections.refresh());
    this.#poll();
  }

  setDark(dark) {
    document.documentElement.className = dark ? "dark" : "light";
    this.#store.set({ theme: THEMES[document.documentElement.className] });
  }

  async #poll() {
    try {
      if (!document.hidden || !this.#runs) this.#update(await this.#host.listRuns());
    } catch (error) {
      if (this.#runs) this.#store.fail(error);
      else this.#main.replaceChildren(problem(error.message));
    }
    if (!this.#host.chosen) setTimeout(() => this.#poll(), POLL_MILLISECONDS);
  }

  #update(runs) {
    this.#runs = new Map(runs.map((run) => [run.name, run]));
    const { values } = this.#store;
    const { scene, stamps } = this.#opened;
    const changed = stamps !== this.#stamps(values) || (!values.run && runs.length);
    this.#pickers.show(this.#runs, values);
    if (scene) this.#timeline.show(this.#runs, values.run, scene);
    // Corrections that only this page holds belong to the items that it shows now.
    if (changed && scene?.corrections.unsaved) {
      this.#store.set({ outage: "The run has changed on disk. Download your corrections, then reload the page." });
    } else if (changed || values.outage) this.#open(values);
    else scene?.corrections.refresh();
  }

  #stamps({ run, other }) {
    return JSON.stringify([run, other].map((name) => this.#runs.get(name)));
  }

  #follow(saved) {
    const { scene } = this.#opened;
    const same = ["run", "other", "id"].every((key) => saved[key] === this.#store.values[key]);
    if (scene && same) fitted(scene, saved).then((values) => this.#store.set(values));
    else if (this.#runs) this.#open(saved);
    else this.#store.set(saved);
  }

  #choose(choice) {
    return this.#open(carriedOver(this.#opened.scene, this.#store.values, choice));
  }

  async #open(wanted) {
    const run = wanted.run ?? this.#runs.keys().next().value;
    const saved = { ...Object.fromEntries([...savedKeys, "held", "rivals"].map((key) => [key, wanted[key]])), run };
    const [before, opened] = [this.#opened.scene, { stamps: this.#stamps(saved) }];
    const store = new Store({ ...saved, theme: this.#store.values.theme });
    [this.#opened, this.#store] = [opened, store];
    store.watch(savedKeys, (values) => store === this.#store && this.#host.link?.write(values));
    this.#pickers.show(this.#runs, saved);
    this.#setBusy(true);
    document.onkeydown = null;
    try {
      const scene = await openScene(this.#host, this.#runs, saved);
      scene.otherRuns = () => [...this.#runs.keys()].filter((name) => !scene.names.includes(name));
      scene.reopen = (view) => this.#open(view);
      const isStep = scene.series && scene.series === before?.series;
      const moves = isStep && (await noteOrigins(before, scene));
      // A step comes whole, so that nothing blinks. Otherwise the pictures come first.
      store.set({ ...(await fitted(scene, saved)), drawn: isStep || undefined });
      const { controls, main, onKey } = await workspace(scene, store);
      if (opened !== this.#opened) return;
      opened.scene = scene;
      this.#pickers.offerIds(scene, saved.id);
      this.#controls.replaceChildren(...controls);
      this.#main.replaceChildren(...main);
      document.onkeydown = onKey;
      this.#timeline.show(this.#runs, run, scene);
      if (moves) glide(store);
      this.#host.onScene?.(scene, store);
    } catch (error) {
      if (opened !== this.#opened) return;
      store.fail(error);
      this.#controls.replaceChildren();
      this.#main.replaceChildren(problem(error.message, () => this.#open(saved)));
    }
    this.#setBusy(false);
  }

  #setBusy(busy) {
    this.#main.ariaBusy = this.#main.inert = this.#controls.inert = busy;
  }
}
