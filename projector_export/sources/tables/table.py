"""A table, whatever holds it. The rules for its columns' roles see nothing else of the container."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.columns import Columns
from ...core.sparse import SparseVectors
from ...core.threads import ordered_map
from ...core.vectors import Array, Vectors, rows_per_block, stacked
from ..arrays import require_matrix
from ..columns import distinct_names, is_one_value, label_column
from ..files import reading
from ..request import Request
from .numbers import Fault, as_numpy, column_matrix, is_text_type, is_whole
from .vector_cells import VectorCells, is_list_type
from .writers import class_names, index_columns, with_class_names

HEAD_ROWS = 200
_SPREAD_ROWS = 5000


@dataclass(frozen=True)
class Roles:
    vectors: list[str]
    labels: list[str]
    # Set for one column with a vector in each cell, as opposed to a column for each feature.
    cells: VectorCells | None
    pictures: str | None

    @property
    def width(self) -> int:
        return self.cells.width if self.cells else len(self.vectors)


class Table:
    """An Arrow table in memory. A file's reader gives a sample or the schema, and overrides how to get the rest."""

    decimal_mark = "."
    # Whether `contents` gives vectors that are in memory.
    is_held = True

    def __init__(
        self,
        table: Any,
        origin: object,
        *,
        originals: Mapping[str, Any] | None = None,
        index: Sequence[str] = (),
        id_column: str | None = None,
    ) -> None:
        """Labels come from the `originals` where there are any, which may mix types or hold huge integers."""
        self.index = [*index, *index_columns(table.schema)]
        self.class_names = class_names(table.schema)
        coded = [field.name for field in table.schema if pa.types.is_dictionary(field.type) and table.num_rows]
        self.originals = originals or {name: table[name] for name in coded}
        table = flattened(table)
        # Each column's name as it is stored, which may be blank or padded.
        self.stored_names = dict(zip(distinct_names(table.column_names), table.column_names, strict=True))
        self.table = table.rename_columns(list(self.stored_names))
        self.types = dict(zip(self.stored_names, self.table.schema.types, strict=True))
        self.is_empty = not table.num_rows
        self.origin = origin
        self.id_column = id_column

    def head(self, names: list[str]) -> Any:
        return self.table.select(names)[:HEAD_ROWS]

    def read(self, names: list[str]) -> Any:
        return self.table.select(names)

    def pictures(self, name: str) -> Sequence[Any]:
        return self.read([name])[name].to_pylist()

    def labels(self, names: list[str]) -> Columns:
        table = self.read(names)
        return {
            name: with_class_names(table[name], self.class_names[name])
            if name in self.class_names
            else label_column(self.originals.get(name, table[name]))
            for name in names
        }

    def contents(self, roles: Roles, request: Request) -> tuple[Vectors, Columns]:
        labels = self.labels(roles.labels) if request.labelled else {}
        return self.vectors(self.read(roles.vectors), roles, request), labels

    def filled(self, names: list[str]) -> dict[str, Any]:
        """Each column's first cells that are not empty."""
        head = self.head(names)
        cells = {name: _filled(head[name]) for name in names}
        if empty := [name for name in names if not len(cells[name]) and head.num_rows >= HEAD_ROWS]:
            table = self.read(empty)
            cells |= {name: _filled(table[name]) for name in empty}
        return cells

    def values(self, names: list[str]) -> dict[str, Array]:
        """Finite numbers. Whole ones come from the same rows all through any container, as the data may be sorted."""
        head = self.head(names)
        values = {name: _finite(head[name]) for name in names}
        if whole := [name for name in names if is_whole(values[name]) or not len(values[name])]:
            table = self.read(whole)
            if table.num_rows > _SPREAD_ROWS:
                # Steps of two sizes, since even ones could fall in with a period of the data.
                table = table.take(np.linspace(0, table.num_rows - 1, _SPREAD_ROWS).astype(np.int64))
            values |= {name: _finite(table[name]) for name in whole}
        return values

    def repeats(self, name: str) -> bool:
        """Whether it is a column of text or booleans that holds classes."""
        if not is_text_type(self.types[name]):
            return pa.types.is_boolean(self.types[name])
        cells = self.head([name])[name]
        return len(cells.unique()) <= len(cells) / 2

    def vectors(self, table: Any, roles: Roles, request: Request) -> Vectors:
        if roles.cells and roles.cells.is_sparse:
            (matrix,) = self.matrices([table.column(0).combine_chunks()], roles, request)
            require_matrix(matrix.shape, matrix.dtype, self.origin)
            return SparseVectors(matrix)
        require_matrix((table.num_rows, roles.width), np.dtype(float), self.origin)
        batches = table.to_batches(rows_per_block(roles.width))
        return stacked(list(self.matrices((batch[0] if roles.cells else batch for batch in batches), roles, request)))

    def matrices(self, parts: Iterable[Any], roles: Roles, request: Request) -> Iterator[Any]:
        """Parts of the one column of vectors, or batches of the feature columns."""

        def convert(part: Any) -> tuple[Any, Fault]:
            return roles.cells.read(part) if roles.cells else column_matrix(part, self.decimal_mark)

        # Lists need only be viewed as a matrix, which is not worth a thread.
        is_cheap = roles.cells and is_list_type(self.types[roles.vectors[0]])
        start, filled = 0, filter(len, parts)
        with reading(self.origin, "a table"):
            for matrix, fault in map(convert, filled) if is_cheap else ordered_map(convert, filled):
                if fault:
                    request.bad_row(self.origin, start + fault[0], fault[1])
                start += matrix.shape[0]
                yield matrix


def flattened(table: Any) -> Any:
    """Nested fields become columns named `outer.inner`, and every column has one of Arrow's plain types."""
    if not any(map(_is_wrapped, set(table.schema.types))):
        return table
    names, columns = [], []
    for name, column in zip(table.column_names, table.columns, strict=True):
        kind = column.type
        if isinstance(kind, pa.BaseExtensionType):
            column = pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type)
        elif pa.types.is_dictionary(kind):
            # Categories are labels even if they are numbers.
            column = column.cast(kind.value_type).cast(pa.large_string())
        elif pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
            column = column.cast(pa.large_string() if pa.types.is_string_view(kind) else pa.large_binary())
        elif _is_wrapped(kind):
            names += [name if field == "bytes" else f"{name}.{field}" for field in kind.names]
            columns += column.flatten()
            continue
        names.append(name)
        columns.append(column)
    return flattened(pa.Table.from_arrays(columns, names))


def _is_wrapped(kind: Any) -> bool:
    if pa.types.is_struct(kind):
        return not is_one_value(kind.names)
    is_view = pa.types.is_string_view(kind) or pa.types.is_binary_view(kind)
    return is_view or pa.types.is_dictionary(kind) or isinstance(kind, pa.BaseExtensionType)


def _filled(column: Any) -> Any:
    column = column.drop_null() if column.null_count else column
    if is_text_type(column.type):
        column = column.filter(pc.binary_length(column).cast(pa.bool_()))
    return column[:HEAD_ROWS].combine_chunks()


def _finite(column: Any) -> Array:
    values = as_numpy(column).astype(np.float64)
    return values[np.isfinite(values)]
