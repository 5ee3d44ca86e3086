// Elements and numbers for the page. Strings always become text nodes, so no label is ever read as markup.

/** el("p.note", {title: "…"}, "text", child). Children that are null or false are left out. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export function field(label, control) {
  control.ariaLabel = label;
  return el("label.field", {}, el("span", {}, label), control);
}

/** Options from [value, text] pairs. */
export function options(pairs) {
  return pairs.map(([value, text]) => el("option", { value }, text));
}

export function closer(ariaLabel, onclick) {
  return el("button.quiet.closer", { ariaLabel, title: ariaLabel, onclick }, "×");
}

export function bar(share, color = "") {
  const filled = el("span");
  Object.assign(filled.style, { width: `${100 * share}%`, background: color });
  return el("span.bar", {}, filled);
}

export const count = (number) => number.toLocaleString("en-US");
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
