"""Arrow columns as a NumPy matrix. A cell that is missing or unreadable becomes NaN."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import InputError
from ...core.messages import excerpt
from ...core.vectors import Array
from ..limits import require_loadable
from .cells import LIST_WRAPPING, grouped_pattern, is_list_text, number_pattern, thousands_mark

# The first bad row and what is wrong with it.
Fault = tuple[int, str] | None

_BRACKETS = "[]{} \t\r\n"


def is_number_type(kind: Any) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_list_column(column: Any) -> bool:
    """Whether the cells are lists of numbers, perhaps written as text."""
    kind = column.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        return is_number_type(kind.value_type)
    if not _is_text(kind):
        return False
    cells = [cell.strip() for cell in column[:20].to_pylist() if cell and cell.strip()]
    return sum(map(is_list_text, cells)) > len(cells) / 2


def parse_numbers(texts: Any, decimal_mark: str = ".") -> tuple[Any, int | None]:
    """Text as float64, and the position of the first cell that is neither blank nor a number."""
    if decimal_mark == ".":
        try:
            return texts.cast(pa.float64()), None
        except pa.ArrowInvalid:
            pass
    texts = pc.replace_substring(pc.utf8_trim_whitespace(texts), "−", "-")
    grouped = pc.match_substring_regex(texts, f"^{grouped_pattern(decimal_mark)}$")
    if pc.any(grouped).as_py():
        texts = pc.if_else(grouped, pc.replace_substring_regex(texts, thousands_mark(decimal_mark), ""), texts)
    valid = pc.match_substring_regex(texts, f"^{number_pattern(decimal_mark)}$")
    numbers = pc.replace_substring(pc.if_else(valid, texts, None), decimal_mark, ".").cast(pa.float64())
    first = pc.index(pc.and_not(pc.not_equal(texts, ""), valid), True).as_py()
    return numbers, None if first < 0 else first


def as_lists(column: Any) -> tuple[Any, Fault]:
    """A column that `is_list_column` as one Arrow array of lists."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if not _is_text(column.type):
        return column, None
    texts = column.cast(pa.large_string()).fill_null("")
    first = next((cell for cell in texts[:20].to_pylist() if len(cell) > 2), "")
    if "..." in first:
        raise InputError(
            f"The vectors were saved as shortened text, with '...' for most numbers: "
            f"{excerpt(first)}. Save them again as Parquet, or call .tolist() on each one first."
        )
    if "(" in first:
        texts = pc.replace_substring_regex(texts, LIST_WRAPPING, "")
    texts = pc.ascii_trim(texts, _BRACKETS)
    cells = pc.split_pattern(texts, ",") if "," in first else pc.ascii_split_whitespace(texts)
    numbers, bad = parse_numbers(pc.ascii_trim_whitespace(cells.values))
    lists = pa.ListArray.from_arrays(cells.offsets, numbers)
    if bad is None:
        return lists, None
    row = int(np.searchsorted(np.asarray(cells.offsets), bad, side="right")) - 1
    return lists, (row, f"holds {excerpt(cells.values[bad])}, which is not a number")


def list_lengths(lists: Any) -> Array:
    lengths = pc.list_value_length(lists)
    return np.from_dlpack(lengths.fill_null(0) if lengths.null_count else lengths)


def list_matrix(column: Any, width: int) -> tuple[Array, Fault]:
    lists, fault = as_lists(column)
    lengths, values = list_lengths(lists), lists.flatten()
    if values.null_count or pa.types.is_decimal(values.type):
        values = values.cast(pa.float64(), safe=False).fill_null(np.nan)
    flat = np.from_dlpack(values)
    whole = lengths == width
    if whole.all():
        return flat.reshape(-1, width), fault
    require_loadable("The table", 8 * len(lists) * width)
    matrix = np.full((len(lists), width), np.nan, np.result_type(flat, np.float32))
    matrix[whole] = flat[np.repeat(whole, lengths)].reshape(-1, width)
    row = int(np.argmin(whole))
    return matrix, fault or (row, f"has a vector of length {lengths[row]:,} where the others have {width:,}")


def column_matrix(batch: Any, decimal_mark: str = ".") -> tuple[Array, Fault]:
    faults = []
    types = set(batch.schema.types)
    if types not in ({pa.float32()}, {pa.float64()}):
        columns = []
        for name, column in zip(batch.column_names, batch.columns, strict=True):
            if _is_text(column.type):
                numbers, bad = parse_numbers(column.cast(pa.string()), decimal_mark)
                if bad is not None:
                    faults.append((bad, f"has {excerpt(column[bad])} in column {name}, which is not a number"))
                column = numbers
            columns.append(column.cast(pa.float64(), safe=False))
        batch = pa.RecordBatch.from_arrays(columns, batch.column_names)
    # NumPy transposes faster than Arrow does.
    return np.ascontiguousarray(batch.to_tensor(null_to_nan=True, row_major=False).to_numpy()), min(
        faults, default=None
    )
