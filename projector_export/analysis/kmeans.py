"""A rough k-means: enough to cut the points into compact cells."""

import numpy as np

from ..core.vectors import Array

_SAMPLES_PER_CENTRE = 32
_ITERATIONS = 5


def kmeans_centres(points: Array, count: int, seed: int) -> Array:
    """At most `count` centres, fitted to a sample."""
    sample = points[np.random.default_rng(seed).permutation(len(points))[: count * _SAMPLES_PER_CENTRE]]
    centres = sample[:count]
    for _ in range(_ITERATIONS):
        nearest = centre_costs(sample, centres).argmin(axis=1)
        centres = np.array([sample[nearest == centre].mean(axis=0) for centre in np.unique(nearest)])
    return centres


def centre_costs(points: Array, centres: Array) -> Array:
    """(points, centres) values that order each point's centres as their distances do."""
    costs = points @ centres.T
    return np.subtract(np.square(centres).sum(axis=1) / 2, costs, out=costs)
