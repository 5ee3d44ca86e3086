"""A sparse matrix, centred without filling it in. Using it needs no TensorFlow."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.sparse import row_squares, unit_sparse_rows, with_values
from ..core.vectors import Array
from .centring import Centring


@dataclass(frozen=True)
class Centred:
    """The centred rows are those of `matrix`, less `offset`."""

    matrix: Any
    offset: Array

    @classmethod
    def of(cls, matrix: Any, centring: Centring) -> "Centred":
        from scipy.sparse import csr_array

        matrix = unit_sparse_rows(matrix) if centring.unit_rows else with_values(matrix, matrix.data.astype(np.float64))
        rows, features = matrix.shape
        # Only a column that is mostly filled can have a mean that dwarfs its spread. It is centred outright, since
        # subtracting afterwards would lose its digits.
        full = np.flatnonzero(np.bincount(matrix.indices, minlength=features) > rows / 2).astype(matrix.indices.dtype)
        offset = centring.mean.copy()
        if len(full):
            means = np.tile(offset[full], rows), np.tile(full, rows), np.arange(rows + 1) * len(full)
            matrix = matrix - csr_array(means, matrix.shape)
            offset[full] = 0
        if centring.scale is None:
            return cls(matrix, offset)
        return cls(with_values(matrix, matrix.data / centring.scale[matrix.indices]), offset / centring.scale)

    def row_squares(self) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            return np.maximum(row_squares(self.matrix) - 2 * (self.matrix @ self.offset) + self.offset @ self.offset, 0)

    def project(self, components: Array, kept: int | None) -> tuple[Array, Array]:
        """Each row's scores, and its distance from what its first `kept` scores reconstruct."""
        with np.errstate(over="ignore", invalid="ignore"):
            scores = self.matrix @ components.T - components @ self.offset
            return scores, np.sqrt(np.maximum(self.row_squares() - np.square(scores[:, :kept]).sum(axis=1), 0))
