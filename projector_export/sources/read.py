"""Choose the reader for a source, and attach its labels and images."""

import os
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.errors import InputError
from .bad_rows import without_bad_rows
from .images.folder import ImageFolder
from .images.given import read_images
from .images.matching import labels_for_files
from .label_order import in_source_order
from .labels import read_labels
from .named import NAMES, read_named
from .object_source import read_object
from .options import ReadOptions
from .path_source import read_path
from .request import Request
from .tf_data import is_shuffled
from .vocabulary import is_vocabulary_file


def read_dataset(source: Any, labels: Any = None, images: Any = None, *, options: ReadOptions) -> Dataset:
    """`source` is a data set's name, a path or an object. `labels` and `images` have one item a row."""
    request = _request(options, labelled=True)
    if is_shuffled(source) and (labels is not None or images is not None):
        raise InputError(
            "The tf.data.Dataset is shuffled, so separate labels or images would land on the wrong points. "
            "Leave out the shuffle, or make the labels part of each element."
        )
    dataset = _read_source(source, request)
    rows = dataset.vectors.shape[0]
    if labels is not None:
        given = read_labels(labels, rows, request)
        if isinstance(dataset, ImageFolder):
            given = labels_for_files(given, dataset.files)
        else:
            given = in_source_order(given, dataset.labels)
        dataset = replace(dataset, labels=_combined(given, dataset.labels))
        if _is_path(labels) and is_vocabulary_file(Path(labels)):
            dataset = replace(dataset, metric="cosine")
    if images is not None:
        folders = [Path(table).expanduser().parent for table in (labels, source) if _is_path(table)]
        dataset = replace(dataset, thumbnails=read_images(images, rows, dataset.labels, folders))
    return without_bad_rows(dataset) if options.drop_bad_rows else dataset


def read_vectors(source: Any, *, options: ReadOptions) -> Dataset:
    """Like `read_dataset`, without labels or thumbnails."""
    dataset = replace(_read_source(source, _request(options, labelled=False)), labels={}, thumbnails=None)
    return without_bad_rows(dataset) if options.drop_bad_rows else dataset


def _request(options: ReadOptions, *, labelled: bool) -> Request:
    return Request(labelled=labelled, **{field.name: getattr(options, field.name) for field in fields(ReadOptions)})


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _read_source(source: Any, request: Request) -> Dataset:
    if isinstance(source, str) and source in NAMES:
        return read_named(source)
    return read_path(Path(source).expanduser(), request) if _is_path(source) else read_object(source, request)


def _combined(given: Columns, own: Columns) -> Columns:
    """The user's columns come first and keep their names. The source's follow, unless they are repeats."""
    combined = dict(given)
    for name, column in own.items():
        if name in given and np.array_equal(column, given[name]):
            continue
        while name in combined:
            name = f"source_{name}"
        combined[name] = column
    return combined
