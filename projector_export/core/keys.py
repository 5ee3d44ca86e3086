"""Which columns of two tables name the same items. Where the evidence points two ways, it asks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .columns import Columns
from .errors import InputError
from .ids import ID_WORDS, ROW, Codes, column_called, distinctness, is_id_name, is_text, plain_name, shared_codes
from .messages import excerpt
from .vectors import Array, Rows

BY_POSITION = f"If the rows are in the same order, pass --id-column {ROW}."

# What a data frame's index is called once it is saved, or a column that came without a name.
_UNNAMED = re.compile(r"index(level\d+)?|column\d+|unnamed\d*")
# A column with a few repeats is an id with faults, to be named. One with many is a class.
_MOSTLY = 0.75


@dataclass(frozen=True, eq=False)
class Side:
    # As messages call it after "the": `labels in a.csv`.
    name: str
    columns: Columns
    size: int
    # A column that is known to hold ids, whatever its name.
    id_column: str | None = None
    # For a sample, such as a run: each line's row in its source, and how many rows that had.
    rows: Rows | None = None
    total: int | None = None

    @property
    def source_rows(self) -> Rows:
        return np.arange(self.size) if self.rows is None else self.rows

    @property
    def source_size(self) -> int:
        return self.total or self.size

    def names_ids(self, column: str) -> bool:
        return column == self.id_column or is_id_name(column)


@dataclass(frozen=True, eq=False)
class Key:
    ours: str
    theirs: str
    our_values: Array
    their_values: Array

    def __str__(self) -> str:
        return self.ours if self.ours == self.theirs else f"{self.ours} = {self.theirs}"

    @cached_property
    def codes(self) -> Codes:
        return shared_codes(self.our_values, self.their_values)

    @cached_property
    def overlap(self) -> float:
        """The share of the shorter side's ids that the other side has."""
        ours, theirs = self.codes.holds(self.codes.ours), self.codes.holds(self.codes.theirs)
        return float((ours & theirs).sum() / max(min(ours.sum(), theirs.sum()), 1))

    @property
    def is_text(self) -> bool:
        return is_text(self.our_values)

    @cached_property
    def is_dense(self) -> bool:
        """Numbers this close together match any others by chance, and are often just made anew for each file."""
        values = self.our_values
        if self.is_text:
            return False
        try:
            numbers = values.astype(float) if values.dtype != object else np.array([v or 0 for v in values], float)
        except ValueError:
            return False
        return bool(np.nanmax(numbers) - np.nanmin(numbers) < 4 * len(values))

    @property
    def is_certain(self) -> bool:
        return is_id_name(self.ours) and not self.is_dense


def find_key(items: Side, other: Side, id_column: str | None) -> Key | None:
    if id_column == ROW:
        return _row_key(items, other)
    if id_column is not None:
        for names in ((id_column, id_column), id_column.partition("=")[::2]):
            ours, theirs = column_called(names[0], items.columns), column_called(names[1], other.columns)
            if ours and theirs:
                return _key(items, ours, other, theirs)
    return (
        _same_id_name(items, other)
        or _row_key(items, other)
        or _same_name(items, other)
        or _other_names(items, other)
        or _same_id_name(items, other, many_to_one=True)
    )


def _key(items: Side, ours: str, other: Side, theirs: str) -> Key:
    return Key(ours, theirs, items.columns[ours], other.columns[theirs])


def _namesakes(items: Side, other: Side) -> Iterator[Key]:
    for ours in items.columns:
        # In the output of `table`, a user's own `row` has given way to ours.
        theirs = "row_" if ours == ROW and "row_" in other.columns else column_called(ours, other.columns)
        if theirs:
            yield _key(items, ours, other, theirs)


