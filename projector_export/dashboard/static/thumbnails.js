// Pictures, cut from the runs' sprite sheets. A sheet is fetched when one of its pictures is first in sight.
import { el } from "./dom.js";

// The sheets that were used longest ago go once all hold more pixels than this. The last two always stay.
const KEPT_PIXELS = 100e6;
// More would keep a click's neighbours waiting behind them.
const FETCHES = 2;

/** The flag keeps a canvas off the GPU, which would need its own copy of a sheet of up to 268 MB. */
export const drawingContext = (canvas, alpha) => canvas.getContext("2d", { alpha, willReadFrequently: true });

export class Pictures {
  #scene;
  #store;
  // Both are in the order of their last use. A sheet that failed is null.
  #sheets = new Map();
  #wanted = new Set();
  #fetching = new Set();
  // The canvases that are in sight and still blank.
  #blank = new Set();
  #sight = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) this.#blank[isIntersecting ? "add" : "delete"](target);
    this.#fillBlanks();
  });

  constructor(scene, store) {
    this.#scene = scene;
    this.#store = store;
  }

  /** Draw the point's picture in a square. If it is yet to come, give false: the store's `lastSheet` will change. */
  draw(canvas, point, [left, top, side], fetches = true) {
    const stretch = this.#scene.sprites.findLastIndex(({ first }) => point >= first);
    const { first, cells, cell, columns, inverted } = this.#scene.sprites[stretch];
    if (!cell) return true;
    const own = cells ? cells[point - first] : point - first;
    const key = `${stretch}-${Math.floor(own / columns ** 2)}`;
    const sheet = this.#sheets.get(key);
    if (sheet === undefined && fetches) this.#want(key);
    if (!sheet) return sheet === null;
    this.#sheets.delete(key);
    this.#sheets.set(key, sheet);

    const [place, box] = [own % columns ** 2, [left, top, side, side]];
    const context = drawingContext(canvas, true);
    context.fillStyle = "white";
    context.fillRect(...box);
    // The difference from white undoes the inversion, which only the Projector needs.
    context.globalCompositeOperation = inverted ? "difference" : "source-over";
    context.drawImage(sheet, (place % columns) * cell, Math.floor(place / columns) * cell, cell, cell, ...box);
    context.globalCompositeOperation = "source-over";
    return true;
  }

  /** The picture with all its pixels, to be scaled by the styles. */
  element(point) {
    const side = Math.max(...this.#scene.sprites.map(({ cell = 0 }) => cell));
    const canvas = el("canvas.thumbnail", { width: side, height: side, pictured: point });
    if (!this.#paint(canvas, false)) this.#sight.observe(canvas);
    return canvas;
  }

  #paint(canvas, fetches) {
    return this.draw(canvas, canvas.pictured, [0, 0, canvas.width], fetches);
  }

  /** Backwards, since what was wanted last is fetched first. */
  #fillBlanks() {
    for (const canvas of [...this.#blank].reverse()) {
      if (canvas.isConnected && !this.#paint(canvas, true)) continue;
      this.#blank.delete(canvas);
      this.#sight.unobserve(canvas);
    }
  }

  #want(key) {
    this.#wanted.delete(key);
    if (!this.#fetching.has(key)) this.#wanted.add(key);
    queueMicrotask(() => this.#fetchNext());
  }

  async #fetchNext() {
    if (this.#fetching.size >= FETCHES || !this.#wanted.size) return;
    const key = [...this.#wanted].at(-1);
    this.#wanted.delete(key);
    this.#fetching.add(key);
    const sheet = await this.#fetch(key).catch((error) => this.#store.fail(error));
    this.#fetching.delete(key);
    this.#sheets.set(key, sheet ?? null);
    let pixels = 0;
    for (const [age, [other, kept]] of [...this.#sheets].reverse().entries()) {
      pixels += kept ? kept.width * kept.height : 0;
      if (age > 1 && pixels > KEPT_PIXELS) this.#sheets.delete(other);
    }
    // Whatever is still in sight asks again, so what was panned past is never fetched.
    this.#wanted.clear();
    this.#fillBlanks();
    this.#store.set({ lastSheet: {} });
  }

  async #fetch(key) {
    const { file } = await this.#scene.ask("sheet", key);
    return createImageBitmap(new Blob([file])).catch(() => {
      throw new Error(`The pictures of ${this.#scene.names.join(" or ")} are damaged. Export the run again.`);
    });
  }
}
