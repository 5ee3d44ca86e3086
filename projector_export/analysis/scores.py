"""How far a projection can be trusted, as a whole and point by point."""

import numpy as np

from ..core.classes import Classes
from ..core.threads import slices
from ..core.vectors import Array, Rows
from .copies import Copies
from .drawn import drawn_neighbors
from .graph import Graph
from .space import SMALL, Space
from .ties import TIE, reach, true_distances

_GLOBAL_POINTS = 500
# Trustworthiness ranks drawn neighbours among this many of the points.
_RANKED_POINTS = 20_000
_BLOCK = 1 << 15


class Scorer:
    """Zero rows have no true neighbours, so every score leaves them out."""

    def __init__(self, graph: Graph, space: Space, copies: Copies, classes: Classes | None, seed: int) -> None:
        self.graph, self.space, self.copies, self.classes = graph, space, copies, classes
        self.points = copies.nonzero_rows
        self.count = min(graph.scored.shape[1], len(self.points) - 1)
        # Places in `points`.
        shuffled = np.random.default_rng(seed).permutation(len(self.points))
        self.probes = shuffled[: max(_GLOBAL_POINTS, SMALL**2 // len(shuffled))]
        rows = copies.distinct[self.points[shuffled[:_RANKED_POINTS]]]
        tiles = [space.squared_distances(rows[: len(self.probes)], rows[part]) for part in slices(len(rows), 2048)]
        squares = np.maximum(np.hstack(tiles), 0, dtype=np.float32)
        squares[rows[: len(self.probes), None] == rows] = 0
        self.landmarks = self.probes[:_GLOBAL_POINTS]
        self.pairs = np.triu_indices(len(self.landmarks), 1)
        self.true_pair_ranks = _ranks(squares[self.pairs])
        np.fill_diagonal(squares, np.inf)
        squares.sort(axis=1)
        self.sorted_squares = squares

    def score(self, projection: Array) -> tuple[dict[str, float], Array]:
        """The projection's scores, and how faithfully each point is placed, from 0 to 1."""
        picture = projection[self.points]
        drawn = drawn_neighbors(picture, self.count)
        if len(picture) < len(projection):
            drawn = self.points[drawn]
        kept, fidelity = 0, np.zeros(len(projection), np.float32)
        for part in slices(len(picture), _BLOCK):
            points = self.points[part]
            distances = true_distances(self.graph, points, drawn[part], self._distances)
            distances[distances > reach(self.graph, points)[:, None]] = np.inf
            kept += int(np.isfinite(distances).sum())
            fidelity[points] = _fidelity(self.graph.distances[points, : self.count], distances)
        scores = {
            "recall": kept / drawn.size,
            "trustworthiness": self._trustworthiness(drawn),
            "global_structure": self._global_structure(picture[self.landmarks].astype(np.float64)),
        }
        if self.classes:
            scores["label_agreement"] = label_agreement(self.points, drawn, self.classes)
        return scores, fidelity

    def _squares(self, points: Rows, others: Array) -> Array:
        return self.space.exact_squares(self.copies.distinct[points], self.copies.distinct[others])

    def _distances(self, points: Rows, others: Array) -> Array:
        return np.sqrt(self._squares(points, others), dtype=np.float64) * self.space.unit

    def _trustworthiness(self, drawn: Array) -> float:
        """Venna and Kaski's measure: how far down the true order a point's drawn neighbours lie."""
        squares = self._squares(self.points[self.probes], drawn[self.probes]) * np.float32(1 - 2 * TIE)
        nearer = np.array([np.searchsorted(*row) for row in zip(self.sorted_squares, squares, strict=True)])
        ranks = 1 + nearer * (len(drawn) - 1) / (self.sorted_squares.shape[1] - 1)
        worst = self.count * (2 * len(drawn) - 3 * self.count - 1) / 2
        return float(1 - np.maximum(ranks - self.count, 0).sum(axis=1).mean() / max(worst, 1))

    def _global_structure(self, landmarks: Array) -> float:
        """Spearman's correlation between true and drawn distances."""
        ranks = _ranks(np.square(landmarks[self.pairs[0]] - landmarks[self.pairs[1]]).sum(axis=1))
        if not self.true_pair_ranks.std() or not ranks.std():
            return float(np.array_equal(ranks, self.true_pair_ranks))
        return float(np.corrcoef(ranks, self.true_pair_ranks)[0, 1])


def _fidelity(true: Array, kept: Array) -> Array:
    """The summed weight of the kept neighbours' ranks, from their distances. Tied ones take the best ranks left."""
    kept, count = np.sort(kept, axis=1), true.shape[1]
    ranks = np.zeros(kept.shape, np.int8)
    for distances in np.ascontiguousarray(true.T) * np.float32(1 + TIE):
        ranks += distances[:, None] < kept
    steps = np.arange(count, dtype=np.int8)
    ranks = np.maximum.accumulate(ranks - steps, axis=1) + steps
    return np.where(np.isfinite(kept), rank_weights(count)[np.minimum(ranks, count - 1)], 0).sum(axis=1)


def rank_weights(count: int) -> Array:
    """Weights that fall from the nearest neighbour to the last, and sum to one."""
    return np.arange(count, 0, -1) / (count * (count + 1) / 2)


def label_agreement(points: Rows, neighbors: Array, classes: Classes) -> float:
    """The share of neighbours that have their point's label, among the pairs that both have one."""
    codes = np.where(classes.labelled, classes.codes, -1).astype(np.int32)
    own, theirs = codes[points, None], codes[neighbors]
    counted = (own >= 0) & (theirs >= 0)
    return float(np.count_nonzero(counted & (own == theirs)) / (np.count_nonzero(counted) or 1))


def _ranks(values: Array) -> Array:
    """Ranks, with ties sharing their mean. scipy.stats does this too, but takes half a second to import."""
    order = np.argsort(values)
    # Values that are equal but for rounding tie too.
    starts = np.flatnonzero(np.diff(values[order], prepend=-np.inf) > values[order] * 1e-6)
    counts = np.diff(starts, append=len(values))
    ranks = np.empty(len(values))
    ranks[order] = np.repeat(starts + counts / 2, counts)
    return ranks
