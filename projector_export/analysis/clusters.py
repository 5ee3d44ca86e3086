"""Cluster ids, so that unlabelled data has colours too."""

import numpy as np

from ..core.classes import Classes
from ..core.vectors import Array
from .kmeans import centre_costs, kmeans_centres

# Also the most clusters there can be: the viewer colours at most 50 values.
_CELLS = 50
# Under 1, modularity prefers fewer and larger clusters.
_RESOLUTION = 0.8


def find_clusters(scores: Array, neighbors: Array, seed: int) -> Array:
    """Cut the points into k-means cells, then join cells while that raises the graph's modularity.

    Cluster 0 is the largest.
    """
    points = scores / (np.abs(scores).max() or 1)
    cell = centre_costs(points, kmeans_centres(points, min(_CELLS, len(points)), seed)).argmin(axis=1)
    cell = _follow_neighbors(cell, neighbors)
    links = np.bincount((cell[:, None] * _CELLS + cell[neighbors]).ravel(), minlength=_CELLS**2).reshape(_CELLS, -1)
    links = (links + links.T) / (2 * links.sum())
    gains = links - _RESOLUTION * np.outer(links.sum(axis=1), links.sum(axis=1))
    cluster = np.arange(_CELLS)
    while True:
        np.fill_diagonal(gains, 0)
        kept, joined = np.unravel_index(gains.argmax(), gains.shape)
        if gains[kept, joined] <= 0:
            return Classes.of(_follow_neighbors(cluster[cell], neighbors)).codes.astype(np.int32)
        gains[kept] += gains[joined]
        gains[:, kept] += gains[:, joined]
        gains[joined] = gains[:, joined] = 0
        cluster[cluster == joined] = kept


def _follow_neighbors(group: Array, neighbors: Array) -> Array:
    """Move each point to its neighbours' commonest group, so that borders follow the graph."""
    offsets = np.arange(len(group))[:, None] * _CELLS
    for _ in range(3):
        voters = np.column_stack([group, group[neighbors]])
        group = np.bincount((offsets + voters).ravel(), minlength=offsets.size * _CELLS).reshape(-1, _CELLS).argmax(1)
    return group
