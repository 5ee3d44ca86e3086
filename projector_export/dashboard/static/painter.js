// One frame of a view: the dots, then thumbnails or captions, the lasso, and the lit points.
import { CAPTION_HEIGHT, overlap, placeAnnotations, THUMBNAIL_SIDE, wrapped } from "./annotations.js";
import { captionOf, colorOf } from "./items.js";
import { MAX_RADIUS } from "./raster.js";
import { css } from "./theme.js";
import { NAME_LINE, placeNames } from "./topics.js";

const CAPTION_CHARACTERS = 36;
const FLAG_CHARACTERS = 140;
const CAPTION_FONT = "12px Roboto, system-ui, sans-serif";
const NAME_FONT = "500 11px Roboto, system-ui, sans-serif";
const MIN_RADIUS = 0.85;

export class Painter {
  constructor(context, frame, plane, values) {
    Object.assign(this, { context, frame, plane, values, pictures: values.pictures });
    context.font = CAPTION_FONT;
    context.textBaseline = "top";
    context.lineJoin = "round";
  }

  /** Gives those of the `shown` and the `selection` that are in sight, unless there are too many to tell apart. */
  dots(raster, known) {
    const { shown, selection, coloring, theme } = this.values;
    const { shades, colors } = coloring;
    const { width, height, zoom } = this.frame;
    const spacing = Math.sqrt((width * height) / (shown.length + known.length || 1)) * zoom ** 0.7;
    const radius = Math.min(Math.max(0.3 * spacing, MIN_RADIUS), MAX_RADIUS);
    const layer = (points, colors, radius) => raster.draw(points, this.plane, this.frame, { shades, colors, radius });
    // A few points among many must be large enough to find.
    const standingOut = (points) => Math.min(Math.max(radius, 4.8 - 0.9 * Math.log10(points.length + 1)), MAX_RADIUS);
    const faint = colors.map(() => theme.faint);
    raster.clear(theme.ground);
    if (known.length) layer(known, faint, radius);
    return {
      shown: layer(shown, selection ? faint : colors, known.length && !selection ? standingOut(shown) : radius),
      selection: selection && layer(selection, colors, standingOut(selection)),
    };
  }

