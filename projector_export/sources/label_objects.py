"""Labels held in a Python object or an array, as columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..core.columns import Columns
from ..core.errors import InputError
from .arrays import library_of, to_numpy
from .columns import label_column, named_columns
from .limits import MAX_TABLE_COLUMNS
from .tables.in_memory import columns_of


def object_labels(labels: Any) -> Columns:
    if (table := columns_of(labels)) is not None:
        return {name: label_column(column) for name, column in table.items()}
    if library_of(labels) in ("pandas", "polars", "pyarrow"):
        return named_columns([label_column(labels)], [getattr(labels, "name", None) or "label"])
    if hasattr(labels, "shape"):
        return _array_labels(to_numpy(labels))
    if not isinstance(labels, Iterable) or isinstance(labels, set | frozenset | bytes):
        raise InputError(
            f"The labels are a {type(labels).__name__}. Give a list, an array, a dict of columns, "
            "a data frame or a path, with one label for each vector, in order."
        )
    items = list(labels)
    if all(isinstance(item, list | tuple) for item in items) and len(set(map(len, items))) == 1:
        return named_columns([label_column(column) for column in zip(*items, strict=True)])
    return {"label": label_column(items)}


def _array_labels(array: Any) -> Columns:
    if array.ndim == 1:
        return {"label": label_column(array)}
    if array.ndim != 2 or array.shape[1] > MAX_TABLE_COLUMNS:
        raise InputError(f"The labels have shape {array.shape}. Give one value, or a few, for each vector.")
    is_binary = array.dtype.kind in "buif" and array.shape[1] > 1 and np.isin(array, (0, 1)).all()
    if is_binary and (array.sum(axis=1) == 1).all():
        return {"label": array.argmax(axis=1)}
    return named_columns([label_column(column) for column in array.T])
