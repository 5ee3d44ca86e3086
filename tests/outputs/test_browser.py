"""What the stock Embedding Projector shows, in Chromium."""

import io
import json
import re
import shutil

import numpy as np
import pytest
from harness import Projector, tensorboard
from PIL import Image
from samples import blobs, brute_force, overlap

from projector_export import export
from projector_export.analysis.layouts import title
from projector_export.outputs.palette import class_legend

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
    rows = np.array(viewer.column("row"))
    assert viewer.column("label") == list(digits.labels["label"][rows])
    assert viewer.ask("p.selectedLabelOption") == "label"
    colors = color_options(viewer)
    assert re.fullmatch(r"10 +colors", colors["label"])
    assert colors["fidelity_umap"] == colors["label_disagreement"] == colors["reconstruction_error"] == "gradient"

    inspector = page.locator("vz-projector-inspector-panel")
    inspector.locator("vz-projector-input input").first.fill("0")
    inspector.locator(".matches-list .label").first.click()
    neighbors = rows[viewer.ask("p.neighborsOfFirstPoint.slice(0, 10).map(entry => entry.index)")]
    assert np.mean(digits.labels["label"][neighbors] == 0) >= 0.8
    picture = inspector.locator(".nn-list .sprite-image").first.screenshot()
    shown = 255 - np.asarray(Image.open(io.BytesIO(picture)).convert("L").resize((28, 28)), float)
    assert np.square(digit_images - shown).sum(axis=(1, 2)).argmin() == neighbors[0]
    assert not viewer.errors


def test_the_viewers_own_tabs_are_right_on_a_narrow_run_after_any_bookmark(page, server, logdir, digits, digit_images):
    labels = digits.labels["label"][::9]
    export(digit_images.reshape(5000, -1)[::9], labels=labels, components=3, logdir=logdir, name="three")
    viewer = Projector(page, server, "three")
    assert viewer.ask("p.dataSet.dim[1]") == 50
    labels = np.array(viewer.column("label"))
    # The second time, the UMAP tab has already run.
    for bookmark in 2, 0:
        viewer.open_bookmark(bookmark)
        viewer.open_tab("umap")
        viewer.wait("p.dataSet.projections.umap")
        assert agreement(viewer.drawn(), labels) > 0.5
    viewer.open_bookmark(0)
    assert not page.locator(".ink-tab[data-tab=pca].active").count()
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


@pytest.mark.parametrize(
    ("rows", "options"),
    [(400, {}), (5100, {"dimensions": 3, "layouts": "umap", "umap_epochs": 20}), (300, {"dimensions": 3})],
)
def test_bookmarks_show_every_point_and_do_not_drift(page, server, logdir, rows, options):
    data, labels = blobs(rows)
    mine = np.random.default_rng(0).normal(size=(rows, 2))
    run = export(
        data, labels=labels, coordinates={"mine": mine}, logdir=logdir, name=f"marks{rows}", refine=False, **options
    )
    viewer = Projector(page, server, run.name)
    for position, (name, expected) in reversed(list(enumerate(run.projections.items()))):
        viewer.open_bookmark(position)
        page.wait_for_timeout(300)
        tolerance = 0 if name == "mine" else np.ptp(expected) / 1000
        np.testing.assert_allclose(np.array(viewer.drawn(), float), expected, rtol=0, atol=tolerance)
        assert viewer.ask("p.selectedColorOption.name") == "label"
    titles = viewer.ask("p.bookmarkPanel.savedStates.map(state => state.label.split(/[ ,]/)[0])")
    assert titles == list(map(title, run.projections))

    viewer.open_bookmark(1)
    viewer.open_tab("pca")
    viewer.wait("p.dataSet.projections['pca-0'] && p.projection.projectionType === 'pca'")
    assert abs(np.corrcoef(np.array(viewer.drawn(), float)[:, 0], run.embedding[:, 0])[0, 1]) > 0.8  # It spherizes.
    assert re.search(r"\d\d\.\d%", page.locator("#total-variance").text_content())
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

    rows = viewer.column("row")
    assert sorted(zip(rows, viewer.column("text"), strict=True)) == list(enumerate([*awkward.values(), *long]))
    assert viewer.ask("p.dataSet.sequences.length") == 0
    assert viewer.ask("p.dataSet.query('12345678901234567890', false, 'text')") == [rows.index(5)]
    assert rows.index(0) in viewer.ask("p.dataSet.query('007', false, 'text')")
    colors = color_options(viewer)
    assert "kind" not in colors
    assert re.fullmatch(r"10 +colors", colors["kind (top 9)"])
    assert not viewer.errors


