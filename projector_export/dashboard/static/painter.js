// One frame of a view: the dots, then thumbnails or captions, the lasso, and the lit points.
import { CAPTION_HEIGHT, THUMBNAIL_SIDE, overlap, placeAnnotations } from "./annotations.js";
import { css } from "./palette.js";
import { MAX_RADIUS } from "./raster.js";
import { drawThumbnail } from "./thumbnails.js";

const CAPTION_CHARACTERS = 28;
const MIN_RADIUS = 0.85;

export class Painter {
  constructor(context, frame, plane, values, sprite) {
    Object.assign(this, { context, frame, plane, values, sprite });
    context.font = "12px Roboto, sans-serif";
    context.textBaseline = "top";
    context.lineJoin = "round";
  }

  dots(raster) {
    const { shown, selection, legend, theme } = this.values;
    const { width, height, zoom } = this.frame;
    const spacing = Math.sqrt((width * height) / (shown.length || 1)) * zoom ** 0.7;
    const layer = (points, colors, smallest) => {
      const radius = Math.min(Math.max(0.3 * spacing, smallest), MAX_RADIUS);
      raster.dots(points, this.plane, this.frame, { codes: legend.codes, colors, radius, opacity: 0.85 });
    };
    raster.clear(theme.ground);
    layer(shown, selection ? legend.colors.map(() => theme.faint) : legend.colors, MIN_RADIUS);
    // A few selected points must be large enough to find.
    if (selection) layer(selection, legend.colors, Math.max(MIN_RADIUS, 4 - 0.8 * Math.log10(selection.length + 1)));
  }

  placeAnnotations(lit) {
    if (!this.#canAnnotate) return [];
    const widthOf = this.sprite ? null : (point) => this.#widthOf(point);
    return placeAnnotations({ ...this.values, lit }, this.plane, this.frame, widthOf);
  }

  annotations(boxes) {
    for (const box of boxes) {
      this.#annotate(box, this.#colorOf(box.point));
      if (box.faint) this.#wash(0.55, box.left - 3, box.top - 3, box.width + 6, box.height + 6);
    }
  }

  outline(places) {
    const { context, frame, values } = this;
    context.beginPath();
    for (let index = 0; index < places.length; index += 2)
      context.lineTo(...frame.toPixel(places[index], places[index + 1]));
    context.closePath();
    context.setLineDash([5, 3]);
    this.#stroke(values.theme.ink, 1.25);
    context.setLineDash([]);
  }

  /** Fade what is drawn so far, so that lit points stand out from dense clusters. */
  veil() {
    this.#wash(0.25, 0, 0, this.frame.width, this.frame.height);
  }

  /** A point, joined to each of its neighbours. */
  star(point, neighbors, color) {
    const { context } = this;
    const centre = this.#pixelOf(point);
    if (Number.isNaN(centre[0])) return;
    context.beginPath();
    for (const neighbor of neighbors) {
      context.moveTo(...centre);
      context.lineTo(...this.#pixelOf(neighbor));
    }
    const { ink, ground } = this.values.theme;
    this.#stroke(ink, 1, 0.6);
    for (const neighbor of neighbors) this.#disc(neighbor, 4, ink, 1.5);
    this.#disc(point, 6, ground, 5);
    this.#disc(point, 6, color, 2.5);
    this.#flag(point, neighbors, color);
  }

  /** The point's own thumbnail or caption, at the corner where it hides fewest neighbours. */
  #flag(point, neighbors, color) {
    if (!this.#canAnnotate) return;
    const [width, height] = this.sprite
      ? [1.5 * THUMBNAIL_SIDE, 1.5 * THUMBNAIL_SIDE]
      : [this.#widthOf(point), CAPTION_HEIGHT];
    const [across, down] = this.#pixelOf(point);
    const spots = neighbors
      .map((neighbor) => this.#pixelOf(neighbor))
      .map(([left, top]) => ({ left, top, width: 0, height: 0 }));
    const cost = (box) =>
      spots.filter((spot) => overlap(box, spot)).length +
      (this.frame.holds([box.left, box.top]) && this.frame.holds([box.left + width, box.top + height]) ? 0 : 100);
    const [box] = [down - 14 - height, down + 14]
      .flatMap((top) => [across + 14, across - 14 - width].map((left) => ({ point, left, top, width, height })))
      .sort((a, b) => cost(a) - cost(b));
    if (this.sprite) {
      this.#wash(1, box.left - 4, box.top - 4, width + 8, height + 8);
    } else {
      this.context.beginPath();
      this.context.roundRect(box.left - 4, box.top - 3, width + 8, height + 4, 3);
      this.context.fillStyle = css(this.values.theme.ground);
      this.context.fill();
      this.#stroke(color, 1.5);
    }
    this.#annotate(box, color);
  }

  #annotate({ point, left, top, width }, color) {
    const { context, values } = this;
    const [x, y] = [Math.round(left), Math.round(top)];
    if (this.sprite) {
      context.fillStyle = css(color);
      context.fillRect(x - 2, y - 2, width + 4, width + 4);
      drawThumbnail(context, values.sheet, this.sprite, point, [x, y, width]);
    } else {
      this.#wash(0.8, x - 2, y - 1, width + 4, CAPTION_HEIGHT);
      context.fillStyle = css(values.theme.ink);
      context.fillText(this.#captionOf(point), x, y);
    }
  }

  #wash(opacity, ...box) {
    this.context.fillStyle = css(this.values.theme.ground, opacity);
    this.context.fillRect(...box);
  }

  #disc(point, radius, rim, rimWidth) {
    this.context.beginPath();
    this.context.arc(...this.#pixelOf(point), radius, 0, 2 * Math.PI);
    this.context.fillStyle = css(this.#colorOf(point));
    this.context.fill();
    this.#stroke(rim, rimWidth);
  }

  #stroke(color, width, opacity) {
    this.context.strokeStyle = css(color, opacity);
    this.context.lineWidth = width;
    this.context.stroke();
  }

  get #canAnnotate() {
    return this.sprite ? this.values.sheet : this.values.captions;
  }

  #pixelOf(point) {
    return this.frame.toPixel(this.plane[0][point], this.plane[1][point]);
  }

  #colorOf(point) {
    return this.values.legend.colors[this.values.legend.codes[point]];
  }

  #captionOf(point) {
    const characters = [...this.values.captions(point)];
    return characters.slice(0, CAPTION_CHARACTERS).join("") + (characters.length > CAPTION_CHARACTERS ? "…" : "");
  }

  #widthOf(point) {
    return this.context.measureText(this.#captionOf(point)).width;
  }
}
