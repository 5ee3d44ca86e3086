"""CSV, TSV and other delimited text."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...core.columns import Columns
from ...core.errors import InputError
from ...core.ids import plain_name
from ...core.messages import empty_error, excerpt
from ...core.threads import ordered_map
from ...core.vectors import Array, Vectors, stacked
from ..columns import EXACT_DIGITS, distinct_names, label_column, numbers_if_exact
from ..files import reading, utf8_bytes
from ..limits import MAX_EXPANSION, require_loadable
from ..request import Request
from .cells import MISSING, is_list_text, is_number
from .dialect import NO_SEPARATOR, Dialect, decimal_mark, find_dialect, has_quoting
from .headers import is_header
from .names import is_usual_name
from .numbers import column_matrix, is_number_type, parse_numbers
from .table import Roles, Table
from .text_parts import sample_of, whole_rows

_MAX_BLOCK_BYTES = 1 << 24
_CACHED_BYTES = 1 << 18
_TOTAL = re.compile(r"(?i)\b(?:(?:sub)?total[es]?|totaal|sums?|summe|suma|soma|somme|gesamt\w*|all)\b|合计|合計")
_ONE_CELL_ROW = re.compile(rb'((?:"(?:[^"]|"")*+")?[^\r\n]*)(?:\r\n?|\n|\Z)')
_PADDING = re.compile(rb"(?m)^ +| +(?= |\r?$)")


class Parsed(NamedTuple):
    table: Any
    # Arrow's note on each row with too few or too many cells, by its position.
    ragged: dict[int, Any]
    # The numeric columns, if they were set apart. The table then lacks them, and both lack the empty rows.
    pieces: list[Array]


class TextTable(Table):
    """The columns' types come from a sample. The rest is parsed once their roles are known."""

    def __init__(self, path: Path, request: Request) -> None:
        with reading(path, "a table"):
            excerpts = sample_of(path)
            content = excerpts or utf8_bytes(path)
            dialect = find_dialect(content, "\t;|, ", path)
            if _is_one_text_column(dialect) or _is_one_list_column(dialect, path):
                dialect = find_dialect(content, "", path)
            elif _is_padded(content, dialect):
                content, excerpts = _PADDING.sub(b"", utf8_bytes(path) if excerpts else content), None
                dialect = find_dialect(content, " ", path)
            self.names, self.first = _names_and_first_row(dialect, path, request)
            rows = dialect.rows_from(self.first)
            if not rows:
                raise empty_error(path, "it has no rows of data")
            self.decimal_mark = decimal_mark(rows, dialect.separator, path)
            # A separator at the end of each line makes a column with no name and no values.
            sample = {
                name: _typed(cells, self.decimal_mark)
                for name, cells in zip(self.names, zip(*rows, strict=True), strict=True)
                if any(cells) or not name.startswith("column_")
            }
            super().__init__(pa.table(sample), path)
        self.content, self.dialect, self.path, self.request = content, dialect, path, request
        self.is_streamed = excerpts is not None

    def read(self, names: list[str]) -> Any:
        numeric = [name for name in names if is_number_type(self.types[name])]
        table = self._parse(numeric, names).table
        # A row of totals, or a bad cell, leaves every column as text.
        if numeric and table[numeric[0]].type == pa.string():
            for name in numeric:
                numbers = parse_numbers(table[name], self.decimal_mark)[0]
                table = table.set_column(names.index(name), name, numbers)
        return table

    def labels(self, names: list[str]) -> Columns:
        table = self._without_empty_rows(self._parse([], self.names), self.request)
        return {name: text_column(table[name], self.decimal_mark) for name in names}

    def contents(self, roles: Roles, request: Request) -> tuple[Vectors, Columns]:
        parsed = self._parse([] if roles.cells else roles.vectors, self.names, apart=not roles.cells)
        table, pieces = self._without_empty_rows(parsed, request), parsed.pieces
        self.content = b""
        if _ends_in_totals(table, pieces, roles, self.decimal_mark):
            request.report(f"Skipped the row of totals at the end of {self.path}.")
            table, pieces = table[:-1], pieces and [*pieces[:-1], pieces[-1][:-1]]
        labels = {name: text_column(table[name], self.decimal_mark) for name in roles.labels if request.labelled}
        return stacked(pieces) if pieces else self.vectors(table.select(roles.vectors), roles, request), labels

    def _parse(self, numeric: list[str], wanted: list[str], *, apart: bool = False) -> Parsed:
        arguments = self.first, self.names, self.path, numeric, self.decimal_mark, wanted, apart
        if self.is_streamed:
            with suppress(pa.ArrowInvalid):
                return _parse_file(None, self.dialect, *arguments)
            # The sample did not show all that the file holds.
            self.content, self.is_streamed = utf8_bytes(self.path), False
            self.dialect = replace(
                self.dialect, quoted=has_quoting(self.content, self.dialect.separator, self.dialect.width)
            )
        return _parse_file(self.content, self.dialect, *arguments)

    def _without_empty_rows(self, parsed: Parsed, request: Request) -> Any:
        table, ragged, pieces = parsed
        if pieces:
            return table
        empty = empty_rows(table)
        empty[list(ragged)] = False
        if table.num_columns == 1 and self.dialect.quoted and empty.any():
            empty = _blank_lines(empty, utf8_bytes(self.path))
        if ragged:
            position = min(ragged)
            request.bad_row(self.path, position - int(empty[:position].sum()), ragged_fault(ragged[position]))
        return table.filter(~empty) if empty.any() else table


