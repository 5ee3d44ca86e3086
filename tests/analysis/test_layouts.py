"""Layouts and their scores."""

import numpy as np
import pytest
from samples import blobs, brute_force, overlap
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.cluster import DBSCAN
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score

from projector_export import InputError, export, load
from projector_export.core import settings


def test_scores_match_their_definitions_and_a_random_layout_fails(digit_images, digits, tmp_path):
    images, labels = digit_images[::11][:450], digits.labels["label"][::11][:450]
    data = images.reshape(450, -1) / 255
    noise = np.random.default_rng(0).normal(size=(450, 2))
    run = load(export(images, labels=labels, coordinates={"noise": noise}, logdir=tmp_path).path)
    true = brute_force(data, 15)[0]

    assert list(run.scores) == ["pca", "umap", "tsne", "noise"]
    np.testing.assert_array_equal(run.layouts["noise"], noise)
    assert run.true_label_agreement == pytest.approx(np.mean(labels[true] == labels[:, None]), abs=1e-3)
    for name, points in run.projections.items():
        drawn = brute_force(points, 15)[0]
        expected = {
            "recall": overlap(true, drawn).mean(),
            "trustworthiness": trustworthiness(data, points, n_neighbors=15),
            "global_structure": spearmanr(pdist(data), pdist(points)).statistic,
            "label_agreement": np.mean(labels[drawn] == labels[:, None]),
        }
        assert run.scores[name] == pytest.approx(expected, abs=1e-4)
        assert np.corrcoef(run.metadata[f"fidelity_{name}"], overlap(true, drawn))[0, 1] > 0.8
        assert (run.scores[name]["recall"] > 0.45) == (name in ("umap", "tsne"))


def test_sampled_trustworthiness_is_close_to_the_exact(digits, digit_images):
    exact = trustworthiness(digit_images.reshape(5000, -1).astype(np.float32), digits.layouts["umap"], n_neighbors=15)
    assert digits.scores["umap"]["trustworthiness"] == pytest.approx(exact, abs=0.01)


def test_no_digit_is_torn_and_the_layouts_lie_as_the_pca_does(digits):
    points, labels = digits.layouts["umap"], digits.labels["label"]
    for digit in range(10):
        pieces = DBSCAN(eps=0.14 * points.std(), min_samples=10).fit_predict(points[labels == digit])
        assert np.bincount(pieces[pieces >= 0]).max() > 0.8 * 500, digit
    for points in digits.layouts.values():
        assert np.corrcoef(points[:, 0], digits.embedding[:, 0])[0, 1] > 0.6


def test_planted_label_errors_rank_first(digits, digit_images, tmp_path):
    true_labels = digits.labels["label"]
    planted = np.random.default_rng(0).permutation(5000)[:100]
    labels = true_labels.copy()
    labels[planted] = (labels[planted] + np.arange(100) % 9 + 1) % 10
    run = export(digit_images, labels=labels, layouts="umap", umap_epochs=10, logdir=tmp_path)
    suspects = np.argsort(-run.metadata["label_disagreement"])
    assert np.isin(suspects[:50], planted).mean() >= 0.9
    assert np.isin(planted, suspects[:400]).mean() >= 0.9
    assert np.mean(run.metadata["neighbors_label"][planted] == true_labels[planted]) >= 0.85


def test_missing_labels_are_not_suspects(tmp_path):
    data, classes = blobs(200)
    labels = [None if row % 5 == 0 else "abcd"[kind] for row, kind in enumerate(classes)]
    run = export(data, labels=labels, layouts="umap", logdir=tmp_path)
    assert not run.metadata["label_disagreement"][::5].any()
    assert run.true_label_agreement == 1


def test_disconnected_clusters_stay_whole_and_get_ids(tmp_path):
    data, classes = blobs(1200, classes=6, spread=30)
    run = export(data, logdir=tmp_path)
    assert run.color_column == "cluster"
    assert adjusted_rand_score(classes, run.metadata["cluster"]) == 1
    for points in run.layouts.values():
        assert np.mean(classes[brute_force(points, 15)[0]] == classes[:, None]) > 0.99


def test_the_seed_decides_the_layout(tmp_path):
    first, again, other = (export(blobs()[0], seed=seed, logdir=tmp_path) for seed in (1, 1, 2))
    assert first.version == again.version
    for name in ("umap", "tsne"):
        assert np.array_equal(first.layouts[name], again.layouts[name])
        assert not np.array_equal(first.layouts[name], other.layouts[name])


AWKWARD = {
    **{f"{rows} rows": blobs(rows, 8, classes=2)[0] for rows in (2, 3, 4, 5, 6, 10, 17)},
    "one feature": blobs(60, 1)[0],
    "duplicates": np.repeat(blobs(3, 8)[0], 70, axis=0),
    "one differs": np.eye(100, 4, dtype=np.float32)[:, :1] * [1, 2],
    "zero vectors": blobs(90, 8)[0] * (np.arange(90) % 2)[:, None],
    "huge": blobs(80, 8)[0] * 1e25,
    "tiny": blobs(80, 8)[0] * 1e-25,
}


@pytest.mark.parametrize("options", [{}, {"metric": "cosine", "dimensions": 3, "tsne_steps": 60}], ids=["2-D", "3-D"])
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_inputs(kind, options, tmp_path):
    data = AWKWARD[kind]
    run = export(data, logdir=tmp_path, **options)
    assert list(run.layouts) == ["umap", "tsne"]
    for name, points in run.layouts.items():
        assert points.shape == (len(data), options.get("dimensions", 2))
        assert np.isfinite(points).all()
        assert np.ptp(points) > 0
        assert all(-1 <= score <= 1 for score in run.scores[name].values())
    assert len(run.neighbors(0)) == min(10, len(data) - 1)


def test_three_dimensions(tmp_path):
    data, classes = blobs()
    run = export(data, labels=classes, dimensions=3, perplexity=20, logdir=tmp_path)
    assert run.graph.indices.shape == (300, 60)
    assert all(scores["label_agreement"] > 0.99 for scores in run.scores.values())


def test_platforms_without_manifolds_get_tsne(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "find_spec", lambda name: name != "manifolds_rs")
    data, classes = blobs()
    run = export(data, labels=classes, logdir=tmp_path)
    assert list(run.layouts) == ["tsne"]
    assert run.scores["tsne"]["label_agreement"] > 0.99
    with pytest.raises(InputError, match="--layouts tsne"):
        export(data, layouts="umap", logdir=tmp_path)


@pytest.mark.parametrize(
    ("coordinates", "message"),
    [
        ({"mine": np.zeros((29, 2))}, "29 x 2.*30 rows"),
        ({"mine": np.zeros((30, 4))}, "2 or 3 columns"),
        ({"umap": np.zeros((30, 2))}, "Choose another"),
        ({"mine": np.full((30, 2), np.nan)}, "Row 0"),
    ],
)
def test_bad_coordinates_write_nothing(coordinates, message, tmp_path):
    with pytest.raises(InputError, match=message):
        export(blobs(30)[0], coordinates=coordinates, logdir=tmp_path)
    assert not list(tmp_path.iterdir())
