"""Which columns of numbers are features. Names decide where they can, and values otherwise."""

from collections import Counter
from math import isqrt

import numpy as np
import pyarrow as pa

from ...core.ids import is_id_name
from ...core.vectors import Array
from ..columns import EXACT_DIGITS
from .names import (
    DEFAULT_STEMS,
    is_class_name,
    is_counter_name,
    is_embedding_name,
    is_quantity_name,
    is_vector_stem,
    stem_of,
)
from .numbers import is_number_type, is_text_type, is_whole
from .table import Table

# With this many measured columns, a few whole-number ones are not part of the same embedding.
MANY_FEATURES = 16
_MAX_CLASSES = 20
# Of a wider table, the values at each end and in the middle are enough to judge by.
_MAX_INSPECTED = 64


def feature_columns(table: Table, names: list[str], *, is_shard: bool) -> list[str]:
    numeric = [name for name in names if is_number_type(table.types[name])]
    fields = [name for name in numeric if "." in name and is_embedding_name(name.rpartition(".")[0])]
    if len(fields) > 1:
        return fields
    labels = _labels_by_name(table, numeric)
    # Where nothing else is left, `class_0, class_1, ...` are a model's outputs.
    if len(labels) == len(numeric):
        outputs = table.values([name for name in numeric if name[-1:].isdigit()])
        labels -= {name for name, values in outputs.items() if not is_whole(values)}
    columns = [name for name in numeric if name not in labels]
    stems = _series(columns)
    in_series = {name for name in columns if stem_of(name) in stems} if stems - DEFAULT_STEMS else set()
    if _is_part_of_a_table(table, columns, stems):
        stems = set()
    if stems - DEFAULT_STEMS:
        # A member that holds text is a feature with bad cells.
        texts = {name for name in names if is_text_type(table.types[name])}
        members = {*columns, *texts}
        return [name for name in names if name in members and stem_of(name) in stems]
    if stems:
        columns = [name for name in columns if stem_of(name) in stems]
    if not any(name.lower() == "x" for name in columns):
        columns = [name for name in columns if name.lower() != "y"]
    # A header's unnamed first column is a data frame's index.
    if "column_1" in columns and "column_2" not in table.types:
        columns.remove("column_1")
    if len(columns) <= 2:
        return [name for name, values in table.values(columns).items() if len(values) or stems]
    labels = _labels_by_value(table, columns, is_nameless=bool(stems), is_shard=is_shard)
    features = [name for name in columns if name not in labels or name in in_series]
    return features if len(features) > 1 else columns


def is_series(names: list[str]) -> bool:
    return bool(_series(names))


def _labels_by_name(table: Table, names: list[str]) -> set[str]:
    counters = set(filter(is_counter_name, names))
    labels = {name for name in counters if pa.types.is_integer(table.types[name]) or name.lower() == "id"}
    labels.update(filter(is_class_name, names))
    doubtful = [name for name in names if name not in labels and (name in counters or is_id_name(name))]
    for name, values in table.values(doubtful).items():
        # `docid` is an id, and `humid` is not.
        if not len(values) or (is_whole(values) and (name in counters or _distinct(values) == len(values))):
            labels.add(name)
    return labels


def _series(names: list[str]) -> set[str]:
    """The stems of the numbered series that make up most of the columns, or that are named as an embedding."""
    sizes = Counter(map(stem_of, names))
    if named := {stem for stem, size in sizes.items() if size > 1 and is_embedding_name(stem)}:
        return named
    # Beside `dim0, ..., dim767`, a short series such as `umap1, umap2` is something else.
    shortest = max(2, min(max(sizes.values(), default=0) / 4, MANY_FEATURES / 2))
    stems = {stem for stem, size in sizes.items() if size >= shortest}
    return stems if sum(sizes[stem] for stem in stems) > len(names) / 2 else set()


def _is_part_of_a_table(table: Table, columns: list[str], stems: set[str]) -> bool:
    """Whether a series is too short for an embedding, and has other measurements beside it: `bmi, bp, s1, ..., s6`."""
    others = [name for name in columns if stem_of(name) not in stems]
    if not stems or len(columns) - len(others) >= MANY_FEATURES or any(map(is_vector_stem, stems)):
        return False
    return any(len(values) and not is_whole(values) for values in table.values(others).values())


