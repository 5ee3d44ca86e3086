// A column of the scene: numbers that measure something, or values that name something. columns.py makes them.
//
// Both have `shades`, each point's place in `colors`; `exact`, a cell as a file has it; and `text`, as people read it.

export const MISSING = "(missing)";

const collator = new Intl.Collator("en", { numeric: true });

export const columnOf = (answer) => (answer.numbers ? new Numbers(answer) : new Values(answer));

/** The points for which `passes` is true, as a 1 each. */
export function maskOf(size, passes) {
  const mask = new Uint8Array(size);
  for (let point = 0; point < size; point++) mask[point] = passes(point) ? 1 : 0;
  return mask;
}

export function shownValue(value) {
  if (value === null) return MISSING;
  return value.trim() ? value : "␣".repeat(value.length) || "(empty)";
}

/** Whole numbers in full, so that a year is 1990, and others to three digits. */
export function shortNumber(number, digits = 3) {
  if (Number.isInteger(number) || !Number.isFinite(number)) return String(number);
  return String(Math.abs(number) >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits)));
}

class Column {
  #orders = {};

  constructor(answer) {
    Object.assign(this, answer);
  }

  /** Every point, by this column. Missing cells come last either way. */
  order(size, descending = false) {
    if (!this.#orders[descending]) {
      const [keys, sign] = [this.sortKeys(), descending ? -1 : 1];
      const every = new Int32Array(size).map((_, point) => point);
      const known = every.filter((point) => !Number.isNaN(keys[point]));
      known.sort((a, b) => sign * (keys[a] - keys[b]) || a - b);
      const missing = every.filter((point) => Number.isNaN(keys[point]));
      every.set(known);
      every.set(missing, known.length);
      this.#orders[descending] = every;
    }
    return this.#orders[descending];
  }
}

class Numbers extends Column {
  #shades;

  /** `edges` are where each colour after the first begins. The last colour is for missing cells. */
  get shades() {
    if (!this.#shades) {
      const { numbers } = this;
      this.#shades = new Uint8Array(numbers.length);
      for (let point = 0; point < numbers.length; point++) this.#shades[point] = this.shadeOf(numbers[point]);
    }
    return this.#shades;
  }

  shadeOf(number) {
    if (Number.isNaN(number)) return this.colors.length - 1;
    let shade = 0;
    while (number >= this.edges[shade]) shade++;
    return shade;
  }

  exact(point) {
    const number = this.numbers[point];
    if (Number.isNaN(number)) return "";
    if (!(this.numbers instanceof Float32Array) || !Number.isFinite(number)) return String(number);
    for (let digits = 6; ; digits++) {
      const short = Number(number.toPrecision(digits));
      if (Math.fround(short) === number) return String(short);
    }
  }

  text(point) {
    if (Number.isNaN(this.numbers[point])) return MISSING;
    return this.given ? this.exact(point) : shortNumber(this.numbers[point]);
  }

  sortKeys() {
    return this.numbers;
  }

  passing({ range }, size) {
    const { numbers } = this;
    const [low, high] = (range ?? []).map((end) => this.#stored(end));
    return maskOf(size, (point) => !range || (numbers[point] >= low && numbers[point] <= high));
  }

  /** Mark the points whose number is the text. */
  search({ text }, found) {
    const wanted = this.#stored(Number(text));
    for (let point = 0; point < found.length; point++) if (this.numbers[point] === wanted) found[point] = 1;
  }

  #stored(number) {
    return this.numbers instanceof Float32Array ? Math.fround(number) : number;
  }
}

/** `values` are texts or null, the commonest first. Those past the end of `colors` share its last. */
class Values extends Column {
  #shades;

  get shades() {
    if (!this.#shades) {
      const [{ codes }, last] = [this, this.colors.length - 1];
      this.#shades = new Uint8Array(codes.length);
      for (let point = 0; point < codes.length; point++) this.#shades[point] = Math.min(codes[point], last);
    }
    return this.#shades;
  }

  value(point) {
    return this.values[this.codes[point]];
  }

  exact(point) {
    return this.value(point) ?? "";
  }

  text(point) {
    return shownValue(this.value(point));
  }

  /** The codes, in the order of their values. */
  sorted(codes) {
    const { values, numeric } = this;
    const compare = (a, b) => (numeric && a - b) || collator.compare(a, b);
    return codes.sort((a, b) => (values[a] === null) - (values[b] === null) || compare(values[a], values[b]));
  }

  sortKeys() {
    const ranks = new Float32Array(this.values.length);
    for (const [rank, code] of this.sorted([...ranks.keys()]).entries()) {
      ranks[code] = this.values[code] === null ? NaN : rank;
    }
    return Float32Array.from(this.codes, (code) => ranks[code]);
  }

  passing({ only, except }, size) {
    const [named, { codes, values }] = [new Set(only ?? except), this];
    const passes = maskOf(values.length, (code) => named.has(values[code]) === !!only);
    return maskOf(size, (point) => passes[codes[point]]);
  }

  /** Give each point that holds the text its length, unless a shorter label of it does. Numbers match in full. */
  search({ text, pattern }, found) {
    const { values, codes, numeric } = this;
    const lengths = new Int32Array(values.length);
    for (let code = 0; code < values.length; code++) {
      const value = values[code];
      if (value !== null && (numeric ? value === text : pattern.test(value))) lengths[code] = value.length;
    }
    for (let point = 0; point < found.length; point++) {
      const length = lengths[codes[point]];
      if (length && (!found[point] || length < found[point])) found[point] = length;
    }
  }
}
