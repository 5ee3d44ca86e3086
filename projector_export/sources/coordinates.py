"""Layouts that the user computed elsewhere."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.ids import distinctness, plain_name
from ..core.join import Side, join
from ..core.vectors import Array, Rows
from .request import Request

_AXES = {"x", "y", "z"}


def joined_coordinates(
    name: str, source: Any, dataset: Dataset, request: Request, read: Callable[[Any, Request], Dataset]
) -> Array:
    """The coordinates, unchanged, for each row of the source; NaN where it has none."""
    could_be_ids = {plain_name(label) for label, column in dataset.labels.items() if distinctness(column) > 0.9}
    # The reading options describe the source, not this file.
    given = read(source, Request(id_names=request.id_names | could_be_ids - _AXES, inputs=request.inputs, quiet=True))
    rows, axes = given.vectors.shape
    by_position = not given.labels and rows != dataset.vectors.shape[0]
    if axes not in (2, 3) or by_position:
        raise InputError(
            f"The coordinates {name!r} are {rows:,} x {axes:,}. Give 2 or 3 columns for each of the source's "
            f"{dataset.vectors.shape[0]:,} rows, or a table of those with a column of ids."
        )
    values = np.concatenate(list(given.vectors.blocks()))
    title = f"coordinates in {source}" if isinstance(source, str | os.PathLike) else f"coordinates {name!r}"
    columns = given.labels | {f"axis {number}": axis for number, axis in enumerate(values.T, 1)}
    joined = join(dataset.side, Side(title, columns, rows), request.id_column)
    joined.report()
    return joined.take(values if values.dtype.kind == "f" else values.astype(float))


def require_layout_names(names: list[Any], computed: list[str]) -> None:
    for name in names:
        if not isinstance(name, str) or not name.isprintable() or name in ("", "pca", *computed):
            raise InputError(f"{name!r} cannot name your coordinates. Choose another, as in --coordinates mine=FILE.")


def shown_coordinates(dataset: Dataset, rows: Rows) -> dict[str, Array]:
    """Each layout at these rows of the source. Only the items that are shown need a place."""
    layouts = {name: values[rows] for name, values in dataset.coordinates.items()}
    for name, values in layouts.items():
        if len(bad := rows[~np.isfinite(values).all(axis=1)]):
            others = f", nor do {len(bad) - 1:,} others" if len(bad) > 1 else ""
            raise InputError(
                f"Row {bad[0]} of the source has no place in the coordinates {name!r}{others}: its line is missing, "
                "or holds NaN or infinity. Give every item a place."
            )
    return layouts
