"""A Python object as a Dataset."""

from collections.abc import Iterator, Mapping, Sized
from statistics import mode
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.vectors import Array
from .arrays import array_dataset, is_dask_array, is_sparse, library_of, sparse_dataset, to_numpy
from .request import Request
from .tables.in_memory import columns_of
from .tf_data import is_tf_dataset, read_tf_dataset


def read_object(source: Any, request: Request) -> Dataset:
    if is_dask_array(source):
        return array_dataset(source)
    if is_sparse(source):
        return sparse_dataset(source)
    if is_tf_dataset(source):
        return read_tf_dataset(source, request)
    if isinstance(source, Iterator):
        source = list(source)
    if library_of(source) == "pyarrow" and hasattr(source, "column_names"):
        from .tables.convert import table_dataset
        from .tables.frames import arrow_table

        return table_dataset(arrow_table(source), request)
    columns = columns_of(source)
    if columns is None and library_of(source) in ("pandas", "polars", "pyarrow") and isinstance(source, Sized):
        columns = {"vector": source}
    if columns is not None:
        from .tables.convert import table_dataset
        from .tables.frames import columns_table

        is_settled = (
            request.vector_columns or request.label_columns or (request.recipe and request.recipe.feature_names)
        )
        if isinstance(source, Mapping) and not is_settled:
            _require_orientation(columns)
        index = list(columns)[: -len(source.columns)] if library_of(source) == "pandas" and source.ndim == 2 else []
        return table_dataset(columns_table(columns, "the table", index=index), request)
    try:
        array = to_numpy(source)
    except ValueError:
        array = _from_rows(source, request)
    if array.ndim == 0:
        raise InputError(
            f"Cannot read vectors from the type {type(source).__name__}. Give an array, a data frame, "
            "a list of rows, a tf.data.Dataset or a path."
        )
    return array_dataset(_from_rows(array, request) if array.dtype == object and len(array) else array)


def _require_orientation(columns: dict[str, Any]) -> None:
    """`{word: vector}` and `{feature: column}` look alike, unless some column is not plain numbers."""
    cells = (_numbers(next(iter(column), None)) for column in columns.values())
    first = [np.nan if cell is None or cell.ndim else float(cell) for cell in cells]
    if len(first) > 1 and np.isfinite(first).all():
        raise InputError(
            "The dict's keys could name the points or the features. For points, pass "
            "list(d.values()) with labels=list(d); for features, pass vector_columns='*' or a data frame."
        )


def _from_rows(source: Any, request: Request) -> Array:
    """For rows that NumPy cannot stack by itself: ragged, missing, or held as objects."""
    rows = [_numbers(row) for row in source]
    shapes = [row.shape for row in rows if row is not None and row.ndim]
    if not shapes:
        raise InputError("The vectors must be rows of numbers. Give text as labels, not as the source.")
    shape = mode(shapes)
    array = np.full((len(rows), *shape), np.nan)
    for position, row in enumerate(rows):
        if row is None:
            request.bad_row("the vectors", position, "is not a row of numbers")
        elif row.shape != shape:
            hint = " (if these are batches, join them first)" if row.ndim > 1 and row.shape[1:] == shape[1:] else ""
            request.bad_row("the vectors", position, f"has shape {row.shape} where the others have {shape}{hint}")
        else:
            array[position] = row
    return array


def _numbers(row: Any) -> Array | None:
    try:
        return to_numpy(row).astype(np.float64)
    except (ValueError, TypeError):
        return None
