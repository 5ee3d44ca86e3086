"""What is done to each row before the SVD, and the passes that measure it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..core.errors import InputError
from ..core.sparse import unit_sparse_rows
from ..core.vectors import Array, Vectors, unit_rows

# The viewer and the checkpoint hold float32, which ends near 3e38.
MAX_MAGNITUDE = 1e30
_SAMPLE_ROWS = 1000


@dataclass(frozen=True)
class Centring:
    """Scale rows to unit length if `unit_rows`, subtract `mean`, then divide by `scale` if there is one."""

    mean: Array
    scale: Array | None = None
    unit_rows: bool = False

    def __call__(self, block: Array, dtype: DTypeLike) -> Array:
        # Subtracting in float64, and rounding only afterwards, is what makes a large offset harmless.
        block = unit_rows(block) if self.unit_rows else block
        centred = _aligned_empty(block.shape, np.dtype(dtype))
        with np.errstate(over="ignore", invalid="ignore"):
            if self.scale is None:
                return np.subtract(block, self.mean, out=centred)
            return np.divide(block - self.mean, self.scale, out=centred)


def measure_centring(vectors: Vectors, *, cosine: bool, standardize: bool) -> Centring:
    def block_mean(block: Array) -> tuple[int, Array]:
        block = unit_rows(block) if cosine else block
        with np.errstate(over="ignore", invalid="ignore"):
            if block.itemsize < 8:
                return len(block), block.mean(axis=0, dtype=np.float64)
            # Measured from the first row, the mean of a constant float64 column is exact too.
            return len(block), block[0] + np.subtract(block, block[0], dtype=np.float64).mean(axis=0)

    (rows, features), sparse = vectors.shape, vectors.sparse
    if sparse is None:
        _, mean = vectors.fold(block_mean, _merge_means, "Mean")
    else:
        sparse = unit_sparse_rows(sparse) if cosine else sparse
        mean = _sparse_mean(sparse)
    if not np.isfinite(mean).all():
        vectors.require_finite()
    centring = Centring(mean, unit_rows=cosine)
    if not standardize:
        return centring
    if sparse is None:
        squares = vectors.fold(lambda block: np.square(centring(block, np.float64)).sum(axis=0), np.add, "Spread")
    else:
        squares = np.bincount(sparse.indices, np.square(sparse.data - mean[sparse.indices]), features)
        squares += (rows - np.bincount(sparse.indices, minlength=features)) * mean**2
    spread = np.sqrt(squares / rows)
    is_rounding = _is_rounding(vectors, mean, spread)
    return Centring(mean, np.where(spread > 0, np.where(is_rounding, np.maximum(np.abs(mean), 1), spread), 1.0), cosine)


def _sparse_mean(matrix: Any) -> Array:
    """Measured from the first row, as for dense blocks."""
    rows, features = matrix.shape
    first = matrix[:1].toarray()[0].astype(np.float64)
    with np.errstate(over="ignore", invalid="ignore"):
        stored = np.bincount(matrix.indices, matrix.data - first[matrix.indices], features)
        return first + (stored - (rows - np.bincount(matrix.indices, minlength=features)) * first) / rows


def _is_rounding(vectors: Vectors, mean: Array, spread: Array) -> Array:
    """Which columns are constant but for rounding, such as a sum of shares. Scaling would blow that up to a feature."""
    size = np.abs(mean)
    if not np.any((spread > 0) & (spread < np.maximum(1e-3 * size, 1e-6))):
        return np.zeros(len(mean), bool)
    block = next(vectors.take(np.arange(min(vectors.shape[0], _SAMPLE_ROWS))).blocks())
    if block.dtype.kind != "f":
        return np.zeros(len(mean), bool)
    found = spread <= {2: 0.5, 4: 4}.get(block.itemsize, 16) * np.finfo(block.dtype).eps * size
    # Whole numbers are exact, however large.
    found &= spread < 0.1
    is_small = (spread <= 4 * np.finfo(np.float32).eps * size) | (
        np.maximum(size, spread) < 1e-6 * min(spread.max(), 1)
    )
    for column in np.flatnonzero(is_small & ~found & (spread > 0) & (spread < 1e-3)):
        # Rounded in a narrower type, or what a subtraction left: a few values, a step or so apart.
        values = np.unique(block[:, column].astype(np.float64))
        if 1 < len(values) <= min(len(block) / 4, 32):
            step = np.diff(values).min()
            # Steps of rounding are powers of two, unless the values have been through text.
            is_last_bit = np.frexp(step)[0] == 0.5 or size[column] > 100 * spread[column]
            found[column] = is_last_bit and np.ptp(values) <= 64 * step
    return found


def require_float32_range(spread: float) -> None:
    if not 1 / MAX_MAGNITUDE < spread < MAX_MAGNITUDE:
        raise InputError(
            f"The vectors vary by about {spread:.0e}, outside the {1 / MAX_MAGNITUDE:.0e} to {MAX_MAGNITUDE:.0e} "
            "that TensorBoard's float32 can hold. Rescale them, or use --standardize."
        )


def _merge_means(left: tuple[int, Array], right: tuple[int, Array]) -> tuple[int, Array]:
    count = left[0] + right[0]
    with np.errstate(invalid="ignore"):
        return count, left[1] + (right[1] - left[1]) * (right[0] / count)


def _aligned_empty(shape: tuple[int, ...], dtype: np.dtype) -> Array:
    """TensorFlow can borrow only an array that starts on a 64-byte boundary."""
    size = int(np.prod(shape)) * dtype.itemsize
    memory = np.empty(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
