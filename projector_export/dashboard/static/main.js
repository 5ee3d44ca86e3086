// The page inside TensorBoard, which answers its questions. Addresses are relative, to suit --path_prefix and proxies.
import { el } from "./dom.js";
import { Link } from "./link.js";
import { Page } from "./page.js";
import { unpack } from "./wire.js";

export async function render() {
  const styled = loadStyles();
  const page = new Page({
    link: new Link(parent, "projector_compare"),
    listRuns: async () => (await request("runs")).json(),
    async ask(query, question, key, change) {
      const init = change && {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(change),
      };
      const response = await request(`run/${question}?${new URLSearchParams({ ...query, key })}`, init);
      return unpack(await response.arrayBuffer());
    },
  });
  const follow = () => page.setDark(parent.document.body.classList.contains("dark-mode"));
  new MutationObserver(follow).observe(parent.document.body, { attributeFilter: ["class"] });
  follow();
  await styled;
  document.body.replaceChildren(page.element);
}

async function request(address, init) {
  const response = await fetch(address, init).catch(() => {
    throw Object.assign(new Error("TensorBoard does not answer. Check that it is still running."), { outage: true });
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Ours, and TensorBoard's font. */
function loadStyles() {
  const fonts = [...parent.document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof parent.CSSFontFaceRule);
  document.head.append(el("style", {}, ...fonts.map((rule) => rule.cssText)));
  return new Promise((onload) =>
    document.head.append(el("link", { rel: "stylesheet", href: "static/style.css", onload })),
  );
}
