"""The one table of formats: how to know each, and how to read vectors, labels and images from it.

The readers of tables are imported when they are needed, since Arrow takes a while to load.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.messages import pickle_error
from ..core.vectors import Array
from . import weights
from .arrays import array_dataset
from .files import first_bytes, suffix
from .idx import IDX_SIGNATURE, read_idx
from .label_objects import object_labels
from .label_text import text_file_labels
from .numpy_files import npz_images, npz_labels, read_npy, read_npz
from .object_source import read_object
from .request import Request
from .stored import Stored
from .vocabulary import json_vocabulary
from .word_vectors import holds_word_vectors, read_word_vectors

if TYPE_CHECKING:
    from .tables.table import Table


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    # A pattern for the first bytes. It goes before the ending.
    signature: bytes | None
    dataset: Callable[[Path, Request], Dataset]
    # These two are told how many rows are expected, where that is known.
    labels: Callable[[Path, int | None, Request], Columns] | None = None
    images: Callable[[Path, int], Array] | None = None
    # Of a model's file.
    tensors: Callable[[Path], dict[str, Stored]] | None = None


def _of_array(suffixes: tuple[str, ...], signature: bytes, read: Callable[[Path], Array]) -> Format:
    def dataset(path: Path, request: Request) -> Dataset:
        array = read(path)
        return read_object(array, request) if array.dtype.names else array_dataset(array, path)

    return Format(suffixes, signature, dataset, lambda path, *_: object_labels(read(path)), lambda path, _: read(path))


def _of_weights(
    suffixes: tuple[str, ...], signature: bytes | None, read: Callable[[Path], dict[str, Stored]]
) -> Format:
    return Format(
        suffixes, signature, lambda path, request: weights.weights_dataset(read(path), path, request), tensors=read
    )


def _of_table(suffixes: tuple[str, ...], signature: bytes, read: Callable[[Path], "Table"]) -> Format:
    return Format(
        suffixes,
        signature,
        lambda path, request: _table_dataset(read(path), request),
        lambda path, *_: _table_labels(read(path)),
    )


def _table_dataset(table: "Table", request: Request) -> Dataset:
    from .tables.convert import table_dataset

    return table_dataset(table, request)


def _table_labels(table: "Table") -> Columns:
    from .tables.convert import table_labels

    return table_labels(table)


def _parquet(path: Path) -> "Table":
    from .tables.parquet import ParquetTable

    return ParquetTable(path)


def _arrow(path: Path) -> "Table":
    from .tables.frames import arrow_file_table

    return arrow_file_table(path)


def _json(path: Path, request: Request, bare_name: str = "vector") -> "Table":
    from .tables.json_files import json_table

    return json_table(path, request, bare_name)


def _json_labels(path: Path, rows: int | None, request: Request) -> Columns:
    return json_vocabulary(path, rows) or _table_labels(_json(path, request, "label"))


def _text_dataset(path: Path, request: Request) -> Dataset:
    if holds_word_vectors(path, request):
        return read_word_vectors(path, request)
    from .tables.delimited import TextTable

    return _table_dataset(TextTable(path, request), request)


TEXT = Format((".csv", ".tsv", ".txt", ".vec"), None, _text_dataset, text_file_labels)
FORMATS = (
    _of_array((".npy",), rb"\x93NUMPY", read_npy),
    _of_array((), IDX_SIGNATURE, read_idx),
    Format((".npz",), None, read_npz, npz_labels, npz_images),
    _of_weights((".safetensors",), None, weights.safetensors_tensors),
    _of_weights((".keras",), None, weights.keras_tensors),
    _of_weights((".h5", ".hdf5"), rb"\x89HDF\r\n", weights.hdf5_tensors),
    _of_table((".parquet", ".pq"), rb"PAR1\x15", _parquet),
    _of_table((".arrow", ".feather"), rb"ARROW1\0", _arrow),
    Format(
        (".json", ".jsonl", ".ndjson"),
        None,
        lambda p, request: _table_dataset(_json(p, request), request),
        _json_labels,
    ),
    TEXT,
)
SUFFIXES = {ending: known for known in FORMATS for ending in known.suffixes}

_PICKLE_SUFFIXES = (".pkl", ".pickle", ".pt", ".pth", ".joblib")
_PICKLE_START = re.compile(rb"\x80[\x02-\x05]|PK\x03\x04.{26}[^/]*/data\.pkl", re.DOTALL)
_UNSUPPORTED = {
    b"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`",
    b"\xba\x16\x4f\x2f": "is a fastText model. Give the .vec file that goes with it",
    b"PK\x03\x04": "is a zip archive or a spreadsheet. Unpack it, or save the sheet as CSV",
    **dict.fromkeys((b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"), "is compressed, and not by gzip. Unpack it"),
    b"embeddings {": "is a projector config. Give the folder that holds it",
    b"GGUF": "is a GGUF model, whose weights are quantised. Give the model's safetensors",
    b"SQLite format 3": "is a database. Save the vectors from it as JSON or Parquet",
    b"%%MatrixMarket": "is a Matrix Market file. Save it with scipy.sparse.save_npz",
    b"\x89PNG": "is a single image. Give a folder of images",
    b"\xff\xd8\xff": "is a single image. Give a folder of images",
}


def format_of(path: Path) -> Format:
    if not path.is_file():
        raise InputError(f"{path} is a folder or a pipe. Give a regular file.")
    start, ending = first_bytes(path, 512), suffix(path)
    if not start:
        raise InputError(f"{path} is empty. Save or copy it again.")
    # A safetensors file starts with a length, which can be any bytes.
    if ending == ".safetensors" and start[8:9] == b"{":
        return SUFFIXES[ending]
    for known in FORMATS:
        if known.signature and re.match(known.signature, start):
            return known
    if _PICKLE_START.match(start) or ending in _PICKLE_SUFFIXES:
        raise pickle_error(path)
    for signature, problem in _UNSUPPORTED.items():
        if start.startswith(signature) and not (ending in (".npz", ".keras") and signature[:2] == b"PK"):
            raise InputError(f"{path} {problem}.")
    return SUFFIXES.get(ending, TEXT)


def read_file(path: Path, request: Request) -> Dataset:
    request.inputs.add([path])
    return format_of(path).dataset(path, request)
