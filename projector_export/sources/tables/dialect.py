"""How a delimited file is laid out, judged from some of its rows: separator, quoting, title and header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...core.errors import InputError
from ..limits import MAX_TABLE_COLUMNS
from .cells import grouped_pattern
from .headers import Row

# Stands in for the separator of a file with one column.
NO_SEPARATOR = "\x1f"

_MAX_CELL_LENGTH = 1 << 23
_HEAD_ROWS = 40
_SPREAD_CELLS = 10_000
_SPREAD_ROWS = 200
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n|\Z)")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool
    # Whether a space follows every separator, and so is no part of the cell.
    spaced: bool
    width: int
    # Rows from the top, each with the offset at which it starts; then rows from all through the rest.
    head: list[tuple[int, Row]]
    spread: list[Row]

    def first_full_row(self) -> int:
        """The position in `head` of the first row that is not empty or a title."""
        body = [row for _, row in self.head[len(self.head) // 2 :] if len(row) == self.width]
        used = sum(map(any, zip(*body, strict=True)))
        for position, (_, row) in enumerate(self.head):
            # R's header leaves out the column of row names.
            fits = len(row) == self.width or len(row) == self.width - 1 > 1
            # pandas leaves its index without a name.
            if fits and (sum(map(bool, row)) > used / 2 or all(row[1:])):
                return position
        return 0

    def rows_from(self, position: int) -> list[Row]:
        rows = [row for _, row in self.head[position:]] + self.spread
        return [row for row in rows if len(row) == self.width and any(row)]

    def names_at(self, position: int) -> Row:
        names = self.head[position][1]
        missing = [""] * (self.width - len(names))
        ends_blank = not any(row[-1] for row in self.rows_from(position + 1))
        return ([*names, *missing] if ends_blank else [*missing, *names])[: self.width]


def find_dialect(content: bytes, separators: str, path: Path) -> Dialect:
    """Choose the separator that gives most rows the same number of cells. The earlier one wins a tie."""
    best, separator, width = 0.5, NO_SEPARATOR, 1
    for candidate in separators:
        if candidate == " " and width > 1:
            break
        sizes = [len(row) for _, row in _rows(content, 0, candidate, True, _HEAD_ROWS) if any(row)]
        size, count = max(Counter(sizes).items(), key=lambda item: item[::-1], default=(1, 0))
        if size > 1 and (count / len(sizes) > best or (width == 1 and count > 1)):
            best, separator, width = count / len(sizes), candidate, size
    if width > MAX_TABLE_COLUMNS:
        raise InputError(f"{path} has {width:,} columns, past the limit of {MAX_TABLE_COLUMNS:,}. Use .npy.")
    quoted = has_quoting(content, separator, width)
    *head, (end, _) = [*_rows(content, 0, separator, quoted, _HEAD_ROWS + 1), (len(content), [])][: _HEAD_ROWS + 1]
    count = min(_SPREAD_ROWS, _SPREAD_CELLS // width)
    starts = {content.find(b"\n", end + (len(content) - end) * i // count) + 1 for i in range(count)} - {0}
    spread = [row for start in sorted(starts) for _, row in _rows(content, start, separator, quoted, 1)]
    top, mark = content[:end], separator.encode()
    spaced = separator in ",;" and top.count(mark) == top.count(mark + b" ") > width
    return Dialect(separator, quoted, spaced, width, head, spread)


def _rows(content: bytes, start: int, separator: str, quoted: bool, count: int) -> list[tuple[int, Row]]:
    """Up to `count` rows from `start`, with their cells trimmed."""
    end = start

    def lines() -> Iterator[str]:
        nonlocal end
        for line in _LINE.finditer(content, start):
            if line[0]:
                end = line.end()
                yield line[0].decode()

    rows = []
    reader = csv.reader(lines(), delimiter=separator, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE)
    # The csv module's limit is global, and too low for a long vector written as a list.
    limit = csv.field_size_limit(_MAX_CELL_LENGTH)
    try:
        for row in islice(reader, count):
            rows.append((start, [cell.strip() for cell in row]))
            start = end
    except csv.Error:
        pass
    finally:
        csv.field_size_limit(limit)
    return rows


def has_quoting(content: bytes, separator: str, width: int) -> bool:
    return b'"' in content and not _has_literal_quotes(content, separator, width)


def _has_literal_quotes(content: bytes, separator: str, width: int) -> bool:
    """Whether quotes are plain text, as in the projector's own TSV, where one would swallow the next rows."""
    mark = re.escape(separator.encode())
    unclosed = re.compile(rb'"(?<![^%b\r\n]")(?!(?:[^"%b\r\n]|"")*+"(?![^%b\r\n]))' % (mark, mark, mark))
    quote = content.find(b'"')
    if width == 1 or quote < 0 or not unclosed.search(content, quote):
        return False
    while quote >= 0:
        start, end = content.rfind(b"\n", 0, quote) + 1, content.find(b"\n", quote) + 1 or len(content)
        if content[start:end].count(separator.encode()) != width - 1:
            return False
        quote = content.find(b'"', end)
    return True


def decimal_mark(rows: Sequence[Row], separator: str, path: Path) -> str:
    cells = "\n".join(map("\n".join, rows[:_HEAD_ROWS]))
    if "," not in cells:
        return "."
    commas, points = (
        re.findall(rf"(?m)^(?:[-+−]?[0-9]+[{mark}][0-9]+(?:[eE].*)?|{grouped_pattern(mark)})$", cells) for mark in ",."
    )
    if len(commas) <= len(points):
        return "."
    if separator != ";" and all(re.fullmatch("-?[1-9][0-9]{0,2},[0-9]{3}", cell) for cell in commas):
        raise InputError(
            f"In {path}, the comma in {commas[0]} could mark decimals or thousands. "
            "Save the numbers with a decimal point and no thousands separator."
        )
    return ","
