"""UMAP and 2-D t-SNE by manifolds-rs."""

import manifolds_rs

from ..core.settings import Settings
from ..core.vectors import Array
from .graph import Graph

# The FFT's grid costs the same however few the points are; under this many, a tree is faster.
_FFT_POINTS = 8_000
# Twice the usual repulsion keeps more true neighbours: 13.5% against 12.5% on Fashion-MNIST.
_UMAP_REPULSION = 2.0


def umap(graph: Graph, start: Array, settings: Settings) -> Array:
    count = min(settings.umap_neighbors, graph.indices.shape[1])
    return manifolds_rs.UMAP(
        n_components=int(settings.dimensions),
        n_neighbors=int(count),
        min_dist=float(settings.min_dist),
        n_epochs=int(settings.umap_epochs),
        init="pca",
        optim_params=manifolds_rs.UmapOptim(gamma=_UMAP_REPULSION),
        seed=int(settings.seed),
    ).fit_transform(start, knn_indices=graph.indices[:, :count], knn_distances=graph.distances[:, :count])


def tsne(graph: Graph, start: Array, settings: Settings) -> Array:
    graph, perplexity = graph.for_perplexity(settings.perplexity)
    return manifolds_rs.TSNE(
        perplexity=perplexity,
        n_epochs=int(settings.tsne_steps),
        approx="fft_3k" if len(start) >= _FFT_POINTS else "qd",
        optim_params=manifolds_rs.TsneOptim(early_exag_iter=int(settings.tsne_steps) // 6, theta=1.0, max_depth=7),
        seed=int(settings.seed),
    ).fit_transform(start, knn_indices=graph.indices, knn_distances=graph.distances)
