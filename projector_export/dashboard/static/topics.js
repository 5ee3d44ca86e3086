// The names of the topics: where on a picture each belongs, and which of them there is room for.
import { overlap, wrapped } from "./annotations.js";

export const NAME_LINE = 12;
const LINE_CHARACTERS = 16;
const FINER_ZOOM = 2.2;
// Pictures span -1 to 1.
const CELLS = 64;
const SAMPLE = 30_000;
// A name stands only where this share of the points is its own, so a picture that mixes topics gets few.
const MIN_SHARE = 0.3;
const MIN_POINTS = 3;
// Lit points are what the user looks for, so their name stands this far above them.
const LIFT = 8;
const BREATHING_ROOM = 3;

export const topicsAt = (topics, zoom) => (zoom >= FINER_ZOOM ? topics?.at(-1) : topics?.[0]);

/** Each topic's name and the place where most of its points are, the largest topic first. */
export function topicPlaces({ values, codes }, points, [xs, ys], known, areLit) {
  const cellOf = (value) => Math.min(Math.max(Math.floor(((value + 1) * CELLS) / 2), 0), CELLS - 1) + 1;
  const [side, all, topics] = [CELLS + 2, new Int32Array((CELLS + 2) ** 2), new Map()];
  const stride = Math.ceil((points.length + known.length) / SAMPLE);
  for (const some of [points, known]) {
    for (let index = 0; index < some.length; index += stride) {
      const point = some[index];
      if (Number.isNaN(xs[point]) || !values[codes[point]]) continue;
      const cell = cellOf(ys[point]) * side + cellOf(xs[point]);
      if (!topics.has(codes[point])) topics.set(codes[point], new Map());
      const cells = topics.get(codes[point]);
      if (!cells.has(cell)) cells.set(cell, []);
      cells.get(cell).push(point);
      all[cell]++;
    }
  }
  const around = (cell) => [-side, 0, side].flatMap((line) => [cell + line - 1, cell + line, cell + line + 1]);
  const sum = (list, measure) => list.reduce((total, entry) => total + measure(entry), 0);
  const places = Array.from(topics, ([code, cells]) => {
    const near = (cell) => sum(around(cell), (other) => cells.get(other)?.length ?? 0);
    const [[, best]] = Array.from(cells.keys(), (cell) => [near(cell), cell]).sort((a, b) => b[0] - a[0]);
    const own = around(best).flatMap((cell) => cells.get(cell) ?? []);
    const [x, y] = [xs, ys].map((axis) => sum(own, (point) => axis[point]) / own.length);
    const share = own.length / sum(around(best), (cell) => all[cell]);
    return {
      lines: wrapped(values[code], LINE_CHARACTERS),
      x,
      y,
      share,
      lifted: areLit && !known.length,
      size: sum([...cells.values()], ({ length }) => length),
    };
  });
  return places.filter(({ share, size }) => share >= MIN_SHARE && size >= MIN_POINTS).sort((a, b) => b.size - a.size);
}

/** Boxes that overlap neither each other nor the lit `spots`. Panning does not change which names have room. */
export function placeNames(places, frame, spots, widthOf) {
  const taken = spots.map(([left, top]) => ({ left, top, width: 0, height: 0 }));
  for (const place of places) {
    place.width ??= Math.max(...place.lines.map(widthOf)) + 2 * BREATHING_ROOM;
    const [{ lines, width }, [across, down]] = [place, frame.toPixel(place.x, place.y)];
    const height = lines.length * NAME_LINE + BREATHING_ROOM;
    const box = {
      lines,
      left: across - width / 2,
      top: down - (place.lifted ? height + LIFT : height / 2),
      width,
      height,
      inSight: frame.holds([across, down]),
    };
    if (box.inSight) {
      box.left = Math.min(Math.max(box.left, 0), frame.width - width);
      box.top = Math.min(Math.max(box.top, 0), frame.height - height);
    }
    if (!taken.some((other) => overlap(box, other))) taken.push(box);
  }
  return taken.filter(({ inSight }) => inSight);
}
