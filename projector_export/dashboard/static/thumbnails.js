// Pictures cut from the run's sprite sheet.

/** The flag keeps a canvas off the GPU, which would need its own copy of a sheet of up to 268 MB. */
export const drawingContext = (canvas) => canvas.getContext("2d", { alpha: false, willReadFrequently: true });

export function drawThumbnail(context, sheet, { cell, columns, inverted }, point, [left, top, side]) {
  const box = [left, top, side, side];
  context.fillStyle = "white";
  context.fillRect(...box);
  // The difference from white undoes the inversion, which only the Projector needs.
  context.globalCompositeOperation = inverted ? "difference" : "source-over";
  context.drawImage(sheet, (point % columns) * cell, Math.floor(point / columns) * cell, cell, cell, ...box);
  context.globalCompositeOperation = "source-over";
}
