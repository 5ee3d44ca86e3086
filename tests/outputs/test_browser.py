"""What the stock Embedding Projector shows, in Chromium."""

import io
import re
import shutil

import numpy as np
import pytest
from harness import Projector, tensorboard
from PIL import Image
from samples import blobs, brute_force

from projector_export import export

JOINER = "\u2060"


@pytest.fixture(scope="module")
def logdir(tmp_path_factory):
    return tmp_path_factory.mktemp("browser")


@pytest.fixture(scope="module")
def server(browser, logdir):
    with tensorboard(logdir) as server:
        yield server


def agreement(points, labels):
    points = np.array(points, float)
    return np.mean(labels[brute_force(points, 10)[0]] == labels[:, None])


def color_options(viewer):
    return {option["name"]: option.get("desc") for option in viewer.ask("p.dataPanel.colorOptions")}


def test_inspector_finds_a_digit_and_shows_its_neighbours_pictures(page, server, logdir, digits, digit_images):
    shutil.copytree(digits.path, logdir / "digits")
    viewer = Projector(page, server, "digits")
    assert viewer.column("label") == list(digits.labels["label"])
    assert viewer.ask("p.selectedLabelOption") == "label"
    colors = color_options(viewer)
    assert re.fullmatch(r"10 +colors", colors["label"])
    assert colors["fidelity_umap"] == colors["label_disagreement"] == colors["reconstruction_error"] == "gradient"

    inspector = page.locator("vz-projector-inspector-panel")
    inspector.locator("vz-projector-input input").first.fill("0")
    inspector.locator(".matches-list .label").first.click()
    neighbors = viewer.ask("p.neighborsOfFirstPoint.slice(0, 10).map(entry => entry.index)")
    assert set(digits.labels["label"][neighbors]) == {0}
    picture = inspector.locator(".nn-list .sprite-image").first.screenshot()
    shown = 255 - np.asarray(Image.open(io.BytesIO(picture)).convert("L").resize((28, 28)), float)
    assert np.square(digit_images - shown).sum(axis=(1, 2)).argmin() == neighbors[0]
    assert not viewer.errors


def test_the_viewers_own_tabs_are_right_on_the_companion_after_a_bookmark(page, server, logdir, digits, digit_images):
    labels = digits.labels["label"][::9]
    export(digit_images.reshape(5000, -1)[::9], labels=labels, components=3, logdir=logdir, name="three")
    viewer = Projector(page, server, "three")
    assert viewer.ask("p.dataSet.dim[1]") == 3
    viewer.ask("{p.dataPanel.selectedTensor = p.dataPanel.tensorNames[1].name}")
    viewer.wait("p.dataSet?.dim[1] === 50 && p.dataSet.projections['pca-0']")
    viewer.open_bookmark(2)

    viewer.open_tab("umap")
    viewer.wait("p.dataSet.projections.umap")
    assert agreement(viewer.drawn(), labels) > 0.5
    viewer.open_tab("tsne")
    viewer.wait("p.dataSet.tSNEIteration > 150")
    assert agreement(viewer.drawn(), labels) > 0.5
    viewer.open_tab("pca")
    viewer.wait("p.projection.projectionType === 'pca'")
    assert agreement(viewer.drawn(), labels) > 0.25
    viewer.open_tab("custom")
    for side, digit in {"xLeft": "0", "xRight": "1", "yUp": "6", "yDown": "7"}.items():
        page.locator(f"#{side} input").first.fill(digit)
    across = np.array(viewer.drawn())[:, 0]
    assert np.quantile(across[labels == 0], 0.95) < np.quantile(across[labels == 1], 0.05)
    assert not viewer.errors


@pytest.mark.parametrize(("rows", "options"), [(400, {}), (5100, {"tsne_steps": 60}), (300, {"dimensions": 3})])
def test_bookmarks_show_every_point_and_do_not_drift(page, server, logdir, rows, options):
    data, labels = blobs(rows)
    mine = np.random.default_rng(0).normal(size=(rows, 2))
    run = export(data, labels=labels, coordinates={"mine": mine}, logdir=logdir, name=f"marks{rows}", **options)
    viewer = Projector(page, server, run.name)
    for position, (name, expected) in reversed(list(enumerate(run.projections.items()))):
        viewer.open_bookmark(position)
        page.wait_for_timeout(300)
        tolerance = 0 if name == "mine" else np.ptp(expected) / 1000
        np.testing.assert_allclose(np.array(viewer.drawn(), float), expected, rtol=0, atol=tolerance)
        assert viewer.ask("p.selectedColorOption.name") == "label"
    titles = viewer.ask("p.bookmarkPanel.savedStates.map(state => state.label.split(' ')[0])")
    assert titles == ["PCA", "UMAP", "t-SNE", "mine"]

    viewer.open_bookmark(1)
    # Nothing is left under the UMAP tab's keys that its own sample would not replace.
    assert viewer.ask("p.dataSet.points.filter(point => 'umap-0' in point.projections).length") <= 5000
    viewer.open_tab("pca")
    viewer.ask("{p.projectionsPanel.pcaX = 9}")
    viewer.wait("p.projection.projectionComponents[0] === 'pca-9'")
    assert np.corrcoef(np.array(viewer.drawn(), float)[:, 0], run.embedding[:, 9])[0, 1] > 0.999
    assert not viewer.errors


def test_labels_show_as_written_on_the_right_point(page, server, logdir):
    awkward = {
        "007": "007" + JOINER,
        "1e3": "1e3" + JOINER,
        "0x10": "0x10" + JOINER,
        " 12": " 12" + JOINER,
        "Infinity": "Infinity" + JOINER,
        "12345678901234567890": "12345678901234567890" + JOINER,
        "42": 42,
        "": "(empty)",
        None: "(missing)",
        "  ": "␣␣",
        "\u00a0": "␣",
        "a\tb": "a␉b",
        "c\r\nd": "c␍␊d",
        '"<b>quoted</b>"': '"<b>quoted</b>"',
    }
    long = [f"{row}日本語😀" * 60 for row in range(3000 - len(awkward))]
    labels = {"text": [*awkward, *long], "__next__": np.arange(3000), "kind": [f"k{row % 70}" for row in range(3000)]}
    run = export(blobs(3000, 5)[0], labels=labels, layouts="none", logdir=logdir, name="labels")
    assert (run.path / run.version / "metadata.tsv").stat().st_size > 3_000_000
    viewer = Projector(page, server, "labels")

    assert viewer.column("text") == [*awkward.values(), *long]
    assert viewer.column("row") == list(range(3000))
    assert viewer.ask("p.dataSet.sequences.length") == 0
    assert viewer.ask("p.dataSet.query('12345678901234567890', false, 'text')") == [5]
    assert 0 in viewer.ask("p.dataSet.query('007', false, 'text')")
    colors = color_options(viewer)
    assert "kind" not in colors
    assert re.fullmatch(r"10 +colors", colors["kind (top 9)"])
    assert not viewer.errors
