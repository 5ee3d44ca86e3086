// What of a view lasts: through a link, a new export, or the choice of another run.
import { enclosed } from "./geometry.js";
import { savedKeys } from "./link.js";
import { PANELS } from "./panel.js";

/** A saved view, less whatever this scene does not have. */
export async function fitted(scene, saved) {
  const column = (name) => (scene.roles.has(name) ? name : undefined);
  const replaced = saved.versions !== undefined && saved.versions !== scene.versions;
  // A new export numbers its clusters afresh, but a label means what it did.
  const lasts = (filter) => column(filter.column) && (!replaced || scene.roles.get(filter.column) === "label");
  const filters = saved.filters?.filter(lasts);
  const closed = saved.closed?.filter((name) => scene.projections.some((projection) => projection.name === name));
  return {
    ...Object.fromEntries(savedKeys.map((key) => [key, saved[key]])),
    versions: scene.versions,
    color: column(saved.color) ?? scene.special.color,
    caption: column(saved.caption) ?? scene.special.caption,
    within: column(saved.within),
    byMeaning: scene.searchesByMeaning ? saved.byMeaning : undefined,
    point: await scene.find(saved),
    panel: PANELS.includes(saved.panel) ? saved.panel : "items",
    list: scene.lists.find(({ key }) => key === saved.list)?.key,
    filters: filters?.length ? filters : undefined,
    closed: closed?.length && closed.length < scene.projections.length ? closed : undefined,
    lasso: scene.projections[saved.lasso?.projection]?.views[saved.lasso.side] && saved.lasso,
    held: saved.held && !replaced ? await sameItems(saved.held, scene) : undefined,
    // These are places in pictures, which a new export draws afresh.
    ...(replaced && {
      cameras: undefined,
      lasso: undefined,
      notice: "The run has changed on disk. This is how it stands now.",
    }),
  };
}

/** The view to open after a choice of `run`, `other` or `id`. */
export function carriedOver(scene, values, choice) {
  const { run, other, id, closed } = values;
  const related = !("run" in choice) || withoutNumbers(choice.run) === withoutNumbers(run);
  const kept = related
    ? { ...values, versions: undefined, lasso: undefined, held: heldByHand(scene, values) }
    : { run, other, id, closed };
  return { ...kept, ...(other === choice.run && { other: undefined }), ...choice };
}

/** The points will move, so a lasso becomes the items that it holds now. */
function heldByHand(scene, { lasso, held }) {
  if (!lasso || !scene) return held;
  const inside = enclosed(scene.size, scene.projections[lasso.projection].views[lasso.side].axes, lasso);
  return {
    title: "lasso",
    scene,
    points: Int32Array.from(held?.points ?? inside.keys()).filter((point) => inside[point]),
  };
}

async function sameItems({ title, points, scene: before }, scene) {
  const [theirs, ours] = await Promise.all([before, scene].map((one) => one.column(one.special.id)));
  const ids = new Set(Array.from(points, (point) => theirs.exact(point)));
  const every = new Int32Array(scene.size).map((_, point) => point);
  return { title, scene, points: every.filter((point) => ids.has(ours.exact(point))) };
}

// Such names are epochs or versions of one thing.
const withoutNumbers = (name) => name?.replace(/\d+/g, "");
