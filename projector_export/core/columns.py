"""Columns with one value an item, in NumPy's form and in Arrow's."""

from collections.abc import Container, Sequence
from typing import Any

import numpy as np

from .vectors import Array

# Column name to a 1-D array with one value a row. Numbers and booleans have NumPy's own types; any
# other column has dtype object and holds str, int, float, bool, or None for a missing value.
Columns = dict[str, Array]

_SAMPLE_ROWS = 1000
# A larger column is not worth a copy, and so stays read-only.
_COPIED_BYTES = 1 << 26


def objects(items: Sequence[Any]) -> Array:
    return np.fromiter(items, object, len(items))


def row_count(columns: Columns) -> int:
    return len(next(iter(columns.values()), ()))


def free_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def records(columns: Columns) -> list[dict[str, Any]]:
    """One dict of plain Python values a row."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*(c.tolist() for c in columns.values()), strict=True)]


def to_arrow(column: Array) -> Any:
    """A matrix becomes a column of lists. None if Arrow has no type that holds every value as it is."""
    import pyarrow as pa

    if column.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(to_arrow(column.ravel()), column.shape[1])
    if column.dtype != object:
        return pa.array(column.astype(np.float64) if column.dtype == np.longdouble else column)
    kinds = set(map(type, column)) - {type(None)}
    try:
        return None if len(kinds) > 1 else pa.array(column, pa.large_string() if kinds <= {str} else None)
    except (OverflowError, UnicodeError, pa.ArrowException):
        return None


def to_arrow_or_text(column: Array) -> Any:
    """For other programs: a column of mixed types, or of huge integers, becomes text."""
    if (values := to_arrow(column)) is not None:
        return values
    return to_arrow(objects([None if cell is None else str(cell).encode(errors="replace").decode() for cell in column]))


def from_arrow(values: Any) -> Array:
    """The reverse of `to_arrow`. Arrow's own conversion would import pandas."""
    import pyarrow as pa

    chunks = [chunk for chunk in getattr(values, "chunks", [values]) if len(chunk)]
    kind = values.type
    if pa.types.is_fixed_size_list(kind):
        flat = [chunk.values.slice(chunk.offset * kind.list_size, len(chunk) * kind.list_size) for chunk in chunks]
        return from_arrow(pa.chunked_array(flat, kind.value_type)).reshape(-1, kind.list_size)
    if chunks and not values.null_count and (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
        pieces = list(map(np.from_dlpack, chunks))
        return pieces[0] if len(pieces) == 1 and pieces[0].nbytes > _COPIED_BYTES else np.concatenate(pieces)
    if pa.types.is_boolean(kind) and not values.null_count:
        return np.array(values.to_pylist(), bool)
    if len(values) > _SAMPLE_ROWS > 2 * len(set(values[:_SAMPLE_ROWS].to_pylist())):
        # One Python string for each class, not for each row.
        coded = pa.chunked_array(chunks).dictionary_encode(null_encoding="encode").combine_chunks()
        return objects(coded.dictionary.to_pylist())[from_arrow(coded.indices)]
    return objects(values.to_pylist())
