// A group of buttons that is one stop for the Tab key, with the arrow keys moving inside it.

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity };

export function arrowKeys(group) {
  const buttons = () => [...group.querySelectorAll("button:enabled")];
  const keepOneStop = (stop) => {
    for (const button of buttons()) button.tabIndex = button === stop ? 0 : -1;
  };
  group.onkeydown = (event) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    const all = buttons();
    all[Math.min(Math.max(all.indexOf(event.target) + STEPS[event.key], 0), all.length - 1)]?.focus();
  };
  group.addEventListener("focusin", ({ target }) => target !== group && keepOneStop(target));
  new MutationObserver(() => keepOneStop(buttons()[0])).observe(group, { childList: true });
  keepOneStop(buttons()[0]);
  return group;
}
