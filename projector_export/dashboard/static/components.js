// The PCA: variance by component, and each component as an image or as its heaviest features.
import { bar, el, fill, percent, plural } from "./dom.js";
import { arrowKeys } from "./roving.js";

// More bars than this would be under a pixel wide.
const MAX_BARS = 100;

export function componentsPage(scene, store) {
  const page = el("div.components");
  store.derive(["panel"], async ({ panel }) => (panel === "pca" ? { pca: await scene.part("components") } : {}));
  store.watch(["pca"], ({ pca }) => {
    if (!pca) return;
    const cards = pca.components.map((component, index) =>
      card(store, scene.columnNames("component")[index], index, pca.shares[index], component),
    );
    fill(page, varianceChart(scene, pca.shares), arrowKeys(el("div.cards", {}, cards)));
  });
  store.watch(["pca", "color"], ({ color }) => {
    for (const button of page.querySelectorAll(".card")) button.ariaPressed = button.value === color;
  });
  return page;
}

function varianceChart(scene, shares) {
  let total = 0;
  const columns = Array.from(shares, (share, index) => {
    total += share;
    const column = el("div", {
      title: `PC${index + 1}: ${percent(share, 1)}, and ${percent(total, 1)} with those before it`,
    });
    column.style.setProperty("--share", percent(share, 2));
    column.style.setProperty("--total", percent(total, 2));
    return column;
  }).slice(0, MAX_BARS);
  // The bars have their own scale, or a flat spectrum would not show.
  const chart = el("div.chart", { role: "img", ariaLabel: "Variance by component" }, columns);
  chart.dataset.top = percent(shares[0], 1);
  chart.style.setProperty("--top", shares[0]);
  const whose = scene.pair ? ` of ${scene.names[0]}` : "";
  return el(
    "div.variance",
    {},
    el("h3", {}, `${percent(total, 1)} of the variance${whose} in ${plural(shares.length, "component")}`),
    chart,
    el(
      "p.note",
      {},
      el("span", {}, "PC1"),
      el("span.each", {}, "each"),
      el("span.total", {}, "cumulative"),
      el("span", {}, `PC${columns.length}`),
    ),
  );
}

/** A shared file has no `column` for the later components.  */
function card(store, column, index, share, { image, features }) {
  const name = column ?? `PC${index + 1}`;
  const heaviest = Math.abs(features?.[0][1]) || 1;
  const weights = features?.map(([feature, weight]) =>
    el(
      weight < 0 ? "span.weight.negative" : "span.weight",
      {},
      el("span.name", { title: feature }, feature),
      bar(Math.abs(weight) / heaviest),
      el("span.note", {}, (weight < 0 ? "" : "+") + weight.toFixed(2)),
    ),
  );
  return el(
    "button.card",
    {
      value: name,
      title: `${column ? `Colour the points by ${name}. ` : ""}Red weights are positive, blue negative`,
      onclick: () => column && store.set({ color: column }),
    },
    el("span.title", {}, el("b", {}, name), el("span.note", {}, percent(share, 1))),
    weights ?? el("img", { src: image, alt: `${name} as an image` }),
  );
}
