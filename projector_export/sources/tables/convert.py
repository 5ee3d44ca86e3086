"""A table's rows as a Dataset, once each column has its role."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import isqrt
from typing import Any

import numpy as np

from ...core.columns import Columns
from ...core.dataset import Dataset
from ...core.threads import ordered_map
from ...core.vectors import Array, Vectors, rows_per_block, stacked
from ..arrays import array_dataset, require_matrix
from ..files import reading
from ..request import Request
from .numbers import Fault, column_matrix, list_matrix
from .roles import Roles

SAMPLE_ROWS = 200
_PIXEL_NAME = re.compile(r"(pixel|px)\D?\d+|\d+x\d+|pixels", re.IGNORECASE)
_MNIST_PIXELS = 784


def spread_sample(table: Any) -> Any:
    """Rows from all through the table, since sorted data starts with a single class."""
    if table.num_rows <= SAMPLE_ROWS:
        return table
    return table.take(np.linspace(0, table.num_rows - 1, SAMPLE_ROWS).astype(np.int64))


def matrices(
    batches: Iterable[Any], roles: Roles, origin: object, request: Request, decimal_mark: str = ".", start: int = 0
) -> Iterator[Array]:
    """Arrow batches of the vector columns, from row `start` of the table, as NumPy matrices."""

    def convert(batch: Any) -> tuple[Array, Fault]:
        return list_matrix(batch[0], roles.width) if roles.is_list else column_matrix(batch, decimal_mark)

    with reading(origin, "a table"):
        for matrix, fault in ordered_map(convert, (batch for batch in batches if batch.num_rows)):
            if fault:
                request.bad_row(origin, start + fault[0], fault[1])
            start += len(matrix)
            yield matrix


def table_vectors(table: Any, roles: Roles, origin: object, request: Request, decimal_mark: str = ".") -> Vectors:
    require_matrix((table.num_rows, roles.width), np.dtype(float), origin)
    batches = table.select(roles.vectors).to_batches(rows_per_block(roles.width))
    return stacked(list(matrices(batches, roles, origin, request, decimal_mark)))


def table_dataset(vectors: Vectors, roles: Roles, labels: Columns, *, in_memory: bool = True) -> Dataset:
    images = _as_images(vectors, roles) if in_memory else None
    dataset = Dataset(vectors) if images is None else array_dataset(images)
    if roles.is_list:
        return replace(dataset, labels=labels, recipe=replace(dataset.recipe, vector_column=roles.vectors[0]))
    return replace(dataset, labels=labels, recipe=replace(dataset.recipe, feature_names=roles.vectors))


def _as_images(vectors: Vectors, roles: Roles) -> Array | None:
    """The rows as square grey pictures, if they are named as pixels or have MNIST's size and values."""
    side = isqrt(roles.width)
    is_named = all(_PIXEL_NAME.fullmatch(name) for name in roles.vectors)
    if side < 2 or side**2 != roles.width or not (is_named or roles.width == _MNIST_PIXELS):
        return None
    pieces = []
    for piece in vectors.pieces():
        with np.errstate(invalid="ignore"):
            pieces.append(piece.astype(np.uint8))
        if not np.array_equal(piece, pieces[-1]):
            return np.concatenate(list(vectors.pieces())).reshape(-1, side, side) if is_named else None
    images = np.concatenate(pieces).reshape(-1, side, side)
    # Counts can be 784 wide too, but they do not fill the 8-bit range.
    return images if is_named or np.mean(images[:SAMPLE_ROWS] > 127) > 0.02 else None
