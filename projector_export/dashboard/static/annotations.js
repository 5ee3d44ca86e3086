// Which points get a thumbnail or a caption in a view, and where.

export const THUMBNAIL_SIDE = 32;
export const CAPTION_HEIGHT = 14;
const MIN_ZOOM = 2.5;
// So few points are annotated without zooming.
const FEW_POINTS = 100;
const GAP = 3;

/** Boxes {point, left, top, width, height} that do not overlap. `widthOf` is null for thumbnails. */
export function placeAnnotations(points, [xs, ys], frame, widthOf) {
  if (frame.zoom < MIN_ZOOM && points.length > FEW_POINTS) return [];
  const boxes = [];
  const [cellWidth, cellHeight] = widthOf ? [64, 30] : [52, 52];
  const candidates =
    points.length > FEW_POINTS ? onePerCell(points, xs, ys, frame, cellWidth, cellHeight, !!widthOf) : points;
  for (const point of candidates) {
    const [across, down] = frame.toPixel(xs[point], ys[point]);
    if (Number.isNaN(across)) continue;
    const [width, height] = widthOf ? [widthOf(point), CAPTION_HEIGHT] : [THUMBNAIL_SIDE, THUMBNAIL_SIDE];
    const box = { point, left: across - width / 2, top: down - (widthOf ? height + GAP : height / 2), width, height };
    if (!boxes.some((other) => overlap(box, other))) boxes.push(box);
  }
  return boxes;
}

/**
 * The cells move with the picture, so that the choice holds still while it is panned.
 * With `earliest` the lowest row wins, since vocabularies list their commonest words first.
 */
function onePerCell(points, xs, ys, { left, top, scale, width, height }, cellWidth, cellHeight, earliest) {
  const [firstColumn, firstLine] = [Math.floor(-left / cellWidth) - 1, Math.floor(-top / cellHeight) - 1];
  const [columns, lines] = [Math.ceil(width / cellWidth) + 3, Math.ceil(height / cellHeight) + 3];
  const cells = new Int32Array(columns * lines).fill(-1);
  for (let index = 0; index < points.length; index++) {
    const point = points[index];
    const column = Math.floor((scale * xs[point]) / cellWidth) - firstColumn;
    const line = Math.floor((-scale * ys[point]) / cellHeight) - firstLine;
    if (!(column >= 0 && column < columns && line >= 0 && line < lines)) continue;
    const cell = line * columns + column;
    if (cells[cell] < 0 || (earliest && point < cells[cell])) cells[cell] = point;
  }
  return cells.filter((point) => point >= 0).sort();
}

export function overlap(a, b) {
  return (
    a.left < b.left + b.width + GAP &&
    b.left < a.left + a.width + GAP &&
    a.top < b.top + b.height + GAP &&
    b.top < a.top + a.height + GAP
  );
}
