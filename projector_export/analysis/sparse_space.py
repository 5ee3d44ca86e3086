"""Distances between sparse rows, which are never made dense."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array, vstack

from ..core.sparse import SparseVectors, row_hashes, row_squares, with_values
from ..core.threads import ordered_map, slices
from ..core.vectors import Array, Rows, Vectors
from ..pca.centring import Centring, require_float32_range
from ..pca.sparse import Centred
from .graph import Graph
from .space import Space

# A sparse product costs the square of each column's count. Above this share of the rows, a dense one is faster.
_COMMON_SHARE = 0.03
_MAX_COMMON = 512
_SKETCH_WIDTH = 128
_GATHERED_VALUES = 1_000_000
_TILE = 1024


class SparseSpace(Space):
    """Its distances are the true ones. Its `points` are only a sketch along the main axes."""

    def __init__(self, vectors: Vectors, centring: Centring, dtype: DTypeLike) -> None:
        self.dtype = np.dtype(dtype)
        self.zero = (row_squares(vectors.sparse) == 0) & centring.unit_rows
        # Cosine ignores the features' scales. The offset that is left over moves no point from another.
        shift = Centring(centring.mean, unit_rows=True) if centring.unit_rows else centring
        matrix = Centred.of(vectors.sparse, shift).matrix
        self.unit = float(np.abs(matrix.data).max(initial=0)) or 1.0
        if not np.isfinite(self.unit):
            vectors.require_finite()
            require_float32_range(self.unit)
        self._hold(with_values(matrix, (matrix.data / self.unit).astype(dtype)))
        self.points = _sketch(self.matrix)

    def _hold(self, matrix: Any) -> None:
        counts = np.bincount(matrix.indices, minlength=matrix.shape[1])
        common = np.argsort(-counts, kind="stable")[:_MAX_COMMON]
        common = common[counts[common] > _COMMON_SHARE * matrix.shape[0]]
        counts[common] = 0
        self.matrix, self.squares = matrix, row_squares(matrix).astype(self.dtype)
        self.common, self.rare = matrix[:, common].toarray(), matrix[:, np.flatnonzero(counts)]

    def squared_distances(self, rows: Rows | slice, columns: Rows | slice) -> Array:
        products = (self.rare[rows] @ self.rare[columns].T).toarray()
        products += self.common[rows] @ self.common[columns].T
        products *= -2
        products += self.squares[columns]
        products += self.squares[rows, None]
        return products

    def exact_squares(self, points: Rows, others: Array) -> Array:
        squares = np.empty(others.shape, np.float32)
        values = others.shape[1] * self.matrix.nnz // len(self) + 1
        for part in slices(len(points), _GATHERED_VALUES // values + 1):
            offsets = self.matrix[others[part].ravel()] - self.matrix[np.repeat(points[part], others.shape[1])]
            squares[part] = row_squares(offsets).reshape(squares[part].shape)
        return squares

    def fingerprints(self) -> Array:
        factors = np.random.default_rng(0).integers(2**64, size=self.matrix.shape[1], dtype=np.uint64) | np.uint64(1)
        words = np.add(self.matrix.data, 0, dtype=np.float64).view(np.uint64)
        return row_hashes(self.matrix, words ^ (words >> 32), factors)

    def keep(self, rows: Rows) -> None:
        if len(rows) < len(self):
            self.points, self.zero = self.points[rows], self.zero[rows]
            self._hold(self.matrix[rows])


def _sketch(matrix: Any) -> Array:
    """The centred rows along roughly their main axes, from subspace iteration."""
    width = min(_SKETCH_WIDTH, matrix.shape[0])
    points = np.random.default_rng(0).standard_normal((matrix.shape[0], width), matrix.dtype)
    for _ in range(2):
        axes = matrix.T @ (points - points.mean(axis=0))
        values, rotation = np.linalg.eigh((axes.T @ axes).astype(np.float64))
        lengths = np.sqrt(np.where(values > 1e-6 * values[-1], values, np.inf))
        points = matrix @ (axes @ (rotation / lengths).astype(matrix.dtype))
    return points - points.mean(axis=0)


def nearest_known_sparse(new: Vectors, known: Vectors, centring: Centring, count: int) -> Graph:
    """Like `nearest_known`, where either side is sparse."""
    sides = [
        vstack(list(map(csr_array, side.blocks()))) if side.sparse is None else side.sparse for side in (new, known)
    ]
    space, size = SparseSpace(SparseVectors(vstack(sides, "csr")), centring, np.float64), new.shape[0]
    usable = size + np.flatnonzero(~space.zero[size:])
    count = min(count, len(usable))

    def search(part: slice) -> tuple[Array, Array]:
        points = np.arange(size)[part]
        best, squares = np.empty((len(points), 0), np.intp), np.empty((len(points), 0))
        for others in (usable[tile] for tile in slices(len(usable), 8 * _TILE)):
            best = np.hstack([best, np.broadcast_to(others, (len(points), len(others)))])
            squares = np.hstack([squares, space.squared_distances(points, others)])
            kept = np.argpartition(squares, count - 1, axis=1)[:, :count]
            best, squares = np.take_along_axis(best, kept, axis=1), np.take_along_axis(squares, kept, axis=1)
        squares = space.exact_squares(points, best)
        order = np.lexsort((best, squares), axis=1)
        return np.take_along_axis(best, order, axis=1), np.take_along_axis(squares, order, axis=1)

    indices, squares = map(np.concatenate, zip(*ordered_map(search, slices(size, _TILE // 2)), strict=True))
    return Graph((indices - size).astype(np.int32), np.sqrt(squares) * np.float32(space.unit))
