"""A search that compares each point only with those in its nearest few k-means cells."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..core.threads import slices
from ..core.vectors import Array, Rows
from .kmeans import centre_costs, kmeans_centres, nearest_centres
from .nearest import Nearest
from .probes import Probes
from .space import Space

_CELLS_PER_ROOT = 2
_BLOCK_POINTS = 16_384
_TILE = 1024


def split(points: Rows, count: int) -> list[Rows]:
    """Parts of about a tile, each large enough to give its points `count` neighbours."""
    return np.array_split(points, -(-len(points) // max(_TILE, 2 * count + 2)))


def within(space: Space, nearest: Nearest, queries: Rows, group: Rows) -> Array:
    """Comparing a group with itself gives each of its points a bound to beat."""
    tile = space.squared_distances(group, group)
    np.fill_diagonal(tile, np.inf)
    return nearest.first_candidates(tile, queries, group)


class Cells:
    """Cells of more than `count` points each, numbered so that near ones mostly follow each other."""

    def __init__(self, space: Space, hints: Array, count: int, seed: int) -> None:
        """`hints` is the points, or enough of their leading components to tell near cells from far ones."""
        self.space, self.hints, self.count = space, hints, count
        wanted = min(int(_CELLS_PER_ROOT * len(space) ** 0.5), len(space) // (2 * count + 2))
        centres = kmeans_centres(hints, max(wanted, 1), seed)
        self.centres = centres[_chained(centres)]
        self.cell = nearest_centres(hints, self.centres)
        large = np.bincount(self.cell, minlength=len(centres)) > count
        homeless = np.flatnonzero(~large[self.cell])
        self.centres, self.cell = self.centres[large], (np.cumsum(large) - 1)[self.cell]
        if len(homeless):
            self.cell[homeless] = nearest_centres(hints[homeless], self.centres)
        self.sizes = np.bincount(self.cell)
        members = np.split(np.argsort(self.cell, kind="stable"), np.cumsum(self.sizes)[:-1])
        self.groups = [split(points, count) for points in members]

    def depth_for(self, probes: Probes, wanted: int, recall: float, most_points: float) -> tuple[int, float]:
        """How many cells hold `recall` of the `wanted` neighbours, within `most_points`; and the points in them."""
        order = centre_costs(self.hints[probes.points], self.centres).argsort(axis=1)
        ranks = np.take_along_axis(order.argsort(axis=1), self.cell[probes.neighbors[:, :wanted]], axis=1)
        compared = self.sizes[order].mean(axis=0).cumsum()
        last = min(int(np.quantile(ranks, recall)), int(np.searchsorted(compared, most_points)))
        return last + 1, float(compared[last])

    def blocks(self) -> Iterator[list[Rows]]:
        """Runs of groups that lie near each other, and so search much the same cells."""
        groups = [group for parts in self.groups for group in parts]
        run = np.cumsum([len(group) for group in groups]) // min(_BLOCK_POINTS, len(self.space) // 12 + 1)
        edges = [0, *np.flatnonzero(np.diff(run)) + 1, len(groups)]
        return (groups[start:stop] for start, stop in pairwise(edges))

    def search(self, block: list[Rows], depth: int) -> tuple[Rows, Array, Array]:
        """The block's points, with their neighbours and rough squared distances."""
        space, points = self.space, np.concatenate(block)
        nearest = Nearest(len(points), len(space), self.count)
        own_queries = {}
        for group, end in zip(block, np.cumsum([len(group) for group in block]), strict=True):
            own_queries[group[0]] = slice(end - len(group), end)
            nearest.offer(within(space, nearest, np.arange(end - len(group), end), group))
        nearest.merge()

        searches = np.empty((len(self.centres), len(points)), bool)
        for part in slices(len(points), 256):
            costs = centre_costs(self.hints[points[part]], self.centres)
            searches[:, part] = (costs <= np.partition(costs, depth - 1, axis=1)[:, depth - 1 : depth]).T
        # The cells that most points search come first, and tighten the bounds for the rest.
        demand = np.count_nonzero(searches, axis=1)
        for cell in np.argsort(-demand, kind="stable")[: np.count_nonzero(demand)]:
            for group in self.groups[cell]:
                searching = searches[cell].copy()
                searching[own_queries.get(group[0], slice(0))] = False
                everyone = np.flatnonzero(searching)
                for part in slices(len(everyone), _TILE // 2):
                    queries = everyone[part]
                    tile = space.squared_distances(points[queries], group)
                    nearest.offer(nearest.candidates(tile, tile < nearest.bounds[queries, None], queries, group))
        return points, *nearest.result()


def _chained(centres: Array) -> Rows:
    """An order that keeps near centres together, by halving them along their widest axis again and again."""
    if len(centres) <= 4:
        return np.arange(len(centres))
    centred = centres - centres.mean(axis=0)
    centred /= np.abs(centred).max() or 1
    along = centred @ centred[np.vecdot(centred, centred).argmax()]
    for _ in range(3):
        along = centred @ (along / (np.abs(along).max() or 1) @ centred)
    return np.concatenate([half[_chained(centres[half])] for half in np.array_split(np.argsort(along), 2)])
