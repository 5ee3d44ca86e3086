"""Refinement, layouts that start from earlier ones, layouts of groups, and stopping."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from harness import wait_for
from samples import blobs, brute_force, overlap
from scipy.spatial import KDTree

from projector_export import export
from projector_export.analysis import clusters, optimise, refine
from projector_export.analysis.analyse import Neighborhoods
from projector_export.analysis.drawn import rough_neighbors
from projector_export.core.settings import Settings
from projector_export.core.vectors import ArrayVectors
from projector_export.outputs.wording import projection_title
from projector_export.pca.centring import measure_centring


def recalls(points, true):
    drawn = KDTree(points).query(points, 31)[1][:, 1:]
    return np.array([overlap(true[:, :k], drawn[:, :k]).mean() for k in (1, 5, 15, 30)])


def analysed(data, starts=None, **options):
    vectors = ArrayVectors(data)
    centring = measure_centring(vectors, cosine=False, standardize=False)
    return Neighborhoods(vectors, centring, None, Settings(**options), starts=starts).analyse(data, {})


@pytest.mark.parametrize(("dimensions", "rows"), [(2, 2500), (3, 700)])
def test_refinement_gains_at_every_scale_and_keeps_the_shapes(dimensions, rows, digit_images, tmp_path):
    data = digit_images.reshape(5000, -1)[:: 5000 // rows].astype(np.float32)
    mine = np.random.default_rng(0).normal(size=(len(data), dimensions))
    options = {"dimensions": dimensions, "tsne_steps": 300, "umap_epochs": 100, "logdir": tmp_path}
    refined, textbook = (export(data, refine=on, coordinates={"mine": mine}, **options) for on in (True, False))
    np.testing.assert_array_equal(refined.layouts["mine"], mine)
    assert [projection_title(run, "umap") for run in (refined, textbook)] == ["UMAP, refined", "UMAP, textbook"]
    for name in "umap", "tsne":
        after, before = (recalls(run.layouts[name], refined.graph.indices) for run in (refined, textbook))
        assert (after >= before).all(), (name, after, before)
        assert after[2] > before[2] + 0.04
        assert refined.scores[name]["global_structure"] > textbook.scores[name]["global_structure"] - 0.01
        moved = np.linalg.norm(refined.layouts[name] - textbook.layouts[name], axis=1)
        assert moved.max() < 0.04 * np.linalg.norm(np.ptp(textbook.layouts[name], axis=0))


def test_even_data_does_not_curdle(monkeypatch):
    def evenness(points):
        """1 for points strewn at random, and less where they huddle in dozens."""
        distances = KDTree(points).query(points, 101)[0]
        return np.median(distances[:, 12] / distances[:, 100]) / np.sqrt(11.67 / 100)

    textbook = analysed(np.random.default_rng(0).random((3000, 6)), layouts="tsne", refine=False, tsne_steps=300)
    layout, true = textbook.layouts["tsne"], textbook.graph.indices
    assert evenness(refine.refine(layout, true, lambda: None)) > 0.93
    monkeypatch.setattr(refine, "_REPULSION", (1e-9, 1e-9))
    assert evenness(refine.refine(layout, true, lambda: None)) < 0.9


def test_the_compiled_refinement_is_the_same(digits, monkeypatch):
    layout, true = digits.projections["pca"], digits.graph.indices
    monkeypatch.setattr(refine, "_COMPILED_FROM", 10**9)
    plain = recalls(refine.refine(layout, true, lambda: None), true)
    monkeypatch.setattr(refine, "_COMPILED_FROM", 0)
    np.testing.assert_allclose(recalls(refine.refine(layout, true, lambda: None), true), plain, atol=0.015)
    assert plain[2] > 1.5 * recalls(layout, true)[2]


@pytest.mark.parametrize(("noise", "new", "most_moved"), [(0, 0, 0.001), (0, 40, 0.01), (60, 0, 0.06)])
def test_a_layout_stays_near_its_start(noise, new, most_moved, digit_images):
    data = digit_images.reshape(5000, -1)[::4].astype(np.float32)
    first = analysed(data)
    starts = {
        name: np.where(np.arange(1250)[:, None] % 30 < new / 40, np.nan, at) for name, at in first.layouts.items()
    }
    data = data + np.random.default_rng(0).normal(scale=noise, size=data.shape)
    second, fresh = analysed(data, starts), analysed(data, seed=1) if noise else first
    for name, start in starts.items():
        moved = np.linalg.norm(second.layouts[name] - start, axis=1) / np.ptp(first.layouts[name], axis=0).max()
        assert np.nanmean(moved) < most_moved
        assert second.scores[name]["recall"] > fresh.scores[name]["recall"] - 0.02


def test_a_useless_start_is_left_behind():
    data, classes = blobs(600)
    noise = np.random.default_rng(0).normal(size=(600, 2))
    fresh, started = analysed(data), analysed(data, {"umap": noise, "tsne": noise})
    for name, points in started.layouts.items():
        assert np.mean(classes[brute_force(points, 15)[0]] == classes[:, None]) > 0.97
        assert started.scores[name]["recall"] > fresh.scores[name]["recall"] - 0.03


def test_many_points_are_placed_and_clustered_in_groups(digits, digit_images, monkeypatch):
    monkeypatch.setattr(optimise, "DIRECT_POINTS", 1000)
    monkeypatch.setattr(clusters, "_NODES", 800)
    islands = 1e4 + 1e3 * np.eye(784)[np.arange(200) // 40] + np.random.default_rng(0).normal(size=(200, 784))
    found = analysed(np.vstack([digit_images.reshape(5000, -1), islands]).astype(np.float32))
    for name in found.layouts:
        assert found.scores[name]["recall"] > 0.8 * digits.scores[name]["recall"]
    cluster = found.derived["cluster"]
    assert np.mean(cluster[found.graph.scored] == cluster[:, None]) > 0.8
    assert not set(cluster[5000:]) & set(cluster[:5000])


SCRIPT = """
import sys, time, numpy as np, projector_export
try:
    projector_export.export(np.random.rand(3000, 9), tsne_steps=100_000, umap_epochs=100_000, logdir=sys.argv[1])
except KeyboardInterrupt:
    print("interrupted", flush=True)
    time.sleep(600)
"""


def children(process):
    return [child for file in Path(f"/proc/{process}/task").glob("*/children") for child in file.read_text().split()]


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_layouts_end_with_an_unguarded_script(stop, tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    hears_ctrl_c = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        [sys.executable, script, tmp_path], stdout=subprocess.PIPE, preexec_fn=hears_ctrl_c
    ) as parent:
        try:
            wait_for(lambda: len(children(parent.pid)) == 2, "both optimisers")
            time.sleep(2)  # Into the native code.
            optimisers = children(parent.pid)
            os.kill(parent.pid, stop)
            wait_for(lambda: not any(map(is_running, optimisers)), "the optimisers to end", 20)
            if stop == signal.SIGINT:
                assert parent.stdout.readline() == b"interrupted\n"
        finally:
            parent.kill()


@pytest.mark.parametrize(("size", "dimensions"), [(1000, 2), (2561, 2), (5119, 3)])
def test_rough_neighbours_are_nearly_the_exact_ones(size, dimensions):
    points = blobs(size, dimensions, classes=7)[0]
    found = rough_neighbors(points, 32)
    assert overlap(found[:, :15], KDTree(points).query(points, 16)[1][:, 1:]).mean() > 0.97
    assert not (found == np.arange(size)[:, None]).any()
