"""The top eigenpairs of a symmetric operator, by a restarted block Krylov method."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from .linalg import Tensor, eigh_descending, orthonormal, without

# Directions followed beyond those wanted. They widen the gap that sets the rate of convergence.
_SPARE = 6
# The basis restarts at this many blocks, or sooner where it would pass this many values.
_MAX_BLOCKS = 6
_MAX_VALUES = 1 << 26


def top_eigenpairs(
    apply: Callable[[Tensor], Tensor],
    size: int,
    count: int,
    *,
    tolerance: float,
    noise: float,
    resolution: float,
    max_steps: int,
    seed: int,
) -> tuple[Tensor, Tensor] | None:
    """Eigenvalues, descending, and eigenvectors as columns; None if `max_steps` were too few.

    It stops once each eigenvalue's estimated error is within `tolerance` of the geometric mean of that
    eigenvalue and the largest. Residuals under `noise` times the largest eigenvalue count as rounding.
    Eigenvalues under `resolution` squared times the largest are left rough, for the caller to find again.
    """
    width = min(count + _SPARE, size)
    max_columns = width * int(np.clip(_MAX_VALUES // (size * width), 3, _MAX_BLOCKS))
    basis = orthonormal(np.random.default_rng(seed).standard_normal((size, width)))
    images = apply(basis)
    projected = tf.matmul(basis, images, transpose_a=True)
    for _ in range(max_steps):
        values, rotation = eigh_descending(projected)
        vectors = basis @ rotation[:, :width]
        residuals = images @ rotation[:, :width] - vectors * values[:width]
        unsettled = _unsettled(values.numpy(), tf.norm(residuals, axis=0).numpy(), tolerance, noise, resolution)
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


def _unsettled(
    values: np.ndarray, residuals: np.ndarray, tolerance: float, noise: float, resolution: float
) -> np.ndarray:
    """Which Ritz pairs need more work. A Ritz value is off by about residual² / gap, and at most residual."""
    width = len(residuals)
    # Errors within the basis cancel, so the gap that counts is to the spectrum beyond the block.
    beyond = values[min(width + _SPARE, len(values) - 1)]
    gaps = np.maximum(values[:width] - beyond, residuals)
    allowed = tolerance * np.sqrt(values[:width]) * np.sqrt(values[0])
    resolvable = (residuals > noise * values[0]) & (values[:width] + residuals > resolution**2 * values[0])
    return resolvable & (residuals * (residuals / np.maximum(gaps, 1e-300)) > allowed)
