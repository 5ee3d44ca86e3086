"""More points than the Projector loads: the search, the sample, the sheets, and refusing what cannot fit."""

import io
import json
import re
import shutil

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image
from samples import blobs, brute_force, overlap

from projector_export import InputError, export
from projector_export.analysis import needs, search
from projector_export.core.settings import Settings
from projector_export.core.vectors import ArrayVectors
from projector_export.outputs.projector import view
from projector_export.pca.centring import measure_centring
from projector_export.run import sprite


def found_in(data):
    vectors = ArrayVectors(data)
    return search.find_neighbors(vectors, measure_centring(vectors, cosine=False, standardize=False), 15, 0)


def test_points_past_the_seventeenth_bit_are_found():
    data = np.random.default_rng(0).random((140_000, 3), np.float32)
    found, last = found_in(data), slice(-100, None)
    assert overlap(found.graph.indices[last], brute_force(data, 15, last)[0]).mean() > 0.97
    assert found.recall > 0.98


def test_a_search_past_its_budget_states_its_recall(monkeypatch):
    for name, value in {"EXACT_POINTS": 1000, "_BUDGET": 0, "_BUDGET_A_POINT": 100_000}.items():
        monkeypatch.setattr(search, name, value)
    data = blobs(5000, 60, spread=0)[0]
    found = found_in(data)
    recall = overlap(found.graph.indices[::10], brute_force(data, 15, slice(None, None, 10))[0]).mean()
    assert 0.2 < recall < 0.8
    assert found.recall == pytest.approx(recall, abs=0.04)


def test_the_projector_gets_a_fair_sample_and_the_tab_every_picture(digit_images, digits, tmp_path, monkeypatch):
    monkeypatch.setattr(view, "MAX_POINTS", 300)
    monkeypatch.setattr(sprite, "ONE_SHEET_POINTS", 300)
    images, labels = digit_images[::4], digits.labels["label"][::4]
    run = export(images, labels=labels, layouts="umap", umap_epochs=10, refine=False, logdir=tmp_path)
    version = run.path / run.version
    assert len(run.rows) == 1250
    assert "fair sample of 300 points" in view.projector_notes(run)[0]

    config = (version / "embeddings.pbtxt").read_text().split("embeddings {")[-1]
    name, metadata, sheet = (re.search(f'{key}: "(.*)"', config)[1] for key in ("name", "metadata_path", "image_path"))
    rows = np.loadtxt(run.path / metadata, int, skiprows=1, usecols=1)
    np.testing.assert_allclose(np.bincount(labels[rows]), np.bincount(labels) * 300 / 1250, atol=1)
    np.testing.assert_array_equal(tf.train.load_variable(str(run.path), name), run.embedding[rows])
    cells = np.asarray(Image.open(run.path / sheet).convert("L")).reshape(18, 28, 18, 28).swapaxes(1, 2)
    np.testing.assert_array_equal(cells.reshape(-1, 28, 28)[:300], 255 - images[rows])
    drawn = [list(point.values()) for point in json.loads((version / "bookmarks.json").read_text())[1]["projections"]]
    np.testing.assert_allclose(drawn, run.layouts["umap"][rows], atol=0.01)

    for point in 0, 700, 1249:
        content, _ = sprite.read_sheet(version / run.sprite.file, point // 256)
        cells = np.asarray(Image.open(io.BytesIO(content)), float).reshape(16, 28, 16, 28).swapaxes(1, 2)
        assert np.square(255 - cells.reshape(-1, 28, 28)[point % 256] - images).sum(axis=(1, 2)).argmin() == point


def test_only_layouts_raise_the_default_sample():
    assert (Settings().max_points, Settings(layouts="none").max_points) == (1_000_000, 100_000)


@pytest.mark.parametrize("short_of", ["memory", "disk"])
def test_too_little_room_is_refused_with_a_size_that_fits(short_of, tmp_path, monkeypatch):
    data = blobs(60_000, 100)[0]
    if short_of == "memory":
        monkeypatch.setattr(needs, "available_memory", lambda: 4e8)
    else:
        usage = shutil.disk_usage(tmp_path)._replace(free=2e7)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(InputError, match=f"GB of {short_of}") as refusal:
        export(data, logdir=tmp_path)
    assert not list(tmp_path.iterdir())
    fitting = int(re.search(r"--max-points (\d+)", str(refusal.value))[1])
    needs.require_room(ArrayVectors(data[:fitting]), Settings(), tmp_path, has_thumbnails=False)
