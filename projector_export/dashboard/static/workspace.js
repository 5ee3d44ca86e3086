// Everything on the page that belongs to one scene.
import { correctionBar } from "./correcting.js";
import { deriveFilters } from "./filters.js";
import { legendSections } from "./legend.js";
import { notices } from "./notices.js";
import { panel } from "./panel.js";
import { searchSection } from "./search.js";
import { Pictures } from "./thumbnails.js";
import { toolbar } from "./toolbar.js";
import { viewGrid } from "./view-grid.js";

export async function workspace(scene, store) {
  store.set({ pictures: scene.sprites.length ? new Pictures(scene, store) : undefined });
  deriveFilters(scene, store);
  deriveLooks(scene, store);
  derivePoints(scene, store);
  await store.settled();
  if (!store.values.coloring || !store.values.shown) throw new Error(store.values.outage ?? store.values.notice);

  const correcting = correctionBar(scene, store);
  const parts = {
    controls: [searchSection(scene, store), ...legendSections(scene, store)],
    main: [
      toolbar(scene, store),
      notices(scene, store),
      viewGrid(scene, store),
      panel(scene, store, correcting.element),
    ],
    onKey(event) {
      if (event.key !== "Escape") correcting.onKey(event);
      else if (!event.target.closest("input")) store.set(lettingGo(store.values));
    },
  };
  await store.settled();
  return parts;
}

/** First of the point, then of what it was chosen among. */
function lettingGo({ point }) {
  return point === undefined
    ? { lasso: undefined, held: undefined, search: undefined }
    : { point: undefined, hover: undefined };
}

function deriveLooks(scene, store) {
  store.derive(["color"], async ({ color }) => ({ coloring: await scene.column(color) }));
  // Texts can be megabytes, so they wait for the first picture.
  store.derive(["drawn", "caption"], async ({ drawn, caption }) => ({
    captions: drawn && (await scene.column(caption)),
  }));
  store.derive(["drawn", "unnamed"], async ({ drawn, unnamed }) => ({
    topics: drawn && !unnamed ? await Promise.all(scene.special.topics.map((name) => scene.column(name))) : undefined,
  }));
}

function derivePoints(scene, store) {
  const withNeighbors = async (point) =>
    point === undefined ? undefined : { point, lists: point < scene.size ? await scene.neighborsOf(point) : {} };
  store.derive(["point"], async ({ point }) => ({ pinned: await withNeighbors(point) }));
  store.derive(["point"], ({ point }) => scene.identify(point));
  store.derive(["hover"], async ({ hover }) => ({ hovered: await withNeighbors(hover) }));
  store.derive(["point"], async ({ point }) => ({
    trails: scene.series && point < scene.ownSize ? (await scene.ask("trail", point)).trails : undefined,
  }));
  // The inspector follows the pointer until a point is clicked.
  store.watch(["pinned", "hovered"], ({ pinned, hovered }) => store.set({ inspected: pinned ?? hovered }));
}
