// The views side by side, each under its title and scores. With two runs, each run has a line of them.
import { el } from "./dom.js";
import { reach } from "./geometry.js";
import { addGestures, KEY_HELP } from "./gestures.js";
import { View } from "./view.js";

export function viewGrid(scene, store) {
  const reaches = scene.projections.map(({ views, corner }) => reach(corner ? [...views, { axes: corner }] : views));
  const views = scene.names.flatMap((_, side) =>
    reaches.map((size, projection) => new View(scene, store, projection, side, size)),
  );
  const cards = views.map(card);
  const grid = el(scene.pair ? "div.views.paired" : "div.views", {}, cards);

  const arrange = () => {
    for (const [index, view] of views.entries()) {
      cards[index].hidden = store.values.closed?.includes(scene.projections[view.projection].name);
    }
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
  const [headline = "not scored", ...others] = views[side].scores.map(({ name, before, figure, after, meaning }) =>
    el("span", { title: `${name}: ${meaning}` }, before, el("b", {}, figure), after),
  );
  const heading = el("h2", { title: name }, views[side].title, scene.pair && el("span.run", {}, scene.names[side]));
  return el(
    "figure",
    {},
    el("figcaption", {}, el("div", {}, heading, headline), el("p", {}, others)),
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
