"""Recognising a table among Python's objects, without importing any table library."""

from collections.abc import Mapping, Sized
from typing import Any

from ...core.errors import InputError
from ...core.messages import listed
from ..arrays import library_of
from ..columns import distinct_names, record_columns


def columns_of(value: Any) -> dict[str, Any] | None:
    """The columns of a data frame, an Arrow table, a dict, records or a structured array; else None."""
    library = library_of(value)
    if library == "pandas" and hasattr(value, "columns"):
        names, columns = list(value.columns), [column for _, column in value.items()]
        # An index of words or ids is a label. One of plain row numbers is not.
        if value.index.name is not None or value.index.dtype.kind not in "iu":
            for level, name in enumerate(value.index.names):
                names.insert(level, name or "index")
                columns.insert(level, value.index.get_level_values(level))
    elif library == "polars" and hasattr(value, "get_columns"):
        names, columns = value.columns, value.get_columns()
    elif library == "pyarrow" and hasattr(value, "column_names"):
        names, columns = value.column_names, value.columns
    elif fields := getattr(getattr(value, "dtype", None), "names", None):
        names, columns = fields, [value[field] for field in fields]
    elif isinstance(value, list | tuple) and value and all(isinstance(item, Mapping) for item in value):
        return columns_of(record_columns(value))
    elif isinstance(value, Mapping):
        names, columns = list(value), list(value.values())
    else:
        return None
    table = dict(zip(distinct_names(names), columns, strict=True))
    for name, column in table.items():
        if not isinstance(column, Sized) or isinstance(column, str | bytes | set | Mapping):
            raise InputError(f"The column {name!r} is a {type(column).__name__}. Give a list, one value a row.")
    if len(set(map(len, columns))) > 1:
        lengths = listed([f"{name} has {len(column):,}" for name, column in table.items()])
        raise InputError(f"The columns differ in length: {lengths}. Give each one value a row.")
    return table
