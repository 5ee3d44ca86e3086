"""Every solver, against a float64 SVD."""

import numpy as np
import pytest
from samples import blobs, exact_svd, with_spectrum

from projector_export import InputError, export, fit_pca, load
from projector_export.core import vectors
from projector_export.pca import fit


def _normal(shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape)


def _decaying(shape):
    return with_spectrum(*shape, 100 / np.arange(1, min(shape) + 1))


def _with_column(data, column):
    data[:, 3] = column
    return data


HARD_DATA = {
    "plain": lambda shape: _decaying(shape).astype(np.float32),
    "offset": lambda shape: (_decaying(shape) + 1000).astype(np.float32),
    "float64 offset": lambda shape: _decaying(shape) + 1e8,
    "drifting": lambda shape: (_normal(shape) + np.linspace(0, 1e4, shape[0])[:, None]).astype(np.float32),
    "scales": lambda shape: (_normal(shape) * np.geomspace(1, 1e6, shape[1])).astype(np.float32),
    "tiny": lambda shape: (_decaying(shape) * 1e-25).astype(np.float32),
    "huge": lambda shape: (_decaying(shape) * 1e25).astype(np.float32),
    "steep": lambda shape: with_spectrum(*shape, np.geomspace(1, 1e-11, 20)),
    "just within float32": lambda shape: with_spectrum(*shape, np.geomspace(1, 0.011, 20)).astype(np.float32),
    "just within Krylov's float32": lambda shape: with_spectrum(*shape, np.geomspace(1, 0.0042, 20)),
    "flat": lambda shape: _normal(shape).astype(np.float32),
    "rank 5": lambda shape: with_spectrum(*shape, np.arange(5, 0, -1)),
    "rank 5 in float32": lambda shape: with_spectrum(*shape, np.arange(5, 0, -1)).astype(np.float32),
    "constant column": lambda shape: _with_column(_decaying(shape), 1e20 / 3),
    "column in millions": lambda shape: _with_column(_normal(shape), 5e6 * _normal(shape[0], 2)).astype(np.float32),
    "timestamps": lambda shape: _with_column(_normal(shape), 1.7e9 + 1e8 * _normal(shape[0], 2)),
    "duplicates": lambda shape: _normal((7, shape[1]))[np.arange(shape[0]) % 7].astype(np.float32),
    "int64": lambda shape: (_decaying(shape) * 1e4).astype(np.int64) + 10**12,
    "int8": lambda shape: (_normal(shape) * 30).clip(-127, 127).astype(np.int8),
    "bool": lambda shape: _normal(shape) > 0.5,
    "float16": lambda shape: (_decaying(shape) * 1e3).astype(np.float16),
}


@pytest.fixture(params=["covariance", "large covariance", "row products", "krylov"])
def shape(request, monkeypatch):
    """A shape that selects each solver, in several blocks."""
    monkeypatch.setattr(vectors, "BLOCK_VALUES", 60_000)
    if request.param == "krylov":
        monkeypatch.setattr(fit, "MAX_GRAM_SIDE", 64)
    shapes = {
        "covariance": (2100, 70),
        "large covariance": (450, 400),
        "row products": (60, 2500),
        "krylov": (400, 300),
    }
    return shapes[request.param]


@pytest.mark.parametrize("kind", HARD_DATA)
def test_matches_float64_svd(kind, shape):
    data = HARD_DATA[kind](shape)
    _, expected, directions = exact_svd(data)
    pca = fit_pca(data, components=20)

    np.testing.assert_allclose(pca.singular_values, expected[:20], rtol=0, atol=1e-5 * expected[0])
    np.testing.assert_allclose(pca.singular_values, expected[:20], rtol=1e-3, atol=1e-13 * expected[0])
    np.testing.assert_allclose(pca.components @ pca.components.T, np.eye(20), atol=1e-8)
    np.testing.assert_allclose(pca.explained_variance_ratio, expected[:20] ** 2 / (expected**2).sum(), atol=1e-5)
    for count in range(1, 21):
        if expected[count] < 0.9 * expected[count - 1] and expected[count - 1] > 1e-10 * expected[0]:
            assert np.linalg.svd(pca.components[:count] @ directions[:count].T)[1].min() > 1 - 1e-4


@pytest.mark.parametrize("seed", range(25))
def test_random_shapes_and_spectra(seed):
    random = np.random.default_rng(seed)
    rows, features = np.exp(random.uniform(0.7, 6.6, 2)).astype(int)
    spectrum = np.arange(1, min(rows, features) + 1) ** -random.uniform(0, 4)
    data = (with_spectrum(rows, features, spectrum, seed) + random.normal()) * 10 ** random.uniform(-9, 9)
    count = int(random.integers(1, min(rows - 1, features, 60) + 1))
    expected = exact_svd(data)[1]
    pca = fit_pca(data, count, seed=seed)
    np.testing.assert_allclose(pca.singular_values, expected[:count], rtol=1e-3)
    np.testing.assert_allclose(pca.singular_values, expected[:count], rtol=0, atol=1e-5 * expected[0])


