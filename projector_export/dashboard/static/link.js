// The view as part of TensorBoard's address, in the form #TAB&key=value that TensorBoard keeps between tabs.

const TAB = "projector_compare";
const PREFIX = "compare.";
// Browsers limit how often a page may change its address.
const WRITE_MILLISECONDS = 300;

const numbers = (value) => Array.isArray(value) && value.every(Number.isFinite);
const TEXTS = ["run", "other", "id", "versions", "color", "caption", "search", "list", "panel"];
// Links get cut short and edited, so each value that is not text has its check.
const CHECKS = {
  row: Number.isInteger,
  closed: numbers,
  filter: (filter) => numbers(filter.hidden),
  cameras: (cameras) => cameras.every((camera) => numbers(camera) && camera.length === 4 && camera[2] > 0),
  lasso: ({ projection, side, turn, outline }) => numbers([projection, side, turn]) && numbers(outline),
};
export const savedKeys = [...TEXTS, ...Object.keys(CHECKS)];

let pendingWrite;

export function readLink() {
  const given = new URLSearchParams(parent.location.hash.slice(1));
  const saved = {};
  for (const key of savedKeys.filter((key) => given.has(PREFIX + key))) {
    const text = given.get(PREFIX + key);
    saved[key] = key in CHECKS ? checked(text, CHECKS[key]) : text;
  }
  return saved;
}

function checked(text, check) {
  try {
    const value = JSON.parse(text);
    return check(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function linkTo(values) {
  return address([TAB], values);
}

export function writeLink(values) {
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(() => {
    const others = parent.location.hash
      .slice(1)
      .split("&")
      .filter((part) => !part.startsWith(PREFIX));
    parent.history.replaceState(parent.history.state, "", address(others, values));
  }, WRITE_MILLISECONDS);
}

/** A link pasted over the open page changes only the hash, and loads nothing. So does a change of tab. */
export function onLinkOpened(open) {
  const ours = (url) => [...new URLSearchParams(new URL(url).hash)].filter(([key]) => key.startsWith(PREFIX)).join();
  parent.addEventListener("hashchange", ({ oldURL, newURL }) => {
    if (ours(newURL) && ours(newURL) !== ours(oldURL)) open(readLink());
  });
}

function address(others, values) {
  const parts = savedKeys
    .filter((key) => values[key] !== undefined)
    .map((key) => `${PREFIX}${key}=${encodeURIComponent(key in CHECKS ? JSON.stringify(values[key]) : values[key])}`);
  return Object.assign(new URL(parent.location.href), { hash: [...others, ...parts].join("&") }).href;
}
