"""Each new item's nearest known items, exactly. The known items are streamed, so they may be many."""

from functools import partial

import numpy as np

from ..core.progress import progress_bar
from ..core.threads import ordered_map
from ..core.vectors import Array, Vectors, even_blocks, rows_per_block
from ..pca.centring import Centring
from .blas import one_blas_thread
from .graph import Graph
from .sparse_space import nearest_known_sparse

_TILE = 1024
# A float32 product is off by less than this share of the two squared lengths.
_ROUNDING = np.float32(2e-5)


@one_blas_thread()
def nearest_known(new: Vectors, known: Vectors, centring: Centring, count: int) -> Graph:
    """Indices are points of `known`. Distances are Euclidean, between the centred rows."""
    if new.sparse is not None or known.sparse is not None:
        return nearest_known_sparse(new, known, centring, count)
    if centring.unit_rows:
        centring = Centring(centring.mean, unit_rows=True)  # Cosine ignores the features' scales.
    points = np.concatenate([centring(block, np.result_type(block, np.float32)) for block in new.blocks()])
    # Products only shortlist. They round least near the middle of the points, and in a unit of their size.
    sample = points[:: len(points) // _TILE + 1].astype(np.float64)
    middle = np.median(sample, axis=0)
    unit = float(np.median(np.abs(sample - middle).max(axis=1))) or float(np.abs(middle).max()) or 1.0
    indices = np.zeros((len(points), count), np.int32)
    squares = np.full((len(points), count), np.inf)

    def rough(rows: Array) -> tuple[Array, Array]:
        moved = np.clip((rows - middle) / unit, -1e15, 1e15).astype(np.float32)
        return moved, np.einsum("ij,ij->i", moved, moved)

    moved_parts = [rough(points[start : start + _TILE]) for start in range(0, len(points), _TILE)]

    def improve(others: Array, numbers: Array, moved_others: tuple[Array, Array], tile: int) -> None:
        part = slice(tile * _TILE, (tile + 1) * _TILE)
        rows, columns = _shortlist(*moved_parts[tile], *moved_others, squares[part, -1] / unit / unit, count)
        measured = _squared_distances(points[part], rows, others, columns)
        _merge(indices[part], squares[part], rows, numbers[columns], measured)

    first = 0
    with progress_bar("Nearest known items", known.shape[0], " items") as bar:
        for block in even_blocks(known.pieces(), max(min(4 * _TILE, 4 * rows_per_block(known.shape[1])), 2 * count)):
            # A row of zeros has no direction, so under the cosine it is near nothing.
            usable = np.flatnonzero(block.any(axis=1)) if centring.unit_rows else np.arange(len(block))
            others = centring(block[usable], points.dtype)
            list(ordered_map(partial(improve, others, first + usable, rough(others)), range(len(moved_parts))))
            first += len(block)
            bar.update(len(block))
    found = int(np.isfinite(squares).sum(axis=1).min())
    return Graph(indices[:, :found], np.sqrt(squares[:, :found]).astype(np.float32))


def _shortlist(
    points: Array, lengths: Array, others: Array, other_lengths: Array, bounds: Array, count: int
) -> tuple[Array, Array]:
    """The pairs that rounding cannot rule out from beating the point's bound. All lengths are squared."""
    # The least that each squared distance can be, less the point's own term.
    least = points @ (-2 * others).T
    least += other_lengths * (1 - _ROUNDING)
    limits = np.where(bounds > 0, bounds - lengths * (1 - _ROUNDING), -np.inf)
    if np.isinf(bounds).any() and len(others) > count:
        most = least + 2 * _ROUNDING * other_lengths
        most.partition(count - 1, axis=1)
        limits = np.minimum(limits, most[:, count - 1] + 2 * _ROUNDING * lengths)
    return np.divmod(np.flatnonzero(least <= limits.astype(np.float32)[:, None]), max(len(others), 1))


def _squared_distances(points: Array, rows: Array, others: Array, columns: Array) -> Array:
    """By subtraction, so that a copy is at distance zero."""
    squares = np.empty(len(rows))
    step = max(2**17 // points.shape[1], 1)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        offsets = np.subtract(points[rows[part]], others[columns[part]], dtype=np.float64)
        squares[part] = np.einsum("ij,ij->i", offsets, offsets)
    return squares


def _merge(indices: Array, squares: Array, rows: Array, found: Array, measured: Array) -> None:
    """Keep each row's nearest, in place. Of equally near points, the earlier wins."""
    better = measured < squares[rows, -1]
    changed, owners = np.unique(rows[better], return_inverse=True)
    count = indices.shape[1]
    owners = np.concatenate([np.repeat(np.arange(len(changed)), count), owners])
    values = np.concatenate([squares[changed].ravel(), measured[better]])
    order = np.lexsort((values, owners))
    kept = order[np.searchsorted(owners[order], np.arange(len(changed)))[:, None] + np.arange(count)]
    indices[changed] = np.concatenate([indices[changed].ravel(), found[better]])[kept]
    squares[changed] = values[kept]
