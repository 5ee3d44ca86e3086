// Pictures, cut from the runs' sprite sheets. A sheet is fetched when one of its pictures is first wanted.
import { el } from "./dom.js";

// The sheets that were used longest ago go once all hold more pixels than this. The last two always stay.
const KEPT_PIXELS = 100e6;

/** The flag keeps a canvas off the GPU, which would need its own copy of a sheet of up to 268 MB. */
export const drawingContext = (canvas, alpha) => canvas.getContext("2d", { alpha, willReadFrequently: true });

export class Pictures {
  #sheets = new Map();
  #scene;
  #store;

  constructor(scene, store) {
    this.#scene = scene;
    this.#store = store;
  }

  /** Draw the point's picture in a square. If it is yet to come, give a promise of that instead. */
  draw(context, point, [left, top, side]) {
    const number = this.#scene.sprites.findLastIndex(({ first }) => point >= first);
    const { first, cells, cell, columns, inverted } = this.#scene.sprites[number];
    if (!cell) return undefined;
    const own = cells ? cells[point - first] : point - first;
    const sheet = this.#sheet(`${number}-${Math.floor(own / columns ** 2)}`);
    if (!sheet.bitmap) return sheet.failed ? undefined : sheet.coming;
    const [place, box] = [own % columns ** 2, [left, top, side, side]];
    context.fillStyle = "white";
    context.fillRect(...box);
    // The difference from white undoes the inversion, which only the Projector needs.
    context.globalCompositeOperation = inverted ? "difference" : "source-over";
    context.drawImage(sheet.bitmap, (place % columns) * cell, Math.floor(place / columns) * cell, cell, cell, ...box);
    context.globalCompositeOperation = "source-over";
    return undefined;
  }

  /** The picture with all its pixels, to be scaled by the styles. */
  element(point) {
    const side = Math.max(...this.#scene.sprites.map(({ cell = 0 }) => cell));
    const canvas = el("canvas.thumbnail", { width: side, height: side });
    const draw = () => this.draw(drawingContext(canvas, true), point, [0, 0, side])?.then(draw);
    draw();
    return canvas;
  }

  #sheet(key) {
    const sheet = this.#sheets.get(key) ?? {};
    this.#sheets.delete(key);
    this.#sheets.set(key, sheet);
    sheet.coming ??= this.#fetch(key, sheet);
    return sheet;
  }

  async #fetch(key, sheet) {
    try {
      const { file } = await this.#scene.ask("sheet", key);
      sheet.bitmap = await createImageBitmap(new Blob([file])).catch(() => {
        throw new Error(`The pictures of ${this.#scene.names.join(" or ")} are damaged. Export the run again.`);
      });
    } catch (error) {
      sheet.failed = true;
      return this.#store.fail(error);
    }
    let pixels = 0;
    for (const [age, [other, { bitmap }]] of [...this.#sheets].reverse().entries()) {
      pixels += bitmap ? bitmap.width * bitmap.height : 0;
      if (bitmap && age > 1 && pixels > KEPT_PIXELS && other !== key) this.#sheets.delete(other);
    }
    return this.#store.set({ lastSheet: sheet });
  }
}
