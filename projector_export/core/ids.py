"""What an id is: which columns may hold ids, and when two values are the same id."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .columns import Columns, from_arrow, objects, to_arrow_or_text
from .errors import InputError
from .messages import excerpt, listed
from .text import ESCAPED_FORMULA
from .vectors import Array, Rows

# As --id-column, it says that an item's id is its row.
ROW = "row"
# Each is the last word of a name.
ID_WORDS = frozenset({"id", "ids", "uid", "uuid", "guid", "key", "sku"})

_SAMPLE_ROWS = 2000
_HABIT_SAMPLE = 100_000
_THOUSANDS = "[,. '’\u00a0\u202f]"
_UUID = "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"


def plain_name(name: str) -> str:
    """One form for `Doc ID`, `doc_id` and `docId`."""
    return re.sub(r"[\W_]+", "", name).casefold() or name


def last_word(name: str) -> str:
    """`id` for `user_id`, `userId` and `ID 2`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return words[-1].lower() if words else ""


def is_id_name(name: str) -> bool:
    """`humid` passes as well as `docid`, so the values must look like ids too."""
    return last_word(name) in ID_WORDS or name.lower().endswith("id")


def column_called(name: str, columns: Columns) -> str | None:
    return name if name in columns else next((n for n in columns if plain_name(n) == plain_name(name)), None)