def _labels_by_value(table: Table, columns: list[str], *, is_nameless: bool, is_shard: bool) -> set[str]:
    edge, middle = _MAX_INSPECTED // 4, len(columns) // 2
    is_wide = len(columns) > _MAX_INSPECTED
    values = table.values(
        [*columns[:edge], *columns[middle - edge : middle + edge], *columns[-edge:]] if is_wide else columns
    )
    labels = _ids(values) | {name for name in values if not len(values[name]) and not is_nameless}
    names = [name for name in values if name not in labels]
    # A column that never varies is a dead feature, unless this is one shard of a sorted table.
    whole = [
        name
        for name in names
        if is_whole(values[name]) and (np.ptp(values[name]) or (is_shard and pa.types.is_integer(table.types[name])))
    ]
    pixels = len(columns) - len(labels) - 1
    if pixels >= 64 and isqrt(pixels) ** 2 == pixels:
        # A square image with its class first or last. A corner pixel is mostly ground, or has many values.
        ends = [n for n in (names[0], names[-1]) if n in whole and values[n].max() < 100 and _mode(values[n]) <= 0.6]
        if len(ends) == 1:
            return labels | set(ends)
    last = list(table.types)[-1]
    ends_in_class = is_nameless and (_is_class(values[last]) if last in whole else table.repeats(last))
    measured = [position for position, name in enumerate(names) if not is_whole(values[name])]
    if len(measured) < max(2, len(whole)):
        # Among counts and marks, a class stands out only by having far fewer values.
        usual = np.median([_distinct(values[name]) for name in names[:-1]] or [0])
        stands_out = last in whole and 2 * _distinct(values[last]) < usual and _mode(values[last]) <= 0.9
        return labels | {last} if ends_in_class and stands_out and not is_wide else labels
    leading, trailing = names[: measured[0]], names[measured[-1] + 1 :]
    is_embedding = len(measured) >= MANY_FEATURES
    for name in set(whole) & {*leading, *trailing}:
        column = values[name]
        if name in leading and _distinct(column) == len(column) and not is_quantity_name(name):
            labels.add(name)
        elif ends_in_class and name != last:
            # Without names to say otherwise, there is one class, and yes-or-no columns are features.
            if _distinct(column) > 2 and (is_embedding or np.all(np.diff(column) >= 0)):
                labels.add(name)
        elif is_embedding or _is_class(column):
            labels.add(name)
    return labels


def _ids(values: dict[str, Array]) -> set[str]:
    """Whole numbers that count the rows, or that are codes: long, of one length, and dwarfing everything else."""
    first = next(iter(values))
    whole = {name: column for name, column in values.items() if is_whole(column) and not is_quantity_name(name)}
    ids = {name for name, column in whole.items() if _counts_rows(column, name == first)}
    ids |= {name for name, column in whole.items() if np.abs(column).max() >= 10**EXACT_DIGITS}
    codes = {name for name, column in whole.items() if _is_code(column, 5 if name == first else 7)}
    others = [column.std() for name, column in values.items() if name not in ids | codes and len(column)]
    if len(others) <= len(codes):
        return ids
    return ids | {name for name in codes if values[name].std() > 30 * max(others)}


def _counts_rows(values: Array, is_first: bool) -> bool:
    """Elsewhere than first, uneven steps are those of a feature by which the table is sorted."""
    steps = np.diff(values)
    if len(steps) < 2 or steps.min() <= 0:
        return False
    return steps.max() == 1 or (len(steps) >= _MAX_CLASSES and (is_first or np.ptp(steps) <= 1))


def _is_code(values: Array, least_digits: int) -> bool:
    if values.min() < 1 or _distinct(values) < 0.8 * len(values):
        return False
    digits = np.log10(values).astype(int) + 1
    return bool(np.median(digits) >= least_digits and np.mean(np.abs(digits - np.median(digits)) <= 1) >= 0.95)


def _is_class(values: Array) -> bool:
    return _distinct(values) <= max(_MAX_CLASSES, len(values) / 4)


def _distinct(values: Array) -> int:
    return len(np.unique(values))


def _mode(values: Array) -> float:
    """The commonest value's share."""
    return np.unique(values, return_counts=True)[1].max() / len(values)
