// anywidget's module: a frame that holds the page, and a relay between that and the kernel.

const isDark = ({ dataset, classList }) =>
  dataset.jpThemeLight === "false" || classList.contains("vscode-dark") || classList.contains("dark");

function render({ model, el }) {
  const frame = Object.assign(document.createElement("iframe"), { title: "Compare" });
  // The page needs nothing of the notebook's, and gets nothing.
  frame.sandbox = "allow-scripts allow-downloads";
  frame.srcdoc = new TextDecoder().decode(model.get("_page"));
  const resize = () => {
    frame.style.cssText = `display: block; box-sizing: border-box; width: 100%; height: ${model.get("height")}px; border: 1px solid #8884`;
  };
  const tell = (message) => frame.contentWindow?.postMessage(message, "*");
  const tellTheme = () => tell({ dark: isDark(document.body) });
  const fromKernel = (message, [view] = []) =>
    tell({ ...message, buffer: view?.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength) });
  const fromPage = ({ source, data: { points, ...message } }) => {
    if (source !== frame.contentWindow) return;
    if (message.started) tellTheme();
    else model.send(message, undefined, points?.length ? [points.buffer] : []);
  };
  const themes = new MutationObserver(tellTheme);
  themes.observe(document.body, { attributeFilter: ["class", "data-jp-theme-light"] });
  addEventListener("message", fromPage);
  model.on("msg:custom", fromKernel);
  model.on("change:height", resize);
  resize();
  el.append(frame);
  return () => {
    themes.disconnect();
    removeEventListener("message", fromPage);
  };
}

export default { render };
