"""One logdir of small runs, one TensorBoard and one page serve nearly all the tab's tests."""

import shutil
from pathlib import Path

import harness
import numpy as np
import pytest
from samples import blobs

from dashboard.compare_tab import TAB, Tab
from dashboard.planted import HOSTILE, MISLABELLED, MOVED, NOTES, OUTLIER, WORDS, YEARS
from projector_export import export, load


@pytest.fixture(scope="package")
def logdir(tmp_path_factory, digit_images):
    logdir = tmp_path_factory.mktemp("compare") / "logs"
    random = np.random.default_rng(0)

    # A sample, so that rows and points differ.
    digits = np.arange(len(digit_images)) // 500
    export(digit_images, labels={"digit": digits}, max_points=400, logdir=logdir, name="pictures")

    vectors, groups = blobs(len(WORDS))
    vectors[OUTLIER] += 4 * random.normal(size=vectors.shape[1])
    names = np.array(["north", "east", "south", "west"])
    labels = {"word": np.array(WORDS), "group": names[(groups + np.isin(np.arange(len(WORDS)), MISLABELLED)) % 4]}
    labels |= {"split": np.where(np.arange(len(WORDS)) % 5, "train", "test"), "year": YEARS, "note": NOTES}
    # On a grid, every point can be seen and clicked.
    grid = np.column_stack(np.divmod(np.argsort(np.argsort(groups, kind="stable")), 15)).astype(float)
    export(vectors, labels=labels, coordinates={"grid": grid}, components=5, logdir=logdir, name="words")

    # The same items in another order, mirrored and turned, with a few moved to another cluster.
    vectors[MOVED] = vectors[np.add(MOVED, 1)] + 0.1
    order = random.permutation(len(WORDS))
    turned = 7 * grid @ [[0.6, 0.8], [0.8, -0.6]] + 100
    labels = {name: labels[name][order] for name in ("word", "group")}
    export(-vectors[order], labels=labels, coordinates={"grid": turned[order]}, logdir=logdir, name="words-later")

    export(vectors, layouts="none", logdir=logdir, name="bare")
    solid = {"<i>solid</i>": random.normal(size=(len(HOSTILE), 3))}
    labels = {"<b>text</b>": HOSTILE}
    export(vectors[: len(HOSTILE)], labels=labels, coordinates=solid, layouts="none", logdir=logdir, name="hostile")

    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", logdir / "format-1")
    shutil.copytree(logdir / "bare", logdir / "damaged")
    (points,) = (logdir / "damaged").glob("data-*/items.arrow")
    points.write_bytes(points.read_bytes()[:500])
    return logdir


@pytest.fixture(scope="package")
def words(logdir):
    return load(logdir / "words")


@pytest.fixture(scope="package")
def pictures(logdir):
    return load(logdir / "pictures")


@pytest.fixture
def spare_run(logdir):
    """A place for a run that a test changes."""
    yield logdir / "spare"
    shutil.rmtree(logdir / "spare", ignore_errors=True)


@pytest.fixture(scope="package")
def server(logdir):
    """Under a prefix, so that every test also shows that the tab's addresses are relative."""
    with harness.tensorboard(logdir, "--path_prefix=/some/prefix") as server:
        yield server


@pytest.fixture(scope="package")
def shared_page(browser, server):
    size = {"width": 1440, "height": 900}
    with browser.new_context(viewport=size, permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("dialog", lambda leaving: leaving.accept())
        page.goto(f"{server.url}#{TAB}")
        yield page


@pytest.fixture
def tab(shared_page):
    errors = []

    def record(error):
        errors.append(error)

    shared_page.on("pageerror", record)
    yield Tab(shared_page)
    shared_page.remove_listener("pageerror", record)
    assert not errors