def distinctness(column: Array) -> float:
    """The share of a sample's values that differ from each other; 0 for fractions and booleans, which are no ids."""
    sample = [value for value in column[:: -(-len(column) // _SAMPLE_ROWS) or 1].tolist() if not _is_blank(value)]
    if any(isinstance(value, bool) or (isinstance(value, float) and not value.is_integer()) for value in sample):
        return 0
    # Long ids that were rounded to floats did differ, and must not pass for a class.
    exact = _exact_below(column.dtype if column.dtype.kind == "f" else np.dtype(float))
    rounded = sum(isinstance(value, float) and abs(value) >= exact for value in sample)
    return max(len(set(sample)), rounded) / max(len(sample), 1)


def _exact_below(floats: np.dtype[Any]) -> float:
    """Past this, several whole numbers round to one, and one item would pass for another."""
    return 2.0 ** (np.finfo(floats).nmant + 1)


def is_text(column: Array) -> bool:
    """Whether it holds words, as opposed to numbers in any spelling."""
    sample = column[:_SAMPLE_ROWS].tolist() if column.dtype == object else []
    return any(isinstance(value, str) and value.strip(" .,0123456789") for value in sample)


def choose_id_column(
    labels: Columns, requested: str | None, likely: str | None, owner: str = "The source"
) -> str | None:
    """The column that identifies the items: the one asked for, else `likely`, else one named like an id."""
    if requested == ROW:
        return None
    if requested is not None:
        name = column_called(requested, labels) or column_called(requested.partition("=")[0], labels)
        if name is None:
            raise InputError(
                f"{owner} has no label column {requested!r} for --id-column. It has: {listed(list(labels)) or 'none'}."
            )
        if fault := _fault(labels[name]):
            raise InputError(f"Column {name} cannot identify the items: {fault}. Name another with --id-column.")
        return name
    named = sorted(filter(is_id_name, labels), key=lambda name: plain_name(name) != "id")
    candidates = [name for name in (likely, *named) if name in labels and distinctness(labels[name]) == 1]
    return next((name for name in candidates if not _fault(labels[name])), None)


def _is_blank(value: object) -> bool:
    return value is None or value == "" or value != value


def _fault(column: Array) -> str | None:
    values = column.tolist()
    distinct = set(values)
    if None in distinct or "" in distinct or (column != column).any():
        return f"row {next(row for row, value in enumerate(values) if _is_blank(value))} has no id"
    return f"{excerpt(Counter(values).most_common(1)[0][0])} occurs twice" if len(distinct) < len(values) else None


@dataclass(frozen=True)
class Codes:
    """The values of two columns as numbers under `count`, equal where they are the same id. A blank is -1."""

    ours: Rows
    theirs: Rows
    count: int

    def holds(self, side: Rows) -> Array:
        """For each code, whether `side` has it. One more entry, False, answers for -1."""
        return np.append(np.bincount(side[side >= 0], minlength=self.count) > 0, False)

    def first_lines(self) -> Rows:
        """For each of ours, the first of theirs with that id, or -1."""
        first = np.full(self.count + 1, -1)
        first[self.theirs[::-1]] = np.arange(len(self.theirs))[::-1]
        first[-1] = -1
        return first[self.ours]


def shared_codes(ours: Array, theirs: Array) -> Codes:
    """Ids are equal as written, and also across a habit of spelling that only one side has, as 7 and `007` are."""
    import pyarrow as pa

    sides = [_comparable(column) for column in (ours, theirs)]
    if sides[0].type != sides[1].type:
        sides = [side.cast(pa.large_string()) for side in sides]
    values, coded = _encoded(pa.concat_arrays(sides))
    codes = Codes(coded[: len(ours)], coded[len(ours) :], len(values))
    for respell in _respellings() if pa.types.is_large_string(values.type) else []:
        values, codes = _respelled(values, codes, respell)
    return codes


def _comparable(column: Array) -> Any:
    """Whole numbers or text, with a null for each blank."""
    import pyarrow as pa
    import pyarrow.compute as pc

    values = to_arrow_or_text(column)
    if pa.types.is_floating(values.type):
        numbers = column if column.dtype != object else from_arrow(values.fill_null(np.nan))
        known = np.isfinite(numbers)
        exact = np.abs(numbers) < _exact_below(numbers.dtype)
        if np.array_equal(numbers[known], numbers[known].round()):
            return pa.array(np.where(exact, numbers, 0).astype(np.int64), mask=~exact)
        values = pa.array(numbers, mask=~known)
    if pa.types.is_integer(values.type) and not pa.types.is_uint64(values.type):
        return values.cast(pa.int64())
    values = values.cast(pa.large_string())
    blank = pc.equal(pc.binary_length(values), 0)
    return pc.if_else(blank, None, values) if blank.true_count else values


def _encoded(values: Any) -> tuple[Any, Rows]:
    coded = values.dictionary_encode()
    return coded.dictionary, from_arrow(coded.indices.fill_null(-1)).astype(np.intp)


def _respellings() -> list[Callable[[Any], Any]]:
    """What spreadsheets, data frames and our own CSV do to an id. Letter case tells ids apart, except in a UUID."""
    import pyarrow.compute as pc

    def replaced(pattern: str) -> Callable[[Any], Any]:
        return lambda texts: pc.replace_substring_regex(texts, pattern, r"\1")

    def ungrouped(texts: Any) -> Any:
        grouped = pc.match_substring_regex(texts, f"^[1-9][0-9]{{0,2}}({_THOUSANDS}[0-9]{{3}})+$")
        # If they all end in 000, those may be decimals.
        if not pc.and_not(grouped, pc.ends_with(texts, "000")).true_count:
            return texts
        return pc.if_else(grouped, pc.replace_substring_regex(texts, _THOUSANDS, ""), texts)

    return [
        replaced(ESCAPED_FORMULA),
        pc.utf8_trim_whitespace,
        ungrouped,
        replaced(r"^(-?[0-9]{1,15})[.,]0+$"),
        replaced("^0+([0-9]+)$"),
        lambda texts: pc.if_else(pc.match_substring_regex(texts, _UUID), pc.ascii_lower(texts), texts),
    ]


def _respelled(values: Any, codes: Codes, respell: Callable[[Any], Any]) -> tuple[Any, Codes]:
    ours, theirs = codes.holds(codes.ours)[:-1], codes.holds(codes.theirs)[:-1]
    if not ((ours & ~theirs).any() and (theirs & ~ours).any()):
        return values, codes
    # A habit shows in a sample of the ids that found no partner.
    unpaired = np.flatnonzero(ours != theirs)
    lone, paired = values.take(unpaired[:: len(unpaired) // _HABIT_SAMPLE + 1]), values.filter(ours & theirs)
    # If both sides keep such spellings, they mean something.
    if respell(lone).equals(lone) or not respell(paired).equals(paired):
        return values, codes
    merged, new_code = _encoded(respell(values))
    if any(np.bincount(new_code[side]).max() > 1 for side in (ours, theirs)):
        return values, codes
    new_code = np.append(new_code, -1)
    return merged, Codes(new_code[codes.ours], new_code[codes.theirs], len(merged))


def find_id(ids: Array, wanted: object) -> int:
    """The position of one id, or -1."""
    return int(shared_codes(objects([np.asarray(wanted).item()]), ids).first_lines()[0])
