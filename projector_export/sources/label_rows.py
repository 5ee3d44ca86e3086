"""Which rows of a text file are labels. The number of vectors settles most doubts about headers and empty rows."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.messages import count_error, excerpt
from ..core.progress import log
from ..core.vectors import Array, Rows
from .files import suffix
from .tables.cells import is_number
from .tables.dialect import is_header
from .tables.names import is_usual_name

HEAD_ROWS = 10_000
_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 5


@dataclass(frozen=True)
class LabelRows:
    # Each column's first HEAD_ROWS cells, and for every row of the file whether it is empty.
    head: list[Array]
    empty: Array
    path: Path
    wanted: int | None

    def split(self, header: bool | None, top: int = 0) -> tuple[list[str] | None, Rows]:
        """The header, if there is one, and the rows that are labels. Rows above `top` may be a title."""
        filled = top + np.flatnonzero(~self.empty[top:HEAD_ROWS])
        names, start = None, 0
        if len(filled) and header is not False:
            filled = filled[self._title_rows(filled) :]
            if header or self._starts_with_header(filled):
                names, start = [column[filled[0]] for column in self.head], filled[0] + 1
        kept = self._kept(start)
        if self.wanted is not None and len(kept) != self.wanted:
            raise count_error(self.wanted, len(kept), f"labels in {self.path}", _remedy(names, len(kept) - self.wanted))
        return names, kept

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
        if self.wanted is not None and len(self._kept(top + 1)) != self.wanted:
            return False
        headless = self._kept(0)
        # pandas heads an unnamed column 0.
        if first == ["0"] and is_csv and len(headless) != self.wanted:
            return not any(is_number(row[0]) for row in body)
        if recurs or any(map(is_number, first)):
            return False
        others_repeat = is_single and min(Counter(self.head[0][below]).values(), default=0) > 1
        if self.wanted is not None and len(headless) == self.wanted:
            # An empty last line is nearly always a stray one, unless the file has blank labels anyway.
            may_end_blank = len(self.empty) - top == self.wanted + 1 and (others_repeat or self.empty[headless].any())
            if may_end_blank or np.any(np.diff(headless) > 1):
                raise InputError(
                    f"Either {excerpt(first[0])} in {self.path} is a header and the empty row a blank label, or it is "
                    "a label and the empty row is nothing. Say which with --labels-header yes or --labels-header no."
                )
            log.warning(
                "%s in %s is a label. If it is a header, pass --labels-header yes.", excerpt(first[0]), self.path
            )
            return False
        # In a list, one line too many is no proof: taking a label for a header would move all the others.
        if is_single and not is_csv:
            return self.wanted is not None and others_repeat
        return True


def _remedy(names: list[str] | None, excess: int) -> str:
    if names is not None and excess == -1:
        return f"{excerpt(names[0])} was taken for a header; if it is a label, pass --labels-header no."
    return "If the first row is a header, pass --labels-header yes." if names is None and excess == 1 else ""
