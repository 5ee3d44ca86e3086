// Dots blended straight into pixels. It needs no GPU, and has no limit on the number of views.

export const MAX_RADIUS = 4.5;
const OPACITY = 0.85;
// More points in sight than this would be one blot as dots. A sample tells whether there are.
const DENSE = 120_000;
const SAMPLE = 4000;

// Shared by all views, since they draw in turn.
let gathered = new Int32Array();

const packed = ([red, green, blue]) => (255 << 24) | (blue << 16) | (green << 8) | red;

export class Raster {
  /** The sizes are in device pixels, of which `ratio` make a CSS pixel. */
  constructor(width, height, ratio) {
    this.ratio = ratio;
    // A dot that is partly in view lies wholly within the border, so no pixel needs a bounds check.
    this.overhang = Math.ceil(MAX_RADIUS * ratio);
    this.border = 2 * this.overhang;
    this.image = new ImageData(width + 2 * this.border, height + 2 * this.border);
    this.pixels = new Int32Array(this.image.data.buffer);
  }

  clear(color) {
    this.pixels.fill(packed(color));
  }

  /** Draw each point in colors[shades[point]]. Gives those in sight, unless they were drawn as density. */
  draw(points, plane, frame, style) {
    const { ratio, border, overhang, image } = this;
    const sight = {
      scale: frame.scale * ratio,
      left: frame.left * ratio + border,
      top: frame.top * ratio + border,
      right: image.width - overhang,
      bottom: image.height - overhang,
    };
    const stride = Math.ceil(points.length / SAMPLE);
    if (points.length > DENSE && stride * this.#gather(points, plane, sight, stride) > DENSE) {
      this.#density(points, plane, sight, style);
      return undefined;
    }
    return this.#dots(this.#gather(points, plane, sight, 1), style);
  }

  /** Note every `stride`th point that is in sight, and its pixel. Gives how many there are. */
  #gather(points, [xs, ys], { scale, left, top, right, bottom }, stride) {
    if (gathered.length < 2 * points.length) gathered = new Int32Array(2 * points.length);
    const [{ overhang }, { width }, found] = [this, this.image, gathered];
    let count = 0;
    for (let index = 0; index < points.length; index += stride) {
      const point = points[index];
      const across = left + scale * xs[point];
      const down = top - scale * ys[point];
      // Written so that NaN, an item that this run lacks, fails too.
      if (!(across >= overhang && across < right && down >= overhang && down < bottom)) continue;
      found[2 * count] = point;
      found[2 * count++ + 1] = (down | 0) * width + (across | 0);
    }
    return count;
  }

  /** The grey rest goes first. The others go in a fixed shuffle: in sorted data the last class would cover all. */
  #dots(count, { shades, colors, radius }) {
    const [{ pixels }, found, rest] = [this, gathered, colors.length - 1];
    const turnOf = (point) => (shades[point] === rest ? 0 : 1 + (Math.imul(point, 0x9e3779b1) >>> 24));
    const starts = new Int32Array(258);
    for (let index = 0; index < count; index++) starts[turnOf(found[2 * index]) + 1]++;
    for (let turn = 1; turn < starts.length; turn++) starts[turn] += starts[turn - 1];
    const [points, centres] = [new Int32Array(count), new Int32Array(count)];
    for (let index = 0; index < count; index++) {
      const place = starts[turnOf(found[2 * index])]++;
      points[place] = found[2 * index];
      centres[place] = found[2 * index + 1];
    }
    const { offsets, weights } = this.#stamp(radius * this.ratio, OPACITY);
    const palette = Int32Array.from(colors, packed);
    for (let index = 0; index < count; index++) {
      const color = palette[shades[points[index]]];
      for (let part = 0; part < offsets.length; part++) {
        const place = centres[index] + offsets[part];
        pixels[place] = blended(color, pixels[place], weights[part]);
      }
    }
    return points;
  }

  /** Each CSS pixel gets the mean colour of its points, the stronger the more there are. */
  #density(points, [xs, ys], sight, { shades, colors }) {
    const [{ pixels, image }, cell] = [this, Math.max(Math.round(this.ratio), 1)];
    const [columns, lines] = [Math.floor(image.width / cell), Math.floor(image.height / cell)];
    const [scale, left, top] = [sight.scale / cell, sight.left / cell, sight.top / cell];
    this.sums ??= new Int32Array(4 * columns * lines);
    const [sums, palette] = [this.sums.fill(0), Int32Array.from(colors, packed)];
    for (let index = 0; index < points.length; index++) {
      const point = points[index];
      const across = left + scale * xs[point];
      const down = top - scale * ys[point];
      if (!(across >= 0 && across < columns && down >= 0 && down < lines)) continue;
      const at = 4 * ((down | 0) * columns + (across | 0));
      const color = palette[shades[point]];
      sums[at] += color & 255;
      sums[at + 1] += (color >> 8) & 255;
      sums[at + 2] += (color >> 16) & 255;
      sums[at + 3]++;
    }
    const weights = densityWeights(sums);
    for (let line = 0, at = 0; line < lines; line++) {
      for (let column = 0; column < columns; column++, at += 4) {
        const count = sums[at + 3];
        if (!count) continue;
        const color = ((sums[at + 2] / count) << 16) | ((sums[at + 1] / count) << 8) | (sums[at] / count);
        const corner = cell * (line * image.width + column);
        const mixed = blended(color, pixels[corner], weights[Math.min(count, weights.length - 1)]);
        for (let down = 0; down < cell; down++) {
          for (let across = 0; across < cell; across++) pixels[corner + down * image.width + across] = mixed;
        }
      }
    }
  }

  copyTo(context) {
    context.putImageData(this.image, -this.border, -this.border);
  }

  /** A disc with a soft edge: each pixel's offset from the centre, and its weight out of 256. */
  #stamp(radius, opacity) {
    const [offsets, weights] = [[], []];
    for (let down = -this.overhang; down <= this.overhang; down++) {
      for (let across = -this.overhang; across <= this.overhang; across++) {
        const cover = Math.min(radius + 0.5 - Math.hypot(across, down), 1);
        if (cover < 0.1) continue;
        offsets.push(down * this.image.width + across);
        weights.push(256 * cover * opacity);
      }
    }
    return { offsets: Int32Array.from(offsets), weights: Int32Array.from(weights) };
  }
}

/** A weight for each count of points in a pixel. It is full only for the densest fiftieth of the pixels. */
function densityWeights(sums) {
  const tally = new Int32Array(4096);
  for (let at = 3; at < sums.length; at += 4) tally[Math.min(sums[at], tally.length - 1)]++;
  let full = tally.length - 1;
  for (let left = (sums.length / 4 - tally[0]) / 50; full > 2 && left > tally[full]; full--) left -= tally[full];
  return Int32Array.from({ length: full + 1 }, (_, count) => 256 * (0.12 + 0.88 * (count / full) ** 0.6));
}

/** Red and blue lie 16 bits apart, so one product blends both. The weight is out of 256. */
function blended(color, old, weight) {
  const redBlue = (Math.imul(color & 0xff00ff, weight) + Math.imul(old & 0xff00ff, 256 - weight)) >>> 8;
  const green = ((color & 0xff00) * weight + (old & 0xff00) * (256 - weight)) >>> 8;
  return (255 << 24) | (redBlue & 0xff00ff) | (green & 0xff00);
}
