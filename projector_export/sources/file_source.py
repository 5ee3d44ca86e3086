"""One file as a Dataset. Each reader is imported when it is needed, since Arrow takes a while to load."""

from pathlib import Path

from ..core.dataset import Dataset
from . import weights
from .arrays import array_dataset
from .files import Content, suffix, utf8_bytes
from .formats import Format, format_of, read_array
from .numpy_files import read_npz
from .object_source import read_object
from .request import Request
from .word_vectors import looks_like_word_vectors, read_word_vectors


def read_file(path: Path, request: Request) -> Dataset:
    match format_of(path):
        case Format.NPY | Format.IDX:
            array = read_array(path)
            if array.dtype.names:
                return read_object(array, request)
            return array_dataset(array, path)
        case Format.NPZ:
            return read_npz(path, request)
        case Format.SAFETENSORS:
            return weights.weights_dataset(weights.safetensors_tensors(path), path, request)
        case Format.KERAS:
            return weights.weights_dataset(weights.keras_tensors(path), path, request)
        case Format.HDF5:
            return weights.weights_dataset(weights.hdf5_tensors(path), path, request)
        case Format.PARQUET:
            from .tables.parquet import read_parquet

            return read_parquet(path, request)
        case Format.JSON:
            from .tables.frames import columns_dataset
            from .tables.json_lines import json_columns

            return columns_dataset(json_columns(path, request, "vector"), path, request)
        case Format.TEXT:
            content = utf8_bytes(path)
            if _holds_words(content, path, request):
                return read_word_vectors(content, path, request)
            from .tables.delimited import read_delimited

            return read_delimited(content, path, request)


def _holds_words(content: Content, path: Path, request: Request) -> bool:
    if suffix(path) in (".csv", ".tsv") or request.header or request.vector_columns:
        return False
    return suffix(path) == ".vec" or looks_like_word_vectors(content, path)
