"""UMAP and 2-D t-SNE by manifolds-rs. It takes a start as data, whose PCA it scales to `init_range`."""

from typing import Any

import manifolds_rs
from numpy.typing import NDArray

Array = NDArray[Any]

# The FFT's grid costs the same however few the points are; under this many, a tree is faster.
_FFT_POINTS = 8_000
# Twice the usual repulsion keeps more true neighbours: 13.5% against 12.5% on Fashion-MNIST.
_UMAP_REPULSION = 2.0
# At UMAP's usual scale the library's repulsion is too weak between near points, and small groups collapse
# to dots. The same cost at a larger scale does not.
_UMAP_SCALE = 3.0


def umap(start: Array, indices: Array, distances: Array, steps: int, seed: int, warm: bool, min_dist: float) -> Array:
    layout = manifolds_rs.UMAP(
        n_components=start.shape[1],
        n_neighbors=indices.shape[1],
        min_dist=min_dist * _UMAP_SCALE,
        spread=_UMAP_SCALE,
        learning_rate=_UMAP_SCALE * (0.3 if warm else 1),
        n_epochs=steps,
        init="pca",
        init_range=_UMAP_SCALE * (3 if warm else 1),
        optim_params=manifolds_rs.UmapOptim(gamma=_UMAP_REPULSION),
        seed=seed,
        verbose=1,
    ).fit_transform(start, knn_indices=indices, knn_distances=distances)
    return layout / _UMAP_SCALE


def tsne(start: Array, indices: Array, distances: Array, steps: int, seed: int, warm: bool, perplexity: float) -> Array:
    return manifolds_rs.TSNE(
        perplexity=perplexity,
        n_epochs=steps,
        # The rate stays the library's: at three times that, a token table's hubs blow the layout apart.
        approx="fft_3k" if len(start) >= _FFT_POINTS else "qd",
        init_range=len(start) ** 0.25 if warm else None,
        optim_params=manifolds_rs.TsneOptim(early_exag_iter=0 if warm else steps // 6, theta=1.0, max_depth=7),
        seed=seed,
        verbose=1,
    ).fit_transform(start, knn_indices=indices, knn_distances=distances)
