// The values that follow from the user's choices. A point is a position among the first run's shown points.
import { enclosed } from "./geometry.js";
import { legendColors } from "./palette.js";

export function deriveAll(scene, store) {
  const shuffled = shuffledPoints(scene.size);

  store.derive("legend", ["color"], async ({ color }) => {
    const legend = await scene.legend(color);
    return { ...legend, names: [...legend.entries, legend.rest].filter(Boolean), colors: legendColors(legend) };
  });

  // The points that pass the filter, in drawing order. In sorted data the last class would cover the others.
  store.derive("shown", ["filter"], async ({ filter }) => {
    if (!filter) return shuffled;
    const [{ codes }, hidden] = [await scene.legend(filter.column), new Set(filter.hidden)];
    return shuffled.filter((point) => !hidden.has(codes[point]));
  });

  store.derive(
    "matches",
    ["search"],
    async ({ search }) => search && (await scene.ask("search", { text: search })).points,
  );

  store.derive("selection", ["shown", "lasso", "matches"], ({ shown, lasso, matches }) => {
    if (shown && lasso) return enclosed(shown, scene.projections[lasso.projection].views[lasso.side].axes, lasso);
    if (!shown || !matches) return undefined;
    const matching = new Set(matches);
    return shown.filter((point) => matching.has(point));
  });

  store.derive(
    "hovered",
    ["hover"],
    ({ hover }) => hover !== undefined && scene.ask("neighbors", { row: scene.rows[hover] }),
  );

  // The inspector follows the pointer until a point is clicked.
  store.watch(["row", "hover"], ({ row, hover }) => store.set({ inspectedRow: row ?? scene.rows[hover] }));
  store.derive(
    "details",
    ["inspectedRow"],
    ({ inspectedRow: row }) => row !== undefined && scene.ask("details", { row }),
  );

  // Captions and thumbnails can be megabytes, so they wait for the first picture.
  store.derive("captions", ["drawn", "caption"], async ({ drawn, caption }) => {
    if (!drawn) return undefined;
    const { texts, codes } = await scene.ask("captions", { column: caption });
    return (point) => (caption === "row" ? "row " : "") + texts[codes[point]];
  });
  store.derive(
    "sheet",
    ["drawn"],
    async ({ drawn }) => drawn && scene.sprite && createImageBitmap(await scene.askForFile("sprite")),
  );
}

/** The same order on every visit, so that a link restores the same picture. */
function shuffledPoints(size) {
  const points = new Int32Array(size);
  for (let point = 0, random = 1; point < size; point++) {
    random = (random * 48271) % 2147483647;
    const place = random % (point + 1);
    points[point] = points[place];
    points[place] = point;
  }
  return points;
}
