"""Whether a point is as near as a true neighbour. Which of several equally near points the graph lists is chance."""

from collections.abc import Callable

import numpy as np

from ..core.vectors import Array
from .graph import Graph, scored_count

# Distances within this share of each other are equal but for rounding.
TIE = 1e-5
_BLOCK = 8192

# The graph's kind of distance from each of m points to each of its (m, k) others.
Measure = Callable[[Array, Array], Array]


def true_distances(graph: Graph, points: Array, others: Array, measure: Measure | None) -> Array:
    """From each point to each of its (m, k) others; infinity where that is surely beyond the true neighbours."""
    distances = np.full(others.shape, np.inf, np.float32)
    for start in range(0, len(points), _BLOCK):
        part = slice(start, start + _BLOCK)
        listed = graph.indices[points[part]]
        pair, place = np.divmod(np.flatnonzero(others[part, :, None] == listed[:, None, :]), listed.shape[1])
        distances[part].ravel()[pair] = graph.distances[points[part][pair // others.shape[1]], place]
    # Only where a tie runs to the end of the list can it hold points that are not listed.
    open_ended = np.flatnonzero(graph.distances[points, -1] <= reach(graph, points))
    if measure and len(open_ended):
        distances[open_ended] = np.minimum(distances[open_ended], measure(points[open_ended], others[open_ended]))
    return distances


def reach(graph: Graph, points: Array) -> Array:
    """The distance up to which another point counts as a true neighbour."""
    count = min(scored_count(len(graph.indices)), graph.indices.shape[1])
    return graph.distances[points, count - 1] * np.float32(1 + TIE)


def as_near(graph: Graph, points: Array, others: Array, measure: Measure | None = None) -> Array:
    """For each of the (m, k) others, whether it is a true neighbour of its point, or ties with one."""
    return true_distances(graph, points, others, measure) <= reach(graph, points)[:, None]
