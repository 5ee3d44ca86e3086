"""Tables that are already in memory: data frames, dicts of columns and lists of records."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.dataset import Dataset
from ..arrays import library_of, to_numpy
from ..columns import label_column
from ..files import reading
from ..request import Request
from .convert import spread_sample, table_dataset, table_vectors
from .roles import assign_roles


def columns_dataset(columns: Mapping[str, Any], origin: object, request: Request) -> Dataset:
    with reading(origin, "a table"):
        table = pa.table({name: _to_arrow(column) for name, column in columns.items()})
        roles = assign_roles(spread_sample(table), origin, request)
        # From the originals, which may mix types or hold integers too large for Arrow.
        labels = {name: label_column(columns[name]) for name in roles.labels if request.labelled}
    return table_dataset(table_vectors(table, roles, origin, request), roles, labels)


def _to_arrow(column: Any) -> Any:
    library = library_of(column)
    if library in ("pyarrow", "polars"):
        column = column.to_arrow() if library == "polars" else column
        return column.cast(pa.large_string()) if column.type == pa.string_view() else column
    if library != "pandas" and hasattr(column, "shape"):
        column = to_numpy(column)
        if column.ndim > 1 and column.dtype.kind in "uif":
            return pa.FixedSizeListArray.from_arrays(column.ravel(), column.size // len(column))
    elif hasattr(next(iter(column), None), "shape") and np.ndim(next(iter(column))):
        column = [to_numpy(cell).ravel() if hasattr(cell, "shape") else cell for cell in column]
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, ValueError, TypeError):
        return pa.array([None if cell is None else str(cell) for cell in label_column(column)], pa.large_string())
