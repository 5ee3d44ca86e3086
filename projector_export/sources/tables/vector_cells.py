"""A column with a whole vector in each cell: a list, a tensor, a sparse row, packed floats, or one of them as text."""

import base64
import json
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import mode
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.errors import InputError
from ...core.messages import excerpt
from ...core.vectors import Array
from ..limits import require_loadable
from .cells import LIST_WRAPPING, SPARSE_TEXT, is_list_text
from .numbers import Fault, as_numpy, is_number_type, is_text_type, is_whole, parse_numbers

# Each cell's length, all the values end to end, and the first cell that could not be read.
Lists = tuple[Array, Array, Fault]

_TEXT_SAMPLE = 20
_MIN_PACKED_VALUES = 8
_SPARSE_SHARE = 0.25
_SPARSE_ROW = pa.struct({"size": pa.int64(), "indices": pa.list_(pa.int64()), "values": pa.list_(pa.float64())})


@dataclass(frozen=True)
class VectorCells:
    # 0 for sparse rows that do not say how long they are.
    width: int
    # From a part of the column to its matrix.
    read: Callable[[Any], tuple[Any, Fault]]
    is_whole: bool = False
    is_ragged: bool = False
    is_sparse: bool = False


def is_list_type(kind: Any) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def is_bytes_type(kind: Any) -> bool:
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)


def vector_cells(sample: Any, *, expected: bool) -> VectorCells | None:
    """How to read the column that `sample` comes from, if it holds vectors. Less will do if they are `expected`."""
    kind = sample.type
    if pa.types.is_struct(kind):
        return _sparse_cells(sample, lambda rows: rows) if kind.get_field_index("indices") >= 0 else None
    if is_list_type(kind):
        while is_list_type(kind):
            kind = kind.value_type
        is_spelled = expected and (pa.types.is_boolean(kind) or is_text_type(kind)) and not _lists(sample)[2]
        return _dense_cells(sample, _lists) if is_number_type(kind) or is_spelled else None
    if is_text_type(kind):
        texts = [text.strip() for text in sample[:_TEXT_SAMPLE].to_pylist()]
        if any(map(SPARSE_TEXT.match, texts)):
            return _sparse_cells(sample, _parse_sparse)
        if sum(is_list_text(text, expected) for text in texts) > len(texts) / 2:
            return _dense_cells(sample, _parse_lists)
    if (is_text_type(kind) or is_bytes_type(kind)) and (dtype := _packed_type(sample[:_TEXT_SAMPLE], expected)):
        return _dense_cells(sample, partial(_unpack, dtype))
    return None


def _dense_cells(sample: Any, decode: Callable[[Any], Lists]) -> VectorCells:
    lengths, values, _ = decode(sample)
    width, count = Counter(lengths[lengths > 0].tolist() or [0]).most_common(1)[0]
    whole = is_whole(values[np.isfinite(values)])
    return VectorCells(width, lambda cells: _matrix(*decode(cells), width), whole, count < 0.7 * len(lengths))


def _matrix(lengths: Array, values: Array, fault: Fault, width: int) -> tuple[Array, Fault]:
    whole = lengths == width
    if whole.all():
        return values.reshape(-1, width), fault
    require_loadable("The table", 8 * len(lengths) * width)
    matrix = np.full((len(lengths), width), np.nan, np.result_type(values, np.float32))
    matrix[whole] = values[np.repeat(whole, lengths)].reshape(-1, width)
    row = int(np.argmin(whole))
    return matrix, fault or (row, f"has a vector of length {lengths[row]:,} where the others have {width:,}")


def _lengths(lists: Any) -> Array:
    lengths = pc.list_value_length(lists)
    return as_numpy(lengths.fill_null(0) if lengths.null_count else lengths)


def _lists(lists: Any, decimal_mark: str = ".") -> Lists:
    """Lists within lists are flattened."""
    lengths, values = _lengths(lists), lists.flatten()
    while is_list_type(values.type):
        ends = np.append(0, np.cumsum(_lengths(values)))
        lengths, values = np.diff(ends[np.append(0, np.cumsum(lengths))]), values.flatten()
    if not is_text_type(values.type):
        return lengths, as_numpy(values), None
    numbers, bad = parse_numbers(pc.ascii_trim_whitespace(values), decimal_mark)
    if bad is None:
        return lengths, as_numpy(numbers), None
    row = int(np.searchsorted(np.cumsum(lengths), bad, side="right"))
    return lengths, as_numpy(numbers), (row, f"holds {excerpt(values[bad])}, which is not a number")


def _parse_lists(column: Any) -> Lists:
    texts = column.cast(pa.large_string()).fill_null("")
    first = next((cell for cell in texts[:_TEXT_SAMPLE].to_pylist() if len(cell) > 2), "")
    if "..." in first:
        raise InputError(
            f"The vectors were saved as shortened text, with '...' for most numbers: "
            f"{excerpt(first)}. Save them again as Parquet, or call .tolist() on each one first."
        )
    if "(" in first or "[" in first.lstrip("[ "):
        texts = pc.replace_substring_regex(texts, LIST_WRAPPING, "")
    texts = pc.ascii_trim(texts, "[]{} \t\r\n|;")
    separator = next((mark for mark in "|;," if mark in first), None)
    cells = pc.split_pattern(texts, separator) if separator else pc.ascii_split_whitespace(texts)
    return _lists(cells, "," if separator != "," and "," in first else ".")