def legend_and_points(viewer, name):
    """The colour of each name in the legend, and the colour of each point."""
    option = f"p.dataPanel.colorOptions.find(option => option.name === {json.dumps(name)})"
    legend = viewer.ask(f"{option}.items.map(item => [item.label, {option}.map(item.label)])")
    return dict(legend), viewer.ask(f"p.dataSet.points.map(point => {option}.map(point.metadata[{json.dumps(name)}]))")


def test_legends_name_the_right_classes_in_our_colours_and_none_hides_another(page, server, logdir):
    rows = np.arange(660)
    labels = {
        "label": np.array(["pear", "fig", "apple", "date"], object)[rows // 165],
        "whole": (rows % 3).astype(float),
        "small": np.array([1e-5, 2.5, 1e16, 1e-9], np.float32)[rows % 4],
        "price": np.where(rows == 7, np.nan, rows / 7),
    }
    data = blobs(660, classes=11, spread=10)[0]
    run = export(data, labels=labels, layouts="umap", umap_epochs=10, refine=False, logdir=logdir, name="colours")
    viewer = Projector(page, server, run.name)
    order = viewer.column("row")
    assert viewer.column("label") == list(labels["label"][order])
    assert len(set(viewer.column("label")[-40:])) == 4
    np.testing.assert_array_equal(viewer.ask("p.originalDataSet.points.map(q => q.vector[0])"), run.reduced[order, 0])
    for name in "label", "whole", "small", "cluster (part 1 of 2, else -1)", "cluster (part 2 of 2, else -1)":
        legend, colors = legend_and_points(viewer, name)
        assert len(set(legend.values())) == len(legend)
        assert set(colors) == set(legend.values())
    for name in "label", "whole":
        ours = class_legend(labels[name])
        assert legend_and_points(viewer, name)[1] == [ours.colors[code] for code in ours.codes[order]]
    assert color_options(viewer)["price (missing as -20)"] == "gradient"
    assert not viewer.errors


def test_photographs_in_a_bookmark_are_small_and_as_they_are(page, server, logdir):
    data, labels = blobs(60)
    pictures = np.zeros((60, 128, 128), np.uint8)
    pictures[:, 24:104, 24:104] = 90
    run = export(data, labels=labels, images=pictures, layouts="umap", refine=False, logdir=logdir, name="photographs")
    viewer = Projector(page, server, run.name)
    viewer.open_bookmark(1)
    page.wait_for_timeout(500)
    shown = np.asarray(Image.open(io.BytesIO(page.locator("#scatter").screenshot())).convert("RGB"), int)
    assert np.ptp(shown, axis=2).max() < 12
    assert 60 * 5**2 < np.count_nonzero(np.abs(shown[..., 0] - 90) < 12) < 60 * 25**2


def test_the_inspector_shows_mostly_true_neighbours_of_flat_data(page, server, logdir):
    data = np.random.default_rng(0).normal(size=(1200, 160)) * np.linspace(1, 0.6, 160)
    run = export(data, metric="cosine", layouts="umap", umap_epochs=10, refine=False, logdir=logdir, name="flat")
    viewer = Projector(page, server, run.name)
    assert viewer.column("row") == list(range(1200))
    found = viewer.ask(
        "[...Array(200).keys()].map(i => p.dataSet.findNeighbors(i, p.inspectorPanel.distFunc, 10).map(n => n.index))"
    )
    true = brute_force(data, 10, slice(200), "cosine")[0]
    assert overlap(true, brute_force(run.embedding, 10, slice(200), "cosine")[0]).mean() < 0.45
    assert overlap(true, found).mean() > 0.52
    assert run.measures["projector"]["inspector_recall"] == pytest.approx(overlap(true, found).mean(), abs=0.04)
