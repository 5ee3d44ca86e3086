"""Choose the solver from the shape, and the precision from the spectrum."""

from collections.abc import Callable

import numpy as np
import tensorflow as tf

from ..core.errors import InputError
from ..core.vectors import Array, Vectors
from .centring import Centring, require_float32_range
from .linalg import Tensor, on_cpu, orthonormal
from .matrix import ColumnBlocks, Deflated, Matrix, RowBlocks
from .model import PCA, count_for_share
from .solvers import GramSolver, KrylovSolver, Solver
from .sparse import Centred
from .sparse_solver import SparseSolver

# The squared singular values that are wanted of a solver, and their directions.
Leading = Callable[[Solver], tuple[Array, Tensor]]

# Up to this side, forming the smaller of AᵀA and AAᵀ costs less than the passes of a Krylov method.
MAX_GRAM_SIDE = 2048
# Singular values under this share of the largest are float64's rounding, and are reported as zero.
_ZERO = 1e-14


def fit(vectors: Vectors, centring: Centring, *, count: int, share: float = 0, seed: int = 0) -> PCA:
    """At least `count` components, and as many more as it takes to keep `share` of the variance."""
    rows, features = vectors.shape
    limit = min(rows - 1, features)
    with on_cpu():
        solve = _solve_dense if vectors.sparse is None else _solve_sparse
        total, squares, directions = solve(vectors, centring, lambda s: _enough(s, count, share * s.total, limit), seed)
    return PCA(
        mean=centring.mean,
        components=_fix_signs(directions.numpy().T),
        singular_values=np.sqrt(squares),
        total_squares=max(total, float(squares.sum())),
        n_samples=rows,
        metric="cosine" if centring.unit_rows else "euclidean",
        scale=centring.scale,
    )


def _solve_dense(vectors: Vectors, centring: Centring, leading: Leading, seed: int) -> tuple[float, Array, Tensor]:
    rows, features = vectors.shape
    solver_type = GramSolver if min(rows, features) <= MAX_GRAM_SIDE else KrylovSolver
    # With few features AᵀA is small anyway, and it streams.
    transposed = rows <= MAX_GRAM_SIDE and features > max(rows, 256)
    matrix = ColumnBlocks(vectors, centring) if transposed else RowBlocks(vectors, centring)
    dtype: type = np.float32
    solver: Solver = solver_type(matrix, dtype, seed)
    if not _fits_float32(solver.total, vectors):
        dtype = np.float64
        solver = solver_type(matrix, dtype, seed)
    total = solver.total
    _require_variation(np.sqrt(total / rows), centring)

    squares, directions = leading(solver)
    if squares[-1] < solver.precision.resolution**2 * squares[0]:
        dtype = np.float64
        del solver
        squares, directions = _by_deflation(matrix, solver_type, len(squares), seed)
    if transposed:
        left = tf.cast(directions, dtype)
        directions = orthonormal(tf.concat(matrix.fold(lambda block: [block @ left], dtype), axis=0))
    return total, squares, directions


def _solve_sparse(vectors: Vectors, centring: Centring, leading: Leading, seed: int) -> tuple[float, Array, Tensor]:
    centred = Centred.of(vectors.sparse, centring)
    total = float(centred.row_squares().sum())
    _require_variation(np.sqrt(total / vectors.shape[0]), centring)
    for dtype in (np.float32, np.float64) if _fits_float32(total, vectors) else (np.float64,):
        solver = SparseSolver(centred, total, dtype, seed)
        squares, directions = leading(solver)
        resolved = squares >= solver.precision.resolution**2 * squares[0]
        del solver
        if resolved.all():
            break
    return total, squares * resolved, directions


def _fits_float32(total: float, vectors: Vectors) -> bool:
    """Whether the squares stay in its range."""
    return 1e-20 < total / (vectors.shape[0] * vectors.shape[1]) < 1e20


def _require_variation(spread: float, centring: Centring) -> None:
    if spread <= (_ZERO if centring.unit_rows else 0):
        alike = "points the same way" if centring.unit_rows else "is the same"
        raise InputError(f"Every row {alike}, so there is nothing to reduce. Check that these are the right vectors.")
    require_float32_range(spread)


def _enough(solver: Solver, count: int, wanted_squares: float, limit: int) -> tuple[Array, Tensor]:
    trial = count
    while True:
        squares, directions = solver.top(trial)
        if trial == limit or tf.reduce_sum(squares) >= wanted_squares:
            count = max(count, count_for_share(squares.numpy(), wanted_squares))
            return squares.numpy()[:count], directions[:, :count]
        trial = min(max(2 * trial, 64), limit)


def _by_deflation(
    matrix: Matrix, solver_type: Callable[[Matrix, type, int], Solver], count: int, seed: int
) -> tuple[Array, Tensor]:
    """Squaring A hides its small singular values behind the large. So keep the large, remove them, repeat."""
    squares = np.empty(0)
    found = tf.zeros((matrix.shape[1], 0), tf.float64)
    while len(squares) < count:
        solver = solver_type(Deflated(matrix, found) if len(squares) else matrix, np.float64, seed)
        missing = count - len(squares)
        if len(squares) and solver.total <= _ZERO**2 * squares[0]:
            # The rank is used up: any orthogonal directions will do.
            new, directions = (
                np.zeros(missing),
                np.random.default_rng(seed).normal(size=(matrix.shape[1], missing)),
            )
        else:
            values, directions = solver.top(missing)
            new = values.numpy()[values >= solver.precision.resolution**2 * values[0]]
        squares = np.concatenate([squares, new])
        found = orthonormal(tf.concat([found, directions[:, : len(new)]], axis=1))
    return np.minimum.accumulate(squares), found


def _fix_signs(components: Array) -> Array:
    """Make each component's largest weight positive; of weights within 0.01% of it, the first."""
    sizes = np.abs(components)
    leaders = np.argmax(sizes >= 0.9999 * sizes.max(axis=1, keepdims=True), axis=1)
    return np.multiply(components, np.sign(components[np.arange(len(components)), leaders])[:, None], order="C")
