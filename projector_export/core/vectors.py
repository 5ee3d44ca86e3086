"""A matrix as blocks of rows that can be read again, so that no stage needs all of it in memory."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .progress import progress_bar
from .threads import CORES, ordered_map

Array = NDArray[Any]
Rows = NDArray[np.intp]
T = TypeVar("T")

# 12 MB of float32: small enough for the allocator to reuse, large enough for efficient products.
BLOCK_VALUES = 3_200_000
# Each worker holds a block and its statistics, and the libraries have threads of their own.
BLOCK_WORKERS = min(CORES, 4)


def rows_per_block(features: int) -> int:
    return max(1, BLOCK_VALUES // max(features, 1))


class Vectors(ABC):
    """A (rows, features) matrix. A source sets `shape` and implements `pieces`."""

    shape: tuple[int, int]
    # False when the rows live on other machines, and only `fold` leaves them there.
    local = True
    # SciPy's compressed rows, where they are too wide to treat as dense.
    sparse: Any = None

    @abstractmethod
    def pieces(self) -> Iterator[Array]:
        """Every row in order, as 2-D arrays of any length and any of NumPy's own real types.

        Each call starts again and gives the same values. Callers do not write to the arrays.
        """

    def blocks(self) -> Iterator[Array]:
        """The rows in blocks of one size, so that results do not depend on how the source is cut up."""
        return even_blocks(self.pieces(), rows_per_block(self.shape[1]))

    def fold(self, summarise: Callable[[Array], T], merge: Callable[[T, T], T], description: str) -> T:
        """Summarise each block, and merge the summaries in order."""
        with progress_bar(description, self.shape[0]) as bar:

            def counted(block: Array) -> T:
                bar.update(len(block))
                return summarise(block)

            return reduce(merge, ordered_map(counted, self.blocks(), BLOCK_WORKERS))

    def take(self, rows: Rows) -> "Vectors":
        """The given rows, which are distinct and ascending."""
        return self if len(rows) == self.shape[0] else _Selection(self, rows)

    def bad_rows(self) -> Rows:
        """The rows that hold NaN or infinity."""
        bad = self.fold(lambda block: [~np.isfinite(block).all(axis=1)], list.__add__, "Checking")
        return np.flatnonzero(np.concatenate(bad))

    def require_finite(self) -> None:
        """Costs a pass, so stages call it only after meeting a result that is not finite."""
        bad = self.bad_rows()
        if len(bad):
            others = f" (as do {len(bad) - 1:,} later rows)" if len(bad) > 1 else ""
            raise InputError(
                f"Row {bad[0]} of the vectors, counting from 0, holds NaN or infinity{others}. "
                "Fix the data, or leave such rows out with --drop-bad-rows."
            )


class ArrayVectors(Vectors):
    """An array, or anything that gives one when indexed by rows. Axes after the first are flattened."""

    def __init__(self, array: Array, *, divisor: float | None = None) -> None:
        """`divisor` scales pixels: 255 brings 8-bit images to 0..1."""
        self.array = array
        self.divisor = divisor
        self.shape = (len(array), int(np.prod(array.shape[1:])))

    def pieces(self) -> Iterator[Array]:
        step = rows_per_block(self.shape[1])
        return (self._rows(slice(start, start + step)) for start in range(0, self.shape[0], step))

    def take(self, rows: Rows) -> Vectors:
        if len(rows) == self.shape[0]:
            return self
        step = rows_per_block(self.shape[1])
        parts = [rows[start : start + step] for start in range(0, len(rows), step)]
        return StreamedVectors((len(rows), self.shape[1]), lambda: map(self._rows, parts))

    def _rows(self, rows: slice | Rows) -> Array:
        piece = np.asarray(self.array[rows]).reshape(-1, self.shape[1])
        return piece if self.divisor is None else np.divide(piece, self.divisor, dtype=np.float32)


class StreamedVectors(Vectors):
    """Vectors whose pieces come from calling `read` again for each pass."""

    def __init__(self, shape: tuple[int, int], read: Callable[[], Iterable[Array]]) -> None:
        self.shape = shape
        self.read = read

    def pieces(self) -> Iterator[Array]:
        return iter(self.read())


def stacked(pieces: list[Array]) -> Vectors:
    """Joining the pieces into one array would double the memory for nothing."""
    return StreamedVectors((sum(map(len, pieces)), pieces[0].shape[1]), lambda: pieces)


class _Selection(Vectors):
    def __init__(self, source: Vectors, rows: Rows) -> None:
        self.source = source
        self.rows = rows
        self.shape = (len(rows), source.shape[1])

    def pieces(self) -> Iterator[Array]:
        start = 0
        for piece in self.source.pieces():
            first, last = np.searchsorted(self.rows, [start, start + len(piece)])
            yield piece[self.rows[first:last] - start]
            start += len(piece)


def even_blocks(pieces: Iterable[Array], size: int) -> Iterator[Array]:
    """Cut and join `pieces` into blocks of `size` rows; the last may be shorter."""
    held: list[Array] = []
    missing = size
    for piece in pieces:
        while len(piece):
            held.append(piece[:missing])
            piece = piece[missing:]
            missing -= len(held[-1])
            if not missing:
                yield _joined(held)
                held, missing = [], size
    if held:
        yield _joined(held)


def _joined(parts: list[Array]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def unit_rows(block: Array) -> Array:
    """Each row scaled to length one, in float64. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", block, block, dtype=np.float64))
    with np.errstate(invalid="ignore"):  # Infinity becomes NaN, and is reported with its row later.
        return block / np.where(lengths == 0, 1, lengths)[:, None]
