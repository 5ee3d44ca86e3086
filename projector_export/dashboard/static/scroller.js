// Any number of lines, each as tall as it needs, of which only those in sight exist.
//
// Scrolled a share of the way, the line at that share of the list lies at that share of the height. So both ends are
// reached and nothing jumps, though no line's height is known before it is made.
import { el } from "./dom.js";

// So few lines are all made, and scroll as they are.
const FEW_LINES = 40;
// Browsers refuse much taller elements.
const MAX_PIXELS = 8e6;
const BATCH = 6;

export class Scroller {
  head = el("div.head");
  #lines = el("div.lines");
  #window = el("div.window", {}, this.head, el("div.sight", {}, this.#lines));
  #extent = el("div.extent", {}, this.#window);
  element = el("div.scroller", { tabIndex: 0, onscroll: () => this.place() }, this.#extent);
  #made = new Map();
  #content = { count: 0 };

  constructor() {
    new ResizeObserver(() => this.place()).observe(this.element);
  }

  /** `make` gives a line by its index. `pitch` is a usual line's height. */
  show(count, make, pitch) {
    this.#content = { count, make, pitch };
    this.#made = new Map();
    this.#lines.replaceChildren();
    this.place();
  }

  get lines() {
    return [...this.#lines.children];
  }

  /** Scroll as little as brings the line into sight. */
  reveal(index) {
    const overhang = () => {
      const [line, sight] = [this.#made.get(index), this.#lines.parentElement].map((part) =>
        part?.getBoundingClientRect(),
      );
      return line && Math.min(line.top - sight.top, Math.max(line.bottom - sight.bottom, 0));
    };
    for (let tries = 0; tries < 6 && !(Math.abs(overhang()) < 1); tries++) {
      const [{ count }, { scrollHeight, clientHeight }] = [this.#content, this.element];
      const stretch = (scrollHeight / count) * (this.#made.size / this.#lines.offsetHeight);
      if (overhang() === undefined) this.element.scrollTop = ((scrollHeight - clientHeight) * index) / (count - 1);
      else this.element.scrollTop += Math.sign(overhang()) * Math.ceil(Math.abs(overhang()) * stretch);
      this.place();
    }
  }

  place() {
    const [{ count, pitch }, { element }] = [this.#content, this];
    if (!element.clientHeight) return;
    this.#window.style.height = `${element.clientHeight}px`;
    const room = element.clientHeight - this.head.offsetHeight;
    if (count <= FEW_LINES) {
      this.#keep(0, count);
      this.#extent.style.height = `${this.head.offsetHeight + Math.max(this.#lines.offsetHeight, room)}px`;
      this.#lines.style.top = `${-element.scrollTop}px`;
      return;
    }
    this.#extent.style.height = `${Math.min(Math.max(count * pitch, 1.2 * element.clientHeight), MAX_PIXELS)}px`;
    const share = Math.min(Math.max(element.scrollTop / (element.scrollHeight - element.clientHeight), 0), 1);
    const anchor = Math.min(Math.floor(share * count), count - 1);
    let from = anchor - Math.ceil((share * room) / pitch) - 1;
    let to = anchor + Math.ceil(((1 - share) * room) / pitch) + 2;
    for (;;) {
      [from, to] = [Math.max(from, 0), Math.min(to, count)];
      this.#keep(from, to);
      const { offsetTop, offsetHeight } = this.#made.get(anchor);
      const top = share * room - offsetTop - (share * count - anchor) * offsetHeight;
      if (top > 0 && from > 0) from -= BATCH;
      else if (top + this.#lines.offsetHeight < room && to < count) to += BATCH;
      else {
        this.#lines.style.top = `${Math.min(Math.round(top), 0)}px`;
        return;
      }
    }
  }

  /** Lines that stay are not moved, so they keep the focus and the pointer. */
  #keep(from, to) {
    for (const [index, line] of this.#made) {
      if (index >= from && index < to) continue;
      line.remove();
      this.#made.delete(index);
    }
    for (let index = to - 1; index >= from; index--) {
      if (this.#made.has(index)) continue;
      this.#made.set(index, this.#content.make(index));
      this.#lines.insertBefore(this.#made.get(index), this.#made.get(index + 1) ?? null);
    }
  }
}
