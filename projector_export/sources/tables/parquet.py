"""Parquet, streamed page by page so that even one huge row group takes little memory."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...core.columns import Columns
from ...core.dataset import Dataset
from ...core.messages import cut_short_error
from ...core.threads import ordered_map
from ...core.vectors import Array, StreamedVectors, rows_per_block, stacked
from ..arrays import require_matrix
from ..columns import distinct_names, label_column
from ..files import reading
from ..limits import GB, KEPT_BYTES, require_loadable
from ..request import Request
from .convert import SAMPLE_ROWS, matrices, table_dataset
from .frames import columns_dataset
from .roles import Roles, assign_roles, can_label

# Without a buffer, Arrow reads a column's whole row group at once.
_BUFFER_BYTES = 1 << 16
_MANY_COLUMNS = 32
# Streaming holds a page or two of about this size for each column, so a shorter column may as well be read whole.
_PAGE_BYTES = 1 << 20


def read_parquet(path: Path, request: Request) -> Dataset:
    with reading(path, "Parquet"), _open(path) as file:
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        # An index of plain row numbers is described there, not named.
        request = replace(request, index_columns=[name for name in index if isinstance(name, str)])
        if request.eager and _is_small_and_wide(file, path):
            table = file.read().flatten()
            return columns_dataset(
                dict(zip(distinct_names(table.column_names), table.columns, strict=True)), path, request
            )
        sample = _sample(file)
        roles = assign_roles(sample, path, request)
        rows = file.metadata.num_rows
        require_matrix((rows, roles.width), np.dtype(float), path)
        labels = _labels(file, roles.labels, path) if request.labelled else {}
        longest = max(file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))
    value_bytes = _value_bytes(sample[roles.vectors[0]].type)
    is_kept = request.eager and rows * roles.width * value_bytes <= KEPT_BYTES
    # Decoding each column in one call is twice as fast as decoding a block of rows at a time.
    longest_whole = 0 if roles.is_list else min(_PAGE_BYTES, GB / roles.width) / value_bytes
    by_groups = rows_per_block(roles.width) < longest <= longest_whole

    def pieces() -> Iterator[Array]:
        count = 0
        # Each group is used up before the next is read, so that memory holds only one.
        for batches in _whole_groups(path, roles) if by_groups else [_batches(path, roles, is_kept)]:
            for piece in matrices(batches, roles, path, request, start=count):
                count += len(piece)
                yield piece
        if count != rows:
            raise cut_short_error(path, rows, count, "rows")

    vectors = stacked(list(pieces())) if is_kept else StreamedVectors((rows, roles.width), pieces)
    return table_dataset(vectors, roles, labels, in_memory=is_kept)


def parquet_labels(path: Path) -> Columns:
    """Every column but those that hold vectors or bytes."""
    with reading(path, "Parquet"), _open(path) as file:
        sample = _sample(file)
        return _labels(file, [name for name in sample.column_names if can_label(sample[name])], path)


def _open(path: Path) -> Any:
    return pq.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False)


def _is_small_and_wide(file: Any, path: Path) -> bool:
    """Whether to read it whole. With a column for each feature, even a sample decodes most of a small file."""
    columns = list(file.schema)
    size = file.metadata.num_rows * sum(4 if column.physical_type in ("FLOAT", "INT32") else 8 for column in columns)
    is_flat = not any(column.max_repetition_level for column in columns)
    return is_flat and len(columns) > _MANY_COLUMNS and max(size, path.stat().st_size / 2) <= KEPT_BYTES


def _value_bytes(kind: Any) -> int:
    return 4 if pa.float32() in (kind, getattr(kind, "value_type", None)) else 8


def _sample(file: Any) -> Any:
    # Not pa.table(), which spends a third of a second importing pandas.
    first = next(file.iter_batches(SAMPLE_ROWS, use_threads=False), None)
    return (file.schema_arrow.empty_table() if first is None else pa.Table.from_batches([first])).flatten()


def _labels(file: Any, names: list[str], path: Path) -> Columns:
    rows = file.metadata.num_rows
    require_loadable(path, 8 * rows * max(len(names), 1), path.stat().st_size)
    table = file.read(names).flatten()
    if names and table.num_rows != rows:
        raise cut_short_error(path, rows, table.num_rows, "rows")
    return {name: label_column(table[name]) for name in names}


def _vector_batches(table: Any, roles: Roles) -> Iterator[Any]:
    """A generator lets go of the table once it is used up, where a list would hold it through the next read."""
    yield from table.flatten().select(roles.vectors).to_batches(rows_per_block(roles.width))


def _whole_groups(path: Path, roles: Roles) -> Iterator[Iterator[Any]]:
    with reading(path, "Parquet"), _open(path) as file:
        for group in range(file.num_row_groups):
            yield _vector_batches(file.read_row_group(group, roles.vectors), roles)


def _batches(path: Path, roles: Roles, is_kept: bool) -> Iterator[Any]:
    def read(groups: list[int] | None) -> Iterator[Any]:
        with _open(path) as file:
            for batch in file.iter_batches(rows_per_block(roles.width), groups, roles.vectors):
                yield from _vector_batches(pa.Table.from_batches([batch]), roles)

    if not (is_kept and roles.is_list):
        yield from read(None)
        return
    # Arrow gives each column a thread, which leaves a single column of lists on one core.
    groups = range(pq.read_metadata(path).num_row_groups)
    for batches in ordered_map(lambda group: list(read([group])), groups):
        yield from batches
