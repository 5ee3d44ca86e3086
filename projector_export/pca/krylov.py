"""The top eigenpairs of a symmetric operator, by a restarted block Krylov method."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from .linalg import Tensor, eigh_descending, orthonormal, without

# Directions followed beyond those wanted. They widen the gap that sets the rate of convergence.
_SPARE = 6
# The basis restarts at this many blocks, or sooner where it would pass this many values.
_MAX_BLOCKS = 6
_MAX_VALUES = 1 << 26


@dataclass(frozen=True)
class Precision:
    # An eigenvalue's error may be this share of the geometric mean of itself and the largest.
    tolerance: float
    # Residuals under this share of the largest eigenvalue are rounding.
    noise: float
    # Singular values under this share of the largest are left rough, for the caller to find again.
    resolution: float
    # Whether it does so by removing the larger ones, whose every error would then pass for a small value.
    deflates: bool = False


def top_eigenpairs(
    apply: Callable[[Tensor], Tensor], size: int, count: int, precision: Precision, *, max_steps: int, seed: int
) -> tuple[Tensor, Tensor] | None:
    """Eigenvalues, descending, and eigenvectors as columns; None if `max_steps` were too few."""
    width = min(count + _SPARE, size)
    max_columns = width * int(np.clip(_MAX_VALUES // (size * width), 3, _MAX_BLOCKS))
    basis = orthonormal(np.random.default_rng(seed).standard_normal((size, width)))
    images = apply(basis)
    projected = tf.matmul(basis, images, transpose_a=True)
    for _ in range(max_steps):
        values, rotation = eigh_descending(projected)
        vectors = basis @ rotation[:, :width]
        residuals = images @ rotation[:, :width] - vectors * values[:width]
        unsettled = _unsettled(values.numpy(), tf.norm(residuals, axis=0).numpy(), count, precision)
        if not unsettled[:count].any() or basis.shape[1] == size:
            return values[:count], vectors[:, :count]

        if basis.shape[1] + unsettled.sum() > max_columns:
            kept = rotation[:, : 2 * width]
            basis, images, projected = basis @ kept, images @ kept, tf.linalg.diag(values[: 2 * width])
        # The residuals span the next Krylov block. Leaving out the settled ones makes later passes cheap.
        block = tf.gather(residuals, np.flatnonzero(unsettled)[: size - basis.shape[1]], axis=1)
        block = orthonormal(without(basis, orthonormal(block)))
        basis = tf.concat([basis, block], axis=1)
        image = apply(block)
        images = tf.concat([images, image], axis=1)
        # eigh reads the lower triangle only.
        projected = tf.concat(
            [tf.pad(projected, [[0, 0], [0, block.shape[1]]]), tf.matmul(image, basis, transpose_a=True)],
            axis=0,
        )
    return None


def _unsettled(values: np.ndarray, residuals: np.ndarray, count: int, precision: Precision) -> np.ndarray:
    """Which Ritz pairs need more work. A Ritz value is off by about residual² / gap, and at most residual."""
    width = len(residuals)
    # Errors within the basis cancel, so the gap that counts is to the spectrum beyond the block.
    beyond = values[min(width + _SPARE, len(values) - 1)]
    gaps = np.maximum(values[:width] - beyond, residuals)
    resolved = values[:width] + residuals > precision.resolution**2 * values[0]
    tolerance = 0 if precision.deflates and not resolved[:count].all() else precision.tolerance
    errors = residuals * (residuals / np.maximum(gaps, 1e-300))
    allowed = tolerance * np.sqrt(values[:width]) * np.sqrt(values[0])
    return resolved & (residuals > precision.noise * values[0]) & (errors > allowed)
