"""Labels in a text file: a plain list, or a table."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from ..core.columns import Columns, objects
from ..core.errors import InputError
from ..core.text import ESCAPED_FORMULA
from .columns import distinct_names, label_column, named_columns, numbers_if_exact
from .files import reading, split_lines, suffix, utf8_bytes
from .label_rows import HEAD_ROWS, LabelRows
from .request import Request
from .tables.cells import is_number
from .tables.dialect import decimal_mark, find_dialect
from .vocabulary import fitted_tokens, is_vocabulary_file


def text_file_labels(path: Path, rows: int | None, request: Request) -> Columns:
    """`rows` is None for one of several files."""
    content = utf8_bytes(path)
    with reading(path, "labels"):
        if suffix(path) != ".csv":
            lines = split_lines(content)
            if content.find(b"\t") < 0 or not _is_tabbed_table(lines, path):
                return _list_labels(lines, path, rows, request)
        return _table_labels(content, path, rows, request)


def _is_tabbed_table(lines: list[str], path: Path) -> bool:
    """In a plain list a tab is part of a label, unless nearly every line has as many."""
    tabs = Counter(line.count("\t") for line in lines[:HEAD_ROWS] if line.strip())
    usual, count = tabs.most_common(1)[0] if tabs else (0, 0)
    return usual > 0 and count > (0.5 if suffix(path) == ".tsv" else 0.9) * tabs.total()


def _list_labels(lines: list[str], path: Path, rows: int | None, request: Request) -> Columns:
    column = objects(lines)
    empty = ~np.fromiter(map(str.strip, lines), bool, len(lines))
    is_vocabulary = is_vocabulary_file(path)
    # Among the tokens, a blank line could be a stray one, which would move every later token.
    count = len(lines) - lines.count("")
    is_unbroken = all(lines[:count])
    if (
        is_vocabulary
        and rows
        and rows not in (count, len(lines), np.count_nonzero(~empty))
        and is_unbroken
        and not request.labels_header
    ):
        return {"label": objects(fitted_tokens(dict(enumerate(lines[:count])), rows, path))}
    header = bool(request.labels_header) if is_vocabulary else request.labels_header
    names, kept = LabelRows([column[:HEAD_ROWS]], empty, path, rows, request.id_names).split(header)
    column = column if len(kept) == len(column) else column[kept]
    return named_columns([column if is_vocabulary else numbers_if_exact(column)], names)


def _table_labels(content: bytes, path: Path, rows: int | None, request: Request) -> Columns:
    from .tables.delimited import empty_rows, parse_rows, ragged_fault, text_column

    dialect = find_dialect(content, "\t;|," if suffix(path) == ".csv" else "\t", path)
    top = dialect.first_full_row() if dialect.width > 1 else 0
    above = [row for _, row in dialect.head[:top]]
    # Sparse rows of full width may be labels, so the count decides about them.
    first = next((i for i in range(top) if all(len(row) == dialect.width for row in above[i:])), top)
    table, ragged = parse_rows(content, dialect, first, distinct_names([None] * dialect.width), path)
    header = request.labels_header
    # R's header leaves out the column of row names.
    has_short_header = top == first and 0 in ragged and not any(map(is_number, dialect.names_at(top)))
    if has_short_header:
        header = True
        del ragged[0]
    if ragged:
        row = min(ragged)
        raise InputError(f"Row {row} of {path}, counting from 0, {ragged_fault(ragged[row])}. Fix that row.")
    head = [label_column(column.fill_null("")) for column in table[:HEAD_ROWS].columns]
    empty = empty_rows(table)
    if has_short_header:
        empty[0] = False
    # A writer that quotes a blank label, as pandas does, leaves no stray empty lines.
    if dialect.width == 1 and content.find(b'\n""') >= 0:
        empty[:] = False
    names, kept = LabelRows(head, empty, path, rows, request.id_names, any(map(any, above))).split(header, top - first)
    is_one_run = len(kept) and kept[-1] - kept[0] + 1 == len(kept)
    table = table.slice(kept[0], len(kept)) if is_one_run else table.take(kept)
    mark = decimal_mark(dialect.rows_from(top), ";", path) if dialect.separator == ";" else "."
    if names and _is_our_table(names):
        names, table = _unescaped(names, table)
    columns = [text_column(column, mark) for column in table.columns]
    labels = named_columns(columns, dialect.names_at(top) if has_short_header else names)
    # A separator at the end of each line makes a column with no name and no values.
    return {name: column for name, column in labels.items() if not name.startswith("column_") or (column != "").any()}


def _is_our_table(names: list[str]) -> bool:
    return "row" in names and "reconstruction_error" in names


def _unescaped(names: list[str], table: Any) -> tuple[list[str], Any]:
    """Without the apostrophe that keeps a spreadsheet from running a cell."""
    import pyarrow as pa
    import pyarrow.compute as pc

    header, *columns = (
        pc.replace_substring_regex(texts, ESCAPED_FORMULA, r"\1") for texts in (pa.array(names), *table.columns)
    )
    return header.to_pylist(), pa.table(columns, table.column_names)
