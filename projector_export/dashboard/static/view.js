// One projection of one run, on a canvas that follows the store.
import { el } from "./dom.js";
import { Frame, flattened, nearest, WHOLE } from "./geometry.js";
import { onTheWay } from "./motion.js";
import { Painter } from "./painter.js";
import { Raster } from "./raster.js";
import { drawingContext } from "./thumbnails.js";
import { topicPlaces, topicsAt } from "./topics.js";

const PICK_PIXELS = 12;

export class View extends HTMLElement {
  canvas = el("canvas");
  annotations = [];
  names = [];
  #inSight = {};
  #raster;
  #turned;
  #placed;
  #sketch;
  #drawnCamera;
  #stale = {};
  #requested = false;

  /** `projection` and `side` are positions in the scene. Both sides of a projection share its camera. */
  constructor(scene, store, projection, side, reach) {
    super();
    Object.assign(this, { scene, store, projection, side, reach });
    this.axes = scene.projections[projection].views[side].axes;
    this.ariaBusy = true;
    this.append(this.canvas);
    new ResizeObserver(() => this.#resize()).observe(this);

    store.watch(["shown", "selection", "coloring", "theme", "remaining"], () => this.#redraw({ dots: true }));
    store.watch(["captions", "topics", "pinned"], () => this.#redraw({ annotations: true }));
    store.watch(["hover", "hovered", "lasso", "lastSheet", "trails"], () => this.#redraw());
    store.watch(["cameras"], () => this.camera !== this.#drawnCamera && this.#redraw({ dots: true }));
    store.watch(["point"], ({ point }) => this.#reveal(point));
  }

  get camera() {
    return this.store.values.cameras?.[this.projection] ?? WHOLE;
  }

  set camera(camera) {
    const cameras = this.scene.projections.map((_, index) => this.store.values.cameras?.[index] ?? WHOLE);
    this.store.set({ cameras: cameras.with(this.projection, camera) });
  }

  get frame() {
    const ratio = this.#raster.ratio;
    return new Frame(this.camera, this.reach, this.canvas.width / ratio, this.canvas.height / ratio);
  }

  /** The outline of a lasso that is still being drawn. */
  set sketch(outline) {
    this.#sketch = outline;
    this.#redraw();
  }

  pixelOf(point) {
    const [xs, ys] = this.#plane;
    return this.frame.toPixel(xs[point], ys[point]);
  }

  /** The point whose thumbnail or caption covers the pixel, or else the nearest one. */
  pointAt([across, down], radius = PICK_PIXELS) {
    const { frame } = this;
    const { shown, selection = [] } = this.store.values;
    const covering = this.annotations.find(
      ({ left, top, width, height }) => across >= left && across <= left + width && down >= top && down <= top + height,
    );
    const among = (points, pixels) => nearest(points, this.#plane, frame.toPlace(across, down), pixels / frame.scale);
    return (
      covering?.point ?? among(selection, PICK_PIXELS / 2) ?? among(shown, radius) ?? among(this.scene.known, radius)
    );
  }

  get #plane() {
    const turn = this.camera[3];
    const { remaining } = this.store.values;
    if (this.#turned?.turn !== turn || this.#turned.remaining !== remaining) {
      const axes = onTheWay(this.scene.projections[this.projection].views[this.side], remaining);
      this.#turned = { turn, remaining, plane: flattened(axes, turn) };
    }
    return this.#turned.plane;
  }

  /** Over a reference, a point is joined to its nearest known items. */
  #neighbors({ lists }) {
    return (lists.known ?? lists[`true${this.side}`])?.points.slice(0, this.scene.neighbors) ?? [];
  }

  /** Where the names of the topics that suit the zoom belong, among the points that pass the filters. */
  get #topicPlaces() {
    const { topics, shown, selection } = this.store.values;
    const inputs = [topicsAt(topics, this.camera[2]), selection ?? shown, this.#plane];
    if (inputs.some((input, index) => input !== this.#placed?.inputs[index])) {
      this.#placed = { inputs, places: inputs[0] ? topicPlaces(...inputs, this.scene.known, !!selection) : [] };
    }
    return this.#placed.places;
  }

  #reveal(point) {
    const [x, y] = this.#plane.map((axis) => axis[point]);
    // The sides share a camera, so only one may move it.
    if (this.#raster && this.side === 0 && Number.isFinite(x) && !this.frame.holds(this.pixelOf(point))) {
      this.camera = this.frame.centredOn(x, y);
    }
  }

  #resize() {
    const [width, height] = [this.clientWidth, this.clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (!width || !height) return;
    Object.assign(this.canvas, { width, height });
    this.#raster = new Raster(width, height, devicePixelRatio);
    this.#stale.dots = true;
    this.#draw();
  }

  /** The dots and the annotations' places are kept from frame to frame, until they are named here. */
  #redraw(stale) {
    Object.assign(this.#stale, stale);
    if (this.#requested) return;
    this.#requested = true;
    requestAnimationFrame(() => {
      this.#requested = false;
      this.#draw();
    });
  }

  #draw() {
    const { values } = this.store;
    const { lasso, pinned, hover, hovered, theme } = values;
    if (!this.#raster || !this.clientWidth) return;
    const context = drawingContext(this.canvas, false);
    context.setTransform(this.#raster.ratio, 0, 0, this.#raster.ratio, 0, 0);
    const painter = new Painter(context, this.frame, this.#plane, values);
    if (this.#stale.dots) this.#inSight = painter.dots(this.#raster, this.scene.known);
    if (this.#stale.dots || this.#stale.annotations) {
      const lit = pinned ? [pinned.point, ...this.#neighbors(pinned)] : [];
      this.names = painter.placeNames(values.remaining ? [] : this.#topicPlaces, lit);
      this.annotations = painter.placeAnnotations(this.#inSight, lit, this.names);
    }
    [this.#stale, this.#drawnCamera] = [{}, this.camera];

    this.#raster.copyTo(context);
    if (pinned) painter.veil();
    painter.annotations(this.annotations);
    const stars = [
      pinned && painter.starOf(pinned.point, this.#neighbors(pinned), theme.ink),
      hover !== undefined &&
        hover !== pinned?.point &&
        painter.starOf(hover, hovered?.point === hover ? this.#neighbors(hovered) : [], theme.accent),
    ].filter(Boolean);
    painter.names(this.names, stars);
    const ownLasso = lasso?.projection === this.projection && lasso.side === this.side && lasso.turn === this.camera[3];
    if (this.#sketch || ownLasso) painter.outline(this.#sketch ?? lasso.outline);
    const trail = pinned && this.side === 0 ? values.trails?.[this.projection] : undefined;
    if (trail?.steps.length > 1) painter.trail(flattened(trail.axes, this.camera[3]), trail.steps, this.scene.step);
    for (const star of stars) painter.star(star);
    this.ariaBusy = false;
    this.store.set({ drawn: true });
  }
}

customElements.define("compare-view", View);
