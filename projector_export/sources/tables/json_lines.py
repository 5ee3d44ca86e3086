"""JSON Lines, and a JSON file that holds a list of the same records."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json

from ...core.errors import InputError
from ...core.messages import excerpt
from ..columns import record_columns
from ..files import Content, reading, utf8_bytes
from ..request import Request

_SAMPLE_BYTES = 1 << 18
_BLOCK_BYTES = 1 << 22


def json_columns(path: Path, request: Request, bare_name: str) -> dict[str, Any]:
    """`bare_name` names the column for records that are not objects."""
    content = utf8_bytes(path)
    with reading(path, "JSON"):
        return _regular_columns(content) or record_columns(
            [item if isinstance(item, dict) else {bare_name: item} for item in _items(content, path, request)], path
        )


def _regular_columns(content: Content) -> dict[str, Any] | None:
    """Arrow's parser, for the usual file in which each field keeps one type."""
    sample = content[: content.find(b"\n", _SAMPLE_BYTES) + 1 or len(content)]
    try:
        # Left to infer the types, Arrow would turn date-like text into times and long ids into floats.
        records = [json.loads(line) for line in sample.splitlines() if line.strip()]
        if len(records) < 2 or not all(isinstance(record, dict) for record in records):
            return None
        table = pyarrow.json.read_json(
            pa.BufferReader(content),
            pyarrow.json.ReadOptions(block_size=_BLOCK_BYTES),
            pyarrow.json.ParseOptions(pa.schema(pa.array(records).type), unexpected_field_behavior="error"),
        )
    except (pa.ArrowException, ValueError, OverflowError):
        return None
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return dict(zip(table.column_names, table.columns, strict=True))


def _items(content: Content, path: Path, request: Request) -> list[Any]:
    text = str(content, "utf-8")
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if path.suffix.lower() == ".json" and error.msg != "Extra data":
            raise
    else:
        if isinstance(document, list):
            return document
        raise InputError(f"{path} holds a single JSON value. Give a list of records, or one record a line.")
    items: list[Any] = []
    for line in filter(str.strip, text.split("\n")):
        try:
            items.append(json.loads(line))
        except json.JSONDecodeError as error:
            request.bad_row(path, len(items), f"is not valid JSON ({error.msg}): {excerpt(line)}")
            items.append({})
    return items
