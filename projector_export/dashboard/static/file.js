// The page as one file, which carries the answer to each of its questions. share.py writes it.
import { Link } from "./link.js";
import { Page } from "./page.js";
import { unpack } from "./wire.js";

const answers = new Map(Array.from(document.querySelectorAll("[data-answer]"), (part) => [part.dataset.answer, part]));

const addressOf = (question, key) => `${question}/${encodeURIComponent(String(key).toWellFormed())}`;

export const carries = (question, key) => answers.has(addressOf(question, key));

/** A host that asks nobody. */
export async function fileHost() {
  const about = await read("about", "");
  return {
    contents: about.contents,
    chosen: about.chosen,
    listRuns: async () => about.runs,
    ask: (_query, question, key) => read(question, key),
  };
}

export async function render() {
  const page = new Page({ ...(await fileHost()), link: new Link(window) });
  const dark = matchMedia("(prefers-color-scheme: dark)");
  dark.onchange = () => page.setDark(dark.matches);
  dark.onchange();
  document.body.replaceChildren(page.element);
}

async function read(question, key) {
  if (!carries(question, key)) throw new Error("This file does not hold that.");
  const text = atob(answers.get(addressOf(question, key)).textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return unpack(await new Response(stream).arrayBuffer());
}
