"""The labels that the user gives, as columns with one value for each vector."""

import os
from pathlib import Path
from typing import Any

from ..core.columns import Columns, row_count
from ..core.errors import InputError
from ..core.messages import count_error
from .columns import joined_columns
from .files import files_matching
from .formats import format_of
from .label_objects import object_labels
from .request import Request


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


def _file_labels(path: Path, rows: int | None, request: Request) -> Columns:
    if read := format_of(path).labels:
        return read(path, rows, request)
    raise InputError(f"{path} cannot hold labels. Give text, CSV, TSV, JSON, Parquet, Arrow, .npy, .npz or IDX.")
