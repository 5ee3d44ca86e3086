// TensorBoard's look: its font, and its light or dark theme.
import { el } from "./dom.js";

const THEMES = {
  light: { ground: [255, 255, 255], faint: [222, 222, 222], ink: [33, 33, 33], accent: [230, 81, 0] },
  dark: { ground: [36, 36, 36], faint: [72, 72, 72], ink: [255, 255, 255], accent: [255, 167, 38] },
};

export function loadStyles() {
  const fonts = [...parent.document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof parent.CSSFontFaceRule);
  document.head.append(el("style", {}, ...fonts.map((rule) => rule.cssText)));
  return new Promise((onload) =>
    document.head.append(el("link", { rel: "stylesheet", href: "static/style.css", onload })),
  );
}

/** Call `apply` with the colours for the canvases, now and at each change. */
export function onTheme(apply) {
  const follow = () => {
    const name = parent.document.body.classList.contains("dark-mode") ? "dark" : "light";
    document.documentElement.className = name;
    apply(THEMES[name]);
  };
  new MutationObserver(follow).observe(parent.document.body, { attributeFilter: ["class"] });
  follow();
}
