"""How far a projection can be trusted, as a whole and point by point."""

import numpy as np
from scipy.spatial import KDTree

from ..core.classes import Classes
from ..core.vectors import Array
from .graph import Graph, among
from .space import Probes

_GLOBAL_POINTS = 500


class Scorer:
    def __init__(self, graph: Graph, probes: Probes, classes: Classes | None) -> None:
        self.true_neighbors = graph.scored
        self.count = self.true_neighbors.shape[1]
        self.probes = probes
        self.classes = classes
        self.sorted_distances = np.sort(probes.squared_distances, axis=1)
        self.landmarks = probes.points[:_GLOBAL_POINTS]
        self.pairs = np.triu_indices(len(self.landmarks), 1)
        self.true_pair_ranks = _ranks(probes.squared_distances[: len(self.landmarks), self.landmarks][self.pairs])

    def score(self, projection: Array) -> tuple[dict[str, float], Array]:
        """The projection's scores, and how faithfully each point is placed, from 0 to 1."""
        projection = projection.astype(np.float64)
        drawn = _drawn_neighbors(projection, self.count)
        kept = among(self.true_neighbors, drawn)
        scores = {
            "recall": float(kept.mean()),
            "trustworthiness": self._trustworthiness(drawn),
            "global_structure": self._global_structure(projection),
        }
        if self.classes:
            scores["label_agreement"] = label_agreement(drawn, self.classes)
        return scores, (kept @ rank_weights(self.count)).astype(np.float32)

    def _trustworthiness(self, drawn: Array) -> float:
        """Venna and Kaski's measure: how far down the true order a point's drawn neighbours lie."""
        distances = np.take_along_axis(self.probes.squared_distances, drawn[self.probes.points], axis=1)
        ranks = 1 + np.array([np.searchsorted(*row) for row in zip(self.sorted_distances, distances, strict=True)])
        worst = self.count * (2 * len(drawn) - 3 * self.count - 1) / 2
        return float(1 - np.maximum(ranks - self.count, 0).sum(axis=1).mean() / max(worst, 1))

    def _global_structure(self, projection: Array) -> float:
        """Spearman's correlation between true and drawn distances."""
        first, second = (projection[self.landmarks[side]] for side in self.pairs)
        ranks = _ranks(np.square(first - second).sum(axis=1))
        if not self.true_pair_ranks.std() or not ranks.std():
            return float(np.array_equal(ranks, self.true_pair_ranks))
        return float(np.corrcoef(ranks, self.true_pair_ranks)[0, 1])


def rank_weights(count: int) -> Array:
    """Weights that fall from the nearest neighbour to the last, and sum to one."""
    return np.arange(count, 0, -1) / (count * (count + 1) / 2)


def label_agreement(neighbors: Array, classes: Classes) -> float:
    """The share of neighbours that have their point's label, among the pairs that both have one."""
    labelled = classes.labelled
    counted = labelled[:, None] & labelled[neighbors]
    return float((counted & (classes.codes[neighbors] == classes.codes[:, None])).sum() / max(counted.sum(), 1))


def _drawn_neighbors(projection: Array, count: int) -> Array:
    # A tree slows to quadratic time on coincident points, so part them by far less than a pixel.
    nudge = np.random.default_rng(0).uniform(size=projection.shape) * 1e-12 * (np.abs(projection).max() or 1)
    points = projection + nudge
    return KDTree(points).query(points, count + 1, workers=-1)[1][:, 1:]


def _ranks(values: Array) -> Array:
    """Ranks, with ties sharing their mean. scipy.stats does this too, but takes half a second to import."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[position]
