"""Which rows of a text file are labels. The number of vectors settles most doubts about headers and empty rows."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.ids import plain_name
from ..core.messages import count_error, excerpt
from ..core.vectors import Array, Rows
from .files import suffix
from .tables.cells import is_number
from .tables.headers import is_header
from .tables.names import is_usual_name

HEAD_ROWS = 10_000
_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 5
# Fewer labels than this show no pattern that the first could break.
_PATTERN_ROWS = 5
_NAME = re.compile(r"[^\W\d][\w .()/%#-]{0,39}")
# What every label may have and a column's name lack: a digit, a space, a capital first, a path's marks.
_TRAITS = [re.compile(pattern) for pattern in (r"\d", " ", "^[A-Z]", r"[./\\]")]


@dataclass(frozen=True)
class LabelRows:
    # Each column's first HEAD_ROWS cells, and for every row of the file whether it is empty.
    head: list[Array]
    empty: Array
    path: Path
    wanted: int | None
    # The plain names of columns that the source has too.
    known_names: frozenset[str]
    has_title: bool = False

    def split(self, header: bool | None, top: int = 0) -> tuple[list[str] | None, Rows]:
        """The header, if there is one, and the rows that are labels. Rows above `top` may be a title."""
        filled = top + np.flatnonzero(~self.empty[top:HEAD_ROWS])
        names, start = None, 0
        if len(filled) and header is not False:
            filled = filled[self._title_rows(filled) :]
            if header or self._starts_with_header(filled):
                names, start = [column[filled[0]] for column in self.head], filled[0] + 1
        kept = self._kept(start)
        # A table may have ids, and then any number of rows.
        if len(self.head) == 1 and self.wanted is not None and len(kept) != self.wanted:
            raise self._count_error(names, len(kept))
        return names, kept

    def _count_error(self, names: list[str] | None, count: int) -> InputError:
        wanted = self.wanted or 0
        return count_error(wanted, count, f"labels in {self.path}", _remedy(names, count - wanted))

    def _kept(self, start: int) -> Rows:
        """Empty rows are blank labels if the count needs them, and are skipped if it does not."""
        everything = np.arange(start, len(self.empty))
        if self.wanted is None or len(everything) <= self.wanted:
            return everything
        filled = everything[~self.empty[start:]]
        if len(filled) >= self.wanted:
            return filled
        return everything[: self.wanted] if self.empty[start + self.wanted :].all() else everything

    def _title_rows(self, filled: Rows) -> int:
        """In a single column, only a usual name right above the last `wanted` labels shows where a title ends."""
        if len(self.head) > 1 or self.wanted is None:
            return 0
        excess = int(np.count_nonzero(~self.empty)) - self.wanted - 1
        return excess if 0 < excess <= _MAX_TITLE_ROWS and is_usual_name(self.head[0][filled[excess]].strip()) else 0

    def _starts_with_header(self, filled: Rows) -> bool:
        top, below = filled[0], filled[1:]
        first = [column[top].strip() for column in self.head]
        body = [[column[row].strip() for column in self.head] for row in below[:_SAMPLE_ROWS]]
        is_single, is_csv = len(self.head) == 1, suffix(self.path) == ".csv"
        recurs = any(column[top] in column[below] for column in self.head)
        if is_single and recurs:
            return False
        if body and is_header(first, body, self.path, "--labels-header"):
            return True
        if not is_single and not recurs and self.known_names & set(map(plain_name, first)):
            return True
        fits_header = self.wanted is None or len(self._kept(top + 1)) == self.wanted
        headless = self._kept(0)
        fits_without = len(headless) == self.wanted
        # pandas heads an unnamed column 0.
        if first == ["0"] and is_csv and fits_header and not fits_without:
            return not any(is_number(row[0]) for row in body)
        if recurs or any(map(is_number, first)):
            return False
        columns = [(cell, column[below].tolist()) for cell, column in zip(first, self.head, strict=True)]
        is_lone = any(_others_repeat(others) for _, others in columns)
        stands_out = is_lone or any(_lacks_trait(cell, others) for cell, others in columns)
        if fits_without:
            if fits_header and (stands_out or not all(_is_plainly_label(*column) for column in columns)):
                raise self._doubt(first[0], "a header and an empty row a blank label", "the empty row is nothing")
            if stands_out and len(below) >= _PATTERN_ROWS and all(map(_NAME.fullmatch, first)):
                raise self._doubt(first[0], "a header and one label is missing", "merely unlike the others")
            return False
        if self.wanted is None:
            return is_csv or not is_single
        # One line too many is no proof: taking a label for a header would move all the others.
        is_named = is_lone if is_single and not is_csv else stands_out or self.has_title
        if fits_header and not is_named:
            raise self._count_error(None, len(headless))
        return is_named

    def _doubt(self, cell: str, if_header: str, if_label: str) -> InputError:
        return InputError(
            f"Either {excerpt(cell)} in {self.path} is {if_header}, or it is a label and {if_label}. "
            "Say which with --labels-header yes or --labels-header no."
        )


def _others_repeat(others: list[str]) -> bool:
    """Whether they are classes, among which a value that occurs once is rare."""
    return bool(others) and sum(count == 1 for count in Counter(others).values()) <= 0.02 * len(others)


def _lacks_trait(cell: str, others: list[str]) -> bool:
    sample = [other for other in others[:_SAMPLE_ROWS] if other]
    return bool(_NAME.fullmatch(cell)) and any(
        not trait.search(cell) and sum(map(bool, map(trait.search, sample))) > 0.9 * len(sample) for trait in _TRAITS
    )


def _is_plainly_label(cell: str, others: list[str]) -> bool:
    """No column is called that, or it is one of a numbered series."""
    is_series = any(re.sub(r"\d+", "0", other) == re.sub(r"\d+", "0", cell) for other in others[:_SAMPLE_ROWS])
    return is_series or not _NAME.fullmatch(cell) or cell.count(" ") > 3


def _remedy(names: list[str] | None, excess: int) -> str:
    if names is not None and excess == -1:
        return f"{excerpt(names[0])} was taken for a header; if it is a label, pass --labels-header no."
    return "If the first row is a header, pass --labels-header yes." if names is None and excess == 1 else ""
