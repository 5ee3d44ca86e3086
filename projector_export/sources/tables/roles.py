"""Which columns of a table are the vectors. The rest are labels."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import isqrt
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.errors import InputError
from ...core.messages import empty_error, listed
from ...core.vectors import Array
from ..columns import label_column
from ..request import Request
from .names import is_label_name
from .numbers import as_lists, is_list_column, is_number_type, list_lengths

_MAX_CLASSES = 20
# With this many measured columns, a few whole-number ones are not part of the same embedding.
_MANY_FEATURES = 16
# What pandas, R, Spark, Polars and our own reader call the columns of a table that came without names.
_DEFAULT_STEMS = frozenset({"#", "column_#", "column#", "col#", "col_#", "V#", "X#", "_c#"})


@dataclass(frozen=True)
class Roles:
    vectors: list[str]
    labels: list[str]
    width: int
    # One column with a list in each cell, as opposed to a column for each feature.
    is_list: bool


def assign_roles(sample: Any, origin: object, request: Request) -> Roles:
    """Decide from an Arrow table of some of the rows, and report the decision."""
    columns = dict(zip(sample.column_names, sample.columns, strict=True))
    if not sample.num_rows:
        raise empty_error(origin, "it has no rows")
    excluded = set(_select(request.label_columns, list(columns), "--label-columns", origin))
    chosen = _select(request.vector_columns, list(columns), "--vector-columns", origin)
    excluded |= set(request.index_columns) - set(chosen)
    lists = {name: as_lists(columns[name])[0] for name in chosen or columns if is_list_column(columns[name])}
    candidates = {name: columns[name] for name in chosen or columns if name not in excluded}
    vectors = list(candidates) if chosen else _guess(candidates, lists, origin)
    is_list = any(name in lists for name in vectors)
    if not vectors or (is_list and len(vectors) > 1):
        raise InputError(
            f"Cannot find the vectors in {origin}: they are one column of lists, or columns of numbers. Name "
            f"them with --vector-columns. The columns are {listed(list(columns), 20)}."
        )
    others = columns.keys() - {*vectors, *lists}
    labels = [name for name in columns if name in others and can_label(columns[name])]
    unused = sorted(columns.keys() - {*vectors, *labels})
    request.report(
        f"Columns of {origin}: vectors from {listed(vectors, 6)}; labels from {listed(labels, 20) or 'none'}"
        + (f"; not used: {listed(unused)}." if unused else ".")
        + ("" if chosen or not labels else " Change this with --vector-columns or --label-columns.")
    )
    return Roles(vectors, labels, _usual_length(lists[vectors[0]]) if is_list else len(vectors), is_list)


def can_label(column: Any) -> bool:
    return column.type not in (pa.binary(), pa.large_binary()) and not is_list_column(column)


def _usual_length(lists: Any) -> int:
    lengths = list_lengths(lists)
    return Counter(lengths[lengths > 0].tolist() or [0]).most_common(1)[0][0]


def _select(wanted: str | Sequence[str] | None, names: list[str], option: str, origin: object) -> list[str]:
    known = set(names)
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in known else wanted.split(",")
    selected: list[str] = []
    for item in map(str, [] if wanted is None else wanted):
        first, _, last = item.strip().partition(":")
        if item in known:
            matches = [item]
        elif first in known and last in known:
            matches = names[names.index(first) : names.index(last) + 1]
        else:
            matches = [name for name in names if fnmatchcase(name.lower(), item.strip().lower())]
        if not matches:
            raise InputError(f"{origin} has no column {item!r} for {option}. It has {listed(names, 20)}.")
        selected += matches
    return list(dict.fromkeys(selected))


def _guess(columns: dict[str, Any], lists: dict[str, Any], origin: object) -> list[str]:
    numeric = [name for name, column in columns.items() if is_number_type(column.type)]
    # Where nothing else is left, `class_0, class_1, ...` are a model's outputs.
    unnamed = [name for name in numeric if not _is_label(name, columns[name])] or [
        name for name in numeric if name[-1:].isdigit() and not _is_whole(_values(columns[name]))
    ]
    features = _features({name: columns[name] for name in unnamed})
    lengths = {name: _usual_length(lists[name]) for name in columns if name in lists}
    candidates = [name for name in lengths if lengths[name] > 1]
    # Lists of whole numbers beside an embedding are token ids, masks or boxes.
    measured = [name for name in candidates if not _is_whole(_values(lists[name].flatten()))]
    candidates = measured or candidates
    if not candidates:
        return features
    if len(candidates) == 1 and len(features) <= max(lengths[candidates[0]], _MANY_FEATURES):
        return candidates
    choices = [f"{name} (lists of {lengths[name]:,})" for name in candidates]
    choices += [f"{features[0]}:{features[-1]}"] if len(features) > _MANY_FEATURES else []
    raise InputError(f"{origin} holds several sets of vectors. Choose with --vector-columns: {listed(choices)}.")


def _is_label(name: str, column: Any) -> bool:
    # `docid` is an id, and `humid` is not.
    is_id = name.lower().endswith("id") and pa.types.is_integer(column.type)
    return is_label_name(name) or (is_id and len(np.unique(_values(column))) == len(column))


def _features(columns: dict[str, Any]) -> list[str]:
    """Names decide where they can, as in `score, dim0, dim1, ...`; values decide otherwise."""
    stems = {name: re.sub("[0-9]+", "#", name) for name in columns}
    sizes = Counter(stems.values())
    # Beside `dim0, ..., dim767`, a short series such as `umap1, umap2` is something else.
    shortest = max(2, min(max(sizes.values(), default=0) / 4, _MANY_FEATURES / 2))
    numbered = [name for name in columns if sizes[stems[name]] >= shortest]
    if len(numbered) > len(columns) / 2:
        if not {stems[name] for name in numbered} <= _DEFAULT_STEMS:
            return numbered
        columns = {name: columns[name] for name in numbered}
    lowered = {name.lower() for name in columns}
    if "x" not in lowered:
        columns = {name: column for name, column in columns.items() if name.lower() != "y"}
    if len(columns) <= 2:
        return list(columns)
    # A header's unnamed first column is a data frame's index.
    if "column_1" in columns and "column_2" not in columns:
        del columns["column_1"]
    labels = _labels_by_value(columns)
    features = [name for name in columns if name not in labels]
    return features if len(features) > 1 else list(columns)


def _labels_by_value(columns: dict[str, Any]) -> set[str]:
    values = {name: _values(column) for name, column in columns.items()}
    names = list(columns)
    # A float column that never varies is a dead feature, not a class.
    whole = [
        name
        for name in names
        if _is_whole(values[name]) and (pa.types.is_integer(columns[name].type) or np.ptp(values[name]) > 0)
    ]
    labels = {name for name in whole if _counts_rows(values[name])}
    rest = [name for name in names if name not in labels]
    if len(rest) > 64 and isqrt(len(rest) - 1) ** 2 == len(rest) - 1:
        # A square image with its class first or last. A corner pixel is mostly ground, or has many values.
        ends = [name for name in (rest[0], rest[-1]) if name in whole and _is_balanced_class(values[name])]
        if len(ends) == 1:
            return labels | set(ends)
    measured = [position for position, name in enumerate(names) if not _is_whole(values[name])]
    if len(measured) < max(2, len(whole)):
        return labels
    leading, trailing = set(names[: measured[0]]), set(names[measured[-1] + 1 :])
    for name in whole:
        distinct, rows = len(np.unique(values[name])), len(values[name])
        is_class = distinct <= max(_MAX_CLASSES, rows / 4)
        is_id = name in leading and distinct == rows
        if is_id or ((name in leading or name in trailing) and (is_class or len(measured) >= _MANY_FEATURES)):
            labels.add(name)
    return labels


def _values(column: Any) -> Array:
    values = label_column(column.drop_null().cast(pa.float64(), safe=False)).astype(float)
    return values[np.isfinite(values)]


def _is_whole(values: Array) -> bool:
    return len(values) > 0 and bool(np.all(values == np.round(values)))


def _counts_rows(values: Array) -> bool:
    steps = np.diff(values)
    return len(steps) > 1 and steps.min() > 0 and (steps.max() == 1 or len(steps) >= _MAX_CLASSES)


def _is_balanced_class(values: Array) -> bool:
    counts = np.unique(values, return_counts=True)[1]
    return values.max() < 100 and counts.max() <= 0.6 * len(values)
