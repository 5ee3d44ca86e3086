// Between two steps, each point glides from where it was.

const MILLISECONDS = 500;
// More points than this would not move smoothly.
const MOST_POINTS = 100_000;

/** Give each of the scene's views the `origins` of its points: their places in the scene before. */
export async function noteOrigins(before, scene) {
  if (scene.extent > MOST_POINTS || matchMedia("(prefers-reduced-motion: reduce)").matches) return false;
  const [theirs, ours] = await Promise.all([before, scene].map((one) => one.column(one.special.id)));
  const pointById = new Map(Array.from({ length: before.ownSize }, (_, point) => [theirs.exact(point), point]));
  const was = Array.from({ length: scene.extent }, (_, point) => pointById.get(ours.exact(point)));
  for (const { name, views } of scene.projections) {
    const old = before.projections.find((projection) => projection.name === name)?.views[0].axes;
    views[0].origins = views[0].axes.map((axis, index) =>
      axis.map((place, point) => old?.[index]?.[was[point]] ?? place),
    );
  }
  return true;
}

/** `remaining` falls from 1 to 0. */
export function glide(store) {
  const start = performance.now();
  const frame = () => {
    const share = Math.min((performance.now() - start) / MILLISECONDS, 1);
    store.set({ remaining: (1 + Math.cos(Math.PI * share)) / 2 });
    if (share < 1) requestAnimationFrame(frame);
  };
  frame();
}

export function onTheWay({ axes, origins }, remaining) {
  if (!origins || !remaining) return axes;
  return axes.map((axis, index) => axis.map((place, point) => place + remaining * (origins[index][point] - place)));
}
