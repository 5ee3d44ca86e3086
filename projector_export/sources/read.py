"""Choose the reader for a source, and attach its labels and images."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..dataset import Dataset
from ..errors import InputError
from .arrays import array_dataset, is_dask_array, to_numpy
from .files import first_bytes, reading, stem
from .idx import is_idx, read_idx
from .image_arrays import ArrayThumbnails
from .options import ReadOptions


def _array(source: Any) -> Any:
    if not isinstance(source, str | os.PathLike):
        return source if is_dask_array(source) else to_numpy(source)
    path = Path(source)
    if is_idx(first_bytes(path, 4)):
        return read_idx(path)
    with reading(path, "a NumPy array"):
        return np.load(path, mmap_mode="r")


def read_vectors(source: Any, *, options: ReadOptions) -> Dataset:
    if isinstance(source, str) and source == "mnist-5k":
        with np.load(Path(__file__).parent / "data" / "mnist-5k.npz") as file:
            return replace(array_dataset(file["images"]), name=source, labels={"label": file["labels"]})
    dataset = array_dataset(_array(source))
    return replace(dataset, name=stem(Path(source))) if isinstance(source, str | os.PathLike) else dataset


def read_dataset(source: Any, labels: Any = None, images: Any = None, *, options: ReadOptions) -> Dataset:
    dataset = read_vectors(source, options=options)
    rows = dataset.vectors.shape[0]
    if labels is not None:
        given = labels if isinstance(labels, dict) else {"label": labels}
        columns = {
            name: np.asarray(c) if isinstance(labels, dict) else _array(c) for name, c in given.items()
        }
        for column in columns.values():
            if len(column) != rows:
                raise InputError(f"There are {rows:,} vectors but {len(column):,} labels.")
        columns = {name: c.astype(object) if c.dtype.kind == "U" else c for name, c in columns.items()}
        dataset = replace(dataset, labels=columns)
    if images is not None:
        thumbnails = ArrayThumbnails(_array(images))
        if len(thumbnails) != rows:
            raise InputError(f"There are {rows:,} vectors but {len(thumbnails):,} images.")
        dataset = replace(dataset, thumbnails=thumbnails)
    return dataset
