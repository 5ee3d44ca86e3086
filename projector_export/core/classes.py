"""Label columns as classes: which column is one, and a sample that is fair to them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .columns import Columns
from .errors import InputError
from .vectors import Array, Rows

_USUAL_NAMES = ("label", "labels", "class", "category", "target", "y")
# How the column of corrected labels in a run's table begins. Given as labels, it is the class.
CORRECTED = "corrected_"
_NO_LABEL = frozenset({None, "", "nan", "NaN", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null"})
# Fractions are measurements, unless they are as few as star ratings.
_FRACTIONAL_CLASSES = 20
_MINUS_ONE = (-1, "-1", "-1.0")


@dataclass(frozen=True)
class Classes:
    """A column's distinct values, commonest first, and each row's position among them."""

    values: Array
    codes: Rows

    @classmethod
    def of(cls, column: Array) -> "Classes":
        if column.dtype == object:
            seen: dict[object, int] = {}
            column_codes = np.fromiter((seen.setdefault(value, len(seen)) for value in column), np.intp, len(column))
        else:
            column_codes = column
        _, first, codes, counts = np.unique(column_codes, return_index=True, return_inverse=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return cls(column[first[order]], np.argsort(order)[codes])

    @cached_property
    def is_label(self) -> Array:
        """Whether each value names a class, and is not a way to say that there is none.

        -1 says so where the other classes count from 0. So does `NA`, but among codes like it, it may be Namibia.
        """
        values = self.values.tolist()
        known = np.array([value == value and value not in _NO_LABEL for value in values], bool)
        others = [str(value) for value in self.values[known].tolist() if value not in (*_MINUS_ONE, "NA")]
        unlabelled: tuple[object, ...] = ()
        if {"0", "0.0"} & set(others) and all(text.removesuffix(".0").isdecimal() for text in others):
            # -1, 0 and 1 alone are the usual code for negative, neutral and positive, unless -1 outnumbers the rest.
            is_scale = {text.removesuffix(".0") for text in others} == {"0", "1"} and not self._mostly(_MINUS_ONE)
            unlabelled += () if is_scale else _MINUS_ONE
        if not any(len(text) == 2 and text.isalpha() and text.isupper() for text in others):
            unlabelled += ("NA",)
        return known & np.array([value not in unlabelled for value in values], bool)

    @property
    def labelled(self) -> Array:
        """Whether each row has a label at all."""
        return self.is_label[self.codes]

    def _mostly(self, values: tuple[object, ...]) -> bool:
        return self.values[0] in values and np.mean(self.codes == 0) > 0.5


def as_classes(column: Array) -> Classes | None:
    """The column's classes, if its values repeat as classes do and are not measurements."""
    if column.dtype.kind == "f" and not np.array_equal(column, column.round(), equal_nan=True):
        distinct = len(np.unique(column))
        if distinct > min(_FRACTIONAL_CLASSES, len(column) / 5):
            return None
    classes = Classes.of(column)
    return classes if 2 <= len(classes.values) <= (len(column) + 1) // 2 else None


def choose_class_column(labels: Columns, requested: str | None) -> str | None:
    if requested is None:
        usual_first = sorted(
            labels, key=lambda name: (not name.startswith(CORRECTED), name.lower() not in _USUAL_NAMES)
        )
        return next((name for name in usual_first if as_classes(labels[name])), None)
    if requested not in labels:
        raise InputError(f"--class-column is {requested!r}, but the label columns are: {', '.join(labels) or 'none'}.")
    return requested


def fair_sample(size: int, count: int, column: Array | None, seed: int) -> Rows:
    """`count` ascending rows that keep the column's class proportions and, if there is room, one of each."""
    if size <= count:
        return np.arange(size)
    shuffled = np.random.default_rng(seed).permutation(size)
    if column is None:
        return np.sort(shuffled[:count])
    codes = Classes.of(column).codes
    sizes = np.bincount(codes)
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    place_in_class = np.arange(size) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    # Seats by Sainte-Laguë's rule, after one seat for each class.
    priority = np.where(place_in_class == 0, 0, (place_in_class + 0.5) / np.repeat(sizes, sizes))
    return np.sort(by_class[np.argsort(priority, kind="stable")[:count]])
