"""Label columns as classes: which column is one, and a sample that is fair to them."""

from dataclasses import dataclass

import numpy as np

from .columns import Columns
from .errors import InputError
from .vectors import Array, Rows

_USUAL_NAMES = ("label", "labels", "class", "category", "target", "y")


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

    @property
    def labelled(self) -> Array:
        """Whether each row has a label at all."""
        return np.array([value not in (None, "") and value == value for value in self.values.tolist()])[self.codes]


def as_classes(column: Array) -> Classes | None:
    """The column's classes, if its values repeat as classes do and are not measurements."""
    if column.dtype.kind == "f" and not np.array_equal(column, column.round(), equal_nan=True):
        return None
    classes = Classes.of(column)
    return classes if 2 <= len(classes.values) <= (len(column) + 1) // 2 else None


def choose_class_column(labels: Columns, requested: str | None) -> str | None:
    if requested is None:
        usual_first = sorted(labels, key=lambda name: name.lower() not in _USUAL_NAMES)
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
