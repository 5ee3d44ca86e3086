"""Two ways to the top eigenpairs of AᵀA: form it, or only multiply by it."""

from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, Protocol

import numpy as np
import tensorflow as tf

from ..core.errors import InputError
from .krylov import Precision, top_eigenpairs
from .linalg import Tensor, eigh_descending
from .matrix import Matrix

# Column panels of this width let the products skip the mirrored half of AᵀA.
_PANEL = 160
MAX_PASSES = 300
_GRAM_PRECISION = {
    np.float32: Precision(tolerance=1e-10, noise=1e-14, resolution=1e-2),
    np.float64: Precision(tolerance=1e-12, noise=1e-14, resolution=1e-4, deflates=True),
}
_KRYLOV_PRECISION = {
    np.float32: Precision(tolerance=4e-6, noise=1e-7, resolution=4e-3),
    np.float64: Precision(tolerance=1e-8, noise=1e-14, resolution=1e-4, deflates=True),
}


class Solver(Protocol):
    # The trace of AᵀA.
    total: float
    precision: Precision

    def top(self, count: int) -> tuple[Tensor, Tensor]:
        """Squared singular values, descending, and right singular vectors as columns."""


class GramSolver:
    """One pass adds up AᵀA in float64. The rest is work on that small matrix."""

    def __init__(self, matrix: Matrix, dtype: Any, seed: int) -> None:
        size = matrix.shape[1]
        widths = [min(_PANEL, size - start) for start in range(0, size, _PANEL)]
        pairs = list(combinations_with_replacement(range(len(widths)), 2))

        def upper_tiles(block: Tensor) -> list[Tensor]:
            panels = tf.split(block, widths, axis=1)
            return [tf.cast(tf.matmul(panels[i], panels[j], transpose_a=True), tf.float64) for i, j in pairs]

        tiles = dict(zip(pairs, matrix.fold(upper_tiles, dtype, _add_each), strict=True))
        order = range(len(widths))
        self.gram = tf.concat(
            [tf.concat([tiles[i, j] if i <= j else tf.transpose(tiles[j, i]) for j in order], 1) for i in order],
            0,
        )
        self.total = float(tf.linalg.trace(self.gram))
        self.precision = _GRAM_PRECISION[dtype]
        self.seed = seed

    def top(self, count: int) -> tuple[Tensor, Tensor]:
        size = self.gram.shape[0]
        if size > 8 * count + 200:
            # The step limit keeps a flat spectrum from costing much more than the full decomposition.
            steps = size**2 // (1000 * count)
            found = top_eigenpairs(self.gram.__matmul__, size, count, self.precision, max_steps=steps, seed=self.seed)
            if found:
                return found
        values, vectors = self._everything
        return values[:count], vectors[:, :count]

    @cached_property
    def _everything(self) -> tuple[Tensor, Tensor]:
        return eigh_descending(self.gram)


class KrylovSolver:
    """One pass a step, and no features-by-features matrix."""

    def __init__(self, matrix: Matrix, dtype: Any, seed: int) -> None:
        self.matrix = matrix.for_many_passes(dtype)
        self.dtype = dtype
        self.seed = seed
        self.total = float(self.matrix.fold(_sum_of_squares, dtype))
        self.precision = _KRYLOV_PRECISION[dtype]

    def top(self, count: int) -> tuple[Tensor, Tensor]:
        size = self.matrix.shape[1]
        found = top_eigenpairs(self._apply, size, count, self.precision, max_steps=MAX_PASSES, seed=self.seed)
        if not found:
            raise unsettled_error(count)
        return found

    def _apply(self, columns: Tensor) -> Tensor:
        columns = tf.cast(columns, self.dtype)

        # Yᵀ·A is much faster than Aᵀ·Y in TensorFlow.
        def product(block: Tensor) -> Tensor:
            return tf.matmul(block @ columns, block, transpose_a=True)

        return tf.transpose(self.matrix.fold(lambda block: tf.cast(product(block), tf.float64), self.dtype))


def unsettled_error(count: int) -> InputError:
    return InputError(
        f"The SVD did not converge in {MAX_PASSES} passes: the spectrum is too flat around component "
        f"{count}. Try another number of --components."
    )


def _add_each(left: list[Tensor], right: list[Tensor]) -> list[Tensor]:
    return [a + b for a, b in zip(left, right, strict=True)]


def _sum_of_squares(block: Tensor) -> Tensor:
    return tf.reduce_sum(tf.cast(tf.reduce_sum(tf.square(block), axis=1), tf.float64))
