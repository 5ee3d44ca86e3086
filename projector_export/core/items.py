"""The items of a run, as one Arrow table with a row for each."""

import json
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from .columns import Columns, from_arrow, objects, to_arrow
from .vectors import Array

# Marks a column whose cells are JSON, because no Arrow type holds them all: mixed types, or huge integers.
_JSON = {b"encoding": b"json"}


class Items:
    """Fields are called NAME or GROUP/NAME, so a user's column never collides with ours.

    A column becomes NumPy's when it is first asked for.
    """

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._converted: Columns = {}

    @classmethod
    def of(cls, **parts: Array | Mapping[str, Array]) -> "Items":
        """Each keyword is a column, a matrix with a row an item, or a group of those by name."""
        columns: Columns = {}
        for name, part in parts.items():
            columns |= {f"{name}/{n}": c for n, c in part.items()} if isinstance(part, Mapping) else {name: part}
        fields, arrays = zip(*map(_encoded, columns, columns.values()), strict=True)
        items = cls(pa.Table.from_arrays(arrays, schema=pa.schema(fields)))
        items._converted = columns
        return items

    def __len__(self) -> int:
        return self.table.num_rows

    def __contains__(self, name: str) -> bool:
        return self.table.schema.get_field_index(name) >= 0

    def __getitem__(self, name: str) -> Array:
        if name not in self._converted:
            column = from_arrow(self.table[name])
            is_json = self.table.field(name).metadata == _JSON
            self._converted[name] = objects(list(map(json.loads, column))) if is_json else column
        return self._converted[name]

    def names(self, group: str) -> list[str]:
        return [name.partition("/")[2] for name in self.table.column_names if name.startswith(f"{group}/")]

    def group(self, group: str) -> Columns:
        return {name: self[f"{group}/{name}"] for name in self.names(group)}

    def joined(self, more: "Items") -> "Items":
        """These columns and more, of the same items in the same order."""
        schema = pa.schema([*self.table.schema, *more.table.schema])
        items = Items(pa.Table.from_arrays(self.table.columns + more.table.columns, schema=schema))
        items._converted = self._converted | more._converted
        return items

    def few(self, points: Array) -> "Items":
        """Some items, without converting whole columns, and without the import that Arrow's `take` costs."""
        return Items(pa.concat_tables([self.table.slice(0, 0), *(self.table.slice(point, 1) for point in points)]))


def _encoded(name: str, column: Array) -> tuple[Any, Any]:
    if (values := to_arrow(column)) is not None:
        return pa.field(name, values.type), values
    return pa.field(name, pa.large_string(), metadata=_JSON), to_arrow(objects(list(map(json.dumps, column))))
