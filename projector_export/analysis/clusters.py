"""Communities of the neighbour graph, by the Leiden method, so that unlabelled data has colours too."""

import numpy as np
from graspologic_native import leiden_csr

from ..core.classes import Classes
from ..core.threads import check_stop, slices
from ..core.vectors import Array
from .copies import Copies
from .graph import Graph
from .groups import Groups, links_of

# Leiden sees at most about this many nodes. More points are first put in groups.
_NODES = 20_000
# Where there are more communities than this, plain modularity merges true ones, so the resolution rises with them.
_FEW = 25
_HIGHEST_RESOLUTION = 2.5
_FINER = 5


class Communities:
    """Each answer numbers the points' communities from 0, the largest. Copies share one, and so do zero rows."""

    def __init__(self, graph: Graph, copies: Copies, seed: int) -> None:
        self.copies, self.seed = copies, seed
        self.neighbors = graph.scored.copy()
        self.neighbors[copies.zero_rows] = copies.zero_rows[:, None]
        self.groups = Groups.of(self.neighbors, _NODES, seed)
        self.links = self.groups.summed(links_of(self.neighbors, np.ones(self.neighbors.shape[1])))
        self.links.sort_indices()
        plain = self._of_groups(1)
        self.resolution = float(np.clip((plain.max() + 1) / _FEW, 1, _HIGHEST_RESOLUTION))
        self._clusters = plain if self.resolution == 1 else self._of_groups(self.resolution)

    def clusters(self) -> Array:
        return self._of_points(self._clusters)

    def finer(self) -> Array:
        """About three to a cluster."""
        return self._of_points(self._of_groups(_FINER * self.resolution))

    def _of_groups(self, resolution: float) -> Array:
        check_stop()
        links, size = self.links, self.groups.count
        arrays = links.indptr.astype(np.int64), links.indices.astype(np.int32), links.data.astype(np.float64)
        found = leiden_csr(*arrays, size, resolution=resolution, iterations=2, seed=self.seed + 1)[1]
        return np.fromiter(map(found.__getitem__, range(size)), np.int32, size)

    def _of_points(self, of_groups: Array) -> Array:
        community = of_groups[self.groups.of_point]
        if self.groups.count < len(community):
            community = _follow_neighbors(community, self.neighbors)
        shared = np.append(community[self.copies.first], -1)[self.copies.distinct]
        return Classes.of(shared).codes.astype(np.int32)


def _follow_neighbors(community: Array, neighbors: Array) -> Array:
    """Groups straddle borders, so move each point that most of its neighbours disagree with."""
    followed = community.copy()
    for part in slices(len(community), 1 << 15):
        votes = community[neighbors[part]]
        doubtful = np.flatnonzero((votes == community[part, None]).mean(axis=1) < 0.5)
        votes = np.column_stack([community[part][doubtful], votes[doubtful]])
        winners = (votes[:, :, None] == votes[:, None, :]).sum(axis=2).argmax(axis=1)
        followed[part.start + doubtful] = votes[np.arange(len(votes)), winners]
    return followed
