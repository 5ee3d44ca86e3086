// Dots blended straight into pixels. It needs no GPU, and has no limit on the number of views.

export const MAX_RADIUS = 4.5;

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

  /** Draw `points` in order, each in colors[codes[point]]. */
  dots(points, [xs, ys], frame, { codes, colors, radius, opacity }) {
    const { pixels, ratio, border, overhang } = this;
    const stride = this.image.width;
    const { offsets, weights } = this.#stamp(radius * ratio, opacity);
    const palette = Int32Array.from(colors, packed);
    const scale = frame.scale * ratio;
    const left = frame.left * ratio + border;
    const top = frame.top * ratio + border;
    const right = stride - overhang;
    const bottom = this.image.height - overhang;
    for (let index = 0; index < points.length; index++) {
      const point = points[index];
      const across = left + scale * xs[point];
      const down = top - scale * ys[point];
      // Written so that NaN, an item that this run lacks, fails too.
      if (!(across >= overhang && across < right && down >= overhang && down < bottom)) continue;
      const centre = (down | 0) * stride + (across | 0);
      const color = palette[codes[point]];
      // Red and blue lie 16 bits apart, so one product blends both.
      const redBlue = color & 0xff00ff;
      const green = color & 0xff00;
      for (let part = 0; part < offsets.length; part++) {
        const place = centre + offsets[part];
        const weight = weights[part];
        const old = pixels[place];
        pixels[place] =
          (255 << 24) |
          (((Math.imul(redBlue, weight) + Math.imul(old & 0xff00ff, 256 - weight)) >>> 8) & 0xff00ff) |
          (((green * weight + (old & 0xff00) * (256 - weight)) >>> 8) & 0xff00);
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
