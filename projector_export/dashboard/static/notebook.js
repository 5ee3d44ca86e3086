// The page in a notebook's frame. What it does not carry it asks of the kernel, through widget.js.
import { carries, fileHost } from "./file.js";
import { Page } from "./page.js";
import { unpack } from "./wire.js";

export async function render() {
  const [file, waiting] = [await fileHost(), new Map()];
  const askKernel = (question, key, change) =>
    new Promise((resolve, reject) => {
      // One view may be displayed twice, and both frames then hear every answer.
      const number = Math.random();
      waiting.set(number, { resolve, reject });
      parent.postMessage({ number, question, key, change }, "*");
    });
  const page = new Page({
    ...file,
    contents: undefined,
    ask: (query, question, key, change) =>
      carries(question, key) ? file.ask(query, question, key) : askKernel(question, key, change),
    onScene(scene, store) {
      store.watch(["listed", "point"], ({ listed, point }) => {
        const points = listed.length < scene.size ? listed : point === undefined ? [] : [point];
        parent.postMessage({ points: Int32Array.from(points) }, "*");
      });
    },
  });
  addEventListener("message", ({ source, data: { dark, number, error, buffer } }) => {
    if (source !== parent) return;
    if (dark !== undefined) page.setDark(dark);
    else if (error) waiting.get(number)?.reject(new Error(error));
    else waiting.get(number)?.resolve(unpack(buffer));
    waiting.delete(number);
  });
  page.setDark(false);
  parent.postMessage({ started: true }, "*");
  document.body.replaceChildren(page.element);
}
