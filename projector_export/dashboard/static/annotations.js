// Which points get a thumbnail or a caption in a view, and where.

export const THUMBNAIL_SIDE = 32;
export const CAPTION_HEIGHT = 14;
const MIN_ZOOM = 2.5;
// Where topics are named, the items' own words wait until those are far apart.
const MIN_ZOOM_UNDER_NAMES = 8;
// So few points are annotated without zooming.
const FEW_POINTS = 100;
const FEW_UNDER_NAMES = 10;
const GAP = 3;
const CAPTION_LIFT = 5;
// One point in each cell may be annotated. The earliest row suits vocabularies, which put common words first.
const CAPTION_CELL = { cellWidth: 64, cellHeight: 30, earliest: true };
const THUMBNAIL_CELL = { cellWidth: 48, cellHeight: 48, earliest: false };

/**
 * Boxes {point, left, top, width, height} that do not overlap. `widthOf` is null for thumbnails.
 * `lit`, the chosen point and its neighbours, comes first, then the selection. Beside one, other boxes are `faint`.
 */
export function placeAnnotations({ lit, selection, shown, names }, values, [xs, ys], frame, widthOf) {
  const isClose = frame.zoom >= (values.topics?.length ? MIN_ZOOM_UNDER_NAMES : MIN_ZOOM);
  const boxOf = (point, faint) => {
    const [across, down] = frame.toPixel(xs[point], ys[point]);
    const [width, height] = widthOf ? [widthOf(point), CAPTION_HEIGHT] : [THUMBNAIL_SIDE, THUMBNAIL_SIDE];
    const top = down - (widthOf ? height + CAPTION_LIFT : height / 2);
    return { point, left: across - width / 2, top, width, height, faint };
  };
  // The chosen point has a flag of its own, and thumbnails would swallow its neighbours' marks.
  const keptClear = [...names, ...(widthOf ? lit.slice(0, 1) : lit).map((point) => boxOf(point))];
  const boxes = [...keptClear];
  const place = (points, total, faint) => {
    const few = total <= (values.topics?.length ? FEW_UNDER_NAMES : FEW_POINTS);
    if (!points || !(few || isClose)) return;
    for (const point of few ? points : onePerCell(points, xs, ys, frame, widthOf ? CAPTION_CELL : THUMBNAIL_CELL)) {
      const box = boxOf(point, faint);
      // A caption slides into the view rather than lose its end.
      if (widthOf) box.left = Math.max(Math.min(box.left, frame.width - box.width - GAP), GAP);
      const isInSight = frame.holds(frame.toPixel(xs[point], ys[point])) && (!widthOf || box.top >= 0);
      if (isInSight && !boxes.some((other) => overlap(box, other))) boxes.push(box);
    }
  };
  if (isClose) place(lit, lit.length, false);
  if (values.selection) place(selection, values.selection.length, false);
  place(shown, values.shown.length, !!values.selection);
  return boxes.slice(keptClear.length);
}

/** The cells move with the picture, so that the choice holds still while it is panned. */
function onePerCell(points, xs, ys, { left, top, scale, width, height }, { cellWidth, cellHeight, earliest }) {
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

/** Lines of about `most` characters. Only a word of twice that is broken. */
export function wrapped(text, most) {
  const lines = [];
  for (const word of text.match(new RegExp(`\\S{1,${2 * most}}`, "gu")) ?? [text]) {
    if (lines.length && lines.at(-1).length + word.length < most) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}
