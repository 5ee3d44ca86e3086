// The CSV of `projector-export table`, made here so that it works without a server and holds unsaved corrections.
import { el } from "./dom.js";

const LINES_A_PIECE = 10_000;

/** The given points in their order, or else all of them. */
export async function download(scene, points) {
  const { corrections, special, ownSize } = scene;
  const formula = new RegExp(`^(?:${scene.formulaStart})`);
  const quoted = (text) => `"${formula.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const cellsOf = (column) => (point) =>
    column.numbers || column.numeric || column.value(point) === null
      ? column.exact(point)
      : quoted(column.exact(point));
  const load = async (...roles) => {
    const columns = await Promise.all(scene.columnNames(...roles).map((name) => scene.column(name)));
    return columns.map((column) => [column.name, cellsOf(column)]);
  };
  // A run that was exported from such a file has the corrections' columns already, and they are replaced.
  const columns = new Map([...(await load("row")), ...(await load("label"))]);
  if (corrections.count || columns.has(special.corrected)) {
    const given = special.label ? columns.get(special.label) : () => "";
    const isNumber = (label) => scene.loaded.get(special.label)?.numeric && /^-?\d+(\.\d+)?$/.test(label);
    columns.set(special.corrected, (point) => {
      const label = corrections.labelOf(point);
      return label === undefined ? given(point) : isNumber(label) ? label : quoted(label);
    });
    columns.set("correction", (point) => corrections.actionOf(point) ?? "");
  }
  // All else is on the page already, and an outage must not keep corrections from being rescued.
  const coordinates = await load("coordinate").catch((error) => (corrections.unsaved ? [] : Promise.reject(error)));
  for (const [name, cells] of [...(await load("derived", "pair")), ...coordinates]) columns.set(name, cells);

  const wanted = points ?? new Int32Array(ownSize).map((_, point) => point);
  const pieces = [`${[...columns.keys()].map(quoted)}\n`];
  const cells = [...columns.values()];
  for (let start = 0; start < wanted.length; start += LINES_A_PIECE) {
    const lines = Array.from(
      wanted.subarray(start, start + LINES_A_PIECE),
      (point) => `${cells.map((cell) => cell(point))}\n`,
    );
    pieces.push(new Blob([lines.join("")]));
  }
  const href = URL.createObjectURL(new Blob(pieces, { type: "text/csv" }));
  el("a", { href, download: `${scene.names[0]}-${wanted.length < ownSize ? "selection" : "items"}.csv` }).click();
  URL.revokeObjectURL(href);
  const held = wanted.filter((point) => corrections.actionOf(point)).length;
  if (held === corrections.count) corrections.markDownloaded();
}
