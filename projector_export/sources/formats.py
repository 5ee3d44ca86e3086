"""Which format a file is in: by its first bytes where the format has a signature, else by its ending."""

import re
from enum import Enum, auto
from pathlib import Path

from ..core.errors import InputError
from ..core.messages import pickle_error
from ..core.vectors import Array
from .files import first_bytes, suffix
from .idx import is_idx, read_idx
from .numpy_files import read_npy


class Format(Enum):
    NPY = auto()
    NPZ = auto()
    IDX = auto()
    PARQUET = auto()
    JSON = auto()
    SAFETENSORS = auto()
    KERAS = auto()
    HDF5 = auto()
    TEXT = auto()


SUFFIXES = {
    ".npy": Format.NPY,
    ".npz": Format.NPZ,
    ".safetensors": Format.SAFETENSORS,
    ".keras": Format.KERAS,
    **dict.fromkeys((".parquet", ".pq"), Format.PARQUET),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.JSON),
    **dict.fromkeys((".h5", ".hdf5"), Format.HDF5),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".vec"), Format.TEXT),
}
_SIGNATURES = {b"\x93NUMPY": Format.NPY, b"\x89HDF\r\n": Format.HDF5, b"PAR1\x15": Format.PARQUET}
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".pt", ".pth", ".joblib")
_PICKLE_START = re.compile(rb"\x80[\x02-\x05]|PK\x03\x04.{26}[^/]*/data\.pkl", re.DOTALL)
_UNSUPPORTED = {
    b"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`",
    b"\xba\x16\x4f\x2f": "is a fastText model. Give the .vec file that goes with it",
    b"PK\x03\x04": "is a zip archive or a spreadsheet. Unpack it, or save the sheet as CSV",
    **dict.fromkeys((b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"), "is compressed, and not by gzip. Unpack it"),
    b"embeddings {": "is a projector config. Give the folder that holds it",
    b"ARROW1": "is an Arrow or Feather file. Save it as Parquet",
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
        return Format.SAFETENSORS
    if is_idx(start):
        return Format.IDX
    for signature, found in _SIGNATURES.items():
        if start.startswith(signature):
            return found
    if _PICKLE_START.match(start) or ending in _PICKLE_SUFFIXES:
        raise pickle_error(path)
    for signature, problem in _UNSUPPORTED.items():
        if start.startswith(signature) and not (ending in (".npz", ".keras") and signature[:2] == b"PK"):
            raise InputError(f"{path} {problem}.")
    return SUFFIXES.get(ending, Format.TEXT)


def read_array(path: Path) -> Array:
    """The one array of a .npy or IDX file."""
    return read_idx(path) if format_of(path) is Format.IDX else read_npy(path)
