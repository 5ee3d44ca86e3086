"""Tables that are already in memory: data frames, dicts of columns and lists of records; and Arrow's own files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..arrays import library_of, to_numpy
from ..columns import label_column
from ..files import reading
from ..limits import require_loadable
from .table import Table


def columns_table(
    columns: Mapping[str, Any], origin: object, *, index: Sequence[str] = (), id_column: str | None = None
) -> Table:
    with reading(origin, "a table"):
        table = pa.table({name: _to_arrow(column) for name, column in columns.items()})
        return Table(table, origin, originals=columns, index=index, id_column=id_column)


def arrow_table(table: Any) -> Table:
    with reading("the table", "a table"):
        return Table(pa.table(table), "the table")


def arrow_file_table(path: Path) -> Table:
    """Feather, or the stream that Hugging Face's `save_to_disk` writes."""
    with reading(path, "Arrow"), pa.OSFile(str(path)) as file:
        require_loadable(path, file.size())
        is_stream = file.read(6) != b"ARROW1"
        file.seek(0)
        table = (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(file).read_all()
        # Arrow trusts the offsets in its own files.
        table.validate(full=True)
        return Table(table, path)


def _to_arrow(column: Any) -> Any:
    library = library_of(column)
    if library in ("pyarrow", "polars"):
        return column.to_arrow() if library == "polars" else column
    if library != "pandas" and hasattr(column, "shape"):
        column = to_numpy(column)
        if column.ndim > 1 and column.dtype.kind in "uif":
            return pa.FixedSizeListArray.from_arrays(column.ravel(), column.size // len(column))
    elif getattr(next((cell for cell in column if cell is not None), None), "shape", None):
        column = [to_numpy(cell).ravel() if hasattr(cell, "shape") else cell for cell in column]
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError, ValueError, TypeError):
        return pa.array([None if cell is None else str(cell) for cell in label_column(column)], pa.large_string())
