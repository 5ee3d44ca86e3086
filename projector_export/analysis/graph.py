"""The neighbour graph that feeds the layouts, the scores and the queries."""

from dataclasses import dataclass

import numpy as np

from ..core.vectors import Array

# Every score is about this many nearest neighbours.
SCORED_NEIGHBORS = 15


def scored_count(points: int) -> int:
    """With few points, 15 neighbours would be most of them, and any picture would score well."""
    return max(min(SCORED_NEIGHBORS, (points - 1) // 2), 1)


@dataclass(frozen=True, eq=False)
class Graph:
    """Each point's nearest other points, nearest first. Indices are positions among the shown points."""

    indices: Array
    distances: Array

    @property
    def scored(self) -> Array:
        return self.indices[:, : scored_count(len(self.indices))]

    def first(self, count: int) -> "Graph":
        return Graph(self.indices[:, :count], self.distances[:, :count])

    def for_perplexity(self, perplexity: float) -> tuple["Graph", float]:
        """The three neighbours a unit of perplexity that t-SNE uses, and the perplexity that they allow."""
        count = min(int(3 * perplexity), self.indices.shape[1])
        return self.first(count), max(min(float(perplexity), count / 3), 1.0)


def among(indices: Array, others: Array) -> Array:
    """For each entry of `indices`, whether the same row of `others` holds it too."""
    return (indices[:, :, None] == others[:, None, :]).any(axis=2)


def nearest_to(points: Array, index: int, count: int) -> tuple[Array, Array]:
    """One point's neighbours and their distances, by brute force. There must be more than `count` points."""
    offsets = np.subtract(points, points[index], dtype=np.float64)
    distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    close = np.flatnonzero(distances <= np.partition(distances, count)[count])
    order = close[np.argsort(distances[close], kind="stable")]
    nearest = order[order != index][:count]
    return nearest, distances[nearest]
