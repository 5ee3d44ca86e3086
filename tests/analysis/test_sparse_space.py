"""Neighbours of sparse rows against brute force, and a whole export that never makes them dense."""

import numpy as np
import pytest
from samples import brute_force
from scipy import sparse
from scipy.spatial.distance import cdist

from projector_export import export
from projector_export.analysis import search
from projector_export.analysis.sparse_space import nearest_known_sparse
from projector_export.core.sparse import SparseVectors
from projector_export.pca.centring import measure_centring


def documents(rows, terms=2100):
    random = np.random.default_rng(rows)
    words = (terms ** random.random((rows, 30))).astype(int) - 1
    words[:, :12] = (words[:, :12] + 97 * (np.arange(rows)[:, None] % 5)) % terms
    return sparse.csr_array((random.random(words.size), (np.repeat(np.arange(rows), 30), words.ravel())), (rows, terms))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("rows", [300, 2100])
def test_neighbours_are_the_true_ones(monkeypatch, metric, rows):
    monkeypatch.setattr(search, "EXACT_POINTS", 2000)
    matrix = documents(rows)
    vectors = SparseVectors(sparse.vstack([matrix, matrix[:3]]))
    graph = search.neighbor_graph(vectors, measure_centring(vectors, cosine=metric == "cosine", standardize=False), 10)
    expected = brute_force(vectors.matrix.toarray(), 10, slice(60), metric)[1]
    found = graph.distances[:60] ** 2 / 2 if metric == "cosine" else graph.distances[:60]
    assert np.mean(np.isclose(found, expected, rtol=1e-4, atol=1e-7)) > 0.97
    assert (graph.indices[:3, 0].tolist(), graph.distances[:3, 0].tolist()) == ([rows, rows + 1, rows + 2], [0, 0, 0])


def test_the_nearest_known_rows():
    new, known = SparseVectors(documents(40)), SparseVectors(documents(200))
    graph = nearest_known_sparse(new, known, measure_centring(known, cosine=False, standardize=False), 5)
    distances = cdist(new.matrix.toarray(), known.matrix.toarray())
    assert np.array_equal(graph.indices, distances.argsort(axis=1)[:, :5])
    assert np.allclose(graph.distances, np.sort(distances)[:, :5], rtol=1e-5)


def test_an_export_stays_sparse(tmp_path, monkeypatch):
    def few_rows_only(vectors):
        assert vectors.shape[0] <= 100
        yield vectors.matrix.toarray()

    monkeypatch.setattr(SparseVectors, "pieces", few_rows_only)
    matrix = documents(250)
    sparse.save_npz(tmp_path / "tfidf.npz", matrix)
    run = export(tmp_path / "tfidf.npz", labels=np.arange(250) % 5, logdir=tmp_path, layouts="umap")
    assert (run.vectors != matrix).nnz == 0
    indices, distances = brute_force(matrix.toarray(), 3, [7])
    assert [found["row"] for found in run.neighbors(row=7, k=3)] == indices[0].tolist()
    by_vector = run.neighbors(vector=matrix[[7]].toarray()[0], k=4)
    assert [found["distance"] for found in by_vector] == pytest.approx([0, *distances[0]], abs=1e-6)