def _bytes(cell: str | bytes | None) -> bytes:
    try:
        return base64.b64decode(cell.strip(), validate=True) if isinstance(cell, str) else cell or b""
    except ValueError:
        return b""


def _packed_type(sample: Any, expected: bool) -> str | None:
    """The type of float that bytes or base64 hold, as OpenAI's API and `tobytes` write them."""
    cells = list(map(_bytes, sample.to_pylist()))
    size, count = Counter(map(len, cells or [b""])).most_common(1)[0]
    if size % 4 or size < 4 * (2 if expected else _MIN_PACKED_VALUES) or count <= len(cells) / 2:
        return None
    content = b"".join(cell for cell in cells if len(cell) == size)
    # Two bfloat16 pass for one float32, but then the low half is a plausible number too.
    if _are_plausible((np.frombuffer(content, "<u4") << 16).view(np.float32)):
        return None
    dtypes = ("<f4", "<f8") if size % 8 == 0 else ("<f4",)
    return next((dtype for dtype in dtypes if _are_plausible(np.frombuffer(content, dtype))), None)


def _are_plausible(values: Array) -> bool:
    """Bytes read as the wrong type have exponents all over the range."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if not len(sizes):
        return False
    least, low, high, most = np.quantile(np.log2(sizes), [0.02, 0.25, 0.75, 0.98])
    return bool(least > -30 and most < 20 and high - low < 5)


def _unpack(dtype: str, column: Any) -> Lists:
    size = np.dtype(dtype).itemsize
    cells = [cell if len(cell) % size == 0 else b"" for cell in map(_bytes, column.to_pylist())]
    return np.array([len(cell) // size for cell in cells]), np.frombuffer(b"".join(cells), dtype), None


def _parse_sparse(column: Any) -> Any:
    """Spark prints a sparse row as `(size,[indices],[values])`, and a dense one as a list."""

    def parse(text: str) -> dict[str, Any] | None:
        try:
            items = json.loads(re.sub(r"^\((.*)\)$", r"[\1]", text.strip()))
            row = dict(zip(_SPARSE_ROW.names, items, strict=True)) if SPARSE_TEXT.match(text) else {"values": items}
            return pa.scalar(row, _SPARSE_ROW).as_py()
        except (ValueError, TypeError, OverflowError):
            return None

    return pa.array([parse(text or "") for text in column.to_pylist()], _SPARSE_ROW)


def _sparse_cells(sample: Any, as_rows: Callable[[Any], Any]) -> VectorCells:
    lengths, _, _, sizes = _sparse_parts(as_rows(sample))
    width = int(mode(sizes[sizes > 0].tolist() or [0]))
    is_sparse = not width or lengths.mean() < _SPARSE_SHARE * width

    def read(column: Any) -> tuple[Any, Fault]:
        rows = as_rows(column)
        if not is_sparse and rows.field("indices").null_count == len(rows):
            return _matrix(*_lists(pc.struct_field(rows, "values")), width)
        matrix, fault = _sparse_matrix(rows, width)
        return matrix if is_sparse else matrix.toarray(), fault

    return VectorCells(width, read, is_sparse=is_sparse)


def _sparse_parts(rows: Any) -> tuple[Array, Array, Any, Array]:
    """Each row's count of values, the values, the indices, and each row's size, or 0. A dense row has no indices."""
    fields = dict(zip(rows.type.names, rows.flatten(), strict=True))
    lengths, values, _ = _lists(fields["values"])
    indices = fields["indices"].cast(pa.list_(pa.int64()))
    sizes = np.nan_to_num(as_numpy(fields["size"])) if "size" in fields else 0
    return lengths, values, indices, np.where(as_numpy(indices.is_null().cast(pa.int8())), lengths, sizes)


def _sparse_matrix(rows: Any, width: int) -> tuple[Any, Fault]:
    from scipy.sparse import csr_array

    lengths, values, indices, sizes = _sparse_parts(rows)
    is_dense = as_numpy(indices.is_null().cast(pa.int8())) > 0
    counts, given = _lists(indices)[:2]
    good = np.where(is_dense, lengths > 0, counts == lengths) & (sizes == width)
    row_of = np.repeat(np.arange(len(rows)), lengths)
    places = np.arange(len(values)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    places[(good & ~is_dense)[row_of]] = np.nan_to_num(given[np.repeat(good, counts)], nan=-1)
    width = width or int(places.max(initial=0)) + 1
    good[row_of[(places < 0) | (places >= width)]] = False
    kept, bad = good[row_of], np.flatnonzero(~good)
    entries = np.append(row_of[kept], bad), np.append(places[kept], np.zeros_like(bad))
    matrix = csr_array((np.append(values[kept], np.full(len(bad), np.nan, np.float32)), entries), (len(rows), width))
    return matrix, (int(bad[0]), f"is not a sparse vector of length {width:,}") if len(bad) else None