def _same_id_name(items: Side, other: Side, *, many_to_one: bool = False) -> Key | None:
    """`many_to_one` is for a table with a line for each document, say, beside items that are their parts."""
    keys = [
        key
        for key in _namesakes(items, other)
        if is_id_name(key.ours) and distinctness(key.their_values if many_to_one else key.our_values) > _MOSTLY
    ]
    if not keys:
        return None
    key = min(keys, key=lambda key: (key.ours != items.id_column, -distinctness(key.our_values)))
    if items.size == other.size and {_first_count(key.our_values), _first_count(key.their_values)} == {0, 1}:
        raise InputError(
            f"Column {key.ours} counts from 0 on one side and from 1 on the other, so joining the {other.name} by it "
            f"would move every row by one. If that is right, pass --id-column {key.ours}. {BY_POSITION}"
        )
    return key


def _row_key(items: Side, other: Side) -> Key | None:
    """A column `row`, as `table` writes it, holds rows of the source."""
    name = column_called(ROW, other.columns)
    if name is None or (column_called(ROW, items.columns) and "row_" not in other.columns):
        return None
    rows = other.columns[name]
    if is_text(rows) or distinctness(rows) <= _MOSTLY or (other.size == items.size and _first_count(rows) is not None):
        return None
    key = Key(ROW, name, np.arange(items.source_size), rows)
    if len(outside := np.flatnonzero(~key.codes.holds(key.codes.ours)[key.codes.theirs] & (key.codes.theirs >= 0))):
        if other.size == items.size and Key(ROW, name, key.our_values + 1, rows).overlap < 1:
            return None  # These are the rows of something larger, which the source was taken from.
        raise InputError(
            f"Column {name} of the {other.name} has {excerpt(rows[outside[0]])}, but the rows of the {items.name} go "
            f"from 0 to {items.source_size - 1:,}. Count from 0, or rename the column if it means something else."
        )
    return key if items.rows is None else Key(ROW, name, items.rows, rows)


def _same_name(items: Side, other: Side) -> Key | None:
    """Any other column of distinct values that both sides have. Text is better evidence than numbers."""
    if other.rows is None and len(other.columns) == 1:
        return None  # The column is what is being joined.
    keys = [key for key in _namesakes(items, other) if _are_distinct(key)]
    for key in sorted(keys, key=lambda key: (not key.is_text, key.is_dense, -distinctness(key.our_values))):
        if not key.overlap:
            continue
        if key.is_text or items.source_size != other.source_size or _follows_position(key, items, other):
            return key
        is_recounted = any(_first_count(values) is not None for values in (key.our_values, key.their_values))
        if _UNNAMED.fullmatch(plain_name(key.ours)) and is_recounted:
            # One side's index was kept and the other's made anew, before or after the rows were moved.
            if key.overlap == 1:
                raise _unclear(key, items, other)
        elif key.overlap > 0.5:
            return key
        else:
            raise _unclear(key, items, other)
    return None


def _other_names(items: Side, other: Side) -> Key | None:
    """Ids under different names, such as `doc_id` and `id`, or under none. The values must show it."""
    if other.rows is None and len(other.columns) == 1:
        return None
    ours, theirs = (
        [
            name
            for name, column in side.columns.items()
            if distinctness(column) > _MOSTLY or plain_name(name) in ID_WORDS
        ]
        for side in (items, other)
    )

    def both_ids(key: Key) -> bool:
        return is_id_name(key.ours) and is_id_name(key.theirs)

    def may_pair(key: Key) -> bool:
        if key.is_text != is_text(key.their_values):
            return both_ids(key)
        return key.is_text or items.names_ids(key.ours) or other.names_ids(key.theirs)

    keys = filter(may_pair, (_key(items, our, other, their) for our in ours for their in theirs))
    doubtful = None
    for key in sorted(
        keys, key=lambda key: (not both_ids(key), -key.overlap, not _follows_position(key, items, other))
    ):
        if (key.overlap > 0.5 and not key.is_dense) or (both_ids(key) and key.overlap and key.is_text):
            return key
        if both_ids(key) and key.overlap == 1 and _follows_position(key, items, other):
            return key
        is_unnamed_id = _UNNAMED.fullmatch(plain_name(key.theirs)) and _first_count(key.their_values) is None
        if both_ids(key) or (is_unnamed_id and key.overlap > 0.5 and not _follows_position(key, items, other)):
            doubtful = doubtful or key
    if doubtful:
        raise _unclear(doubtful, items, other)
    return None


