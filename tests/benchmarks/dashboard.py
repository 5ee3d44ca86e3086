"""The Compare tab's speed in real TensorBoard and headless Chromium, beside the stock Projector's.

The large runs are copies of a smaller one. BANKING77 names a folder with that data set's train.csv and test.csv.
"""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import harness
import numpy as np
from measure import REPEATS, fashion, table
from review import banking77
from tiling import tiled

from projector_export import export
from projector_export.dashboard.share import share

CLICKS = 20
FRAMES = 100
CIRCLE = np.column_stack([wave(np.linspace(0, 2 * np.pi, 100)) for wave in (np.cos, np.sin)])
RUN = "fashion"
TAB = "projector_compare"

FILTERS = {
    "a legend": [{"filters": [{"column": "label", "except": [str(label)]}]} for label in range(10)],
    "a range": [{"filters": [{"column": "fidelity_tsne", "range": [low / 50, 1]}]} for low in range(10)],
    "search": [{"search": str(label)} for label in range(10)],
    "the lasso": [
        {"lasso": {"projection": 2, "side": 0, "turn": 0, "outline": (radius * CIRCLE).ravel().tolist()}}
        for radius in np.linspace(0.4, 1, 10)
    ],
}

# Each time runs to the end of the frame that shows the result.
UNTIL_SHOWN = """async start => {
  await view.store.settled();
  await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""

TIME_CLICKS = f"""async (view, clicks) => {{
  const [times, {{ left, top }}] = [[], view.getBoundingClientRect()];
  for (let click = 0; click < clicks; click++) {{
    const [x, y] = view.pixelOf(Math.floor((click * view.scene.size) / clicks));
    const [start, place] = [performance.now(), {{ clientX: left + x, clientY: top + y, pointerId: 1 }}];
    for (const kind of ["pointerdown", "pointerup"]) view.dispatchEvent(new PointerEvent(kind, place));
    times.push(await ({UNTIL_SHOWN})(start));
    await new Promise(rest => setTimeout(rest, 150));
  }}
  return times;
}}"""

TIME_CHANGES = f"""async (view, changes) => {{
  const times = [];
  for (const change of changes) {{
    const start = performance.now();
    view.store.set(change);
    times.push(await ({UNTIL_SHOWN})(start));
  }}
  view.store.set({{ filters: undefined, search: undefined, lasso: undefined }});
  return times;
}}"""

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
    exported = export(images[:50_000], labels=labels[:50_000], refine=False, logdir=scratch / "small", name=RUN)
    row = table("The Compare tab", "measure", "Compare tab", "stock Projector", "ratio")

    def show(lines, suffix=""):
        for measure, *figures in lines:
            row(measure + suffix, *[*figures, "", ""][:3])

    # The Projector needs WebGL, so a software GPU. That then composites every page, which costs more than the tab.
    with harness.chromium() as with_gpu, with_gpu.browser_type.launch(executable_path=harness.CHROMIUM) as plain:
        show(first_pictures(with_gpu, scratch / "small"))
        for size in (100_000, 1_000_000):
            tiled(exported, size, scratch / "large" / str(size), images)
        with harness.tensorboard(scratch / "large") as server:
            for size in (100_000, 1_000_000):
                show(at_size(plain, server, str(size)), f", {size:,} points")
        if "BANKING77" in os.environ:
            show(banking(plain, scratch))
    show([entry_point(scratch / "small")])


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
    for _ in range(REPEATS):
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
            f"first picture of 50,000 points, {name}",
            f"{ours:.2f} s (three views)",
            f"{stock:.2f} s (one view)",
            f"{stock / ours:.1f}x",
        )
    yield "of the last, TensorBoard's own page before it asks for either tab", *[f"{median(shell):.2f} s"] * 2


def at_size(browser, server, name):
    with _page(browser, (1440, 900)) as page:
        yield "first picture from the tab's own start, the run not yet read", _first_picture(page, _alone(server, name))
        _settle(page)
        view = page.locator("compare-view").last
        # A point is chosen already, so that hovering does not fetch the next one's neighbours before its click.
        view.press("Enter")
        _settle(page)
        yield "click to neighbours", _spread(view.evaluate(TIME_CLICKS, CLICKS))
        page.keyboard.press("Escape")
        for kind, changes in FILTERS.items():
            yield f"filter by {kind}", _spread(view.evaluate(TIME_CHANGES, changes))
        for state, zooms in [("all in view", 0), ("zoomed in, with thumbnails", 5)]:
            view.hover()
            for _ in range(zooms):
                view.press("+")
            page.mouse.down()
            frames = view.evaluate(TIME_FRAMES, FRAMES)
            page.mouse.up()
            yield f"frame while panning, {state}", _spread(frames)


def banking(browser, scratch):
    texts, intents = banking77()
    exported = export(texts, labels=intents, logdir=scratch / "texts", name="banking77")
    share(exported, output=scratch / "map.html")
    yield "Banking77 as a shared file", f"{(scratch / 'map.html').stat().st_size / 1e6:.1f} MB"
    with _page(browser) as page:
        yield "its first picture", _first_picture(page, (scratch / "map.html").as_uri())
    with harness.tensorboard(scratch / "texts") as server, _page(browser) as page:
        _first_picture(page, _alone(server, "banking77") + "&compare.byMeaning=true&compare.search=card")
        _settle(page)
        changes = [{"search": f"{text} please"} for text in texts[::700]]
        yield "search by meaning, Banking77", _spread(page.locator("compare-view").last.evaluate(TIME_CHANGES, changes))


def entry_point(logdir):
    command = [sys.executable, "-c", TIME_ENTRY_POINT, logdir]
    seconds = [float(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(REPEATS)]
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


def _alone(server, name):
    return f"{server.url}data/plugin_entry.html?name={TAB}#compare.run={name}"


def _first_picture(page, address):
    start = time.perf_counter()
    page.goto(address)
    _wait_for_views(page)
    return f"{time.perf_counter() - start:.2f} s"


def _settle(page):
    page.locator("compare-view").last.evaluate("view => view.store.settled()")


def _spread(milliseconds):
    return f"{median(milliseconds):.0f} ms; 95th percentile {np.percentile(milliseconds, 95):.0f} ms"
