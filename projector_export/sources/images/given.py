"""The images that the user gives, as one thumbnail for each vector."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.join import Side
from ...core.messages import count_error, listed
from ...core.vectors import Array
from ..arrays import is_dask_array, to_numpy
from ..files import files_in, files_matching, reading, suffix, text_lines
from ..formats import format_of
from ..request import Request
from .arrays import ArrayThumbnails
from .files import SUFFIXES, FileThumbnails
from .matching import files_for_items

GivenThumbnails = ArrayThumbnails | FileThumbnails


def read_images(images: Any, items: Side, folders: list[Path], request: Request) -> GivenThumbnails:
    """`folders` hold the tables, to which a column's paths may be relative."""
    labels = items.columns
    if isinstance(images, str) and images in labels and not (Path(images).is_dir() and _no_paths(labels[images])):
        thumbnails: GivenThumbnails = _from_paths(list(labels[images]), folders)
    elif isinstance(images, str | os.PathLike):
        thumbnails = _from_path(Path(images).expanduser(), items, request)
    else:
        thumbnails = _from_object(images)
    if len(thumbnails) != items.size:
        raise count_error(items.size, len(thumbnails), "images")
    if isinstance(thumbnails, FileThumbnails):
        request.inputs.add(picture for picture in thumbnails.pictures if isinstance(picture, Path))
    return thumbnails


def _no_paths(column: Array) -> bool:
    return not any("/" in str(value) for value in column[:100])


def _from_paths(names: Sequence[Any], folders: list[Path]) -> FileThumbnails:
    paths = [Path(str(name).replace("\\", "/")) for name in names]
    with reading("the images' paths", "paths"):
        base = max([*folders, Path()], key=lambda folder: sum((folder / p).is_file() for p in paths[:100]))
    return FileThumbnails([base / path for path in paths])


def _from_path(path: Path, items: Side, request: Request) -> GivenThumbnails:
    rows, labels = items.size, items.columns
    if not path.exists() and not set(str(path)) & set("*?["):
        columns = f" The columns are {listed(list(labels))}." if labels else ""
        raise InputError(
            f"--images {path} is not a file, a folder or a column of paths.{columns} "
            "A column that holds the pictures themselves is used without --images."
        )
    if not path.is_file():
        files = [file for file in (files_in if path.is_dir() else files_matching)(path) if suffix(file) in SUFFIXES]
        if not files:
            raise InputError(f"There are no images in {path}. Give JPEG, PNG, GIF, BMP, TIFF or WebP files.")
        return FileThumbnails(files_for_items(files, path, items, request.id_column))
    request.inputs.add([path])
    if read := format_of(path).images:
        return ArrayThumbnails(read(path, rows))
    if suffix(path) == ".txt":
        return _from_paths([line for line in text_lines(path) if line], [path.parent])
    raise InputError(
        f"{path} cannot hold images. Give .npy, .npz, IDX, a folder or a .txt list of paths; for a table, "
        "pass it as --labels and its column of paths as --images."
    )


def _from_object(images: Any) -> GivenThumbnails:
    if is_dask_array(images):
        return ArrayThumbnails(images)
    if hasattr(images, "shape") and len(images.shape) > 1:
        return ArrayThumbnails(to_numpy(images))
    try:
        items = list(images)
    except TypeError:
        raise InputError(f"The images are a {type(images).__name__}. Give an array, a list or a path.") from None
    if any(isinstance(item, str | os.PathLike) for item in items):
        return _from_paths(items, [])
    if all(hasattr(item, "getbands") for item in items):
        return FileThumbnails(items)
    arrays = [to_numpy(item) for item in items]
    if len({array.shape for array in arrays}) == 1:
        return ArrayThumbnails(np.stack(arrays))
    return FileThumbnails([ArrayThumbnails(array[None]).picture(0) for array in arrays])
