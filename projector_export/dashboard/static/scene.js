// One version of a run, or of two: its overview, and its other parts as they are needed.
//
// A point is a place in every column. The first run's items come first, then those that only the second run has:
// together, `size` of them. The items of a reference run follow, up to `extent`.
import { columnOf } from "./columns.js";
import { CORRECTED, correctionsOf } from "./corrections.js";

export async function openScene(host, runs, { run, other, id }) {
  if (run === undefined) throw new Error("There is no run here yet. Make one with: projector-export export mnist-5k");
  const alone = { run, stamp: runs.get(run)?.stamp ?? "" };
  if (other === undefined) return Scene.open(host, alone, runs.get(run));
  const both = { ...alone, other, otherStamp: runs.get(other)?.stamp ?? "", ...(id !== undefined && { id }) };
  try {
    return await Scene.open(host, both, runs.get(run));
  } catch (error) {
    const pairProblem = `Cannot show ${other} beside ${run}. ${error.message}`;
    return Object.assign(await Scene.open(host, alone, runs.get(run)), { pairProblem });
  }
}

class Scene {
  #parts = new Map();
  #blocks = new Map();
  /** The columns that have come, by name. */
  loaded = new Map();

  static async open(host, query, { series, step } = {}) {
    return new Scene(host, query, { ...(await host.ask(query, "overview", "")), series, step });
  }

  constructor(host, query, overview) {
    Object.assign(this, overview, { host, query });
    this.names = overview.pair ? [query.run, query.other] : [query.run];
    this.roles = new Map(overview.columns);
    this.known = new Int32Array(this.extent - this.size).map((_, index) => this.size + index);
    this.lists.push(CORRECTED);
    this.corrections = correctionsOf(this);
  }

  ask(question, key = "", change = undefined) {
    return this.host.ask(this.query, question, key, change);
  }

  /** An answer that never changes, asked for once. */
  part(question, key = "", read = (answer) => answer) {
    const address = `${question}/${key}`;
    if (!this.#parts.has(address)) {
      const part = this.ask(question, key).then(read);
      part.catch(() => this.#parts.delete(address));
      this.#parts.set(address, part);
    }
    return this.#parts.get(address);
  }

  column(name) {
    return this.part("column", name, (answer) => this.loaded.set(name, columnOf(answer)).get(name));
  }

  columnNames(...roles) {
    return [...this.roles.keys()].filter((name) => roles.includes(this.roles.get(name)));
  }

  /** A ranked list's points, and the columns that it is ranked by. */
  ranking(key) {
    return this.part("list", key, async ({ points, columns }) => ({
      points,
      columns: await Promise.all(columns.map((column) => (column.name ? columnOf(column) : this.column(column)))),
    }));
  }

  /** The point's neighbours, as neighbors.py names the kinds: for each, their `points` and `distances`. */
  async neighborsOf(point) {
    if (!this.block) return {};
    const block = Math.floor(point / this.block);
    await this.part("neighbors", block, ({ kinds }) => this.#blocks.set(block, kinds));
    return this.neighborsAtHand(point);
  }

  /** The same, or undefined if they have yet to come. */
  neighborsAtHand(point) {
    const lists = this.#blocks.get(Math.floor(point / this.block))?.map(({ kind, width, points, distances }) => {
      const start = (point % this.block) * width;
      const found = Array.from(points.subarray(start, start + width), (other) => other - 1).filter(
        (other) => other >= 0,
      );
      return [kind, { points: found, distances: distances.subarray(start, start + found.length) }];
    });
    return lists && Object.fromEntries(lists);
  }

  /** How a link names a point: by its id or text, which outlasts a new export in another order, and by its row. */
  async identify(point) {
    if (point === undefined) return { row: undefined, item: undefined };
    const [rows, keys] = await Promise.all([this.column("row"), this.special.key && this.column(this.special.key)]);
    const row = point < this.ownSize ? rows.numbers[point] : undefined;
    return { row, item: keys ? keys.exact(point).slice(0, KEY_CHARACTERS) : undefined };
  }

  async find({ row, item }) {
    if (row === undefined && item === undefined) return undefined;
    const point = (await this.column("row")).numbers.subarray(0, this.ownSize).indexOf(row);
    if (item === undefined || !this.special.key) return point < 0 ? undefined : point;
    const keys = await this.column(this.special.key);
    const fits = (other) => keys.exact(other).slice(0, KEY_CHARACTERS) === item;
    if (point >= 0 && fits(point)) return point;
    for (let other = 0; other < this.extent; other++) if (fits(other)) return other;
    return undefined;
  }
}

// The key may be a whole document.
const KEY_CHARACTERS = 300;
