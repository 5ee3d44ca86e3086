"""New pictures on the scale of those that a PCA was fitted to, whatever type and shape they come in."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.recipe import Recipe
from ..core.vectors import Array, Rows, Vectors

T = TypeVar("T")


def as_fitted(dataset: Dataset, fitted: Recipe, fitted_spread: float) -> Dataset:
    """`fitted_spread` is the root mean square of the fitted values."""
    own, shapes = dataset.recipe, [dataset.recipe.image_shape, fitted.image_shape]
    if all(shapes) and len({tuple(edge for edge in shape or () if edge > 1) for shape in shapes}) > 1:
        raise InputError(
            f"This PCA was fitted to pictures of shape {fitted.image_shape}, but these have {own.image_shape}. "
            "Give them the same size and order of axes."
        )
    vectors = dataset.vectors
    if fitted.divisor and not own.divisor and _are_unscaled(vectors, fitted.divisor):
        divisor = fitted.divisor
        vectors = _Mapped(vectors, lambda block: np.divide(block, divisor, dtype=np.float32))
    elif own.divisor and not fitted.divisor and fitted_spread > 1:
        factor = own.divisor
        vectors = _Mapped(vectors, lambda block: np.rint(block * factor))
    return replace(dataset, vectors=vectors, recipe=fitted)


def _are_unscaled(vectors: Vectors, white: float) -> bool:
    def describe(block: Array) -> list[tuple[float, float, bool, bool]]:
        finite = np.nan_to_num(block, posinf=0, neginf=0)
        return [(finite.min(), finite.max(), block.dtype.kind in "iu", np.array_equal(finite, np.rint(finite)))]

    lows, highs, integers, whole = zip(*vectors.fold(describe, list.__add__, "Checking"), strict=True)
    low, high = min(lows), max(highs)
    if low >= 0 and high <= white and (all(integers) or high > (1 if all(whole) else white / 8)):
        return True
    # What `inverse_transform` rebuilds overshoots 0..1.
    if low > -0.9 and high < 2:
        return False
    raise InputError(
        f"This PCA was fitted to pixels from 0 to {white:g}, or 0 to 1, but these run from {low:.3g} to {high:.3g}. "
        "Give them as 8-bit numbers."
    )


class _Mapped(Vectors):
    def __init__(self, source: Vectors, change: Callable[[Array], Array]) -> None:
        self.source = source
        self.change = change
        self.shape = source.shape
        self.local = source.local

    def pieces(self) -> Iterator[Array]:
        return map(self.change, self.source.pieces())

    def fold(self, summarise: Callable[[Array], T], merge: Callable[[T, T], T], description: str) -> T:
        change = self.change  # Not `self`: a cluster sends the closure to its workers.
        return self.source.fold(lambda block: summarise(change(block)), merge, description)

    def take(self, rows: Rows) -> Vectors:
        return _Mapped(self.source.take(rows), self.change)
