"""The shown points in the original space, and exact distances from a sample of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from ..core.vectors import Array, Rows, Vectors
from ..pca.centring import Centring, require_float32_range

# Up to this many points, all arithmetic is float64 and every point is a probe.
SMALL = 2000
_MIN_PROBES = 500


class Space:
    """Centred and scaled points, whose distances come from matrix products."""

    def __init__(self, vectors: Vectors, centring: Centring, dtype: DTypeLike) -> None:
        self.points = np.empty(vectors.shape, dtype)
        start = 0
        for block in vectors.blocks():
            self.points[start : start + len(block)] = centring(block, dtype)
            start += len(block)
        # Distances are measured in this unit, so that their squares stay in float32's range.
        self.unit = float(max(self.points.max(), -self.points.min())) or 1.0
        if not np.isfinite(self.unit):
            vectors.require_finite()
            require_float32_range(self.unit)
        self.points /= self.unit
        self.squares = np.einsum("ij,ij->i", self.points, self.points)

    def __len__(self) -> int:
        return len(self.points)

    def squared_distances(self, rows: Rows | slice, columns: Rows | slice) -> Array:
        products = self.points[rows] @ self.points[columns].T
        products *= -2
        products += self.squares[columns]
        products += self.squares[rows, None]
        return products


@dataclass(frozen=True)
class Probes:
    """Sampled points with their squared distance to every point, and infinity to themselves.

    They tell the search how widely to look, and give the scores that need all distances.
    """

    points: Rows
    squared_distances: Array
    neighbors: Array


def probed_space(vectors: Vectors, centring: Centring, neighbors: int, seed: int) -> tuple[Space, Probes]:
    if centring.unit_rows:
        centring = Centring(centring.mean, unit_rows=True)  # Cosine ignores the features' scales.
    size = vectors.shape[0]
    sample = np.random.default_rng(seed).permutation(size)[: max(_MIN_PROBES, SMALL**2 // size)]
    if size > SMALL:
        space = Space(vectors, centring, np.float32)
        probes = _probe(space, sample, neighbors)
        # The product's rounding grows with the points' lengths, and can swamp distances between near points.
        reach = np.take_along_axis(probes.squared_distances, probes.neighbors, axis=1).max(axis=1)
        if np.mean(reach < 1e-3 * space.squares[sample]) < 0.01:
            return space, probes
        del space, probes
    space = Space(vectors, centring, np.float64)
    return space, _probe(space, sample, neighbors)


def _probe(space: Space, sample: Rows, neighbors: int) -> Probes:
    distances = np.empty((len(sample), len(space)), np.float32)
    for start in range(0, len(space), 8192):
        part = slice(start, start + 8192)
        distances[:, part] = space.squared_distances(sample, part)
    np.maximum(distances, 0, out=distances)
    distances[np.arange(len(sample)), sample] = np.inf
    nearest = np.array([np.argpartition(row, neighbors - 1)[:neighbors].copy() for row in distances])
    return Probes(sample, distances, nearest)
