// From a projection's coordinates to pixels, and back.

/** A camera is [x, y, zoom, turn]: the place at the view's centre, and for 3-D the degrees about the vertical. */
export const WHOLE = [0, 0, 1, 0];
const MARGIN = 0.94;
const LASSO_BANDS = 256;
const [MIN_ZOOM, MAX_ZOOM] = [0.5, 5000];

// Enough digits for the deepest zoom, and few enough for a link.
const rounded = (value) => Number(value.toFixed(7));

/** The horizontal and vertical coordinates after the turn. */
export function flattened([xs, ys, zs], turn) {
  if (!zs || !turn) return [xs, ys];
  const [cos, sin] = [Math.cos, Math.sin].map((ratio) => ratio((turn * Math.PI) / 180));
  return [xs.map((x, point) => x * cos + zs[point] * sin), ys];
}

/** Half the width and height that hold these pictures at any turn. */
export function reach(views) {
  let [across, up] = [1e-6, 1e-6];
  for (const [xs, ys, zs] of views.map((view) => view.axes)) {
    for (let point = 0; point < xs.length; point++) {
      const radius = zs ? Math.hypot(xs[point], zs[point]) : Math.abs(xs[point]);
      if (radius > across) across = radius;
      if (Math.abs(ys[point]) > up) up = Math.abs(ys[point]);
    }
  }
  return [across, up];
}

/** A camera over a canvas. A pixel is (left + scale·x, top − scale·y). */
export class Frame {
  constructor(camera, [across, up], width, height) {
    const [x, y, zoom, turn] = camera;
    const scale = (zoom * MARGIN * Math.min(width / across, height / up)) / 2;
    Object.assign(this, {
      x,
      y,
      zoom,
      turn,
      scale,
      width,
      height,
      left: width / 2 - scale * x,
      top: height / 2 + scale * y,
    });
  }

  toPixel(x, y) {
    return [this.left + this.scale * x, this.top - this.scale * y];
  }

  toPlace(across, down) {
    return [(across - this.left) / this.scale, (this.top - down) / this.scale].map(rounded);
  }

  holds([across, down]) {
    return across >= 0 && across <= this.width && down >= 0 && down <= this.height;
  }

  centredOn(x, y) {
    return [rounded(x), rounded(y), this.zoom, this.turn];
  }

  panned(across, down) {
    return this.centredOn(this.x - across / this.scale, this.y + down / this.scale);
  }

  /** The place under the pixel stays where it is. */
  zoomed(factor, pixel) {
    const zoom = Math.min(Math.max(this.zoom * factor, MIN_ZOOM), MAX_ZOOM);
    const [x, y] = this.toPlace(...pixel);
    const shrink = this.zoom / zoom;
    return [x + (this.x - x) * shrink, y + (this.y - y) * shrink, zoom, this.turn].map(rounded);
  }
}

/** The point nearest to a place, if any lies within `radius`. */
export function nearest(points, [xs, ys], [x, y], radius) {
  let [best, least] = [undefined, radius ** 2];
  for (let index = 0; index < points.length; index++) {
    const point = points[index];
    const across = xs[point] - x;
    if (across * across > least) continue;
    const square = across * across + (ys[point] - y) ** 2;
    if (square <= least) [best, least] = [point, square];
  }
  return best;
}

/** The `count` points nearest to one, among the first `size` that the picture has. */
export function nearestTo(centre, [xs, ys, zs], size, count) {
  const [points, squares, x, y] = [[], [], xs[centre], ys[centre]];
  let bound = Infinity;
  for (let point = 0; point < size; point++) {
    const across = xs[point] - x;
    if (across * across >= bound) continue;
    const square = across * across + (ys[point] - y) ** 2 + (zs ? (zs[point] - zs[centre]) ** 2 : 0);
    if (!(square < bound) || point === centre) continue;
    let place = Math.min(points.length, count - 1);
    for (; place > 0 && squares[place - 1] > square; place--) {
      points[place] = points[place - 1];
      squares[place] = squares[place - 1];
    }
    points[place] = point;
    squares[place] = square;
    if (points.length === count) bound = squares[count - 1];
  }
  return points;
}

/** A 1 for each point inside an outline of x, y, x, y…: those with an odd number of its edges to their right. */
export function enclosed(size, axes, { turn, outline }) {
  const [xs, ys] = flattened(axes, turn);
  const heights = outline.filter((_, index) => index % 2);
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  // A point is tested only against the edges that cross its band of the picture.
  const bandOf = (y) => Math.floor((LASSO_BANDS * (y - low)) / (high - low || 1));
  const bands = Array.from({ length: LASSO_BANDS + 1 }, () => []);
  for (let to = 0, from = outline.length - 2; to < outline.length; from = to, to += 2) {
    const ends = [bandOf(outline[from + 1]), bandOf(outline[to + 1])];
    for (let band = Math.min(...ends); band <= Math.max(...ends); band++) bands[band].push(from, to);
  }
  const inside = new Uint8Array(size);
  for (let point = 0; point < size; point++) {
    const y = ys[point];
    if (!(y >= low && y <= high)) continue;
    const edges = bands[bandOf(y)];
    for (let edge = 0; edge < edges.length; edge += 2) {
      const from = edges[edge];
      const to = edges[edge + 1];
      if (outline[from + 1] > y === outline[to + 1] > y) continue;
      const along = (y - outline[from + 1]) / (outline[to + 1] - outline[from + 1]);
      if (xs[point] < outline[from] + along * (outline[to] - outline[from])) inside[point] ^= 1;
    }
  }
  return inside;
}
