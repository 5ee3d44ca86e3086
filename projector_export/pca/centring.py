"""What is done to each row before the SVD, and the passes that measure it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from ..core.errors import InputError
from ..core.vectors import Array, Vectors, unit_rows

# The viewer and the checkpoint hold float32, which ends near 3e38.
MAX_MAGNITUDE = 1e30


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

    _, mean = vectors.fold(block_mean, _merge_means, "Mean")
    if not np.isfinite(mean).all():
        vectors.require_finite()
    centring = Centring(mean, unit_rows=cosine)
    if not standardize:
        return centring
    squares = vectors.fold(lambda block: np.square(centring(block, np.float64)).sum(axis=0), np.add, "Spread")
    return Centring(mean, np.where(squares > 0, np.sqrt(squares / vectors.shape[0]), 1.0), cosine)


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