def _are_distinct(key: Key) -> bool:
    return min(distinctness(key.our_values), distinctness(key.their_values)) > _MOSTLY


def _first_count(values: Array) -> int | None:
    """0 or 1, if the values just count the lines from there."""
    counts = (
        values.dtype != object and values[0] in (0, 1) and np.array_equal(values - values[0], np.arange(len(values)))
    )
    return int(values[0]) if counts else None


def _follows_position(key: Key, items: Side, other: Side) -> bool:
    lines = key.codes.first_lines()
    return np.array_equal(items.source_rows[lines >= 0], other.source_rows[lines[lines >= 0]])


def _unclear(key: Key, items: Side, other: Side) -> InputError:
    return InputError(
        f"Cannot tell whether column {key.ours} of the {items.name} and column {key.theirs} of the {other.name} hold "
        f"the same ids. If they do, pass --id-column {str(key).replace(' = ', '=')}. {BY_POSITION}"
    )


def require_consistent(items: Side, other: Side, lines: Rows, key: Key | None, *, same_items: bool) -> None:
    """Refuse a pairing by position, or by numbers that may only count, if the other shared columns belie it."""
    shared = [found for found in _namesakes(items, other) if key is None or found.ours != key.ours]
    if not same_items and len(shared) + (key is not None) >= len(other.columns):
        return  # The table only replaces columns, so it may differ as it likes.
    matched = np.flatnonzero(lines >= 0)
    verdicts = {}
    for found in shared:
        paired = Key(found.ours, found.theirs, found.our_values[matched], found.their_values[lines[matched]])
        if _are_distinct(paired) and paired.is_text and _names_others(paired.codes, same_items):
            verdicts = {found.ours: False}
            break
        if distinctness(paired.our_values) and (verdict := _classes_agree(paired, same_items)) is not None:
            verdicts[found.ours] = verdict
    # A model's predictions may differ from run to run, as long as some column shows that the items do not.
    if verdicts and not any(verdicts.values()):
        remedy = f"If {key.ours} does identify them, pass --id-column {key.ours}." if key else BY_POSITION
        raise InputError(
            f"Paired by {key or 'position'}, the {items.name} and the {other.name} disagree in column "
            f"{next(iter(verdicts))}, so these are other items or in another order. Give both a column of ids, and "
            f"name it with --id-column. {remedy}"
        )


def _names_others(codes: Codes, same_items: bool) -> bool:
    differs = codes.ours != codes.theirs
    moved = differs & codes.holds(codes.theirs)[codes.ours]
    return bool(moved.mean() > 0.01 or (same_items and differs.mean() > 0.5))


def _classes_agree(paired: Key, same_items: bool) -> bool | None:
    """Whether the values agree at least halfway from chance to always; None if they cannot tell."""
    codes = paired.codes
    known = (codes.ours >= 0) & (codes.theirs >= 0)
    ours, theirs = (
        np.bincount(side[known], minlength=codes.count) / max(known.sum(), 1) for side in (codes.ours, codes.theirs)
    )
    chance = float(ours @ theirs)
    if chance > 0.95 or np.minimum(ours, theirs).sum() < 0.5:
        return None
    if np.mean(codes.ours[known] == codes.theirs[known]) >= (1 + chance) / 2:
        return True
    # A label file may use the same numbers for other classes, but then hardly in the very same counts.
    return False if not _are_distinct(paired) and (same_items or np.array_equal(ours, theirs)) else None
