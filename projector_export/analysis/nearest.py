"""The best neighbours found so far, merged from tiles of the distance matrix."""

import numpy as np

from ..core.vectors import Array, Rows

# A candidate is one integer: point, then distance, then neighbour. One sort then orders them all, and
# breaks ties the same way on every run. The distance is a float32 without its sign and its last bit.
_INDEX_BITS = 17
_DISTANCE_BITS = 30
MAX_POINTS = 1 << _INDEX_BITS


def candidates(squared_distances: Array, close: Array, points: Rows, neighbors: Rows, axis: int = 0) -> Array:
    """The entries of a tile where `close` holds. `points` run along `axis`, and `neighbors` along the other."""
    flat = np.flatnonzero(close)
    position = np.divmod(flat, close.shape[1])
    point, neighbor = points[position[axis]], neighbors[position[1 - axis]]
    values = squared_distances.ravel()[flat].astype(np.float32)
    bits = np.where(values > 0, values, 0).view(np.uint32) >> 1
    keys = (point.astype(np.uint64) << _DISTANCE_BITS | bits) << _INDEX_BITS | neighbor.astype(np.uint64)
    return keys[point != neighbor]


class Nearest:
    def __init__(self, size: int, count: int) -> None:
        self.size = size
        self.count = count
        self.keys = np.empty((size, 0), np.uint64)
        self.pending: list[Array] = []
        self.pending_count = 0
        # Only a squared distance under this can improve a point's list.
        self.bounds = np.full(size, np.inf, np.float32)

    def offer(self, keys: Array) -> None:
        self.pending.append(keys)
        self.pending_count += len(keys)
        if 0 < self.keys.size < self.pending_count:
            self.merge()

    def merge(self) -> None:
        """By the first call, each point must have been offered `count` candidates."""
        keys = np.concatenate([self.keys.ravel(), *self.pending])
        keys.sort()
        starts = np.searchsorted(keys, np.arange(self.size, dtype=np.uint64) << (_DISTANCE_BITS + _INDEX_BITS))
        self.keys = keys[starts[:, None] + np.arange(self.count)]
        self.pending, self.pending_count = [], 0
        self.bounds = _squared_distances(self.keys[:, -1])

    def result(self) -> tuple[Array, Array]:
        """Neighbours and squared distances, nearest first."""
        self.merge()
        return (self.keys & (MAX_POINTS - 1)).astype(np.int32), _squared_distances(self.keys)


def _squared_distances(keys: Array) -> Array:
    return ((keys >> _INDEX_BITS & (1 << _DISTANCE_BITS) - 1).astype(np.uint32) << 1).view(np.float32)
