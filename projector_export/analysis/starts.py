"""Where a layout's points begin."""

import numpy as np
from scipy.sparse import csr_array

from ..core.settings import Settings
from ..core.threads import check_stop
from ..core.vectors import Array
from .graph import Graph
from .groups import links_of
from .layouts import leading_columns, turned_to
from .search import Found
from .sketch import main_axes
from .space import Space

_SMOOTHED_COLUMNS = 8
_SMOOTHING_STEPS = 100
# A point further from the middle than this many times most points' spread would flatten all the others.
_FAR = 5


def leading_components(space: Space) -> Array:
    """A rough PCA, which need not wait for TensorFlow. Far points are drawn in, and their own components left out."""
    columns = space.projected(main_axes(space, 3 * _SMOOTHED_COLUMNS)[:, : _SMOOTHED_COLUMNS + 2]).points.astype(float)
    low, middle, high = np.quantile(columns[:: len(columns) // 10_000 + 1], [0.05, 0.5, 0.95], axis=0, method="nearest")
    limit = _FAR * (high - low).max() or np.inf
    columns = np.clip(columns - middle, -limit, limit)
    spreads = columns.std(axis=0)
    # The order stays the PCA's, unless a component has shrunk to a fraction of a later one.
    shrunk = spreads < np.maximum.accumulate(spreads[::-1])[::-1] / 2
    return normalised(columns[:, np.argsort(shrunk, kind="stable")[:_SMOOTHED_COLUMNS]]).astype(np.float32)


def fresh_start(name: str, graph: Graph, components: Array, dimensions: int) -> Array:
    pca = normalised(leading_columns(components, dimensions))
    if name != "umap":
        return pca
    # A trace of the PCA keeps an axis that smoothing has flattened from vanishing.
    smoothed = turned_to(_smoothed(components, graph, dimensions), pca) + pca / 50
    # Smoothing leaves small islands far out, where UMAP would leave them too.
    low, high = np.quantile(smoothed, [0.05, 0.95], axis=0)
    return np.clip(smoothed, low - (high - low) / 3, high + (high - low) / 3) + pca / 500


def usable_start(earlier: Array | None, found: Found, settings: Settings) -> Array | None:
    """A place for each distinct row, or None if the earlier layout has too few points or other dimensions."""
    if earlier is None or earlier.shape[1] != settings.dimensions:
        return None
    known = np.flatnonzero(np.isfinite(earlier).all(axis=1) & (found.copies.distinct >= 0))
    start = np.full((len(found.space), settings.dimensions), np.nan)
    start[found.copies.distinct[known]] = earlier[known]
    if np.isfinite(start[:, 0]).sum() <= settings.dimensions + 1:
        return None
    return _completed(start, found.graph, settings.seed)


def _completed(start: Array, graph: Graph, seed: int) -> Array:
    """Each point that is NaN placed beside its nearest neighbour that has a place; failing all, near the middle."""
    random = np.random.default_rng(seed)
    middle, frame = np.nanmean(start, axis=0), (np.nanmax(start, axis=0) - np.nanmin(start, axis=0)).max() or 1
    while len(new := np.flatnonzero(np.isnan(start[:, 0]))):
        placed = ~np.isnan(start[graph.indices[new], 0])
        reached = placed.any(axis=1)
        if not reached.any():
            start[new] = middle + random.normal(scale=frame / 100, size=(len(new), len(middle)))
            break
        beside = start[graph.indices[new[reached], placed[reached].argmax(axis=1)]]
        start[new[reached]] = beside + random.normal(scale=frame / 10 / len(start) ** 0.5, size=beside.shape)
    return start


def normalised(points: Array) -> Array:
    centred = points - points.mean(axis=0, dtype=np.float64)
    return centred / (centred.std(axis=0).max() or 1)


def _smoothed(components: Array, graph: Graph, dimensions: int) -> Array:
    """The main axes of the components after averaging each point with its neighbours many times.

    UMAP cannot pull a group through another that starts between its parts: the plain PCA tore MNIST's
    2s and 5s, and a spectral start tore Fashion-MNIST's classes. This gathers each group first.
    """
    links = links_of(graph.scored, np.ones(graph.scored.shape[1]))
    links = links + links.T
    average = csr_array(links / links.sum(axis=1)[:, None])
    points = leading_columns(components, _SMOOTHED_COLUMNS)
    for _ in range(_SMOOTHING_STEPS // 10):
        check_stop()
        # Ten steps at a time, before the shrinking points lose their digits.
        points = points.astype(np.float32)
        for _ in range(10):
            points = average @ points
        points = normalised(points)
    return points @ np.linalg.eigh(points.T @ points)[1][:, ::-1][:, :dimensions]
