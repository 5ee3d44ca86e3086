"""The centred matrix A, or its transpose, as TensorFlow blocks."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import tensorflow as tf

from ..core.threads import ordered_map
from ..core.vectors import BLOCK_WORKERS, Array, Vectors, rows_per_block, unit_rows
from .centring import Centring
from .linalg import Tensor, borrowed, on_cpu

Summarise = Callable[[Tensor], Any]
Merge = Callable[[Any, Any], Any]

# An iterative solver keeps the centred blocks of a matrix up to this size between its passes.
_CACHE_BYTES = 1 << 29


class Matrix(ABC):
    """A solver sees only this: the right singular vectors of the stacked blocks are what it finds."""

    shape: tuple[int, int]

    @abstractmethod
    def fold(self, summarise: Summarise, dtype: Any, merge: Merge = operator.add) -> Any:
        """Merge `summarise(block)` over the blocks."""

    def for_many_passes(self, dtype: Any) -> "Matrix":
        return self


class RowBlocks(Matrix):
    """A, streamed."""

    def __init__(self, vectors: Vectors, centring: Centring) -> None:
        self.vectors = vectors
        self.centring = centring
        self.shape = vectors.shape

    def fold(self, summarise: Summarise, dtype: Any, merge: Merge = operator.add) -> Any:
        centring = self.centring  # Not `self`: a cluster sends the closure to its workers.

        def summarise_block(block: Array) -> Any:
            with on_cpu():
                return summarise(borrowed(centring(block, dtype)))

        return self.vectors.fold(summarise_block, merge, "SVD")

    def for_many_passes(self, dtype: Any) -> Matrix:
        if not self.vectors.local or np.prod(self.shape) * np.dtype(dtype).itemsize > _CACHE_BYTES:
            return self
        return _Held(self.fold(lambda block: [block], dtype), self.shape)


class ColumnBlocks(Matrix):
    """The transpose of A, for few rows and many features. It holds the rows, as views where it can."""

    def __init__(self, vectors: Vectors, centring: Centring) -> None:
        self.rows = [unit_rows(block) if centring.unit_rows else block for block in vectors.blocks()]
        self.centring = centring
        self.shape = (vectors.shape[1], vectors.shape[0])

    def fold(self, summarise: Summarise, dtype: Any, merge: Merge = operator.add) -> Any:
        mean, scale = self.centring.mean, self.centring.scale
        step = rows_per_block(self.shape[1])

        def summarise_block(start: int) -> Any:
            part = slice(start, start + step)
            columns = np.concatenate([block[:, part] for block in self.rows])
            centred = Centring(mean[part], None if scale is None else scale[part])(columns, dtype)
            with on_cpu():
                return summarise(tf.transpose(borrowed(centred)))

        return reduce(merge, ordered_map(summarise_block, range(0, self.shape[0], step), BLOCK_WORKERS))


class Deflated(Matrix):
    """A matrix with the directions found so far projected out."""

    def __init__(self, matrix: Matrix, found: Tensor) -> None:
        self.matrix = matrix
        self.found = found
        self.shape = matrix.shape

    def fold(self, summarise: Summarise, dtype: Any, merge: Merge = operator.add) -> Any:
        found = self.found
        return self.matrix.fold(
            lambda block: summarise(block - tf.matmul(block @ found, found, transpose_b=True)), dtype, merge
        )

    def for_many_passes(self, dtype: Any) -> Matrix:
        return Deflated(self.matrix.for_many_passes(dtype), self.found)


@dataclass
class _Held(Matrix):
    blocks: list[Tensor]
    shape: tuple[int, int]

    def fold(self, summarise: Summarise, dtype: Any, merge: Merge = operator.add) -> Any:
        def summarise_block(block: Tensor) -> Any:
            with on_cpu():
                return summarise(block)

        return reduce(merge, ordered_map(summarise_block, self.blocks, BLOCK_WORKERS))