  placeAnnotations(inSight, lit, names) {
    if (!this.#canAnnotate) return [];
    const widthOf = this.pictures ? null : (point) => this.#widthOf(point);
    return placeAnnotations({ ...inSight, lit, names }, this.values, this.plane, this.frame, widthOf);
  }

  placeNames(places, lit) {
    this.context.font = NAME_FONT;
    const spots = lit.map((point) => this.#pixelOf(point));
    const boxes = placeNames(places, this.frame, spots, (text) => this.context.measureText(text).width);
    this.context.font = CAPTION_FONT;
    return boxes;
  }

  /** A name gives way to a star's flag. */
  names(boxes, stars) {
    const { context, values } = this;
    Object.assign(context, { font: NAME_FONT, textAlign: "center", lineWidth: 3.5 });
    Object.assign(context, { strokeStyle: css(values.theme.ground, 0.9), fillStyle: css(values.theme.ink) });
    for (const { lines, left, top, width } of boxes.filter(
      (box) => !stars.some(({ flag }) => flag && overlap(box, flag)),
    )) {
      for (const [index, line] of lines.entries()) {
        const place = [Math.round(left + width / 2), Math.round(top) + index * NAME_LINE];
        context.strokeText(line, ...place);
        context.fillText(line, ...place);
      }
    }
    Object.assign(context, { font: CAPTION_FONT, textAlign: "start" });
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

  /** An item's way through the steps: drawn as far as `now`, and dashed from there. */
  trail([xs, ys], steps, now) {
    const { context, frame } = this;
    const { accent, ground } = this.values.theme;
    for (const [index, step] of steps.entries()) {
      const place = frame.toPixel(xs[index], ys[index]);
      context.beginPath();
      context.moveTo(...place);
      if (index + 1 < steps.length) context.lineTo(...frame.toPixel(xs[index + 1], ys[index + 1]));
      this.#stroke(ground, 4, 0.8);
      context.setLineDash(step < now ? [] : [3, 3]);
      this.#stroke(accent, step < now ? 2 : 1.25);
      context.setLineDash([]);
      context.beginPath();
      context.arc(...place, 2, 0, 2 * Math.PI);
      this.#stroke(accent, 2);
    }
  }

  starOf(point, neighbors, color) {
    return { point, neighbors, color, flag: this.#placeFlag(point, neighbors) };
  }

  /** A point, joined to each of its neighbours. */
  star({ point, neighbors, color, flag }) {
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
    if (flag) this.#flag(flag, color);
  }

  /** The point's own thumbnail or caption, whole within the view, at the corner where it hides fewest neighbours. */
  #placeFlag(point, neighbors) {
    const [{ context, frame }, [across, down]] = [this, this.#pixelOf(point)];
    if (!this.#canAnnotate || !frame.holds([across, down])) return;
    const lines = this.pictures ? [] : wrapped(this.#captionOf(point, FLAG_CHARACTERS), CAPTION_CHARACTERS);
    const [width, height] = this.pictures
      ? [1.5 * THUMBNAIL_SIDE, 1.5 * THUMBNAIL_SIDE]
      : [Math.max(...lines.map((line) => context.measureText(line).width)), lines.length * CAPTION_HEIGHT];
    const spots = [point, ...neighbors]
      .map((lit) => this.#pixelOf(lit))
      .map(([left, top]) => ({ left, top, width: 0, height: 0 }));
    const cost = (box) =>
      spots.filter((spot) => overlap(box, spot)).length + (overlap(box, spots[0]) ? spots.length : 0);
    const within = (start, size, room) => Math.round(Math.max(Math.min(start, room - size - 6), 6));
    const [box] = [down - 14 - height, down + 14]
      .flatMap((top) => [across + 14, across - 14 - width].map((left) => [left, top]))
      .map(([left, top]) => ({
        point,
        left: within(left, width, frame.width),
        top: within(top, height, frame.height),
        width,
        height,
      }))
      .sort((a, b) => cost(a) - cost(b));
    return { ...box, lines };
  }

  #flag(box, color) {
    const [{ context }, { width, height, lines }] = [this, box];
    if (this.pictures) {
      this.#wash(1, box.left - 4, box.top - 4, width + 8, height + 8);
      this.#annotate(box, color);
      return;
    }
    context.beginPath();
    context.roundRect(box.left - 4, box.top - 3, width + 8, height + 4, 3);
    context.fillStyle = css(this.values.theme.ground);
    context.fill();
    this.#stroke(color, 1.5);
    context.fillStyle = css(this.values.theme.ink);
    for (const [index, line] of lines.entries()) context.fillText(line, box.left, box.top + index * CAPTION_HEIGHT);
  }

  #annotate({ point, left, top, width }, color) {
    const { context, values } = this;
    const [x, y] = [Math.round(left), Math.round(top)];
    if (this.pictures) {
      context.fillStyle = css(color);
      context.fillRect(x - 2, y - 2, width + 4, width + 4);
      this.pictures.draw(context.canvas, point, [x, y, width]);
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
    return this.values.drawn && (this.pictures ?? this.values.captions);
  }

  #pixelOf(point) {
    return this.frame.toPixel(this.plane[0][point], this.plane[1][point]);
  }

  #colorOf(point) {
    return colorOf(this.values, point);
  }

  #captionOf(point, most = CAPTION_CHARACTERS) {
    const characters = [
      ...captionOf(this.values, point)
        .slice(0, 4 * most)
        .replace(/\s+/g, " "),
    ];
    return characters.slice(0, most).join("") + (characters.length > most ? "…" : "");
  }

  #widthOf(point) {
    return this.context.measureText(this.#captionOf(point)).width;
  }
}
