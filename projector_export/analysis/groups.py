"""A smaller graph to lay out or to cluster, in which each node stands for a few neighbouring points."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..core.threads import slices
from ..core.vectors import Array
from .graph import Graph


def links_of(indices: Array, weights: Array) -> csr_array:
    """A row a point, with the given weight for each rank of neighbour."""
    size, count = indices.shape
    starts = np.arange(0, size * count + 1, count, dtype=np.int32 if 2 * size * count < 2**31 else np.int64)
    return csr_array((np.tile(weights.astype(np.float32), size), indices.flatten(), starts), (size, size))


@dataclass(frozen=True)
class Groups:
    """Randomly chosen leaders, each with the points that have it as their nearest leader in the graph."""

    of_point: Array
    count: int

    @classmethod
    def of(cls, indices: Array, count: int, seed: int) -> "Groups":
        """About `count` of them."""
        size = len(indices)
        leader = np.where(np.random.default_rng(seed).random(size) < count / size, np.arange(size), -1)
        for turn in range(4):
            waiting, known = np.flatnonzero(leader < 0), leader.copy()
            for part in slices(len(waiting), 1 << 16):
                theirs = known[indices[waiting[part]]]
                leader[waiting[part]] = theirs[np.arange(len(theirs)), (theirs >= 0).argmax(axis=1)]
            if turn == 2:
                # An island without a leader elects its first point.
                stranded = np.flatnonzero(leader < 0)
                elected = stranded[stranded < indices[stranded].min(axis=1)]
                leader[elected] = elected
        leaders, group = np.unique(np.where(leader < 0, np.arange(size), leader), return_inverse=True)
        return cls(group.astype(np.int32), len(leaders))

    def means(self, values: Array) -> Array:
        return self._members() @ values / np.bincount(self.of_point)[:, None].astype(np.float32)

    def summed(self, links: csr_array) -> csr_array:
        """The total weight between each two groups, either way, and on the diagonal within each."""
        to_groups = csr_array((links.data, self.of_point[links.indices], links.indptr), (links.shape[0], self.count))
        between = self._members() @ to_groups
        return between + between.T

    def graph(self, links: csr_array, width: int) -> Graph:
        """Each group's most strongly linked others, at distances that a Gaussian turns back into those weights."""
        summed = self.summed(links)
        own = np.repeat(np.arange(self.count), np.diff(summed.indptr))
        weights = np.where(summed.indices == own, 0, summed.data).astype(np.float32)
        order = np.argsort(own << 32 | (2**31 - 1 - weights.view(np.int32)))
        slots = summed.indptr[:-1, None] + np.arange(width)
        chosen = order[np.minimum(slots, summed.indptr[1:, None] - 1)]
        # A group with too few links repeats one at a negligible weight.
        shares = np.where(slots < summed.indptr[1:, None], weights[chosen], 0) / (weights[chosen[:, :1]] + 1e-9)
        return Graph(summed.indices[chosen].astype(np.int32), np.sqrt(1 - np.log(shares + 1e-6)).astype(np.float32))

    def _members(self) -> csr_array:
        size = len(self.of_point)
        ones, starts = np.ones(size, np.float32), np.arange(size + 1, dtype=np.int32)
        return csr_array((ones, self.of_point, starts), (size, self.count)).T.tocsr()
