// The line above the views: what is shown, and the tools that act on all views.
import { count, el, percent, plural } from "./dom.js";

export function toolbar(scene, store) {
  const lasso = el("button", { title: "Drag to select points. Shift-drag does it at any time" }, "Lasso");
  lasso.onclick = () => store.set({ lassoing: !store.values.lassoing });
  store.watch(["lassoing"], ({ lassoing }) => (lasso.ariaPressed = !!lassoing));
  const fit = el(
    "button",
    { title: "Show every point in every view", onclick: () => store.set({ cameras: undefined }) },
    "Fit",
  );
  const text = (scene.host.chosen ? `${scene.names.join(" beside ")} · ` : "") + summary(scene);
  return el(
    "header",
    {},
    el("p.summary", { title: text }, text),
    viewSwitches(scene, store),
    scene.special.topics.length > 0 && topicSwitch(store),
    lasso,
    fit,
    scene.host.link && linkButton(scene.host.link, store),
    scene.host.contents && contentsButton(scene.host.contents),
  );
}

function summary({ size, totalRows, features, metric, pair, reference }) {
  if (pair)
    return `${plural(pair.items, "item")} in both runs share ${percent(pair.overlap, 1)} of their ${pair.neighbors} nearest neighbours`;
  const sample = size < totalRows ? ` sampled from ${count(totalRows)}` : "";
  const over = reference ? ` over ${count(reference.size)} of ${reference.name}` : "";
  return `${plural(size, "point")}${sample}${over} · ${plural(features, "feature")} · ${metric} distance`;
}

function viewSwitches({ projections }, store) {
  if (projections.length < 2) return null;
  const boxes = projections.map(() => el("input", { type: "checkbox" }));
  store.watch(["closed"], ({ closed }) => {
    for (const [index, box] of boxes.entries()) box.checked = !closed?.includes(projections[index].name);
    const open = boxes.filter((box) => box.checked);
    for (const box of boxes) box.disabled = box.checked && open.length === 1;
  });
  const onchange = () =>
    store.set({ closed: boxes.flatMap((box, index) => (box.checked ? [] : projections[index].name)) });
  const labels = boxes.map((box, index) => el("label", {}, box, projections[index].title));
  return el("div.switches", { role: "group", ariaLabel: "Views", onchange }, labels);
}

function topicSwitch(store) {
  const box = el("input", { type: "checkbox", onchange: () => store.set({ unnamed: box.checked ? undefined : true }) });
  store.watch(["unnamed"], ({ unnamed }) => {
    box.checked = !unnamed;
  });
  return el("div.switches", {}, el("label", { title: "Name the topics on the map" }, box, "Topics"));
}

function contentsButton(contents) {
  const popover = el("div.link", { popover: "auto" }, contents);
  return [el("button", { onclick: () => popover.showPopover() }, "What this holds"), popover];
}

/** The link is shown as well, since a notebook's frame and plain HTTP both keep pages from the clipboard. */
function linkButton(link, store) {
  const address = el("input", { readOnly: true, ariaLabel: "Link to this view" });
  const outcome = el("p", { role: "status" });
  const popover = el("div.link", { popover: "auto" }, address, outcome);
  const onclick = async () => {
    address.value = link.to(store.values);
    outcome.textContent = "Copy this link to return to the view.";
    popover.showPopover();
    address.focus();
    address.select();
    await navigator.clipboard?.writeText(address.value).then(
      () => (outcome.textContent = "Copied. The link restores this view."),
      () => {},
    );
  };
  return [el("button", { onclick }, "Copy link"), popover];
}
