"""Vectors that are mostly zeros, held as SciPy's compressed rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .vectors import Array, Rows, Vectors, rows_per_block

# Up to this width, dense blocks are as fast, and exact at any spectrum.
MAX_DENSE_FEATURES = 2048


class SparseVectors(Vectors):
    """Its blocks are dense, so every stage works. Those that would take too long use `sparse` instead."""

    def __init__(self, matrix: Any) -> None:
        from scipy.sparse import csr_array

        matrix = csr_array(matrix, dtype=np.float64 if matrix.dtype.itemsize > 4 else np.float32)
        if not matrix.has_canonical_format:
            # The arrays may still be the caller's.
            matrix = matrix.copy()
            matrix.sum_duplicates()
        self.matrix = matrix
        self.shape = (int(matrix.shape[0]), int(matrix.shape[1]))
        self.sparse = matrix if self.shape[1] > MAX_DENSE_FEATURES else None

    def pieces(self) -> Iterator[Array]:
        step = rows_per_block(self.shape[1])
        return (self.matrix[start : start + step].toarray() for start in range(0, self.shape[0], step))

    def take(self, rows: Rows) -> Vectors:
        return self if len(rows) == self.shape[0] else SparseVectors(self.matrix[rows])

    def bad_rows(self) -> Rows:
        bad = np.flatnonzero(~np.isfinite(self.matrix.data))
        return np.unique(np.searchsorted(self.matrix.indptr, bad, side="right") - 1)


def with_values(matrix: Any, values: Array) -> Any:
    """Other values in the same places."""
    return type(matrix)((values, matrix.indices, matrix.indptr), matrix.shape)


def row_squares(matrix: Any) -> Array:
    return with_values(matrix, np.square(matrix.data, dtype=np.float64)).sum(axis=1)


def unit_sparse_rows(matrix: Any) -> Any:
    """Each row scaled to length one, in float64. A zero row stays zero."""
    lengths = np.sqrt(row_squares(matrix))
    with np.errstate(invalid="ignore"):
        return with_values(matrix, matrix.data / np.repeat(np.where(lengths == 0, 1, lengths), np.diff(matrix.indptr)))


def row_hashes(matrix: Any, words: Array, factors: Array) -> Array:
    """For each row, the sum of each value's word times its column's factor, modulo 2⁶⁴."""
    sums = np.cumsum(np.append(np.uint64(0), words * factors[matrix.indices]), dtype=np.uint64)
    return np.diff(sums[matrix.indptr])
