"""A rough k-means: enough to cut the points into compact cells."""

import numpy as np
from scipy.sparse import csr_array

from ..core.threads import ordered_map, slices
from ..core.vectors import Array, Rows

_SAMPLES_PER_CENTRE = 32
_ITERATIONS = 5
_BLOCK = 1024


def kmeans_centres(points: Array, count: int, seed: int) -> Array:
    """At most `count` centres, fitted to a sample."""
    sample = points[np.random.default_rng(seed).permutation(len(points))[: count * _SAMPLES_PER_CENTRE]]
    sample = sample.astype(np.promote_types(sample.dtype, np.float32), copy=False)
    centres = sample[:count]
    for _ in range(_ITERATIONS):
        _, cell, sizes = np.unique(nearest_centres(sample, centres), return_inverse=True, return_counts=True)
        centres = csr_array(((1 / sizes[cell]).astype(sample.dtype), (cell, np.arange(len(cell))))) @ sample
    return centres


def nearest_centres(points: Array, centres: Array) -> Rows:
    parts = slices(len(points), _BLOCK)
    return np.concatenate(list(ordered_map(lambda part: centre_costs(points[part], centres).argmin(axis=1), parts)))


def centre_costs(points: Array, centres: Array) -> Array:
    """(points, centres) values that order each point's centres as their distances do."""
    costs = points.astype(centres.dtype, copy=False) @ centres.T
    return np.subtract(np.vecdot(centres, centres) / 2, costs, out=costs)
