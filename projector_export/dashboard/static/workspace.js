// Everything on the page that belongs to one scene.
import { deriveAll } from "./derived.js";
import { finder } from "./finder.js";
import { legendSection } from "./legend.js";
import { notices } from "./notices.js";
import { PANELS, panel } from "./panel.js";
import { toolbar } from "./toolbar.js";
import { viewGrid } from "./view-grid.js";

export function workspace(scene, store, versions) {
  store.set(fitted(scene, store.values, versions));
  deriveAll(scene, store);
  document.onkeydown = ({ key, target }) => {
    if (key === "Escape" && !target.closest("input, dialog"))
      store.set({ row: undefined, hover: undefined, lasso: undefined, search: undefined });
  };
  return {
    controls: [legendSection(scene, store), finder(scene, store)],
    main: [toolbar(scene, store), notices(scene, store), viewGrid(scene, store), panel(scene, store)],
  };
}

/** A saved view, less whatever this scene does not have. */
function fitted(scene, saved, versions) {
  const columns = [...scene.columns, ...scene.componentColumns];
  const column = (name) => (columns.includes(name) ? name : undefined);
  const lists = scene.lists.map(([key]) => key);
  const replaced = saved.versions !== undefined && saved.versions !== versions;
  return {
    versions,
    color: column(saved.color) ?? scene.colorColumn ?? scene.componentColumns[0],
    caption: column(saved.caption) ?? scene.captionColumn,
    row: scene.rows.includes(saved.row) ? saved.row : undefined,
    panel: PANELS.includes(saved.panel) ? saved.panel : "point",
    list: [saved.list, "changed"].find((key) => lists.includes(key)),
    filter: column(saved.filter?.column) && saved.filter,
    lasso: scene.projections[saved.lasso?.projection]?.views[saved.lasso.side] && saved.lasso,
    // These are places in pictures and legends, which a new export draws afresh.
    ...(replaced && {
      cameras: undefined,
      closed: undefined,
      lasso: undefined,
      filter: undefined,
      notice: "The run has changed on disk. This is how it stands now.",
    }),
  };
}
