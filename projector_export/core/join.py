"""The one join. Labels, coordinates, pictures, corrections and a second run all reach the items through it."""

from dataclasses import dataclass

import numpy as np

from .columns import Columns, objects
from .errors import InputError
from .ids import shared_codes
from .keys import BY_POSITION, Key, Side, find_key, require_consistent
from .messages import count_error, excerpt
from .progress import log
from .vectors import Array, Rows

__all__ = ["Join", "Key", "Side", "join", "join_on"]


@dataclass(frozen=True, eq=False)
class Join:
    # For each item, its line in the other table, or -1.
    lines: Rows
    other: Side
    # None if they were paired by position.
    key: Key | None

    @property
    def matched(self) -> Rows:
        """The items that have a line."""
        return np.flatnonzero(self.lines >= 0)

    def take(self, column: Array) -> Array:
        """A column of the other table in the items' order, with NaN or None for an item that has no line."""
        taken, absent = column[self.lines], self.lines < 0
        if absent.any():
            taken = taken if taken.dtype.kind in "fO" else objects(taken.tolist())
            taken[absent] = np.nan if taken.dtype.kind == "f" else None
        return taken

    def report(self) -> None:
        """One line on how the table was joined. Anything but a plain pairing is a warning, so Python shows it too."""
        items, matched = len(self.lines), self.matched
        unused = self.other.size - np.count_nonzero(np.bincount(self.lines[matched]))
        text = f"Joined the {self.other.name} by {self.key or 'position'}: {len(matched):,} of {items:,} items matched"
        text += f", {items - len(matched):,} have none" if len(matched) < items else ""
        text += f"; {unused:,} of its {self.other.size:,} rows were not used" if unused else ""
        (log.info if np.array_equal(self.lines, np.arange(self.other.size)) else log.warning)("%s.", text)


def join(items: Side, other: Side, id_column: str | None = None, *, same_items: bool = False) -> Join:
    """Find each item's line in `other`: by id if both sides have one, else by position.

    `id_column` is a name, `OURS=THEIRS`, or `row` for position. `same_items` is for two descriptions of the
    same things, such as two runs: then no id may repeat, and all that they say of an item must agree.
    """
    key = find_key(items, other, id_column)
    joined = _by_position(items, other) if key is None else join_on(items, other, key, one_to_one=same_items)
    if id_column is None and (key is None or not key.is_certain):
        require_consistent(items, other, joined.lines, key, same_items=same_items)
    return joined


def join_on(items: Side, other: Side, key: Key, *, one_to_one: bool = False) -> Join:
    """The join, for a caller that knows its key."""
    codes = key.codes
    if np.array_equal(codes.ours, codes.theirs) and (codes.ours >= 0).any():
        return Join(np.arange(items.size), other, key)  # In one order, even repeated ids leave no doubt.
    lines = codes.first_lines()
    if not (lines >= 0).any():
        raise InputError(
            f"The {items.name} and the {other.name} have no {key} in common: there are ids such as "
            f"{excerpt(key.our_values[0])} on one side and {excerpt(key.their_values[0])} on the other. "
            f"{_lost_digits(key)}Check the files, or name another column with --id-column. {BY_POSITION}"
        )
    repeats, firsts = _repeats(codes.theirs, codes.holds(codes.ours))
    # With a line for each item, a repeat that leaves an item out is a mistyped id, even if its lines are the same.
    if not one_to_one and (items.size != other.size or (lines >= 0).all()):
        repeats = repeats[_differ({n: c for n, c in other.columns.items() if n != key.theirs}, repeats, firsts)]
    if len(repeats):
        raise _repeat_error(key.their_values[repeats[0]], key.theirs, other)
    if one_to_one and len(repeats := _repeats(codes.ours, codes.holds(codes.theirs))[0]):
        raise _repeat_error(key.our_values[repeats[0]], key.ours, items)
    return Join(lines, other, key)


def _by_position(items: Side, other: Side) -> Join:
    if items.source_size != other.source_size:
        remedy = "Or give both a column of ids, and name it with --id-column."
        if items.rows is None:
            raise count_error(items.size, other.size, other.name, remedy)
        raise InputError(
            f"The {items.name} has {items.source_size:,} rows and the {other.name} has {other.source_size:,}, so rows "
            "do not match items. Export both with a column of ids, and name it with --id-column."
        )
    if items.rows is None and other.rows is None:
        return Join(np.arange(items.size), other, None)
    return Join(shared_codes(items.source_rows, other.source_rows).first_lines(), other, None)


def _repeats(codes: Rows, wanted: Array) -> tuple[Rows, Rows]:
    """The lines that repeat a wanted id, and for each the first line with that id."""
    lines = np.flatnonzero(wanted[codes])
    lines = lines[np.bincount(codes[lines])[codes[lines]] > 1]
    _, first, group = np.unique(codes[lines], return_index=True, return_inverse=True)
    firsts = lines[first[group]]
    return lines[lines != firsts], firsts[lines != firsts]


def _differ(columns: Columns, lines: Rows, others: Rows) -> Array:
    differ = np.zeros(len(lines), bool)
    for column in columns.values():
        first, second = column[lines], column[others]
        differ |= (first != second) & ((first == first) | (second == second))
    return differ


def _repeat_error(value: object, column: str, side: Side) -> InputError:
    return InputError(
        f"{excerpt(value)} occurs twice in column {column} of the {side.name}, so it is unclear which row is meant. "
        "Keep one of them, or name a column without repeats with --id-column."
    )


def _lost_digits(key: Key) -> str:
    values = [*key.our_values[:1].tolist(), *key.their_values[:1].tolist()]
    rounded = any("e+" in str(value).lower() or (isinstance(value, float) and value >= 2**24) for value in values)
    return "Long ids lose digits as floating-point numbers: save them as text. " if rounded else ""
