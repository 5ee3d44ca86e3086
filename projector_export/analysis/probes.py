"""Sampled points whose neighbours are found by brute force. They tell the search how hard to look, and grade it."""

from dataclasses import dataclass

import numpy as np

from ..core.threads import ordered_map, slices
from ..core.vectors import Array, Rows
from .graph import SCORED_NEIGHBORS
from .nearest import Nearest
from .space import Space
from .ties import TIE

_PROBES = 300
_LISTED = 256
_TILE = 4096


@dataclass(frozen=True)
class Probes:
    points: Rows
    # Nearest first, and many more than the graph holds.
    neighbors: Array
    squares: Array

    @classmethod
    def of(cls, space: Space, count: int, seed: int) -> "Probes":
        # Not the seed alone: that chooses the cells' centres, whose neighbours are easier to find.
        points = np.random.default_rng([seed, 1]).permutation(len(space))[:_PROBES]
        queries = np.arange(len(points))
        nearest = Nearest(len(points), len(space), min(max(_LISTED, 4 * count), len(space) - 1))

        def search(task: tuple[slice, Array | None]) -> Array:
            part, bounds = task
            tile, others = space.squared_distances(points, part), np.arange(part.start, part.stop)
            inside = (part.start <= points) & (points < part.stop)
            tile[inside, points[inside] - part.start] = np.inf
            if bounds is None:
                return nearest.first_candidates(tile, queries, others)
            return nearest.candidates(tile, tile < bounds[:, None], queries, others)

        first, *rest = slices(len(space), _TILE)
        nearest.offer(search((first, None)))
        nearest.merge()
        for keys in ordered_map(search, ((part, nearest.bounds) for part in rest)):
            nearest.offer(keys)
        return cls(points, *nearest.result())

    def are_swamped(self, space: Space, count: int) -> bool:
        """Whether a product's rounding, which grows with the points' lengths, hides the gaps between near ones."""
        reach = self.squares[:, min(count, self.squares.shape[1]) - 1]
        # A large search is not exact anyway, and float64 would double its memory.
        margin = 1e4 if len(space) <= 200_000 else 500
        return bool(np.mean(reach < margin * space.epsilon * space.squares[self.points]) >= 0.01)

    def recall(self, space: Space, found: Array) -> float:
        """The share of the scored neighbours that `found` holds, counting ties."""
        count = min(SCORED_NEIGHBORS, found.shape[1])
        reach = space.exact_squares(self.points, self.neighbors[:, :count]).max(axis=1, keepdims=True)
        return float(np.mean(space.exact_squares(self.points, found[self.points, :count]) <= reach * (1 + 2 * TIE)))
