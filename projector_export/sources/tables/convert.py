"""A table as a Dataset, or as columns alone."""

import re
from dataclasses import replace
from math import isqrt

import numpy as np

from ...core.columns import Columns, row_count
from ...core.dataset import Dataset, Unembedded
from ...core.prose import prose_columns
from ...core.vectors import Array, Vectors
from ..arrays import array_dataset
from ..files import reading
from ..images.files import FileThumbnails
from ..images.folder import pixel_dataset
from ..request import Request
from .roles import assign_roles, label_names
from .table import HEAD_ROWS, Roles, Table

_PIXEL_NAME = re.compile(r"(pixel|px)\D?\d+|\d+x\d+|pixels", re.IGNORECASE)
_MNIST_PIXELS = 784


def table_dataset(table: Table, request: Request) -> Dataset:
    with reading(table.origin, "a table"):
        roles = assign_roles(table, request)
        if not roles.vectors:
            return _items_dataset(table, roles, request)
        vectors, labels = table.contents(roles, request)
        images = _as_images(vectors, roles) if table.is_held else None
        dataset = Dataset(vectors) if images is None else array_dataset(images)
        if roles.pictures and request.labelled:
            dataset = replace(dataset, thumbnails=FileThumbnails(table.pictures(roles.pictures)))
    if roles.cells:
        recipe = replace(dataset.recipe, vector_column=roles.vectors[0])
    else:
        recipe = replace(dataset.recipe, feature_names=roles.vectors)
    return replace(dataset, labels=labels, recipe=recipe, id_column=table.id_column if labels else None)


def _items_dataset(table: Table, roles: Roles, request: Request) -> Dataset:
    """A table with no vectors: its texts or pictures are to become them."""
    labels = table.labels(roles.labels)
    if roles.pictures is None:
        return Dataset(Unembedded(row_count(labels)), labels=labels, id_column=table.id_column)
    pictures = table.pictures(roles.pictures)
    dataset = Dataset(Unembedded(len(pictures)), thumbnails=FileThumbnails(pictures))
    if not (request.text or prose_columns(labels)):
        dataset = pixel_dataset(pictures, table.origin, request)
    return replace(dataset, labels=labels, id_column=table.id_column)


def table_labels(table: Table) -> Columns:
    with reading(table.origin, "a table"):
        return table.labels(label_names(table))


def _as_images(vectors: Vectors, roles: Roles) -> Array | None:
    """The rows as square grey pictures, if they are named as pixels or have MNIST's size and values."""
    side = isqrt(roles.width)
    is_named = all(_PIXEL_NAME.fullmatch(name) for name in roles.vectors)
    if side < 2 or side**2 != roles.width or not (is_named or roles.width == _MNIST_PIXELS):
        return None
    pieces = []
    for piece in vectors.pieces():
        with np.errstate(invalid="ignore"):
            pieces.append(piece.astype(np.uint8, order="C"))
        if not np.array_equal(piece, pieces[-1]):
            return np.concatenate(list(vectors.pieces())).reshape(-1, side, side) if is_named else None
    images = np.concatenate(pieces).reshape(-1, side, side)
    # Counts can be 784 wide too, but they do not fill the 8-bit range.
    return images if is_named or np.mean(images[:HEAD_ROWS] > 127) > 0.02 else None
