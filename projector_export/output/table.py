"""A run's points as CSV or Parquet."""

import re
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.csv
import pyarrow.parquet

from ..dataset import Columns
from ..logdir.run import Run, free_name
from ..vectors import Array, Rows
from .files import replacing

# A spreadsheet runs a cell that starts like this as a formula.
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def write_table(run: Run, file: Path) -> None:
    with replacing(file, (".csv", ".parquet")) as partial, partial.open("wb") as stream:
        if partial.suffix == ".csv":
            stream.write(csv_bytes(run))
        else:
            pyarrow.parquet.write_table(_table(_columns(run), str), stream)


def csv_bytes(run: Run, points: Rows | slice = slice(None)) -> bytes:
    """The table of these points, in which no text can run as a formula."""
    stream = pyarrow.BufferOutputStream()
    pyarrow.csv.write_csv(_table({name: column[points] for name, column in _columns(run).items()}, _inert), stream)
    return stream.getvalue().to_pybytes()


def _columns(run: Run) -> Columns:
    columns = {"row": run.rows, **run.metadata}
    for name, coordinates in run.projections.items():
        for axis, values in zip("xyz", coordinates.T, strict=False):
            columns[free_name(f"{name}_{axis}", columns)] = values
    return columns


def _table(columns: Columns, as_text: Any) -> pyarrow.Table:
    def values(column: Array) -> Any:
        if column.dtype != object:
            return column
        cells = column.tolist()
        kinds = set(map(type, cells)) - {type(None)}
        if kinds in ({float}, {bool}) or (kinds == {int} and all(abs(cell or 0) < 2**63 for cell in cells)):
            return cells
        texts = (as_text(cell) if isinstance(cell, str) else None if cell is None else str(cell) for cell in cells)
        return [text and text.encode(errors="replace").decode() for text in texts]

    return pyarrow.table([values(column) for column in columns.values()], names=list(map(as_text, columns)))


def _inert(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text
