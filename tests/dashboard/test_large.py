"""Runs too large for dots, for one sheet of pictures, or for one file."""

import shutil

import numpy as np
import pytest
from playwright.sync_api import expect
from tiling import tiled

from dashboard.compare_tab import Tab, canvas_picture, eventually, likeness
from dashboard.test_table import IN_SIGHT
from projector_export import InputError
from projector_export.core.columns import objects
from projector_export.dashboard import columns, share

SIZE = 130_000


@pytest.fixture(scope="module")
def large(logdir, pictures, digit_images):
    yield tiled(pictures, SIZE, logdir / "large", digit_images)
    shutil.rmtree(logdir / "large")


def test_dense_regions_read_as_density(tab, large):
    view = tab.open("large").view("PCA")
    ink, pixels = 765 - view.picture().sum(axis=2), view.pixels()
    counts = np.zeros(ink.shape)
    np.add.at(counts, tuple(pixels.astype(int).T[::-1]), 1)
    assert np.mean(ink[counts == 0] > 0) < 0.001
    levels = [ink[(counts >= low) & (counts < 2 * low)].mean() for low in (1, 3, 9)]
    assert 0 < 1.3 * levels[0] < levels[1] < levels[2] / 1.3


def test_pictures_come_as_they_are_needed_and_the_table_reaches_its_end(tab, large, pictures, digit_images):
    table = tab.open("large").frame.get_by_role("grid")
    table.press("End")
    tab.inspected(SIZE - 1)
    assert SIZE - 1 in table.evaluate(IN_SIGHT)["whole"]
    assert tab.rows("True neighbours") == large.graph.indices[-1, :15].tolist()
    portrait = tab.frame.locator(".portrait canvas")
    eventually(lambda: likeness(canvas_picture(portrait)[..., 0] + np.eye(28), digit_images[pictures.rows[-1]]) > 0.98)
    sheets = tab.frame.evaluate(
        "performance.getEntriesByType('resource').filter(({ name }) => /run.sheet/.test(name)).length"
    )
    assert 0 < sheets < SIZE / 256 / 5


def test_a_file_says_what_it_leaves_out(page, pictures, tmp_path, monkeypatch):
    monkeypatch.setattr(share, "_ITEMS_IN_FULL", 100)
    monkeypatch.setattr(share, "_THUMBNAIL_BYTES", 100)
    contents = share.share(pictures, output=tmp_path / "map.html")
    assert "leaves out: the thumbnails; the neighbours" in contents
    page.goto((tmp_path / "map.html").as_uri() + "#compare.list=mislabelled")
    tab = Tab(page, own_frame=page.main_frame).ready()
    tab.lines.first.click()
    expect(tab.control("Inspector")).to_contain_text("This file leaves the neighbours out")
    assert len(tab.download()) == len(tab.listed()) > 0
    assert not tab.frame.locator(".notice").count()

    monkeypatch.setattr(share, "MAX_ITEMS", 100)
    with pytest.raises(InputError, match="at most 100 items, and this would have 400"):
        share.share(pictures, output=tmp_path / "other.html")
    assert not (tmp_path / "other.html").exists()


@pytest.mark.parametrize("seed", range(5))
def test_texts_are_cut_no_more_than_the_browser_needs(monkeypatch, seed):
    lengths = np.random.default_rng(seed).integers(1, 400, 30)
    monkeypatch.setattr(columns, "_COLUMN_CHARACTERS", 3000)
    answer = columns.described("text", objects([chr(65 + n) * length for n, length in enumerate(lengths)]))
    assert np.minimum(lengths, answer["cut"]).sum() <= 3000 < np.minimum(lengths, answer["cut"] + 1).sum()
    assert [len(answer["values"][code].rstrip("…")) for code in answer["codes"]] == np.minimum(
        lengths, answer["cut"]
    ).tolist()
