"""UMAP and t-SNE of the neighbour graph. Each library stands behind one small module."""

import numpy as np

from ..settings import Settings
from ..vectors import Array
from .graph import Graph

_TITLES = {"pca": "PCA", "umap": "UMAP", "tsne": "t-SNE"}


def title(projection: str) -> str:
    return _TITLES.get(projection, projection)


def leading_columns(scores: Array, count: int) -> Array:
    """The first `count` PCA scores, with zeros for any that the data cannot give."""
    return np.pad(scores[:, :count], [(0, 0), (0, max(count - scores.shape[1], 0))])


def compute_layout(name: str, graph: Graph, scores: Array, settings: Settings) -> Array:
    """Both layouts start from the PCA: a spectral start tore Fashion-MNIST's classes apart."""
    start = leading_columns(scores, settings.dimensions).astype(np.float64)
    start /= start[:, 0].std() or 1
    if len(start) <= settings.dimensions + 1:
        return start.astype(np.float32)  # So few points fit without any distortion.
    # Points that start in one place feel the same forces, and would never part.
    start += np.random.default_rng(settings.seed).normal(scale=1e-3, size=start.shape)
    # The libraries' bandwidth searches expect distances near one.
    graph = Graph(graph.indices, graph.distances / np.float32(graph.distances.mean(dtype=np.float64) or 1))
    if name == "tsne" and settings.needs_opentsne:
        from . import opentsne

        return opentsne.tsne(graph, start, settings)
    from . import manifolds

    return {"umap": manifolds.umap, "tsne": manifolds.tsne}[name](graph, start.astype(np.float32), settings)
