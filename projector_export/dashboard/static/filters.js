// The filters, combined. Every view, list, count and download reads what this file derives.
//
// `shown` are the points that pass the legends and histograms, which hide the rest. `selection` are those of them that
// also pass the search, the lasso and the list, which only fade the rest. `listed` is the table: what passes all, in order.
import { maskOf } from "./columns.js";
import { CORRECTED } from "./corrections.js";
import { enclosed } from "./geometry.js";
import { searched } from "./search.js";

const INPUTS = ["filters", "search", "within", "byMeaning", "lasso", "held", "list", "sort", "correctedPoints"];

export const NO_FILTERS = {
  filters: undefined,
  search: undefined,
  lasso: undefined,
  held: undefined,
  list: undefined,
};

export const narrows = ({ only, except, range }) => !!(only ?? except ?? range);

export const filterOn = ({ filters }, column) => filters?.find((filter) => filter.column === column);

/** The filters with this column's set to `rule`: {only}, {except}, {range}, {} to pass all, or undefined to go. */
export function withFilter({ filters = [] }, column, rule) {
  const place = filters.findIndex((filter) => filter.column === column);
  const changed = filters.toSpliced(place < 0 ? filters.length : place, 1, ...(rule ? [{ column, ...rule }] : []));
  return { filters: changed.length ? changed : undefined };
}

export function deriveFilters(scene, store) {
  const { size } = scene;
  // Each filter's mask is kept while the filter stands, so that a change to one costs only that one.
  const kept = new WeakMap();
  const once = async (key, compute) => kept.get(key) ?? kept.set(key, await compute()).get(key);
  const among = (points) => once(points, () => pointsAsMask(size, points));
  let last = {};

  store.watch(["list", "edits"], ({ list }) =>
    store.set({ correctedPoints: list === CORRECTED.key ? scene.corrections.points() : undefined }),
  );
  store.derive(
    INPUTS,
    async ({ filters = [], search, within, byMeaning, lasso, held, list, sort, correctedPoints }) => {
      const hiding = new Map();
      for (const filter of filters.filter(narrows)) {
        hiding.set(
          filter.column,
          await once(filter, async () => (await scene.column(filter.column)).passing(filter, size)),
        );
      }
      const asked = JSON.stringify([search, within, byMeaning]);
      if (last.asked !== asked) last = { asked, matches: await searched(scene, search, within, byMeaning) };
      const { matches } = last;
      const ranking = correctedPoints ? { points: correctedPoints, columns: [] } : list && (await scene.ranking(list));
      const fading = [
        matches?.mask,
        lasso &&
          (await once(lasso, () => enclosed(size, scene.projections[lasso.projection].views[lasso.side].axes, lasso))),
        held && (await among(held.points)),
        ranking && ranking.points.length < size && (await among(ranking.points)),
      ].filter(Boolean);

      const failures = new Uint8Array(size);
      const passing = (masks) => {
        for (const mask of masks) for (let point = 0; point < size; point++) failures[point] += 1 - mask[point];
        return withoutFailures(failures);
      };
      const shown = passing(hiding.values());
      const selection = fading.length ? passing(fading) : undefined;
      const passed = selection ?? shown;

      const evidence = [...(matches?.columns ?? []), ...(ranking?.columns ?? [])];
      const sorter =
        sort &&
        (evidence.find(({ name }) => name === sort.column) ??
          (scene.roles.has(sort.column) && (await scene.column(sort.column))));
      const order = sorter ? sorter.order(size, sort.descending) : (ranking?.points ?? matches?.order(passed));
      const listed = order ? withoutFailures(failures, order) : passed;
      return { shown, selection, listed, failures, hiding, evidence, pattern: matches?.pattern };
    },
  );
}

/** How many points of each of `bins` pass every filter but that on `column`: what its own legend can bring back. */
export function countByBin({ failures, hiding }, column, binOfPoint, bins) {
  const [counts, own] = [new Int32Array(bins), hiding.get(column)];
  for (let point = 0; point < failures.length; point++) {
    if (failures[point] === (own ? 1 - own[point] : 0)) counts[binOfPoint[point]]++;
  }
  return counts;
}

function pointsAsMask(size, points) {
  const mask = maskOf(size, () => false);
  for (let index = 0; index < points.length; index++) mask[points[index]] = 1;
  return mask;
}

function withoutFailures(failures, order) {
  const points = new Int32Array((order ?? failures).length);
  let count = 0;
  for (let index = 0; index < points.length; index++) {
    const point = order ? order[index] : index;
    if (!failures[point]) points[count++] = point;
  }
  return points.subarray(0, count);
}
