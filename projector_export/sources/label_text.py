"""Labels in a text file. Knowing the number of vectors settles most doubts about headers and empty rows."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..dataset import Columns
from ..errors import InputError
from ..vectors import Array
from .columns import distinct_names, label_column, named_columns, numbers_if_exact, objects
from .files import reading, suffix, text_lines, utf8_bytes
from .messages import count_error, excerpt
from .request import Request
from .tables.delimited import empty_rows, parse_rows, ragged_fault
from .tables.layout import decimal_mark, find_layout, is_header, is_number
from .vocabulary import is_vocabulary_file

_SAMPLE_ROWS = 200


def text_file_labels(path: Path, rows: int | None, request: Request) -> Columns:
    """`rows` is None for one of several files."""
    if suffix(path) != ".csv":
        lines = text_lines(path)
        tabs = Counter(line.count("\t") for line in lines if line.strip())
        # In a plain list a tab is part of a label, unless nearly every line has as many.
        usual, count = tabs.most_common(1)[0] if tabs else (0, 0)
        if not usual or count <= (0.5 if suffix(path) == ".tsv" else 0.9) * tabs.total():
            empty = np.array([not line.strip() for line in lines], bool)
            return _labels([objects(lines)], empty, None, ".", path, rows, request)
    with reading(path, "a table"):
        content = utf8_bytes(path)
        layout = find_layout(content, "\t;|," if suffix(path) == ".csv" else "\t", path)
        top = layout.first_full_row() if layout.width > 1 else 0
        above = [row for _, row in layout.head[:top]]
        # Sparse rows of full width may be labels, so the count decides about them.
        first = next((i for i, row in enumerate(above) if all(len(r) == layout.width for r in above[i:])), top)
        table, ragged = parse_rows(content, layout, first, distinct_names([None] * layout.width))
        names = layout.names_at(top) if top == first and 0 in ragged else None
        if names and not any(map(is_number, names)):
            table, ragged = table[1:], {position - 1: row for position, row in ragged.items() if position}
        else:
            names = None
        if ragged:
            row = min(ragged)
            raise InputError(f"Row {row} of {path}, counting from 0, {ragged_fault(ragged[row])}. Fix that row.")
        columns = [label_column(column.fill_null("")) for column in table.columns]
        mark = decimal_mark(layout.rows_from(top), ";", path) if layout.separator == ";" else "."
        return _labels(columns, empty_rows(table), names, mark, path, rows, request, top - first)


def _labels(
    columns: list[Array],
    empty: Array,
    names: Sequence[str] | None,
    mark: str,
    path: Path,
    rows: int | None,
    request: Request,
    top: int = 0,
) -> Columns:
    start = 0
    if names is None and not empty.all():
        top += int(np.argmin(empty[top:]))
        if _has_header(columns, empty, top, path, rows, request):
            names, start = [column[top] for column in columns], top + 1
    kept = _kept_rows(empty, start, rows)
    if rows is not None and len(kept) != rows:
        raise count_error(rows, len(kept), f"labels in {path}", _header_remedy(names, len(kept) - rows))
    if names is None and len(columns) == 1:
        names = ["label"]
    labels = named_columns([column[kept] for column in columns], names)
    if is_vocabulary_file(path) and len(labels) == 1:
        return labels
    return {
        name: numbers_if_exact(column, mark)
        for name, column in labels.items()
        if any(column) or not name.startswith("column_")
    }


def _kept_rows(empty: Array, start: int, rows: int | None) -> Array:
    """Empty rows are blank labels if the count needs them, and are skipped if it does not."""
    everything = np.arange(start, len(empty))
    filled = everything[~empty[start:]]
    if rows is None or len(everything) < rows:
        return everything
    if len(filled) >= rows:
        return filled
    return everything[:rows] if empty[start + rows :].all() else everything


def _has_header(columns: list[Array], empty: Array, top: int, path: Path, rows: int | None, request: Request) -> bool:
    if request.labels_header is not None:
        return request.labels_header
    if is_vocabulary_file(path) and len(columns) == 1:
        return False
    first = [column[top].strip() for column in columns]
    filled = top + 1 + np.flatnonzero(~empty[top + 1 :])
    body = [[column[row].strip() for column in columns] for row in filled[:_SAMPLE_ROWS]]
    fits_without, fits_with = (len(_kept_rows(empty, start, rows)) == rows for start in (0, top + 1))
    if len(columns) == 1 and columns[0][top] in columns[0][filled]:
        return False
    if body and is_header(first, body, path, "--labels-header"):
        return True
    if fits_without or not (fits_with or rows is None):
        return False
    # One row too many is no proof: taking a label for a header would move every other label up a point.
    if len(columns) == 1 and first == ["0"] and suffix(path) == ".csv":
        return not any(is_number(row[0]) for row in body)
    if any(map(is_number, first)):
        return False
    if any(columns[position][top] in column[filled] for position, column in enumerate(columns)):
        return False
    if len(columns) > 1 or suffix(path) == ".csv":
        return True
    return rows is not None and min(Counter(columns[0][filled]).values(), default=0) > 1


def _header_remedy(names: Sequence[str] | None, excess: int) -> str:
    if names is not None and excess == -1:
        return f"{excerpt(names[0])} was taken for a header; if it is a label, pass --labels-header no."
    return "If the first row is a header, pass --labels-header yes." if names is None and excess == 1 else ""