def _is_one_list_column(dialect: Dialect, path: Path) -> bool:
    """Whether the separator is only that within lists without quotes. Parted there, they would lose their ends."""
    rows = dialect.rows_from(0)
    torn = [row for row in rows if any(cell[:1] == "[" and is_number(cell.lstrip("[ ")) for cell in row)]
    if len(torn) <= len(rows) / 2:
        return False
    if all(row[0].startswith("[") and row[-1].endswith("]") and "]" not in "".join(row[:-1]) for row in torn):
        return True
    raise InputError(
        f"The lists in {path} hold its separator {dialect.separator!r} and have no quotes around them: "
        f"{excerpt(dialect.separator.join(torn[0]))}. Quote each list, or part the columns with tabs."
    )


def _is_one_text_column(dialect: Dialect) -> bool:
    """Spaces part the cells only of a table of numbers. Nor do the commas of sentences under a single name."""
    top, *rows = [row for _, row in dialect.head if any(row)] or [[]]
    cells = [cell for row in rows for cell in row if cell]
    if sum(is_number(cell) or is_list_text(cell) for cell in cells[:200]) >= 0.3 * len(cells[:200]):
        return False
    if dialect.separator in (" ", NO_SEPARATOR):
        return True
    has_one_name = len(top) == 1 and " " not in top[0] and dialect.separator == ","
    return has_one_name and not any(" " not in "".join(row) or any(map(is_usual_name, row)) for row in rows[:1])


def _is_padded(content: bytes, dialect: Dialect) -> bool:
    """Whether runs of spaces part the columns."""
    start = content[:4096]
    return dialect.separator in (" ", NO_SEPARATOR) and b"[" not in start and bool(re.search(rb"(?m)^ |  ", start))


def _names_and_first_row(dialect: Dialect, path: Path, request: Request) -> tuple[list[str], int]:
    if not dialect.rows_from(0):
        raise empty_error(path, "it is empty")
    top = dialect.first_full_row()
    names = dialect.names_at(top)
    has_header = request.header
    if has_header is None:
        asked = {
            *request.id_names,
            plain_name(request.text or (request.recipe and request.recipe.text_column) or ""),
        } - {""}
        is_asked_for = bool(asked) and not asked.isdisjoint(map(plain_name, names))
        has_header = is_asked_for or is_header(names, dialect.rows_from(top + 1), path, "--header")
    if not has_header:
        # Without a header to mark the table's top, a short row that holds numbers is data, not a title.
        above = [row for _, row in dialect.head[:top]]
        top = next((i for i, row in enumerate(above) if len(row) == dialect.width or any(map(is_number, row))), top)
    if titles := [row for _, row in dialect.head[:top] if any(row)]:
        request.report(f"Skipped the title of {path}: {excerpt(' '.join(titles[0]).strip())}.")
    if has_header:
        return distinct_names([names[0].removeprefix("# "), *names[1:]]), top + 1
    return distinct_names([None] * dialect.width), top