def test_embedding_is_u_sigma_with_fixed_signs(digits, digit_images):
    left, values, right = exact_svd(digit_images.reshape(5000, -1) / 255)
    signs = np.sign(right[np.arange(50), np.abs(right[:50]).argmax(axis=1)])
    np.testing.assert_allclose(digits.embedding, left[:, :50] * values[:50] * signs, atol=2e-3)
    np.testing.assert_allclose(digits.pca.mean, digit_images.mean(axis=0).ravel() / 255, atol=1e-7)


def test_repeats_and_ignores_block_size(shape, monkeypatch):
    data = _decaying(shape)
    first = fit_pca(data, 10)
    np.testing.assert_array_equal(first.components, fit_pca(data, 10).components)
    monkeypatch.setattr(vectors, "BLOCK_VALUES", 7_777)
    np.testing.assert_allclose(first.components, fit_pca(data, 10).components, atol=1e-5)


@pytest.mark.parametrize("share", [0.3, 0.95, 0.999])
def test_share_keeps_the_fewest_components_that_reach_it(shape, share):
    data = _decaying(shape)
    squares = exact_svd(data)[1] ** 2
    assert len(fit_pca(data, share).components) == np.argmax(squares.cumsum() >= share * squares.sum()) + 1


def test_cosine_and_standardize(shape):
    data = _with_column(_decaying(shape) * np.geomspace(1e-3, 1e3, shape[1]), 0.1)
    unit = data / np.linalg.norm(data, axis=1, keepdims=True)
    np.testing.assert_allclose(fit_pca(data, 5, metric="cosine").singular_values, exact_svd(unit)[1][:5], rtol=1e-4)
    varying = np.delete(data, 3, axis=1)
    expected = exact_svd(varying / varying.std(axis=0))[1][:5]
    np.testing.assert_allclose(fit_pca(data, 5, standardize=True).singular_values, expected, rtol=1e-4)


@pytest.mark.parametrize("standardize", [False, True])
def test_all_components_reconstruct_the_data(standardize):
    data = _normal((40, 6)) * [1, 10, 1e3, 1e6, 1, 1] + 5
    pca = fit_pca(data, standardize=standardize)
    assert pca.components.shape == (6, 6)
    np.testing.assert_allclose(pca.inverse_transform(pca.transform(data)) / data.std(0), data / data.std(0), atol=1e-5)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.full((9, 4), 0.1), {}, "Every row is the same"),
        (np.arange(1.0, 10)[:, None] * [1, 2, 3], {"metric": "cosine"}, "points the same way"),
        (_normal((1, 4)), {}, "two rows"),
        (_normal((5, 9)), {"components": 5}, "at most 4"),
        (_normal((9, 3)), {"components": 4}, "at most 3"),
        (_normal((9, 3)), {"components": 1.5}, "share between 0 and 1"),
        (_normal((9, 3)), {"components": True}, "whole number"),
        (_normal((9, 3)) * 1e60, {}, "Rescale"),
        (_normal((9, 3)) * 1e200, {}, "Rescale"),
        (np.array([[1, 2], [3, 4], [np.nan, 0]]), {}, "Row 2"),
        (np.array([[1, 2], [np.inf, 4], [5, 0]]), {"metric": "cosine"}, "Row 1"),
    ],
)
def test_refuses_what_has_no_pca(data, options, message):
    with pytest.raises(InputError, match=message):
        fit_pca(data, **options)


def test_reconstruction_error_finds_the_outlier(tmp_path):
    data = with_spectrum(200, 30, [9, 8, 7]) + _normal((200, 30)) * 1e-3
    data[17] += _normal(30, 5) * 0.1
    run = export(data, components=3, layouts="none", logdir=tmp_path)
    left, values, _ = exact_svd(data)
    errors = run.metadata["reconstruction_error"]
    np.testing.assert_allclose(errors, np.linalg.norm(left[:, 3:] * values[3:], axis=1), rtol=1e-3)
    assert errors.argmax() == 17


def test_top_features_have_their_names(tmp_path):
    data = _normal((100, 3)) * [1, 50, 7]
    np.savetxt(tmp_path / "sizes.csv", data, delimiter=",", header="depth,height,width", comments="")
    run = load(export(tmp_path / "sizes.csv", layouts="none", logdir=tmp_path).path)
    assert [features[0][0] for features in run.pca.top_features()] == ["height", "width", "depth"]


def test_basis_shares_axes(tmp_path):
    data = blobs()[0]
    first = export(data[:200], components=5, metric="cosine", layouts="none", logdir=tmp_path, name="first")
    second = export(data[150:], basis=first.path, logdir=tmp_path, name="second")
    np.testing.assert_allclose(second.embedding[:50], first.embedding[150:], atol=1e-5)
    for wrong, message in [({"metric": "euclidean"}, "its own metric"), ({"components": 9}, "has 5 components")]:
        with pytest.raises(InputError, match=message):
            export(data, basis=first, logdir=tmp_path, **wrong)
    with pytest.raises(InputError, match="60 features, but the vectors have 9"):
        export(data[:, :9], basis=first, logdir=tmp_path)
    data[4, 0] = np.nan
    with pytest.raises(InputError, match="Row 4"):
        export(data, basis=first, logdir=tmp_path)
