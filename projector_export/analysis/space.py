"""The shown points in the original space, and the distances between them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ..core.threads import ordered_map, slices
from ..core.vectors import BLOCK_WORKERS, Array, Rows, Vectors, rows_per_block
from ..pca.centring import Centring, require_float32_range
from .pixels import as_bytes

# Up to this many points, all arithmetic is float64.
SMALL = 2000
# The largest value, in `unit`s. Squares then stay in float32's range, beside rows that are 10³⁰ times shorter too.
_LARGEST = 1e15
_SAMPLE = 1001
# Gathered rows stay in the processor's cache.
_GATHERED_VALUES = 150_000


class Space:
    """Shifted and scaled points. Distances are Euclidean, and in multiples of `unit`."""

    def __init__(self, vectors: Vectors, centring: Centring, dtype: DTypeLike) -> None:
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        # Under the cosine metric, a row of zeros has no direction.
        self.zero = np.zeros(vectors.shape[0], bool)
        if not centring.unit_rows and centring.scale is None and (pixels := as_bytes(vectors)):
            self.points, self.unit = pixels
        else:
            self.points = np.empty(vectors.shape, dtype)
            self.unit = self._fill(vectors, centring)
        squares = ordered_map(lambda part: np.vecdot(rows := self.rows(part), rows), self._blocks())
        self.squares = np.concatenate(list(squares))

    def __len__(self) -> int:
        return len(self.points)

    @property
    def epsilon(self) -> float:
        return float(np.finfo(self.dtype).eps)

    def rows(self, rows: Rows | slice) -> Array:
        return self.points[rows].astype(self.dtype, copy=False)

    def squared_distances(self, rows: Rows | slice, columns: Rows | slice) -> Array:
        """From each of `rows` to each of `columns`, by a product whose rounding grows with the points' lengths."""
        products = (self.rows(rows) * -2) @ self.rows(columns).T
        products += self.squares[columns]
        products += self.squares[rows, None]
        return products

    def exact_squares(self, points: Rows, others: Array) -> Array:
        """From each of m points to each of its (m, k) others, by subtraction."""
        squares = np.empty(others.shape, np.float32)
        for part in slices(len(points), max(_GATHERED_VALUES // max(others.shape[1] * self.points.shape[1], 1), 1)):
            offsets = self.points.take(others[part], axis=0).astype(self.dtype, copy=False)
            offsets -= self.rows(points[part])[:, None]
            squares[part] = np.vecdot(offsets, offsets)
        return squares

    def fingerprints(self) -> Array:
        """A 64-bit number for each point, which identical points share."""
        width = self.points.shape[1] * self.points.itemsize
        word = np.uint8 if width % 4 else np.uint32
        factors = np.random.default_rng(0).integers(2**64, size=width // word().itemsize, dtype=np.uint64)

        def of_block(block: slice) -> Array:
            words: Array = self.points[block].view(word)
            # A difference in the high bits alone, such as a sign, would mostly overflow.
            return np.einsum("ij,j->i", words if word is np.uint8 else words ^ (words >> 16), factors)

        return np.concatenate(list(ordered_map(of_block, self._blocks(), BLOCK_WORKERS)))

    def keep(self, rows: Rows) -> None:
        """Drop all but these ascending rows."""
        if len(rows) == len(self):
            return
        self.squares, self.zero = self.squares[rows], self.zero[rows]
        for part in slices(len(rows), rows_per_block(self.points.shape[1])):
            self.points[part] = self.points[rows[part]]
        self.points = self.points[: len(rows)]

    def projected(self, axes: Array, origin: Array | None = None) -> "Space":
        """The points' coordinates along orthonormal columns, about `origin` or else a typical point."""
        typical = self.rows(slice(None, None, len(self) // _SAMPLE + 1)) if origin is None else origin[None]
        centre = np.median(typical @ axes, axis=0)
        sketch = Space.__new__(Space)
        sketch.dtype, sketch.unit, sketch.zero = self.dtype, self.unit, self.zero
        sketch.points = np.empty((len(self), axes.shape[1]), self.dtype)
        sketch.squares = np.empty(len(self), self.dtype)

        def project(part: slice) -> None:
            points = np.subtract(self.rows(part) @ axes, centre, out=sketch.points[part])
            sketch.squares[part] = np.vecdot(points, points)

        list(ordered_map(project, self._blocks()))
        return sketch

    def _blocks(self) -> list[slice]:
        return list(slices(len(self), max(rows_per_block(self.points.shape[1]) // 8, 64)))

    def _fill(self, vectors: Vectors, centring: Centring) -> float:
        """Centre on the median, since one huge cell takes the mean far from every other row."""
        first = next(vectors.blocks())
        raw = Centring(np.zeros(1), None, centring.unit_rows)(first[:: len(first) // _SAMPLE + 1], np.float64)
        middle = np.partition(raw, len(raw) // 2, axis=0)[len(raw) // 2]
        # Cosine ignores the features' scales.
        shift = Centring(middle, None if centring.unit_rows else centring.scale, centring.unit_rows)

        def fill(task: tuple[slice, Array]) -> float:
            part, block = task
            points = np.add(shift(block, self.dtype), 0.0, out=self.points[part])  # Adding zero turns -0.0 into 0.0.
            if centring.unit_rows:
                self.zero[part] = ~block.any(axis=1)
            return np.maximum(points.max(), -points.min())

        tasks = zip(slices(len(self), rows_per_block(vectors.shape[1])), vectors.blocks(), strict=True)
        largest = float(np.max(list(ordered_map(fill, tasks, BLOCK_WORKERS))))
        if not np.isfinite(largest):
            vectors.require_finite()
        if largest and not 1e-36 < largest < 1e36:
            require_float32_range(largest)
        # A power of two costs no digits. It takes two steps, since it may itself be out of float32's range.
        half = 2.0 ** round(np.log2(_LARGEST / (largest or _LARGEST)) / 2)
        for block_of_rows in self._blocks():
            self.points[block_of_rows] *= half
            self.points[block_of_rows] *= half
        return half**-2
