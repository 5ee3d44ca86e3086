// One projection of one run, on a canvas that follows the store.
import { el } from "./dom.js";
import { Frame, WHOLE, flattened, nearest } from "./geometry.js";
import { Painter } from "./painter.js";
import { Raster } from "./raster.js";
import { drawingContext } from "./thumbnails.js";

const PICK_PIXELS = 12;

export class View extends HTMLElement {
  canvas = el("canvas");
  annotations = [];
  #raster;
  #turned;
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

    store.watch(["shown", "selection", "legend", "theme"], () => this.#redraw({ dots: true }));
    store.watch(["sheet", "captions", "row", "details"], () => this.#redraw({ annotations: true }));
    store.watch(["hover", "hovered", "lasso"], () => this.#redraw());
    store.watch(["cameras"], () => this.camera !== this.#drawnCamera && this.#redraw({ dots: true }));
    store.watch(["row"], ({ row }) => this.#reveal(scene.rows.indexOf(row)));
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
    const { shown = [], selection = [] } = this.store.values;
    const covering = this.annotations.find(
      ({ left, top, width, height }) => across >= left && across <= left + width && down >= top && down <= top + height,
    );
    const among = (points, pixels) => nearest(points, this.#plane, frame.toPlace(across, down), pixels / frame.scale);
    return covering?.point ?? among(selection, PICK_PIXELS / 2) ?? among(shown, radius);
  }

  get #plane() {
    const turn = this.camera[3];
    if (this.#turned?.turn !== turn) this.#turned = { turn, plane: flattened(this.axes, turn) };
    return this.#turned.plane;
  }

  #reveal(point) {
    const [x, y] = this.#plane.map((axis) => axis[point]);
    // The sides share a camera, so only one may move it.
    if (this.#raster && this.side === 0 && point >= 0 && !this.frame.holds(this.pixelOf(point))) {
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
    const { shown, legend, lasso, row, details, hover, hovered, theme } = values;
    if (!this.#raster || !shown || !legend || !this.clientWidth) return;
    const context = drawingContext(this.canvas, false);
    context.setTransform(this.#raster.ratio, 0, 0, this.#raster.ratio, 0, 0);
    const painter = new Painter(context, this.frame, this.#plane, values, this.scene.sprite);
    const pinned = details && this.scene.rows[details.point] === row;
    if (this.#stale.dots) painter.dots(this.#raster);
    if (this.#stale.dots || this.#stale.annotations) {
      this.annotations = painter.placeAnnotations(pinned ? [details.point, ...details.neighbors[this.side]] : []);
    }
    [this.#stale, this.#drawnCamera] = [{}, this.camera];

    this.#raster.copyTo(context);
    if (row !== undefined) painter.veil();
    painter.annotations(this.annotations);
    const ownLasso = lasso?.projection === this.projection && lasso.side === this.side && lasso.turn === this.camera[3];
    if (this.#sketch || ownLasso) painter.outline(this.#sketch ?? lasso.outline);
    if (pinned) painter.star(details.point, details.neighbors[this.side], theme.ink);
    if (hover !== undefined && !(pinned && hover === details.point)) {
      painter.star(hover, hovered?.point === hover ? hovered.neighbors[this.side] : [], theme.accent);
    }
    this.ariaBusy = false;
    this.store.set({ drawn: true });
  }
}

customElements.define("compare-view", View);
