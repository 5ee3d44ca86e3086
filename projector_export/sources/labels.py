"""The labels that the user gives, as columns with one value for each vector."""

import json
import os
from collections.abc import Iterable, Mapping, Sized
from pathlib import Path
from typing import Any

import numpy as np

from ..core.columns import Columns, row_count
from ..core.errors import InputError
from ..core.ids import is_id_name
from ..core.messages import count_error, listed
from .arrays import library_of, to_numpy
from .columns import joined_columns, label_column, named_columns
from .files import files_matching, reading, utf8_bytes
from .formats import Format, format_of, read_array
from .limits import MAX_TABLE_COLUMNS
from .numpy_files import npz_arrays
from .request import Request
from .tables.in_memory import columns_of
from .vocabulary import token_ids, token_labels


def read_labels(labels: Any, rows: int, request: Request) -> Columns:
    """`rows` helps to find a header. It is the join that checks the count, since labels with ids may be fewer."""
    if not isinstance(labels, str | os.PathLike):
        columns = object_labels(labels)
    else:
        path = Path(labels).expanduser()
        files = [path] if path.exists() else files_matching(path)
        request.inputs.add(files)
        columns = joined_columns([_file_labels(file, rows if len(files) == 1 else None, request) for file in files])
    if not row_count(columns):
        raise count_error(rows, 0, "labels")
    return columns


def object_labels(labels: Any) -> Columns:
    if (table := columns_of(labels)) is not None:
        return {name: label_column(column) for name, column in table.items()}
    if library_of(labels) in ("pandas", "polars", "pyarrow"):
        return named_columns([label_column(labels)], [getattr(labels, "name", None) or "label"])
    if hasattr(labels, "shape"):
        return _array_labels(to_numpy(labels))
    if not isinstance(labels, Iterable) or isinstance(labels, set | frozenset | bytes):
        raise InputError(
            f"The labels are a {type(labels).__name__}. Give a list, an array, a dict of columns, "
            "a data frame or a path, with one label for each vector, in order."
        )
    items = list(labels)
    if all(isinstance(item, list | tuple) for item in items) and len(set(map(len, items))) == 1:
        return named_columns([label_column(column) for column in zip(*items, strict=True)])
    return {"label": label_column(items)}


def _array_labels(array: Any) -> Columns:
    if array.ndim == 1:
        return {"label": label_column(array)}
    if array.ndim != 2 or array.shape[1] > MAX_TABLE_COLUMNS:
        raise InputError(f"The labels have shape {array.shape}. Give one value, or a few, for each vector.")
    is_binary = array.dtype.kind in "buif" and array.shape[1] > 1 and np.isin(array, (0, 1)).all()
    if is_binary and (array.sum(axis=1) == 1).all():
        return {"label": array.argmax(axis=1)}
    return named_columns([label_column(column) for column in array.T])


def _file_labels(path: Path, rows: int | None, request: Request) -> Columns:
    match format_of(path):
        case Format.NPY | Format.IDX:
            return object_labels(read_array(path))
        case Format.NPZ:
            return _npz_labels(path, rows)
        case Format.PARQUET:
            from .tables.parquet import parquet_labels

            return parquet_labels(path)
        case Format.JSON:
            return _json_labels(path, rows, request)
        case Format.TEXT:
            from .label_text import text_file_labels

            return text_file_labels(path, rows, request)
    raise InputError(f"{path} cannot hold labels. Give text, CSV, TSV, JSON, Parquet, .npy, .npz or IDX.")


def _npz_labels(path: Path, rows: int | None) -> Columns:
    arrays = npz_arrays(path)
    names = [name for name, array in arrays.items() if len(array.shape) == 1 and rows in (None, *array.shape)]
    if not names and len({array.shape for array in arrays.values()}) == 1 and any(map(is_id_name, arrays)):
        names = list(arrays)
    if not names:
        held = listed([f"{name} {array.shape}" for name, array in arrays.items()])
        raise InputError(f"No array in {path} has one label for each of the {rows} vectors. It holds {held}.")
    return object_labels({name: arrays[name].load() for name in names})


def _json_labels(path: Path, rows: int | None, request: Request) -> Columns:
    with reading(path, "JSON"):
        try:
            document = json.loads(bytes(utf8_bytes(path)))
        except json.JSONDecodeError:
            from .tables.json_lines import json_columns

            document = json_columns(path, request, "label")
        if rows is not None and (tokens := token_ids(document, path)) is not None:
            return token_labels(tokens, rows, path)
        is_columns = isinstance(document, Mapping) and all(
            isinstance(item, Sized) and not isinstance(item, str | Mapping) for item in document.values()
        )
        if not (is_columns or isinstance(document, list)):
            raise InputError(
                f"{path} holds no labels. Give a list of labels or of records, an object of columns, "
                "or a vocabulary that gives each token a whole number of its own."
            )
        return object_labels(document)
