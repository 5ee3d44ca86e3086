"""A table of items as CSV or Parquet."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from ..core.text import FORMULA_START
from .files import replacing


def write_table(table: pa.Table, file: Path) -> None:
    with replacing(file, (".csv", ".parquet")) as partial, partial.open("wb") as stream:
        if partial.suffix == ".csv":
            stream.write(csv_bytes(table))
        else:
            pyarrow.parquet.write_table(table, stream)


def csv_bytes(table: pa.Table) -> bytes:
    """The table, in which no text can run as a formula."""
    columns = [_inert(column) if pa.types.is_large_string(column.type) else column for column in table.columns]
    stream = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns, _inert(pa.array(table.column_names)).to_pylist()), stream)
    return stream.getvalue().to_pybytes()


def _inert(texts: Any) -> Any:
    return pc.replace_substring_regex(texts, f"^({FORMULA_START})", r"'\1")
