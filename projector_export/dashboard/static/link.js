// The view as part of the address, in the form #TAB&key=value that TensorBoard keeps between tabs.

const PREFIX = "compare.";
// Browsers limit how often a page may change its address.
const WRITE_MILLISECONDS = 300;

const numbers = (value) => Array.isArray(value) && value.every(Number.isFinite);
const texts = (value) => Array.isArray(value) && value.every((text) => text === null || typeof text === "string");
const flag = (value) => value === true;
const isFilter = ({ column, only, except, range }) =>
  typeof column === "string" && (range ? numbers(range) && range.length === 2 : texts(only ?? except ?? []));

const TEXTS = ["run", "other", "id", "versions", "color", "caption", "search", "within", "list", "panel", "item"];
// Links get cut short and edited, so each value that is not text has its check.
const CHECKS = {
  row: Number.isInteger,
  byMeaning: flag,
  grid: flag,
  unnamed: flag,
  closed: texts,
  sort: ({ column }) => typeof column === "string",
  filters: (filters) => filters.every(isFilter),
  cameras: (cameras) => cameras.every((camera) => numbers(camera) && camera.length === 4 && camera[2] > 0),
  lasso: ({ projection, side, turn, outline }) => numbers([projection, side, turn]) && numbers(outline),
};
export const savedKeys = [...TEXTS, ...Object.keys(CHECKS)];

export class Link {
  #window;
  #tab;
  #pending;

  constructor(window, tab) {
    this.#window = window;
    this.#tab = tab;
  }

  read() {
    const given = new URLSearchParams(this.#window.location.hash.slice(1));
    const saved = {};
    for (const key of savedKeys.filter((key) => given.has(PREFIX + key))) {
      const text = given.get(PREFIX + key);
      saved[key] = key in CHECKS ? checked(text, CHECKS[key]) : text;
    }
    return saved;
  }

  to(values) {
    return this.#address([this.#tab], values);
  }

  write(values) {
    clearTimeout(this.#pending);
    this.#pending = setTimeout(() => this.#enter("replaceState", values), WRITE_MILLISECONDS);
  }

  /** Make this view one that the browser's Back returns to. */
  keep(values) {
    // It costs the browser a frame, which the new view should have first.
    const kept = { ...values };
    clearTimeout(this.#pending);
    setTimeout(() => {
      this.#enter("replaceState", kept);
      this.#enter("pushState", kept);
    }, WRITE_MILLISECONDS / 2);
  }

  /** Back, and a link pasted over the open page, change only the hash and load nothing. So does a change of tab. */
  onOpened(open) {
    const ours = (url) =>
      [...new URLSearchParams(new URL(url).hash.slice(1))].filter(([key]) => key.startsWith(PREFIX));
    const follow = ({ oldURL, newURL }) => {
      if (!ours(newURL).length || ours(newURL).join() === ours(oldURL).join()) return;
      clearTimeout(this.#pending);
      open(this.read());
    };
    this.#window.addEventListener("hashchange", follow);
    // TensorBoard's window outlives our frame.
    addEventListener("pagehide", ({ persisted }) => {
      if (!persisted) this.#window.removeEventListener("hashchange", follow);
    });
  }

  #enter(how, values) {
    const { location, history } = this.#window;
    const others = location.hash.slice(1).split("&");
    const address = this.#address(
      others.filter((part) => !part.startsWith(PREFIX)),
      values,
    );
    history[how](history.state, "", address);
  }

  #address(others, values) {
    const text = (key) => (key in CHECKS ? JSON.stringify(values[key]) : values[key].toWellFormed());
    const parts = savedKeys
      .filter((key) => values[key] !== undefined)
      .map((key) => `${PREFIX}${key}=${encodeURIComponent(text(key))}`);
    const hash = [...others, ...parts].filter(Boolean).join("&");
    return Object.assign(new URL(this.#window.location.href), { hash }).href;
  }
}

function checked(text, check) {
  try {
    const value = JSON.parse(text);
    return check(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
