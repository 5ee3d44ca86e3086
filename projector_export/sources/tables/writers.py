"""What pandas and Hugging Face note about a table in its schema's metadata."""

import json
from typing import Any

from ...core.vectors import Array
from ..columns import label_column


def index_columns(schema: Any) -> list[str]:
    # An index of plain row numbers is described there, not named.
    return [name for name in (schema.pandas_metadata or {}).get("index_columns", []) if isinstance(name, str)]


def class_names(schema: Any) -> dict[str, list[str]]:
    """For each column of the type ClassLabel, or of lists of it, the name of each number."""
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features") or {}
    found = {}
    for column, feature in features.items():
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and feature.get("names"):
            found[column] = feature["names"]
    return found


def with_class_names(column: Any, names: list[str]) -> Array:
    """-1 stands for no label, as in a test set."""
    known = {-1: None, **dict(enumerate(names))}

    def named(cell: Any) -> Any:
        return list(map(named, cell)) if isinstance(cell, list) else known.get(cell, cell)

    return label_column(list(map(named, column.to_pylist())))
