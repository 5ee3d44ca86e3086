"""Parquet, streamed so that even one huge row group takes little memory."""

from collections.abc import Iterator, Sequence
from itertools import repeat, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...core.columns import Columns
from ...core.messages import cut_short_error
from ...core.threads import CORES, in_background, ordered_map
from ...core.vectors import Array, StreamedVectors, Vectors, rows_per_block, stacked
from ..arrays import require_matrix
from ..chain import Chain
from ..files import reading
from ..limits import KEPT_BYTES, require_loadable
from ..request import Request
from .numbers import as_numpy, is_number_type
from .table import HEAD_ROWS, Roles, Table, flattened

# Without a buffer, Arrow reads a column's whole row group at once.
_BUFFER_BYTES = 1 << 16
# Row groups of lists up to this size are decoded side by side.
_SMALL_GROUP_BYTES = 1 << 27
# A column a feature is decoded a column at a time, into a slab of at most this size. A row group that needs several
# slabs is decoded once for each, which still beats holding pages and a dictionary for every column.
_SLAB_BYTES = 680 << 20
_MAX_SLABS = 8
_BLOCKS_PER_PART = 4
_VALUES_PER_CALL = 1 << 17


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        self.path = path
        with reading(path, "Parquet"):
            self.metadata = pq.read_metadata(path)
            with self._open() as file:
                schema = file.schema_arrow
            empty = {kind: pa.nulls(0, kind) for kind in set(schema.types)}
            super().__init__(pa.Table.from_arrays([empty[kind] for kind in schema.types], schema=schema), path)
            self.group_rows = [self.metadata.row_group(i).num_rows for i in range(self.metadata.num_row_groups)]
        self.rows = self.metadata.num_rows
        self.is_empty = not self.rows

    def head(self, names: list[str]) -> Any:
        if not names:
            return self.table
        with self._open() as file:
            return next(self._batches(file, names, HEAD_ROWS))

    def read(self, names: list[str], group: int | None = None) -> Any:
        require_loadable(self.path, 8 * self.rows * max(len(names), 1), self.path.stat().st_size)
        if not names:
            return self.table
        fields = self._fields(names)
        with reading(self.path, "Parquet"), self._open() as file:
            table = self._named(file.read(fields) if group is None else file.read_row_group(group, fields), names)
        if group is None and table.num_rows != self.rows:
            raise cut_short_error(self.path, self.rows, table.num_rows, "rows")
        return table

    def pictures(self, name: str) -> Sequence[Any]:
        return Chain(self.group_rows, lambda group: self.read([name], group).column(0).to_pylist())

    def contents(self, roles: Roles, request: Request) -> tuple[Vectors, Columns]:
        if roles.cells and roles.cells.is_sparse:
            return super().contents(roles, request)
        require_matrix((self.rows, roles.width), np.dtype(float), self.path)
        kinds = {self.types[name] for name in roles.vectors}
        is_single = {getattr(kind, "value_type", kind) for kind in kinds} <= {pa.float16(), pa.float32()}
        dtype = np.dtype(np.float32 if is_single else np.float64)
        row_bytes = roles.width * dtype.itemsize
        longest = max(self.group_rows)
        is_plain = not roles.cells and all(map(is_number_type, kinds))
        in_slabs = is_plain and longest > 1000 and longest * row_bytes <= _MAX_SLABS * _SLAB_BYTES

        def pieces() -> Iterator[Array]:
            count = 0
            with reading(self.path, "Parquet"):
                if in_slabs:
                    found = self._slab_pieces(roles.vectors, dtype)
                else:
                    found = self.matrices(self._parts(roles, longest * row_bytes), roles, request)
                for piece in found:
                    count += len(piece)
                    yield piece
            if count != self.rows:
                raise cut_short_error(self.path, self.rows, count, "rows")

        self.is_held = request.eager and self.rows * row_bytes <= KEPT_BYTES
        # Labels become Python objects while Arrow, which needs no GIL, decodes the vectors.
        labels = in_background(self.labels, roles.labels if request.labelled else [])
        vectors = stacked(list(pieces())) if self.is_held else StreamedVectors((self.rows, roles.width), pieces)
        return vectors, labels.result()

    def _open(self) -> Any:
        return pq.ParquetFile(self.path, metadata=self.metadata, buffer_size=_BUFFER_BYTES, pre_buffer=False)

    def _fields(self, names: list[str]) -> list[str]:
        return [self.stored_names[name] for name in names]

    def _named(self, table: Any, names: list[str]) -> Any:
        return flattened(table).select(self._fields(names)).rename_columns(names)

    def _batches(self, file: Any, names: list[str], rows: int, groups: list[int] | None = None) -> Iterator[Any]:
        for batch in file.iter_batches(rows, groups, self._fields(names), use_threads=len(names) > 1):
            yield self._named(pa.Table.from_batches([batch]), names)

    def _parts(self, roles: Roles, group_bytes: int) -> Iterator[Any]:
        """A part is a block's rows, so that its values need not be copied again."""
        rows = rows_per_block(roles.width)

        def read(groups: list[int] | None) -> Iterator[Any]:
            with self._open() as file:
                for table in self._batches(file, roles.vectors, rows, groups):
                    yield from table.column(0).chunks if roles.cells else table.to_batches()

        # Arrow gives each column a thread, which leaves a single column of lists on one core.
        if roles.cells and len(self.group_rows) > 1 and group_bytes <= _SMALL_GROUP_BYTES:
            for parts in ordered_map(lambda group: list(read([group])), range(len(self.group_rows)), min(CORES, 4)):
                yield from parts
        else:
            ahead = ordered_map(lambda parts: next(parts, None), repeat(read(None)), workers=1)
            yield from takewhile(lambda part: part is not None, ahead)

    def _slab_pieces(self, names: list[str], dtype: np.dtype[Any]) -> Iterator[Array]:
        step = _BLOCKS_PER_PART * rows_per_block(len(names))
        slab_rows = max(1, _SLAB_BYTES // (len(names) * dtype.itemsize))
        files = [self._open() for _ in range(min(CORES, len(names)))]
        for group, rows in enumerate(self.group_rows):
            for top in range(0, rows, slab_rows):
                end = min(top + slab_rows, rows)
                # In parts, so that the memory is given back as the rows are used.
                slab = {start: np.empty((len(names), min(step, end - start)), dtype) for start in range(top, end, step)}
                self._fill(slab, files, group, names)
                for start in list(slab):
                    yield slab.pop(start).T

    def _fill(self, slab: dict[int, Array], files: list[Any], group: int, names: list[str]) -> None:
        end = max(slab) + slab[max(slab)].shape[1]
        count = max(1, _VALUES_PER_CALL // end)
        fields = self._fields(names)

        def fill(worker: int) -> None:
            for first in range(worker * count, len(names), len(files) * count):
                wanted = fields[first : first + count]
                batch = next(files[worker].iter_batches(end, [group], wanted, use_threads=False))
                if batch.column_names != wanted:
                    batch = flattened(pa.Table.from_batches([batch])).select(wanted)
                for position, values in enumerate(map(as_numpy, batch.columns), first):
                    for start, part in slab.items():
                        part[position] = values[start : start + part.shape[1]].reshape(part.shape[1])

        list(ordered_map(fill, range(len(files))))
