"""The Compare tab's speed in real TensorBoard and headless Chromium, beside the stock Projector's."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import harness
import numpy as np
from measure import fashion, table

from projector_export import export

TRIALS = 3
CLICKS = 30
FRAMES = 200
RUN = "fashion"
TAB = "projector_compare"

# From the release of the button to the end of the frame that shows the new neighbours.
TIME_CLICKS = """body => {
  window.clicks = [];
  let released;
  body.addEventListener("pointerup", event => released = event.timeStamp, true);
  new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => clicks.push(performance.now() - released))))
    .observe(body.querySelector(".inspector"), { childList: true });
}"""

# The button is down already. One move a frame is what a browser delivers of a real drag.
TIME_FRAMES = """async (view, frames) => {
  const { left, top, width, height } = view.getBoundingClientRect();
  const times = [];
  for (let frame = 0; frame <= frames; frame++) {
    const clientX = left + width / 2 + 40 * Math.cos(frame / 9);
    const clientY = top + height / 2 + 40 * Math.sin(frame / 9);
    view.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
    await new Promise(requestAnimationFrame);
    times.push(performance.now());
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""

TIME_SHELL = """() => performance.getEntriesByType("resource")
  .filter(entry => entry.name.includes("plugin_entry")).map(entry => entry.startTime / 1000)"""

TIME_ENTRY_POINT = f"""
import sys, time
from importlib.metadata import entry_points
import tensorboard.main
from tensorboard.plugins.base_plugin import TBContext
(entry_point,) = entry_points(group="tensorboard_plugins", name="{TAB}")
start = time.perf_counter()
entry_point.load()(TBContext(logdir=sys.argv[1])).get_plugin_apps()
print(time.perf_counter() - start)
"""


def run(scratch: Path) -> None:
    images, labels = fashion()
    export(images, labels=labels, logdir=scratch / "60k", name=RUN)
    # Mirror images bring the set up to the most points that a run shows.
    images, labels = np.concatenate([images, images[:40_000, :, ::-1]]), np.concatenate([labels, labels[:40_000]])
    export(images, labels=labels, logdir=scratch / "100k", name=RUN)

    row = table("The Compare tab", "measure", "Compare tab", "stock Projector", "ratio")
    # The Projector needs WebGL, so a software GPU. That then composites every page, which costs more than the tab.
    with harness.chromium() as with_gpu, with_gpu.browser_type.launch(executable_path=harness.CHROMIUM) as plain:
        lines = list(first_pictures(with_gpu, scratch / "60k"))
        for name, browser in {"default Chromium": plain, "software GPU": with_gpu}.items():
            for measure, figure in [clicks(browser, scratch / "60k"), *panning(browser, scratch / "100k")]:
                lines.append((f"{measure} ({name})", figure))
    for cells in [*lines, entry_point(scratch / "60k")]:
        row(*[*cells, "", ""][:4])


def first_pictures(browser, logdir):
    """Each trial has a new server, which has imported TensorFlow for the Projector before any clock starts."""
    openers = {
        "the tab's page alone, first visit": (
            _compare_alone,
            lambda page, server: harness.Projector(page, server, RUN),
        ),
        "with TensorBoard's own page, second visit": (_compare_in_tensorboard, _projector_in_tensorboard),
    }
    seconds = {opener: [] for pair in openers.values() for opener in pair}
    shell = []
    for _ in range(TRIALS):
        with _server(logdir) as server:
            for opener, times in seconds.items():
                with _page(browser) as page:
                    start = time.perf_counter()
                    opener(page, server)
                    times.append(time.perf_counter() - start)
                    shell += page.evaluate(TIME_SHELL)
    for name, pair in openers.items():
        ours, stock = (median(seconds[opener]) for opener in pair)
        yield (
            f"first picture of 60,000 points, {name}",
            f"{ours:.2f} s (three views)",
            f"{stock:.2f} s (one view)",
            f"{stock / ours:.1f}x",
        )
    yield "of the last, TensorBoard's own page before it asks for either tab", *[f"{median(shell):.2f} s"] * 2


def clicks(browser, logdir):
    with _server(logdir) as server, _page(browser) as page:
        tab = _with_thumbnails(page, server)
        view = tab.locator("compare-view").last
        tab.locator("body").evaluate(TIME_CLICKS)
        for done, point in enumerate(np.random.default_rng(0).choice(60_000, CLICKS, replace=False).tolist()):
            x, y = view.evaluate("(view, point) => view.pixelOf(point)", point)
            view.click(position={"x": x, "y": y})
            tab.wait_for_function("done => clicks.length > done", arg=done)
        return "click to neighbours, 60,000 points", _spread(tab.evaluate("clicks"))


def panning(browser, logdir):
    with _server(logdir) as server:
        for size in [(1366, 768), (1920, 1080)]:
            with _page(browser, size) as page:
                view = _with_thumbnails(page, server).locator("compare-view").last
                for name, zooms in [("all in view", 0), ("zoomed in, with thumbnails", 4)]:
                    view.hover()
                    for _ in range(zooms):
                        view.press("+")
                    page.mouse.down()
                    frames = view.evaluate(TIME_FRAMES, FRAMES)
                    page.mouse.up()
                    yield f"frame while panning 100,000 points at {size[0]} x {size[1]}, {name}", _spread(frames)


def entry_point(logdir):
    command = [sys.executable, "-c", TIME_ENTRY_POINT, logdir]
    seconds = [float(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(TRIALS)]
    return "added to TensorBoard's start", f"{1000 * median(seconds):.1f} ms"


@contextmanager
def _server(logdir):
    with harness.tensorboard(logdir) as server:
        server.wait_for_run(RUN)
        yield server


@contextmanager
def _page(browser, size=(1366, 768)):
    with browser.new_context(viewport={"width": size[0], "height": size[1]}) as context:
        yield context.new_page()


def _compare_alone(page, server):
    page.goto(f"{server.url}data/plugin_entry.html?name={TAB}")
    _wait_for_views(page)


def _compare_in_tensorboard(page, server, state=""):
    page.goto(f"{server.url}#{TAB}{state}")
    tab = page.wait_for_selector(f"iframe[src*={TAB}]").content_frame()
    _wait_for_views(tab)
    return tab


def _projector_in_tensorboard(page, server):
    page.goto(f"{server.url}#projector")
    outer = page.wait_for_selector("iframe[src*='name=projector']").content_frame()
    frame = outer.wait_for_selector("iframe").content_frame()
    panel = frame.wait_for_selector("vz-projector", state="attached")
    frame.wait_for_function("p => p.dataSet?.projections['pca-0']", arg=panel, timeout=120_000, polling=20)


def _wait_for_views(frame):
    frame.wait_for_function("() => document.querySelectorAll('compare-view[aria-busy=false]').length === 3")


def _with_thumbnails(page, server):
    """A point is chosen already, so that hovering does not fetch the next one's details before its click."""
    tab = _compare_in_tensorboard(page, server, "&compare.row=0")
    tab.wait_for_function("() => document.querySelector('compare-view').store.values.sheet")
    return tab


def _spread(milliseconds):
    return f"{median(milliseconds):.0f} ms; 95th percentile {np.percentile(milliseconds, 95):.0f} ms"
