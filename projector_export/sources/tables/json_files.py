"""JSON Lines, and a JSON file that holds a table."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json

from ...core.errors import InputError
from ...core.messages import excerpt
from ..columns import record_columns
from ..files import reading, suffix, utf8_bytes
from ..label_objects import object_labels
from ..request import Request
from .frames import columns_table
from .json_shapes import object_columns
from .table import Table

_SAMPLE_BYTES = 1 << 18
_BLOCK_BYTES = 1 << 22


def json_table(path: Path, request: Request, bare_name: str = "vector") -> Table:
    """`bare_name` names the column for records that are not objects."""
    content = utf8_bytes(path)
    with reading(path, "JSON"):
        if (table := _regular_table(content)) is not None:
            return Table(table, path)
        document = _document(content, path, request)
        if isinstance(document, dict):
            columns, id_column = object_columns(document, path, request, bare_name)
            return columns_table(columns, path, id_column=id_column)
        are_rows = all(isinstance(item, list) for item in document) and len(set(map(len, document))) == 1
        if bare_name == "label" and are_rows:
            return columns_table(object_labels(document), path)
        records = [item if isinstance(item, dict) else {bare_name: item} for item in document]
        return columns_table(record_columns(records, path), path)


def _regular_table(content: bytes) -> Any:
    """Arrow's parser, for the usual file in which each field keeps one type."""
    sample = content[: content.find(b"\n", _SAMPLE_BYTES) + 1 or len(content)]
    try:
        # Left to infer the types, Arrow would turn date-like text into times and long ids into floats.
        records = [json.loads(line) for line in sample.splitlines() if line.strip()]
        if len(records) < 2 or not all(isinstance(record, dict) for record in records):
            return None
        schema = pa.schema(pa.array(records).type)
        if "list<item: struct" in str(schema.types):
            return None
        return pyarrow.json.read_json(
            pa.BufferReader(content),
            pyarrow.json.ReadOptions(block_size=_BLOCK_BYTES),
            pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error"),
        )
    except (pa.ArrowException, ValueError, OverflowError):
        return None


def _document(content: bytes, path: Path, request: Request) -> list[Any] | dict[str, Any]:
    text = str(content, "utf-8")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if suffix(path) == ".json" and error.msg != "Extra data":
            raise
    else:
        if isinstance(document, list | dict):
            return [document] if isinstance(document, dict) and suffix(path) != ".json" else document
        raise InputError(f"{path} holds a single JSON value. Give a list of records, or one record a line.")
    items: list[Any] = []
    for line in filter(str.strip, text.split("\n")):
        try:
            items.append(json.loads(line))
        except json.JSONDecodeError as error:
            request.bad_row(path, len(items), f"is not valid JSON ({error.msg}): {excerpt(line)}")
            items.append({})
    return items
