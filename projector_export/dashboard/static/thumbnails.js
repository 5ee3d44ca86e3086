// Pictures cut from the run's sprite sheet.
import { el } from "./dom.js";

/** The flag keeps a canvas off the GPU, which would need its own copy of a sheet of up to 268 MB. */
export const drawingContext = (canvas, alpha) => canvas.getContext("2d", { alpha, willReadFrequently: true });

export function drawThumbnail(context, sheet, { cell, columns, inverted }, point, [left, top, side]) {
  const box = [left, top, side, side];
  context.fillStyle = "white";
  context.fillRect(...box);
  // The difference from white undoes the inversion, which only the Projector needs.
  context.globalCompositeOperation = inverted ? "difference" : "source-over";
  context.drawImage(sheet, (point % columns) * cell, Math.floor(point / columns) * cell, cell, cell, ...box);
  context.globalCompositeOperation = "source-over";
}

/** Room for a point's picture, if the run has pictures. An enclosing `gallery` draws it. */
export function thumbnail({ sprite }, point) {
  return sprite && el("span.thumbnail", { point });
}

/** Draw all the thumbnails in `element` on one canvas over it. A canvas each would cost 0.5 ms apiece. */
export function gallery({ sprite }, { sheet }, element) {
  if (!sheet) return element;
  const canvas = el("canvas", { width: 0, height: 0 });
  element.classList.add("gallery");
  element.append(canvas);
  new ResizeObserver(() => {
    const whole = element.getBoundingClientRect();
    const pixels = (length) => Math.round(length * devicePixelRatio);
    Object.assign(canvas, { width: pixels(whole.width), height: pixels(whole.height) });
    for (const room of element.querySelectorAll(".thumbnail")) {
      const { left, top, width } = room.getBoundingClientRect();
      const box = [left - whole.left, top - whole.top, width].map(pixels);
      drawThumbnail(drawingContext(canvas, true), sheet, sprite, room.point, box);
    }
  }).observe(element);
  return element;
}
