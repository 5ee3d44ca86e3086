"""The SVD of a sparse matrix: Krylov steps through TensorFlow's sparse products, with the mean taken off after each."""

from typing import Any

import numpy as np
import tensorflow as tf

from .krylov import Precision, top_eigenpairs
from .linalg import Tensor, orthonormal
from .solvers import MAX_PASSES, unsettled_error
from .sparse import Centred

_PRECISION = {
    np.float32: Precision(tolerance=4e-6, noise=1e-7, resolution=1e-2),
    np.float64: Precision(tolerance=1e-10, noise=1e-15, resolution=1e-7),
}


class SparseSolver:
    """It works on the shorter side, and without the columns that are empty."""

    def __init__(self, centred: Centred, total: float, dtype: Any, seed: int) -> None:
        rows, self.features = centred.matrix.shape
        self.total = total
        is_used = np.bincount(centred.matrix.indices, minlength=self.features) > 0
        # Spare columns give a matrix of low rank its other directions.
        is_used[: min(rows, 4096)] = True
        self.used = np.flatnonzero(is_used)
        matrix = centred.matrix if is_used.all() else centred.matrix[:, self.used]
        self.forward = _as_tensor(matrix, dtype)
        self.backward = tf.raw_ops.SparseMatrixTranspose(input=self.forward, type=dtype)
        self.offset = tf.constant(centred.offset[self.used][None], dtype)
        self.is_wide = rows < len(self.used)
        self.size = min(rows, len(self.used))
        self.dtype, self.seed, self.precision = dtype, seed, _PRECISION[dtype]

    def top(self, count: int) -> tuple[Tensor, Tensor]:
        found = top_eigenpairs(self._apply, self.size, count, self.precision, max_steps=MAX_PASSES, seed=self.seed)
        if not found:
            raise unsettled_error(count)
        values, vectors = found
        if self.is_wide:
            vectors = orthonormal(self._transposed_times(tf.cast(vectors, self.dtype)))
        return values, tf.scatter_nd(self.used[:, None], vectors, (self.features, count))

    def _times(self, columns: Tensor) -> Tensor:
        return tf.raw_ops.SparseMatrixMatMul(a=self.forward, b=columns) - self.offset @ columns

    def _transposed_times(self, columns: Tensor) -> Tensor:
        product = tf.raw_ops.SparseMatrixMatMul(a=self.backward, b=columns)
        return product - tf.transpose(self.offset) * tf.reduce_sum(columns, axis=0)

    def _apply(self, columns: Tensor) -> Tensor:
        first, second = (self._transposed_times, self._times) if self.is_wide else (self._times, self._transposed_times)
        return tf.cast(second(first(tf.cast(columns, self.dtype))), tf.float64)


def _as_tensor(matrix: Any, dtype: Any) -> Tensor:
    """TensorFlow's compressed rows. Its products are several times faster than those of a SparseTensor."""
    entries = matrix.tocoo()
    return tf.raw_ops.SparseTensorToCSRSparseMatrix(
        indices=np.column_stack(entries.coords).astype(np.int64),
        values=entries.data.astype(dtype, copy=False),
        dense_shape=np.array(matrix.shape, np.int64),
    )
