// A series' slider, its play button, and a chart of its steps. It outlasts the scenes that it steps through.
import { el, fill, percent } from "./dom.js";

const PLAY_MILLISECONDS = 800;
const LINES = { agreement: "label agreement", change: "change" };

/** The runs of the series that this run is in, in order. */
function stepsAround(runs, name) {
  const series = runs.get(name)?.series;
  return [...runs.values()].filter((run) => series && run.series === series).sort((a, b) => a.step - b.step);
}

export class Timeline {
  #slider = el("input", { type: "range", min: 0, ariaLabel: "Step" });
  #play = el("button", { onclick: () => this.#setPlaying(!this.#playing) }, "Play");
  #place = el("b");
  #chart = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": "Steps" });
  #figures = el("p.note");
  element = el(
    "section.timeline",
    { hidden: true },
    el("div", {}, this.#play, this.#place),
    this.#chart,
    this.#slider,
    this.#figures,
  );
  #open;
  #steps = [];
  #measured = { steps: [] };
  #playing;
  #moving = false;

  /** `open` shows a run, and resolves when it has. */
  constructor(open) {
    this.#open = open;
    this.#slider.oninput = () => {
      this.#setPlaying(false);
      this.#move();
    };
  }

  async show(runs, name, scene) {
    const steps = stepsAround(runs, name);
    if (steps[0]?.series !== this.#steps[0]?.series) this.#setPlaying(false);
    this.#steps = steps;
    this.element.hidden = steps.length < 2;
    if (this.element.hidden) return;
    this.#slider.max = steps.length - 1;
    if (!this.#moving) this.#slider.value = steps.findIndex((run) => run.name === name);
    const about = JSON.stringify(steps);
    if (scene && about !== this.#measured.about) {
      this.#measured = await scene.ask("steps").then(
        (answer) => ({ ...answer, about }),
        () => this.#measured,
      );
    }
    this.#draw();
  }

  /** One step loads at a time, and the last one asked for wins. */
  async #move() {
    this.#draw();
    if (this.#moving) return;
    this.#moving = true;
    for (let shown; shown !== this.#slider.value; ) {
      shown = this.#slider.value;
      await this.#open(this.#steps[shown].name);
    }
    this.#moving = false;
  }

  async #setPlaying(playing) {
    const turn = playing ? {} : undefined;
    this.#playing = turn;
    this.#play.textContent = playing ? "Pause" : "Play";
    const atEnd = () => this.#slider.value === this.#slider.max;
    while (playing && this.#playing === turn) {
      this.#slider.value = atEnd() ? 0 : this.#slider.valueAsNumber + 1;
      await this.#move();
      if (atEnd() && this.#playing === turn) this.#setPlaying(false);
      await new Promise((resume) => setTimeout(resume, PLAY_MILLISECONDS));
    }
  }

  #draw() {
    const now = this.#steps[this.#slider.value];
    if (!now) return;
    const measured = this.#steps.map(({ step }) => this.#measured.steps.find((its) => its.step === step) ?? {});
    const across = (index) => (100 * index) / (this.#steps.length - 1);
    const line = (key) =>
      svg("polyline", {
        class: key,
        points: measured.flatMap((its, index) =>
          Number.isFinite(its[key]) ? [across(index), 100 - 100 * its[key]] : [],
        ),
      });
    const [x, current] = [across(this.#slider.valueAsNumber), measured[this.#slider.value]];
    fill(this.#chart, svg("polyline", { class: "now", points: [x, 0, x, 100] }), Object.keys(LINES).map(line));
    const figure = ([key, name]) =>
      Number.isFinite(current[key]) && el(`span.${key}`, {}, `${name} ${percent(current[key])}`);
    fill(this.#figures, Object.entries(LINES).map(figure));
    this.#figures.title =
      "Of the true neighbours: the share with the item's label, and the share that is new since the step before";
    this.#slider.ariaValueText = this.#place.textContent = `${now.unit} ${now.step} of ${this.#steps.at(-1).step}`;
  }
}

function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
