"""Find every point's neighbours in the original space.

Points are cut into cells, and each is compared with those in its nearest few cells. The probes, whose
true neighbours are known, say how many cells that takes. Where it takes most of them, every pair is
compared instead, and the result is exact.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from threadpoolctl import ThreadpoolController

from ..core.progress import progress_bar
from ..core.threads import ordered_map
from ..core.vectors import Array, Rows, Vectors, rows_per_block
from ..pca.centring import Centring
from .graph import Graph
from .kmeans import centre_costs, kmeans_centres
from .nearest import Nearest, candidates
from .space import Probes, Space, probed_space

EXACT_POINTS = 10_000
# The share of the probes' true neighbours that the searched cells must hold.
_RECALL = 0.992
# Comparing every pair once costs about as much as searching this share of the points from each point.
_ALL_PAIRS_SHARE = 0.4
_TILE = 1024
# Found now, before TensorFlow's thread starts: listing libraries while another thread loads one can deadlock.
_THREAD_POOLS = ThreadpoolController()


@dataclass(frozen=True)
class _Plan:
    # A partition of the points. Comparing within groups first gives every point a bound to beat.
    groups: list[Rows]
    # (points, their candidates) still to compare after that.
    tiles: Iterable[tuple[Rows, Rows]]
    pairs: int
    # Whether a tile also serves its candidates.
    mutual: bool


def neighbor_graph(vectors: Vectors, centring: Centring, count: int, seed: int = 0) -> Graph:
    """For a caller that wants only the graph. Its distances are Euclidean, between the centred rows."""
    return find_neighbors(*probed_space(vectors, centring, count, seed), seed)


def find_neighbors(space: Space, probes: Probes, seed: int) -> Graph:
    count = probes.neighbors.shape[1]
    plan = (len(space) > EXACT_POINTS and _nearby_cells(space, probes, seed)) or _all_pairs(len(space), count)
    nearest = Nearest(len(space), count)

    def within(group: Rows) -> Array:
        distances = space.squared_distances(group, group)
        np.fill_diagonal(distances, np.inf)
        close = distances <= np.partition(distances, count - 1, axis=1)[:, count - 1 : count]
        return candidates(distances, close, group, group)

    def between(task: tuple[Rows, Rows, Array]) -> tuple[int, Array]:
        points, others, bounds = task
        distances = space.squared_distances(points, others)
        # Rounding can take a duplicate's distance below zero, where it would beat a bound of zero.
        bounds = np.where(bounds > 0, bounds, -np.inf)
        found = [candidates(distances, distances < bounds[points, None], points, others)]
        if plan.mutual:
            found.append(candidates(distances, distances < bounds[others], others, points, axis=1))
        return distances.size, np.concatenate(found)

    # One tile a core keeps the cores busy between the products too.
    with _THREAD_POOLS.limit(limits=1, user_api="blas"), progress_bar("Neighbours", plan.pairs, " pairs") as bar:
        for keys in ordered_map(within, plan.groups):
            nearest.offer(keys)
        nearest.merge()
        # Each task takes the bounds as they are when it is queued, so timing cannot change the result.
        for pairs, keys in ordered_map(between, ((*tile, nearest.bounds) for tile in plan.tiles)):
            nearest.offer(keys)
            bar.update(pairs)
    return _polished(space, *nearest.result())


def _split(points: Rows, count: int) -> list[Rows]:
    """Parts of about a tile, each large enough to give its points `count` neighbours."""
    return np.array_split(points, -(-len(points) // max(_TILE, 2 * count + 2)))


def _all_pairs(size: int, count: int) -> _Plan:
    groups = _split(np.arange(size), count)
    # Near rows first: in sorted data they tighten the bounds soonest.
    tiles = [pair for gap in range(1, len(groups)) for pair in zip(groups, groups[gap:], strict=False)]
    return _Plan(groups, tiles, size**2 // 2, mutual=True)


def _nearby_cells(space: Space, probes: Probes, seed: int) -> _Plan | None:
    size, count = len(space), probes.neighbors.shape[1]
    costs = centre_costs(space.points, kmeans_centres(space.points, int(size**0.5), seed))
    large = np.bincount(costs.argmin(axis=1), minlength=costs.shape[1]) > count
    if not large.any():
        return None
    costs = costs[:, large]
    cell = costs.argmin(axis=1)

    rank_of_cell = costs[probes.points].argsort(axis=1).argsort(axis=1)
    depth = int(np.quantile(np.take_along_axis(rank_of_cell, cell[probes.neighbors], axis=1), _RECALL))
    searches = costs <= np.partition(costs, depth, axis=1)[:, depth : depth + 1]
    pairs = int(searches.sum(axis=0) @ np.bincount(cell))
    if pairs > _ALL_PAIRS_SHARE * size**2:
        return None
    groups = [group for c in range(costs.shape[1]) for group in _split(np.flatnonzero(cell == c), count)]

    def tiles() -> Iterator[tuple[Rows, Rows]]:
        for group in groups:
            searching = searches[:, cell[group[0]]].copy()
            searching[group] = False
            if searching.any():
                yield from ((points, group) for points in _split(np.flatnonzero(searching), count))

    return _Plan(groups, tiles(), pairs, mutual=False)


def _polished(space: Space, indices: Array, squares: Array) -> Graph:
    """Measure the closest pairs again by subtraction, so that duplicates are at distance zero."""
    suspect = np.flatnonzero(squares < 1e4 * np.finfo(space.points.dtype).eps * space.squares[:, None])
    step = rows_per_block(space.points.shape[1])
    for start in range(0, len(suspect), step):
        point, slot = np.divmod(suspect[start : start + step], indices.shape[1])
        offsets = space.points[point] - space.points[indices[point, slot]]
        squares[point, slot] = np.einsum("ij,ij->i", offsets, offsets)
    order = np.argsort(squares, axis=1, kind="stable")
    distances = np.sqrt(np.take_along_axis(squares, order, axis=1)) * np.float32(space.unit)
    return Graph(np.take_along_axis(indices, order, axis=1), distances)
