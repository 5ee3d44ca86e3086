"""The best neighbours found so far, merged from tiles of the distance matrix."""

import numpy as np

from ..core.vectors import Array, Rows


class Nearest:
    """For each of `size` queries, the `count` nearest of `points` points.

    A candidate is one integer: query, then distance, then point. One sort then orders them all, and breaks
    ties the same way on every run. The distance is as many of a float32's leading bits as there is room for.
    """

    def __init__(self, size: int, points: int, count: int) -> None:
        self.size = size
        self.count = count
        self.point_bits = (points - 1).bit_length()
        self.distance_bits = min(64 - self.point_bits - (size - 1).bit_length(), 31)
        self.keys = np.empty((size, 0), np.uint64)
        self.pending: list[Array] = []
        self.pending_count = 0
        # Only a squared distance under this can improve a query's list.
        self.bounds = np.full(size, np.inf, np.float32)

    def candidates(self, tile: Array, close: Array, queries: Rows, points: Rows, axis: int = 0) -> Array:
        """The tile's entries where `close` holds. `queries` run along `axis`, and `points` along the other."""
        flat = np.flatnonzero(close)
        line = flat // close.shape[1]
        position = line, flat - line * close.shape[1]
        values = tile.ravel()[flat].astype(np.float32, copy=False)
        keys = queries.astype(np.uint64)[position[axis]] << self.distance_bits
        keys |= np.maximum(values.view(np.int32), 0).view(np.uint32) >> 31 - self.distance_bits
        keys <<= self.point_bits
        keys |= points.astype(np.uint64)[position[1 - axis]]
        return keys

    def first_candidates(self, tile: Array, queries: Rows, points: Rows) -> Array:
        """Each row's `count` best, for queries that have no bound yet."""
        close = tile <= np.partition(tile, self.count - 1, axis=1)[:, self.count - 1 : self.count]
        return self.candidates(tile, close, queries, points)

    def offer(self, keys: Array) -> None:
        self.pending.append(keys)
        self.pending_count += len(keys)
        if 0 < self.keys.size < self.pending_count:
            self.merge()

    def merge(self) -> None:
        """By the first call, each query must have been offered `count` candidates."""
        keys = np.concatenate([self.keys.ravel(), *self.pending])
        keys.sort()
        starts = np.searchsorted(keys, np.arange(self.size, dtype=np.uint64) << self.distance_bits + self.point_bits)
        self.keys = keys[starts[:, None] + np.arange(self.count)]
        self.pending, self.pending_count = [], 0
        self.bounds = self._squares(self.keys[:, -1])

    def result(self) -> tuple[Array, Array]:
        """Neighbours and squared distances, nearest first."""
        self.merge()
        return (self.keys & (1 << self.point_bits) - 1).astype(np.int32), self._squares(self.keys)

    def _squares(self, keys: Array) -> Array:
        bits = (keys >> self.point_bits & (1 << self.distance_bits) - 1).astype(np.uint32)
        return (bits << 31 - self.distance_bits).view(np.float32)
