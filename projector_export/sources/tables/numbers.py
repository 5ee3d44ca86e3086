"""Arrow columns of numbers as a NumPy matrix. A cell that is missing or unreadable becomes NaN."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.messages import excerpt
from ...core.vectors import Array
from .cells import grouped_pattern, number_pattern, thousands_mark

# The first bad row and what is wrong with it.
Fault = tuple[int, str] | None


def is_number_type(kind: Any) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def is_text_type(kind: Any) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def is_whole(values: Array) -> bool:
    return len(values) > 0 and bool(np.all(values == np.round(values)))


def as_numpy(numbers: Any) -> Array:
    """Without a copy where it can be. Arrow's own conversion would import pandas."""
    if isinstance(numbers, pa.ChunkedArray):
        numbers = numbers.chunk(0) if numbers.num_chunks == 1 else numbers.combine_chunks()
    if numbers.null_count or not (pa.types.is_integer(numbers.type) or pa.types.is_floating(numbers.type)):
        numbers = numbers.cast(pa.float64(), safe=False).fill_null(np.nan)
    return np.from_dlpack(numbers) if len(numbers) else np.empty(0, np.int32)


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


def column_matrix(batch: Any, decimal_mark: str = ".") -> tuple[Array, Fault]:
    """In Fortran's order: turning columns into rows would cost more than it saves later."""
    faults = []
    if set(batch.schema.types) not in ({pa.float32()}, {pa.float64()}):
        columns = []
        for name, column in zip(batch.column_names, batch.columns, strict=True):
            if is_text_type(column.type):
                numbers, bad = parse_numbers(column, decimal_mark)
                if bad is not None:
                    faults.append((bad, f"has {excerpt(column[bad])} in column {excerpt(name)}, which is not a number"))
                column = numbers
            columns.append(column.cast(pa.float64(), safe=False))
        batch = pa.RecordBatch.from_arrays(columns, batch.column_names)
    return batch.to_tensor(null_to_nan=True, row_major=False).to_numpy(), min(faults, default=None)
