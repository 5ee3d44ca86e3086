"""Awkward data: zero rows, copies, ties, tight groups, stray values and unlabelled items."""

import numpy as np
import pytest
from samples import blobs, brute_force, overlap
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from projector_export import export, load
from projector_export.analysis.search import neighbor_graph
from projector_export.core.vectors import ArrayVectors
from projector_export.pca.centring import measure_centring
from projector_export.run.ties import are_true_neighbors


def normal(rows, features):
    return np.random.default_rng(rows).normal(size=(rows, features))


def test_zero_rows_are_nobodys_neighbours(tmp_path, caplog):
    data = normal(300, 100)
    data[:15] = 0
    run = export(data, metric="cosine", logdir=tmp_path)
    np.testing.assert_array_equal(run.graph.indices[15:], brute_force(data[15:], 30, metric="cosine")[0] + 15)
    assert run.graph.indices.min() == 15
    np.testing.assert_allclose(run.graph.distances[:15], 1, rtol=1e-6)
    assert "15 rows are all zeros" in caplog.text
    for name, points in run.layouts.items():
        assert (points[:15] < points[15:].min(axis=0)).all()
        kept = overlap(run.graph.scored[15:], brute_force(points[15:], 15)[0] + 15)
        assert run.scores[name]["recall"] == pytest.approx(kept.mean(), abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_any_mixture_of_copies_and_zeros_gets_its_true_distances(seed):
    random = np.random.default_rng(seed)
    size, cosine = int(random.integers(3, 120)), seed % 2 == 1
    distinct = random.normal(size=(int(random.integers(2, size + 1)), 5))
    data = distinct[random.zipf(1.3, size) % len(distinct)] * (random.random((size, 1)) > seed / 20)
    data[:2] = distinct[:2]
    vectors, count = ArrayVectors(data), min(30, size - 1)
    graph = neighbor_graph(vectors, measure_centring(vectors, cosine=cosine, standardize=False), count)
    assert all(len({point, *row}) == count + 1 for point, row in enumerate(graph.indices))
    kept = np.flatnonzero(data.any(axis=1) | (not cosine))
    points = data[kept] / (np.linalg.norm(data[kept], axis=1, keepdims=True) if cosine else 1)
    width = min(count, len(kept) - 1)
    np.testing.assert_allclose(graph.distances[kept, :width], brute_force(points, width)[1], atol=1e-5)
    listed = np.take_along_axis(cdist(points, points), np.searchsorted(kept, graph.indices[kept, :width]), axis=1)
    np.testing.assert_allclose(graph.distances[kept, :width], listed, atol=1e-5)


def test_identical_rows_lie_together(tmp_path):
    data = normal(500, 32)
    data[:100] = data[0]
    for points in export(data, logdir=tmp_path).layouts.values():
        assert len(np.unique(points[:100], axis=0)) == 1
        assert len(np.unique(points, axis=0)) == 401


def test_a_perfect_picture_of_seven_values_scores_one(tmp_path):
    kinds = np.arange(700) % 7
    run = load(export(np.eye(7)[kinds], logdir=tmp_path).path)
    assert adjusted_rand_score(kinds, run.derived["cluster"]) == 1
    for name in run.layouts:
        assert run.scores[name]["recall"] == run.scores[name]["trustworthiness"] == 1
        np.testing.assert_allclose(run.derived[f"fidelity_{name}"], 1, rtol=1e-6)
    assert are_true_neighbors(run, [0, 1], [[693, 694], [693, 694]]).tolist() == [[True, False], [False, True]]


def test_ties_between_different_rows_count(tmp_path):
    data = np.unique(np.random.default_rng(0).random((600, 40)) < 0.05, axis=0).astype(np.float32)
    run = load(export(data, layouts="tsne", logdir=tmp_path).path)
    drawn = brute_force(run.layouts["tsne"], 15)[0]
    as_near = np.take_along_axis(cdist(data, data), drawn, axis=1) <= brute_force(data, 15)[1][:, -1:]
    assert run.scores["tsne"]["recall"] == pytest.approx(as_near.mean(), abs=1e-3)
    assert as_near.mean() > overlap(run.graph.scored, drawn).mean() + 0.05
    np.testing.assert_array_equal(are_true_neighbors(run, np.arange(len(data)), drawn), as_near)


def test_umap_gives_clean_groups_room(tmp_path):
    groups = np.arange(1000) % 10
    run = export(0.6 * normal(10, 300)[groups] + normal(1000, 300), layouts="umap", refine=False, logdir=tmp_path)
    points = run.layouts["umap"]
    for group in range(10):
        assert 0.02 < np.ptp(points[groups == group], axis=0).max() / np.ptp(points, axis=0).max() < 0.15


def test_thirty_blobs_are_thirty_clusters(tmp_path):
    data, classes = blobs(3000, 32, classes=30, spread=10)
    run = export(data, layouts="umap", umap_epochs=10, refine=False, logdir=tmp_path)
    assert adjusted_rand_score(classes, run.derived["cluster"]) == 1


@pytest.mark.parametrize(("rows", "value"), [(600, 1e15), (2500, 1e15), (2500, -1e28)])
def test_one_huge_cell_spoils_no_other_row(rows, value, tmp_path, caplog):
    data, classes = blobs(rows, 32)
    data[3, 5] = value
    run = export(data, labels=classes, layouts="umap", logdir=tmp_path)
    others = np.delete(np.arange(rows), 3)
    assert overlap(run.graph.scored[others], brute_force(data, 15, others)[0]).mean() > 0.9999
    assert "Row 3 " in caplog.text
    assert run.measures["far_rows"] == [3]
    assert run.scores["umap"]["label_agreement"] > 0.99
    assert run.scores["umap"]["recall"] > 0.2


@pytest.mark.parametrize("blank", [-1, "NA", "nan"])
def test_unlabelled_items_cast_no_doubt_on_the_labelled(blank, tmp_path):
    data, classes = blobs(240)
    labels = [blank if row % 3 else type(blank)(kind) for row, kind in enumerate(classes)]
    run = export(data, labels=labels, layouts="umap", logdir=tmp_path)
    assert run.derived["label_disagreement"].max() < 0.1
    assert run.true_label_agreement == 1
