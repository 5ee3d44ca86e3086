"""UMAP and t-SNE of the neighbour graph. Each library stands behind one small module."""

import numpy as np
from scipy.sparse import csr_array

from ..core.settings import Settings
from ..core.vectors import Array
from .graph import Graph
from .layouts import leading_columns, turned_to

_SMOOTHED_COLUMNS = 8
_SMOOTHING_STEPS = 100


def compute_layout(name: str, graph: Graph, scores: Array, settings: Settings) -> Array:
    """Both layouts start from the PCA, and are turned to match it, so that the three are easy to compare."""
    pca = _normalised(leading_columns(scores, settings.dimensions))
    if len(pca) <= settings.dimensions + 1:
        return pca.astype(np.float32)  # So few points fit without any distortion.
    start = pca
    if name == "umap":
        # A trace of the PCA keeps an axis that smoothing has flattened from vanishing.
        start = turned_to(_smoothed(scores, graph, settings.dimensions), pca) + pca / 50
    # Points that start in one place feel the same forces, and would never part.
    start = start + np.random.default_rng(settings.seed).normal(scale=1e-3, size=start.shape)
    # The libraries' bandwidth searches expect distances near one.
    graph = Graph(graph.indices, graph.distances / np.float32(graph.distances.mean(dtype=np.float64) or 1))
    if name == "tsne" and settings.needs_opentsne:
        from . import opentsne

        layout = opentsne.tsne(graph, start, settings)
    else:
        from . import manifolds

        layout = {"umap": manifolds.umap, "tsne": manifolds.tsne}[name](graph, start.astype(np.float32), settings)
    return turned_to(layout, pca).astype(np.float32)


def _smoothed(scores: Array, graph: Graph, dimensions: int) -> Array:
    """The main axes of the scores after averaging each point with its neighbours many times.

    UMAP cannot pull a group through another that starts between its parts: the plain PCA tore MNIST's
    2s and 5s, and a spectral start tore Fashion-MNIST's classes. This gathers each group first.
    """
    size, count = graph.scored.shape
    links = csr_array(
        (np.ones(size * count, np.float32), graph.scored.ravel(), np.arange(size + 1) * count), (size, size)
    )
    links = links + links.T
    average = csr_array(links / links.sum(axis=1)[:, None])
    points = _normalised(leading_columns(scores, _SMOOTHED_COLUMNS))
    for _ in range(_SMOOTHING_STEPS // 10):
        # Ten steps at a time, before the shrinking points lose their digits.
        points = points.astype(np.float32)
        for _ in range(10):
            points = average @ points
        points = _normalised(points)
    return points @ np.linalg.eigh(points.T @ points)[1][:, ::-1][:, :dimensions]


def _normalised(points: Array) -> Array:
    centred = points - points.mean(axis=0, dtype=np.float64)
    return centred / (centred.std(axis=0).max() or 1)
