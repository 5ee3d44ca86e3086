"""The table in one JSON object, as vector stores, APIs and pandas write it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.messages import listed
from ..columns import record_columns
from ..request import Request
from .names import is_vector_stem, stem_of

# The columns, and which of them holds the ids.
Shape = tuple[dict[str, Any], str | None]

_FEW_KEYS = 10


def object_columns(document: dict[str, Any], path: Path, request: Request, bare_name: str) -> Shape:
    """`bare_name` names the column of the values in an object that has one key an item."""
    values = list(document.values())
    if document.keys() >= {"columns", "data"}:
        return _split_frame(document)
    if values and not any(isinstance(value, list | dict) for value in values):
        return {"id": list(document), bare_name: values}, "id"
    if _are_vectors(values) and _keys_are_items(document, path, request, bare_name):
        return {"id": list(document), bare_name: values}, "id"
    # Chroma lists the fields that it was asked for.
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value and key != "included"}
    if lists:
        return _listed_columns(lists, path)
    objects = {key: value for key, value in document.items() if isinstance(value, dict) and value}
    if any(_are_vectors(list(value.values())) and len(value) > 1 for value in objects.values()) or _is_frame(objects):
        ids = list(dict.fromkeys(key for value in objects.values() for key in value))
        return _with_ids(ids, [{name: column.get(key) for name, column in objects.items()} for key in ids], path)
    if len(objects) == len(values) > 1 and len({tuple(value) for value in values}) <= len(values) / 2:
        return _with_ids(list(document), values, path)
    # A response wraps its items, beside notes such as `usage`.
    nested = [value for value in objects.values() if any(isinstance(inner, list | dict) for inner in value.values())]
    if len(nested) == 1:
        return object_columns(nested[0], path, request, bare_name)
    raise InputError(
        f"Cannot find a table in {path}, whose keys are {listed(list(document)) or 'none'}. Give a list of records, "
        "one record a line, an object of columns, or an object with a vector for each name."
    )


def _are_vectors(values: list[Any]) -> bool:
    """A few may be missing or spoilt."""
    count = sum(isinstance(value, list) and len(value) > 1 and type(value[0]) in (int, float) for value in values)
    return count == len(values) > 0 or (count > 0.9 * len(values) and not any(map(_holds_text, values)))


def _holds_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _keys_are_items(document: dict[str, Any], path: Path, request: Request, bare_name: str) -> bool:
    """`{name: vector}` and `{feature: column}` look alike."""
    if bare_name == "label" or request.vector_columns or request.label_columns:
        return request.vector_columns == bare_name
    length = max(len(value or ()) for value in document.values() if not isinstance(value, int | float))
    stems = list(map(stem_of, document))
    are_features = sum(stem != "#" and is_vector_stem(stem) and stem.endswith("#") for stem in stems)
    if are_features > len(stems) / 2 or (len(document) < min(_FEW_KEYS, length) and length % 64):
        raise InputError(
            f"The keys of {path} ({listed(list(document), 4)}) could name the points or the features. "
            f"For points, pass --vector-columns {bare_name}; for features, --vector-columns '*'."
        )
    return True


def _is_frame(objects: dict[str, dict[str, Any]]) -> bool:
    """pandas writes `{column: {row: value}}` by default."""
    rows = {tuple(value) for value in objects.values()}
    return len(rows) == 1 and len(objects) > 1 and all(map(str.isdigit, rows.pop()))


def _split_frame(document: dict[str, Any]) -> Shape:
    columns = dict(zip(map(str, document["columns"]), zip(*document["data"], strict=True), strict=True))
    return ({"index": document["index"]} if "index" in document else {}) | columns, None


def _listed_columns(lists: dict[str, list[Any]], path: Path) -> Shape:
    # Chroma answers a query with one more level of lists.
    if "ids" in lists and isinstance(lists["ids"][0], list):
        lists = {key: [item for part in value for item in part] for key, value in lists.items()}
    if len(set(map(len, lists.values()))) > 1:
        lengths = listed([f"{name} has {len(column):,}" for name, column in lists.items()])
        raise InputError(f"The lists in {path} differ in length: {lengths}. Give each one value a row.")
    (first, *others) = lists.values()
    if not others and all(isinstance(item, Mapping) for item in first):
        return record_columns(first, path), None
    records = [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return record_columns(records, path), "ids" if "ids" in lists else None


def _with_ids(ids: list[str], records: list[dict[str, Any]], path: Path) -> Shape:
    columns = record_columns(records, path)
    name = "key" if columns.get("id", ids) != ids else "id"
    # The row numbers of a data frame are no ids.
    return (columns, None) if ids == list(map(str, range(len(ids)))) else ({name: ids} | columns, name)
