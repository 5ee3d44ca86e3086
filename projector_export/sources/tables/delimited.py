"""CSV, TSV and other delimited text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ...core.dataset import Dataset
from ...core.messages import empty_error, excerpt
from ...core.vectors import Array
from ..columns import EXACT_DIGITS, distinct_names, label_column, numbers_if_exact
from ..files import Content, reading
from ..limits import MAX_EXPANSION, require_loadable
from ..request import Request
from .cells import MISSING, is_number
from .convert import table_dataset, table_vectors
from .dialect import NO_SEPARATOR, Dialect, decimal_mark, find_dialect, is_header
from .numbers import parse_numbers
from .roles import Roles, assign_roles

# Large enough that a wide table does not fall into thousands of tiny chunks.
_BLOCK_BYTES = 1 << 22
_TOTAL = re.compile(r"(?i)total|sum")
_PADDING = re.compile(rb"(?m)^ +| +(?= |\r?$)")


def read_delimited(content: Content, path: Path, request: Request) -> Dataset:
    with reading(path, "a table"):
        dialect = find_dialect(content, "\t;|, ", path)
        if _is_padded(content, dialect):
            content = _PADDING.sub(b"", content)
            dialect = find_dialect(content, " ", path)
        names, first = _names_and_first_row(dialect, path, request)
        rows = dialect.rows_from(first)
        if not rows:
            raise empty_error(path, "it has no rows of data")
        mark = decimal_mark(rows, dialect.separator, path)
        # A separator at the end of each line makes a column with no name and no values.
        sample = {
            name: _typed(cells, mark)
            for name, cells in zip(names, zip(*rows, strict=True), strict=True)
            if any(cells) or not name.startswith("column_")
        }
        roles = assign_roles(pa.table(sample), path, request)
        numeric = [] if roles.is_list else roles.vectors
        table, ragged = parse_rows(content, dialect, first, names, path, numeric, mark)
        table = _without_empty_rows(table, ragged, path, request)
        if _ends_in_totals(table, roles, mark):
            request.report(f"Skipped the row of totals at the end of {path}.")
            table = table[:-1]
        labels = {name: text_column(table[name], mark) for name in roles.labels if request.labelled}
    return table_dataset(table_vectors(table, roles, path, request, mark), roles, labels)


def _is_padded(content: Content, dialect: Dialect) -> bool:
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
        has_header = is_header(names, dialect.rows_from(top + 1), path, "--header")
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
    filled = [cell for cell in cells if cell not in MISSING]
    numbers = list(filter(is_number, filled))
    is_code = any(len(cell) > 1 and (cell[0] == "0" or len(cell) > 15) for cell in filter(str.isdigit, numbers))
    texts = pa.array(cells, pa.string())
    if len(numbers) <= len(filled) / 2 or is_code:
        return texts
    column = parse_numbers(texts, mark)[0]
    return column.cast(pa.int64(), safe=False) if "".join(numbers).replace("-", "").isdigit() else column


def parse_rows(
    content: Content,
    dialect: Dialect,
    first: int,
    names: list[str],
    path: Path,
    numeric: Sequence[str] = (),
    mark: str = ".",
) -> tuple[Any, dict[int, Any]]:
    """The rows from `first` in the head, as text but for `numeric`; and the ragged ones by position."""
    start = dialect.head[first][0] if first < len(dialect.head) else len(content)
    body = pa.py_buffer(content)[start:]
    texts = dict.fromkeys(names, pa.string())
    if not body.size:
        return pa.schema(texts).empty_table(), {}
    # An empty or short line is filled out to the table's width.
    if 8 * len(names) > MAX_EXPANSION:
        require_loadable(path, 8 * len(names) * _line_count(body), body.size)
    ragged: dict[int, Any] = {}
    is_quoted = dialect.quoted and content.find(b'"', start) >= 0

    def note(row: Any) -> str:
        ragged[row.number - 1] = row
        return "skip"

    def parse(types: dict[str, Any], *, regular: bool) -> Any:
        return csv.read_csv(
            pa.BufferReader(body),
            # Arrow numbers the ragged rows only when it reads on one thread.
            csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=regular),
            csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char='"' if is_quoted else False,
                newlines_in_values=is_quoted,
                ignore_empty_lines=False,
                invalid_row_handler=None if regular else note,
            ),
            csv.ConvertOptions(column_types=types, null_values=[""], decimal_point=mark),
        )

    try:
        return parse(texts | dict.fromkeys(numeric, pa.float64()), regular=True), {}
    except pa.ArrowInvalid:
        table = parse(texts, regular=False)
    # An empty row holds the place of each ragged one, so that later rows keep their numbers.
    is_ragged = np.zeros(table.num_rows + len(ragged), bool)
    is_ragged[list(ragged)] = True
    table = table.take(pa.array(np.cumsum(~is_ragged) - 1, mask=is_ragged)) if ragged else table
    blank = f" \t{dialect.separator}"
    return table, {position: row for position, row in ragged.items() if row.text.strip(blank)}


def _line_count(body: Any) -> int:
    content = np.frombuffer(body, np.uint8)
    parts = np.array_split(content, len(content) // _BLOCK_BYTES + 1)
    return sum(max(int(np.count_nonzero(part == end)) for end in b"\r\n") for part in parts)


def ragged_fault(row: Any) -> str:
    return f"has {row.actual_columns:,} cells where the others have {row.expected_columns:,}: {excerpt(row.text)}"


def empty_rows(table: Any) -> Any:
    empty = np.ones(table.num_rows, bool)
    for column in table.columns:
        if column.type == pa.string():
            empty &= np.asarray(pc.equal(pc.utf8_trim_whitespace(column), "").fill_null(True))
        else:
            empty &= np.asarray(column.is_null())
        if not empty.any():
            break
    return empty


def _without_empty_rows(table: Any, ragged: dict[int, Any], path: Path, request: Request) -> Any:
    empty = empty_rows(table)
    empty[list(ragged)] = False
    if ragged:
        position = min(ragged)
        request.bad_row(path, position - int(empty[:position].sum()), ragged_fault(ragged[position]))
    return table.filter(~empty) if empty.any() else table


def _ends_in_totals(table: Any, roles: Roles, mark: str) -> bool:
    """A spreadsheet's last row of sums would be the first principal component."""
    if roles.is_list or len(table) < 3:
        return False
    if not any(_TOTAL.search(table[name][-1].as_py() or "") for name in roles.labels):
        return False
    values = label_column(parse_numbers(table[roles.vectors[0]], mark)[0].fill_null(0.0))
    return bool(np.isclose(values[:-1].sum(), values[-1], rtol=1e-3))


def text_column(texts: Any, mark: str) -> Array:
    """`numbers_if_exact` of an Arrow column, without making a Python string of each id."""
    # A cast is slow to fail, so one cell is tried first.
    with suppress(pa.ArrowInvalid):
        texts[:1].cast(pa.int64())
        numbers = texts.cast(pa.int64())
        if numbers.cast(pa.string()).equals(texts) and (pc.max(pc.binary_length(texts)).as_py() or 0) <= EXACT_DIGITS:
            return label_column(numbers)
    return numbers_if_exact(label_column(texts), mark)
