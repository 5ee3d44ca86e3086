// What the pointer and the keys do in a view.
import { WHOLE } from "./geometry.js";
import { choose } from "./items.js";

// A press that moves less than this is a click. It also spaces the corners of a lasso.
const DRAG_PIXELS = 5;
const KEY_PIXELS = 40;
const KEY_ZOOM = 1.5;
const PIXELS_PER_WHEEL_LINE = 30;

export const KEY_HELP =
  "Arrows pan, + and − zoom, 0 fits, Enter picks the point at the centre, S selects all in view, Esc clears.";

export function addGestures(view) {
  const { store } = view;
  let drag;
  const pixelOf = (event) => {
    const { left, top } = view.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  view.onpointerdown = (event) => {
    if (event.button) return;
    view.setPointerCapture(event.pointerId);
    const last = pixelOf(event);
    drag = { last, moved: false, outline: (event.shiftKey || store.values.lassoing) && view.frame.toPlace(...last) };
  };

  view.onpointermove = (event) => {
    const pixel = pixelOf(event);
    if (!drag) return store.set({ hover: view.pointAt(pixel) });
    const [across, down] = [pixel[0] - drag.last[0], pixel[1] - drag.last[1]];
    if ((drag.outline || !drag.moved) && Math.hypot(across, down) < DRAG_PIXELS) return;
    Object.assign(drag, { last: pixel, moved: true });
    store.set({ hover: undefined });
    if (drag.outline) view.sketch = drag.outline = [...drag.outline, ...view.frame.toPlace(...pixel)];
    else view.camera = view.frame.panned(across, down);
  };

  view.onpointerup = (event) => {
    if (drag && !drag.moved) pick(view, view.pointAt(pixelOf(event)));
    else if (drag?.outline) select(view, drag.outline);
  };

  view.onlostpointercapture = () => {
    drag = view.sketch = undefined;
  };
  view.onpointerleave = () => store.set({ hover: undefined });

  view.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? PIXELS_PER_WHEEL_LINE : 1);
    // A pinch on a trackpad arrives as small steps with Ctrl held.
    view.camera = view.frame.zoomed(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), pixelOf(event));
  };

  view.onkeydown = (event) => {
    const act = !event.ctrlKey && !event.metaKey && !event.altKey && keyActions(view)[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act();
  };
}

function keyActions(view) {
  const { frame } = view;
  const { width, height } = frame;
  const centre = [width / 2, height / 2];
  const pan = (across, down) => () => (view.camera = frame.panned(across * KEY_PIXELS, down * KEY_PIXELS));
  const zoom = (factor) => () => (view.camera = frame.zoomed(factor, centre));
  const corners = [
    [0, 0],
    [width, 0],
    [width, height],
    [0, height],
  ];
  return {
    arrowleft: pan(1, 0),
    arrowright: pan(-1, 0),
    arrowup: pan(0, 1),
    arrowdown: pan(0, -1),
    "+": zoom(KEY_ZOOM),
    "=": zoom(KEY_ZOOM),
    "-": zoom(1 / KEY_ZOOM),
    0: () => (view.camera = WHOLE),
    enter: () => pick(view, view.pointAt(centre, Infinity)),
    s: () =>
      select(
        view,
        corners.flatMap((corner) => frame.toPlace(...corner)),
      ),
  };
}

function pick({ scene, store }, point) {
  choose(scene, store, point);
}

function select({ store, projection, side, frame }, outline) {
  store.set({ lasso: { projection, side, turn: frame.turn, outline } });
}
