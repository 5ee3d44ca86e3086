// The views side by side, each under its title and scores. With two runs, each run has a line of them.
import { el } from "./dom.js";
import { reach } from "./geometry.js";
import { KEY_HELP, addGestures } from "./gestures.js";
import { scoreLines } from "./scores.js";
import { View } from "./view.js";

export function viewGrid(scene, store) {
  const reaches = scene.projections.map(({ views }) => reach(views));
  const views = scene.names.flatMap((_, side) =>
    reaches.map((size, projection) => new View(scene, store, projection, side, size)),
  );
  const cards = views.map(card);
  const grid = el(scene.pair ? "div.views.paired" : "div.views", {}, cards);

  const arrange = () => {
    views.forEach((view, index) => (cards[index].hidden = store.values.closed?.includes(view.projection)));
    const open = cards.filter((card) => !card.hidden).length;
    const columns = scene.pair ? Math.max(open / 2, 2) : roomiestColumns(open, grid.clientWidth, grid.clientHeight);
    grid.style.setProperty("--columns", columns);
  };
  store.watch(["closed"], arrange);
  store.watch(["lassoing"], ({ lassoing }) => grid.classList.toggle("lassoing", !!lassoing));
  new ResizeObserver(arrange).observe(grid);
  return grid;
}

function card(view) {
  const { scene, projection, side } = view;
  const { title, views } = scene.projections[projection];
  const name = scene.pair ? `${title} of ${scene.names[side]}` : title;
  Object.assign(view, { tabIndex: 0, role: "application", ariaLabel: name, ariaDescription: KEY_HELP });
  addGestures(view);
  const [headline, others] = scoreLines(views[side].scores, scene.neighbors, scene.sides[side].labelAgreement);
  const heading = el("h2", { title: name }, title, scene.pair && el("span.run", {}, scene.names[side]));
  return el(
    "figure",
    {},
    el("figcaption", {}, el("div", {}, heading, headline), others),
    view,
    view.axes.length > 2 && turner(view, name),
  );
}

function turner(view, name) {
  const slider = el("input", { type: "range", min: -180, max: 180, step: 2, ariaLabel: `Turn ${name}` });
  slider.oninput = () => (view.camera = view.camera.with(3, slider.valueAsNumber));
  view.store.watch(["cameras"], () => (slider.value = view.camera[3]));
  return el("label.turner", {}, "3-D: turn", slider);
}

/** One line, unless more lines give clearly larger pictures. */
function roomiestColumns(views, width, height) {
  const side = (columns) => Math.min(width / columns, (0.8 * height) / Math.ceil(views / columns));
  let best = views;
  for (let columns = views - 1; columns > 0; columns--) if (side(columns) > side(best)) best = columns;
  return best;
}
