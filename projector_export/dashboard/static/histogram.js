// A column of numbers as bars, with a range to drag or type.
import { MISSING, shortNumber } from "./columns.js";
import { count, el } from "./dom.js";
import { countByBin, filterOn, withFilter } from "./filters.js";
import { css } from "./theme.js";

const BARS = 40;
const GRIP_PIXELS = 6;

export function histogram(column, store, size) {
  const { name, least, most, whole } = column;
  // Whole numbers get a whole number of values a bar, or the bars would make a comb.
  const step = whole ? Math.ceil((most - least + 1) / BARS) : (most - least) / BARS || 1;
  const bins = whole ? Math.ceil((most - least + 1) / step) : BARS;
  const binOfPoint = new Uint8Array(size);
  for (let point = 0; point < size; point++) {
    const number = column.numbers[point];
    binOfPoint[point] = Number.isNaN(number) ? bins : Math.max(Math.min((number - least) / step, bins - 1), 0);
  }
  const shareOf = (number) => Math.min(Math.max((number - least) / (step * bins), 0), 1);
  const digits = whole ? 0 : Math.min(Math.max(1 - Math.floor(Math.log10(step)), 0), 100);
  const numberAt = (share) => {
    const number = least + share * step * bins;
    return share <= 0 ? least : share >= 1 ? most : whole ? Math.floor(number) : Number(number.toFixed(digits));
  };

  const bars = Array.from({ length: bins }, () => el("span"));
  const band = el("div.band");
  const chart = el("div.histogram", { role: "img", ariaLabel: `Histogram of ${name}` }, bars, band);
  const ends = [`${name} from`, `${name} to`].map((ariaLabel, end) =>
    el("input", { type: "number", step: "any", ariaLabel, placeholder: shortNumber([least, most][end]) }),
  );
  const missing = el("span.note");
  const key = colorKey(column);
  const rangeNow = () => filterOn(store.values, name)?.range;
  const setRange = (range) => {
    const rule = range ? { range: range.sort((a, b) => a - b) } : store.values.color === name ? undefined : {};
    store.set(withFilter(store.values, name, rule));
  };
  for (const input of ends) {
    input.onchange = () =>
      setRange(
        ends.some(({ value }) => value) && ends.map(({ value }, end) => (value ? Number(value) : [least, most][end])),
      );
  }

  // A press on an end of the range moves that end; within it, the whole; and elsewhere it starts a new one.
  chart.onpointerdown = (press) => {
    chart.setPointerCapture(press.pointerId);
    const { left, width } = chart.getBoundingClientRect();
    const [start, range] = [(press.clientX - left) / width, rangeNow()];
    const [low, high] = range?.map(shareOf) ?? [];
    const gripped = [low, high].findIndex((end) => Math.abs(end - start) * width < GRIP_PIXELS);
    let moved = false;
    chart.onpointermove = ({ clientX }) => {
      moved ||= Math.abs(clientX - press.clientX) > 2;
      if (!moved) return;
      const now = (clientX - left) / width;
      const shift = Math.min(Math.max(now - start, -low), 1 - high);
      if (gripped >= 0) setRange([range[1 - gripped], numberAt(now)]);
      else setRange((start > low && start < high ? [low + shift, high + shift] : [start, now]).map(numberAt));
    };
    chart.onlostpointercapture = () => {
      chart.onpointermove = null;
      if (!moved) setRange(undefined);
    };
  };

  const update = (colors) => {
    const [counts, range] = [countByBin(store.values, name, binOfPoint, bins + 1), rangeNow()];
    const tallest = Math.max(...counts.subarray(0, bins), 1);
    for (const [bin, bar] of bars.entries()) {
      const from = least + bin * step;
      bar.title = `${count(counts[bin])} from ${shortNumber(from)}`;
      // By the square root, so that the few odd items show beside the many.
      bar.style.height = counts[bin] ? `max(${100 * Math.sqrt(counts[bin] / tallest)}%, 2px)` : "0";
      bar.style.background = colors ? css(column.colors[column.shadeOf(from + (step - (whole ? 1 : 0)) / 2)]) : "";
    }
    key.hidden = !colors;
    band.hidden = !range;
    if (range) {
      band.style.left = `${100 * shareOf(range[0])}%`;
      band.style.right = `${100 * (1 - shareOf(range[1] + (whole ? 1 : 0)))}%`;
    }
    for (const [end, input] of ends.entries())
      input.value = range && range[end] !== [least, most][end] ? range[end] : "";
    missing.textContent = counts[bins] ? `${count(counts[bins])} ${MISSING}` : "drag a range";
  };
  return { element: [chart, el("div.ends", {}, ends[0], missing, ends[1]), key], update };
}

/** The colours are spread by rank, so in a skewed column one bar may hold most of them. */
function colorKey({ colors, edges, least, most }) {
  const bounds = [least, ...edges, Math.max(most, edges.at(-1) ?? most)].map((bound) => shortNumber(bound, 2));
  const cells = colors.slice(0, -1).map((color, shade) => {
    const cell = el("span", { title: `${bounds[shade]} to ${bounds[shade + 1]}` });
    cell.style.background = css(color);
    return cell;
  });
  const marks = [bounds[0], cells.length % 2 === 0 && bounds[cells.length / 2], bounds.at(-1)];
  return el(
    "div.key",
    {},
    el("div", {}, cells),
    el(
      "p.note",
      {},
      marks.map((mark) => mark && el("span", {}, mark)),
    ),
  );
}