def _typed(cells: Sequence[str], mark: str) -> Any:
    """A column's sample as numbers if most of it is, so that one bad cell does not make it a label."""
    if mark == "." and "." in cells[0]:
        with suppress(ValueError):
            return pa.array(list(map(float, cells)), pa.float64())
    filled = [cell for cell in cells if cell not in MISSING]
    numbers = list(filter(is_number, filled))
    digits = list(filter(str.isdigit, numbers))
    is_code = len(digits) > len(numbers) / 2 and any(len(c) > 1 and (c[0] == "0" or len(c) > 15) for c in digits)
    texts = pa.array(cells, pa.string())
    if (len(numbers) <= len(filled) / 2 and filled) or is_code:
        return texts
    column = parse_numbers(texts, mark)[0]
    return column.cast(pa.int64(), safe=False) if "".join(numbers).replace("-", "").isdigit() else column


def parse_rows(
    content: bytes, dialect: Dialect, first: int, names: list[str], path: Path
) -> tuple[Any, dict[int, Any]]:
    """The rows from `first` in the head, as text; and the ragged ones by position."""
    return _parse_file(content, dialect, first, names, path)[:2]


def _parse_file(
    content: bytes | None,
    dialect: Dialect,
    first: int,
    names: list[str],
    path: Path,
    numeric: Sequence[str] = (),
    mark: str = ".",
    wanted: Sequence[str] = (),
    apart: bool = False,
) -> Parsed:
    """Every column is text but for `numeric`, which a regular file can give `apart`.

    Without `content`, the file is streamed, and anything irregular raises ArrowInvalid.
    """
    start = dialect.head[first][0] if first < len(dialect.head) else len(content or b"")
    texts = dict.fromkeys(names, pa.string())
    if content is not None and start == len(content):
        return Parsed(pa.schema(texts).empty_table(), {}, [])
    ragged: dict[int, Any] = {}

    def note(row: Any) -> str:
        ragged[row.number - 1] = row
        return "skip"

    def parse(part: Any, types: Any, on_ragged: Any = None) -> Any:
        # An empty or short line is filled out to the table's width.
        if 8 * len(names) > MAX_EXPANSION:
            require_loadable(path, 8 * len(names) * _line_count(part), part.size)
        table = csv.read_csv(
            pa.BufferReader(part),
            # Arrow numbers the ragged rows only when it reads on one thread.
            csv.ReadOptions(column_names=names, block_size=min(part.size, _MAX_BLOCK_BYTES) + 1, use_threads=False),
            csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char='"' if dialect.quoted else False,
                newlines_in_values=dialect.quoted,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged,
            ),
            csv.ConvertOptions(column_types=types, null_values=[""], decimal_point=mark, include_columns=wanted),
        )
        if not dialect.spaced:
            return table
        columns = [pc.ascii_ltrim(column, " ") if column.type == pa.string() else column for column in table.columns]
        return pa.table(columns, table.column_names)

    schema = pa.schema(texts | dict.fromkeys(numeric, pa.float64()))
    others = [name for name, kind in zip(names, schema.types, strict=True) if kind == pa.string()]

    def parse_regular(part: bytes) -> Parsed:
        if content is None and b'"' in part and has_quoting(part, dialect.separator, dialect.width) != dialect.quoted:
            raise pa.ArrowInvalid("its quotes are unlike the sample's")
        table = parse(pa.py_buffer(part), schema)
        if not apart:
            return Parsed(table, {}, [])
        # Copied while they are still in the processor's cache, the numbers are never all held twice.
        empty = empty_rows(table)
        table = table.filter(~empty) if empty.any() else table
        return Parsed(table.select(others), {}, _matrices(table.select(numeric), mark))

    # Left to share out the work, Arrow would hold the parsed text of the whole file.
    parts = whole_rows(path.open("rb") if content is None else io.BytesIO(content), start, dialect.quoted)
    try:
        tables, _, pieces = zip(*ordered_map(parse_regular, parts), strict=True)
        return Parsed(pa.concat_tables(tables), {}, list(chain(*pieces)))
    except pa.ArrowInvalid:
        if content is None:
            raise
    table = parse(pa.py_buffer(content)[start:], texts, note)
    # An empty row holds the place of each ragged one, so that later rows keep their numbers.
    is_ragged = np.zeros(table.num_rows + len(ragged), bool)
    is_ragged[list(ragged)] = True
    table = table.take(pa.array(np.cumsum(~is_ragged) - 1, mask=is_ragged)) if ragged else table
    blank = f" \t{dialect.separator}"
    return Parsed(table, {position: row for position, row in ragged.items() if row.text.strip(blank)}, [])


