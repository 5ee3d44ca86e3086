"""One column of labels, from whatever holds it, with every value kept as it was."""

import json
import math
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..core.columns import Columns, from_arrow, objects, row_count
from ..core.errors import InputError
from ..core.vectors import Array
from .arrays import library_of, to_numpy
from .limits import FREE_EXPANSION_BYTES, MAX_EXPANSION

# What the browser's numbers hold exactly.
EXACT_DIGITS = 15
_PLAIN_INTEGER = re.compile(rf"0|-?[1-9][0-9]{{0,{EXACT_DIGITS - 1}}}")
_NUMPY_TYPES = {bool: np.bool_, int: np.int64, float: np.float64}


def label_column(values: Any) -> Array:
    """`values` in the form that `Columns` describes."""
    library = library_of(values)
    if library in ("pyarrow", "polars"):
        return _from_arrow(values.to_arrow() if library == "polars" else values)
    if library == "pandas" and not (isinstance(values.dtype, np.dtype) and values.dtype.kind in "buif"):
        return _from_items(np.where(values.isna(), np.array(None), np.asarray(values.astype(object))))
    if not hasattr(values, "shape"):
        return _from_items(values)
    array = to_numpy(values)
    if array.ndim == 1 and array.dtype.kind in "buif":
        return array.astype(array.dtype.newbyteorder("="))
    return _from_items((array.astype(str) if array.dtype.kind in "mM" else array).tolist())


def _from_items(items: Iterable[Any]) -> Array:
    cells = [item if type(item) is str else _cell(item) for item in items]
    types = set(map(type, cells))
    if len(types) == 1 and (dtype := _NUMPY_TYPES.get(types.pop())):
        try:
            return np.array(cells, dtype)
        except OverflowError:
            pass
    return objects([None if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells])


def _cell(item: Any) -> Any:
    if item is None or type(item) in _NUMPY_TYPES:
        return item
    if isinstance(item, bytes):
        return item.decode(errors="backslashreplace")
    if isinstance(item, list | tuple | dict):
        return json.dumps(item, ensure_ascii=False, default=str, skipkeys=True)
    if hasattr(item, "shape") and not isinstance(item, np.datetime64 | np.longdouble):
        return _cell(to_numpy(item).tolist())
    return str(item)


def _from_arrow(values: Any) -> Array:
    import pyarrow as pa

    kind = values.type
    if pa.types.is_timestamp(kind) or kind in (pa.string(), pa.large_string()):
        return from_arrow(values.cast(pa.large_string()))
    if not values.null_count and (pa.types.is_integer(kind) or pa.types.is_floating(kind)):
        return from_arrow(values)
    return _from_items(values.to_pylist())


def numbers_if_exact(texts: Array, decimal_mark: str = ".") -> Array:
    """A column read from text, as numbers if writing those out gives the same text again."""
    numbers: dict[str | None, int | float | None] = {None: None}
    for text in texts:
        if text not in numbers:
            numbers[text] = _exact_number(text, decimal_mark)
            if numbers[text] is None:
                return texts
    # `1` and `1.0` are different labels.
    if len(set(numbers.values())) < len(numbers):
        return texts
    if float in set(map(type, numbers.values())):
        numbers = {text: None if number is None else float(number) for text, number in numbers.items()}
    return _from_items(map(numbers.__getitem__, texts))


def _exact_number(text: str, decimal_mark: str) -> int | float | None:
    if _PLAIN_INTEGER.fullmatch(text):
        return int(text)
    try:
        number = float(text.replace(decimal_mark, "."))
    except ValueError:
        return None
    # The second spelling is numpy.savetxt's.
    spellings = [spelling.replace(".", decimal_mark) for spelling in (repr(number), f"{number:.18e}")]
    return number if math.isfinite(number) and text in spellings else None


def distinct_names(names: Iterable[object]) -> list[str]:
    """Column names as text. A blank one becomes `column_N`, counting from 1, and a repeat gets a number."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        text = ("" if name is None else str(name).strip()) or f"column_{position}"
        while text in taken:
            text = f"{text}_{position}"
        taken[text] = None
    return list(taken)


def named_columns(columns: Sequence[Array], names: Sequence[object] | None = None) -> Columns:
    if names is None:
        names = ["label"] if len(columns) == 1 else [None] * len(columns)
    return dict(zip(distinct_names(names), columns, strict=True))


def is_one_value(fields: Container[str]) -> bool:
    """Whether a record is a sparse vector, and so is not to be taken apart."""
    return "indices" in fields and "values" in fields


def _is_one_record(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 1 and isinstance(value[0], Mapping)


def record_columns(records: Sequence[Mapping[Any, Any]], origin: object = "the list") -> dict[str, list[Any]]:
    """Rows as columns. A nested field is named `outer.inner`."""
    columns: dict[str, list[Any]] = {}
    keys = dict.fromkeys(key for record in records for key in record)
    if len(keys) * len(records) > max(FREE_EXPANSION_BYTES // 8, MAX_EXPANSION * sum(map(len, records))):
        raise InputError(
            f"The {len(records):,} records in {origin} have {len(keys):,} different fields, so they are no table. "
            "Give every record the same fields."
        )
    for key in keys:
        values = [record.get(key) for record in records]
        # An API's answer to one input is a list of one record.
        if all(value is None or _is_one_record(value) for value in values):
            values = [value and value[0] for value in values]
        are_records = all(value is None or isinstance(value, Mapping) for value in values) and any(values)
        if are_records and not any(is_one_value(value or ()) for value in values):
            nested = record_columns([value or {} for value in values], origin)
            columns |= {f"{key}.{inner}": column for inner, column in nested.items()}
        else:
            columns[str(key)] = values
    return columns


def joined_columns(parts: Sequence[Columns]) -> Columns:
    """The labels of several files, end to end. A column that a file lacks is missing in its rows."""
    if len(parts) == 1:
        return parts[0]
    joined = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        pieces = [part[name] if name in part else np.full(row_count(part), None) for part in parts]
        kinds = {piece.dtype.kind for piece in pieces}
        if len(kinds) > 1:
            # A column can pass for numbers in one text file and not in the next.
            has_text = any(isinstance(piece[0], str) for piece in pieces if len(piece))
            pieces = [(p.astype(str) if has_text and p.dtype != object else p).astype(object) for p in pieces]
        joined[name] = np.concatenate(pieces)
    return joined
