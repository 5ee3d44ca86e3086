"""Sparse matrices against the float64 SVD of the same values made dense."""

import numpy as np
import pytest
from samples import exact_svd
from scipy import sparse

from projector_export import InputError, fit_pca
from projector_export.core.sparse import SparseVectors


def documents(rows, terms, seed=0):
    random = np.random.default_rng(seed)
    words = (terms ** random.random((rows, 40))).astype(int) - 1
    words[:, :10] = (words[:, :10] + 97 * (np.arange(rows)[:, None] % 5)) % terms
    entries = np.repeat(np.arange(rows), 40), words.ravel()
    return sparse.csr_array((random.random(words.size), entries), (rows, terms))


@pytest.fixture(autouse=True)
def never_dense(monkeypatch):
    """Looking at the first rows is allowed."""

    def first_piece_only(vectors):
        yield vectors.matrix[:100].toarray()
        raise AssertionError("the matrix was made dense")

    monkeypatch.setattr("projector_export.core.sparse.MAX_DENSE_FEATURES", 100)
    monkeypatch.setattr(SparseVectors, "blocks", first_piece_only)


def assert_is_the_svd(pca, matrix, dense, tolerance=1e-5):
    left, values, _ = exact_svd(dense)
    count = len(pca.components)
    assert np.allclose(pca.singular_values, values[:count], rtol=10 * tolerance, atol=1e-7 * values[0])
    assert np.allclose(pca.components @ pca.components.T, np.eye(count), atol=1e-6)
    assert pca.total_squares == pytest.approx(np.sum(values**2), rel=1e-6)
    scores, errors = pca.project(SparseVectors(matrix))
    assert np.allclose(np.abs(scores[:, 0]), np.abs(left[:, 0] * values[0]), atol=1e-3 * values[0])
    centred = dense - dense.mean(axis=0)
    assert np.allclose(errors, np.linalg.norm(centred - scores @ pca.components, axis=1), atol=1e-6 * values[0])


@pytest.mark.parametrize("shape", [(700, 300), (200, 3000)])
@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_tall_and_wide(shape, form):
    matrix = form(documents(*shape))
    assert_is_the_svd(fit_pca(matrix, 10), matrix, matrix.toarray())


def test_cosine_and_standardising():
    matrix = documents(400, 500).tolil()
    matrix[7] = 0
    dense = matrix.toarray()
    lengths, spread = np.linalg.norm(dense, axis=1, keepdims=True), dense.std(axis=0)
    assert_is_the_svd(fit_pca(matrix, 5, metric="cosine"), matrix, dense / np.where(lengths > 0, lengths, 1))
    pca = fit_pca(matrix, 5, standardize=True)
    assert np.allclose(pca.singular_values, exact_svd(dense / np.where(spread > 0, spread, 1))[1][:5], rtol=1e-4)


@pytest.mark.parametrize("column", [1e9 + np.arange(300) % 3, 1e4 * np.sqrt(np.arange(300))], ids=["offset", "huge"])
def test_a_dense_column_beside_the_terms(column):
    matrix = sparse.hstack([documents(300, 400), column[:, None]])
    assert_is_the_svd(fit_pca(matrix, 8), matrix, matrix.toarray())


def test_a_rank_below_the_components():
    matrix = sparse.vstack([documents(4, 900)] * 30)
    pca = fit_pca(matrix, 10)
    assert_is_the_svd(pca, matrix, matrix.toarray())
    assert not pca.singular_values[3:].any()


def test_bad_matrices():
    matrix = documents(50, 400)
    with pytest.raises(InputError, match="Every row is the same"):
        fit_pca(sparse.vstack([matrix[:1]] * 9))
    matrix.data[matrix.indptr[17]] = np.nan
    with pytest.raises(InputError, match="Row 17 "):
        fit_pca(matrix)
