"""A Dask array, summarised where its chunks live."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from ..core.vectors import Array, ArrayVectors, Rows, Vectors

T = TypeVar("T")

# Summaries are merged in a tree, so no worker holds more than this many at once.
_FAN_IN = 8


class DaskVectors(Vectors):
    local = False

    def __init__(self, array: Any, *, divisor: float | None = None) -> None:
        if np.isnan(array.shape).any():
            array = array.compute_chunk_sizes()
        # Block statistics need whole rows.
        self.array = array.rechunk(dict.fromkeys(range(1, array.ndim), -1))
        self.divisor = divisor
        self.shape = (int(array.shape[0]), int(np.prod(array.shape[1:])))

    def pieces(self) -> Iterator[Array]:
        return ArrayVectors(self.array.compute(), divisor=self.divisor).pieces()

    def fold(self, summarise: Callable[[Array], T], merge: Callable[[T, T], T], description: str) -> T:
        from dask.delayed import delayed

        chunks = zip(self.array.to_delayed().ravel(), self.array.chunks[0], strict=True)
        parts = [delayed(_fold_chunk)(chunk, self.divisor, summarise, merge) for chunk, rows in chunks if rows]
        while len(parts) > 1:
            parts = [delayed(reduce)(merge, parts[i : i + _FAN_IN]) for i in range(0, len(parts), _FAN_IN)]
        return parts[0].compute()

    def take(self, rows: Rows) -> Vectors:
        return self if len(rows) == self.shape[0] else DaskVectors(self.array[rows], divisor=self.divisor)


def _fold_chunk(chunk: Array, divisor: float | None, summarise: Callable[[Array], T], merge: Callable[[T, T], T]) -> T:
    return reduce(merge, map(summarise, ArrayVectors(chunk, divisor=divisor).blocks()))
