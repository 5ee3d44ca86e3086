"""NumPy's .npy and .npz. Headers are checked first, so no pickle is loaded and no false size allocated."""

import math
import re
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.ids import is_id_name
from ..core.messages import cut_short_error, listed, pickle_error
from ..core.progress import log
from ..core.vectors import Array
from .arrays import array_dataset, sparse_dataset
from .columns import label_column
from .file_array import FileArray
from .files import reading
from .images.arrays import is_image_shape
from .label_objects import object_labels
from .limits import KEPT_BYTES, require_loadable
from .request import Request
from .stored import Stored, choose_matrix


def read_npy(path: Path) -> Any:
    """A matrix of numbers stays in the file, unless it is small and stored by column."""
    with reading(path, "a NumPy array"), path.open("rb") as file:
        shape, fortran_order, dtype = _checked_header(file, path.stat().st_size, path)
        array = FileArray(path, file.tell(), shape, dtype, fortran_order)
    if dtype.hasobject:
        raise pickle_error(path)
    is_small = math.prod(shape) * dtype.itemsize <= (KEPT_BYTES if fortran_order else 0)
    return np.asarray(array) if is_small or len(shape) < 2 or dtype.kind not in "buif" else array


def npz_arrays(path: Path) -> dict[str, Stored]:
    arrays = {}
    with reading(path, "a NumPy archive"), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.filename.endswith(".pkl"):
                raise pickle_error(path)
            if member.filename.endswith(".npy"):
                with archive.open(member) as file:
                    shape, _, dtype = _checked_header(file, member.file_size, path)
                arrays[member.filename.removesuffix(".npy")] = Stored(shape, dtype, partial(_load, path, member))
    if arrays and all(array.dtype.hasobject for array in arrays.values()):
        raise pickle_error(path)
    return arrays


def read_npz(path: Path, request: Request) -> Dataset:
    """One array as the vectors, and the 1-D arrays that go with it as labels."""
    arrays = npz_arrays(path)
    if arrays.keys() >= {"format", "shape", "data"}:
        return sparse_dataset(_sparse_matrix(path, arrays), path)
    chosen = choose_matrix(arrays, path, request)
    dataset = array_dataset(arrays[chosen].load(), path)
    # `y_test` goes with `x_test`, even where it is as long as `x_train`.
    foreign = set().union(*(_words(name) for name in arrays if len(arrays[name].shape) > 1)) - _words(chosen)
    labels = {}
    for name, array in arrays.items():
        if request.labelled and array.shape == dataset.vectors.shape[:1] and not _words(name) & foreign:
            if array.dtype.hasobject:
                log.warning("Left out %s in %s: it is a pickle, which is never loaded.", name, path)
            else:
                labels[name] = label_column(array.load())
    if labels:
        request.report(f"Labels from {path}: {', '.join(labels)}.")
    return replace(dataset, labels=labels)


def npz_labels(path: Path, rows: int | None, request: Request) -> Columns:
    arrays = npz_arrays(path)
    names = [name for name, array in arrays.items() if len(array.shape) == 1 and rows in (None, *array.shape)]
    if not names and len({array.shape for array in arrays.values()}) == 1 and any(map(is_id_name, arrays)):
        names = list(arrays)
    if not names:
        raise InputError(f"No array in {path} has one label for each of the {rows} vectors. It holds {_held(arrays)}.")
    return object_labels({name: arrays[name].load() for name in names})


def npz_images(path: Path, rows: int) -> Array:
    arrays = npz_arrays(path)
    fitting = [array for array in arrays.values() if array.shape[:1] == (rows,) and is_image_shape(array.shape[1:])]
    if len(fitting) != 1 and len(arrays) != 1:
        raise InputError(
            f"{path} must hold just one array of {rows:,} images, but holds {_held(arrays)}. Save it as .npy."
        )
    return (fitting or list(arrays.values()))[0].load()


def _held(arrays: dict[str, Stored]) -> str:
    return listed([f"{name} {array.shape}" for name, array in arrays.items()])


def _sparse_matrix(path: Path, arrays: dict[str, Stored]) -> Any:
    """What `scipy.sparse.save_npz` wrote."""
    from scipy.sparse import load_npz

    with reading(path, "a sparse matrix"):
        size = sum(math.prod(array.shape) * array.dtype.itemsize for array in arrays.values())
        require_loadable(path, size, path.stat().st_size)
        require_loadable(path, 8 * int(arrays["shape"].load()[0]), path.stat().st_size)
        matrix = load_npz(path)
        # SciPy trusts the indices otherwise.
        if hasattr(matrix, "check_format"):
            matrix.check_format()
        return matrix


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z]+", name.lower())) - {"arr"}


def _checked_header(file: IO[bytes], size: int, path: Path) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, fortran_order, dtype = read_header(file)
    # A type of no size would let a few bytes promise any number of rows.
    promised, held = math.prod(shape) * max(dtype.itemsize, 1), size - file.tell()
    if promised > held and not dtype.hasobject:
        raise cut_short_error(path, promised, held, "bytes of values")
    if promised < held and not dtype.hasobject:
        raise InputError(
            f"{path} holds {held - promised:,} more bytes than its array of shape {shape}. It is damaged, or several "
            "arrays were saved to one open file. Save each to a file of its own, and give their folder."
        )
    return shape, fortran_order, dtype


def _load(path: Path, member: zipfile.ZipInfo) -> Array:
    with reading(path, "a NumPy archive"), zipfile.ZipFile(path) as archive, archive.open(member) as file:
        require_loadable(path, member.file_size, min(member.compress_size, path.stat().st_size))
        return npy.read_array(file, allow_pickle=False)
