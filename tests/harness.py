"""Real TensorBoard and real Chromium, for tests and benchmarks."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.parse
import urllib.request
from contextlib import contextmanager
from pathlib import Path

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
COMMAND = [sys.executable, "-m", "projector_export"]


def wait_for(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)
    return result


class TensorBoard:
    def __init__(self, url):
        self.url = url

    def get(self, route, **query):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.url}{route}?{urllib.parse.urlencode(query)}", timeout=90) as response:
            return response.read()

    def projector(self, route, **query):
        return self.get(f"data/plugin/projector/{route}", **query)

    def runs(self):
        return json.loads(self.projector("runs"))

    def wait_for_run(self, run):
        wait_for(lambda: run in self.runs(), f"the run {run}")

    def embeddings(self, run):
        """The tensors that the viewer offers, in its order."""
        self.wait_for_run(run)
        listed = json.loads(self.projector("info", run=run))["embeddings"]
        return sorted((entry for entry in listed if "tensorShape" in entry), key=lambda entry: entry["tensorName"])


@contextmanager
def tensorboard(logdir, *options, cwd=None):
    """Plain `tensorboard --logdir`, on a free port of the loopback address."""
    command = [sys.executable, "-m", "tensorboard.main", f"--logdir={logdir}", "--host=127.0.0.1", "--port=0"]
    with tempfile.TemporaryDirectory() as scratch, (Path(scratch) / "output").open("wb") as output:
        process = subprocess.Popen([*command, "--reload_interval=1", *options], stdout=output, stderr=output, cwd=cwd)

        def address():
            text = Path(output.name).read_text(errors="replace")
            assert process.poll() is None, text
            return re.search(r"at (http://\S+) \(Press", text)

        try:
            yield TensorBoard(wait_for(address, "TensorBoard to start")[1])
        finally:
            process.terminate()
            process.wait()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        software_webgl = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=software_webgl)
        try:
            yield browser
        finally:
            browser.close()


class Projector:
    """The stock Embedding Projector, open on one run."""

    def __init__(self, page, server, run):
        self.page = page
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        server.wait_for_run(run)
        # The panel opens the first run that is listed.
        page.route("**/plugin/projector/runs", lambda route: route.fulfill(json=[run]))
        page.goto(f"{server.url}data/plugin/projector/projector_binary.html")
        self.element = page.locator("vz-projector").element_handle()
        self.wait("p.projection?.projectionType === 'pca' && p.dataSet.projections['pca-0']")
        # Turning the picture for ever would keep software WebGL too busy to take clicks.
        self.ask("p.projectorScatterPlotAdapter.scatterPlot.stopOrbitAnimation()")

    def ask(self, expression):
        """Evaluate JavaScript in which `p` is the panel."""
        return self.element.evaluate(f"p => {expression}")

    def wait(self, expression):
        self.page.wait_for_function(f"p => {expression}", arg=self.element, timeout=120_000, polling=20)

    def column(self, name):
        return self.ask(f"p.dataSet.points.map(point => point.metadata[{json.dumps(name)}])")

    def drawn(self):
        """The coordinates on the screen now; None where a point has none."""
        return self.ask(
            "p.dataSet.points.map(point => p.projection.projectionComponents"
            ".slice(0, p.projection.dimensionality).map(key => point.projections[key] ?? null))"
        )

    def open_tab(self, name):
        self.page.locator(f".ink-tab[data-tab={name}]").click()

    def open_bookmark(self, position):
        self.page.locator("vz-projector-bookmark-panel .state-radio").nth(position).click()