def _matrices(table: Any, mark: str) -> list[Array]:
    return [column_matrix(batch, mark)[0] for batch in table.to_batches() if len(batch)]


def _line_count(body: Any) -> int:
    content = np.frombuffer(body, np.uint8)
    parts = np.array_split(content, len(content) // _CACHED_BYTES + 1)
    return sum(int(np.count_nonzero(part == end)) for end in b"\r\n" for part in parts)


def ragged_fault(row: Any) -> str:
    return f"has {row.actual_columns:,} cells where the others have {row.expected_columns:,}: {excerpt(row.text)}"


def empty_rows(table: Any) -> Any:
    empty = np.ones(table.num_rows, bool)
    for column in table.itercolumns():
        if column.type == pa.string():
            empty &= np.asarray(pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True))
        else:
            empty &= np.asarray(column.is_null())
        if not empty.any():
            break
    return empty


def _blank_lines(empty: Array, content: bytes) -> Array:
    """Of one column's empty rows, those not written as `""`, which is how pandas saves a missing value."""
    # Whole cells are matched, so that an empty line within quotes is passed over.
    rows = _ONE_CELL_ROW.findall(content)[:-1][-len(empty) :]
    return empty & np.array([not row.strip() for row in rows]) if len(rows) == len(empty) else empty


def _ends_in_totals(table: Any, pieces: list[Array], roles: Roles, mark: str) -> bool:
    """A spreadsheet's last row of sums would be the first principal component."""
    if roles.cells or len(table) < 3:
        return False
    captions = [(table[name][-1].as_py() or "").strip() for name in roles.labels]
    is_blank = len(table) > 5 and captions and not any(captions)
    if not (is_blank or any(map(_TOTAL.search, captions))):
        return False
    pieces = pieces or _matrices(table.select(roles.vectors), mark)
    last = pieces[-1][-1]
    with np.errstate(invalid="ignore"):
        sums = sum(np.nansum(piece, axis=0) for piece in pieces) - last
    filled = np.isfinite(last)
    return bool(np.linalg.norm((last - sums)[filled]) < 0.005 * np.linalg.norm(sums[filled]))


def text_column(texts: Any, mark: str) -> Array:
    """`numbers_if_exact` of an Arrow column, without making a Python string of each id."""
    # A cast is slow to fail, so one cell is tried first.
    with suppress(pa.ArrowInvalid):
        texts[:1].cast(pa.int64())
        numbers = texts.cast(pa.int64())
        if numbers.cast(pa.string()).equals(texts) and (pc.max(pc.binary_length(texts)).as_py() or 0) <= EXACT_DIGITS:
            return label_column(numbers)
    return numbers_if_exact(label_column(texts), mark)
