"""Layouts that the user computed elsewhere."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.vectors import Array, Rows
from .options import ReadOptions
from .read import read_vectors


def read_coordinates(given: Mapping[str, Any], dataset: Dataset, rows: Rows, computed: list[str]) -> dict[str, Array]:
    """Each layout's coordinates, unchanged, for these rows of the source."""
    expected = dataset.vectors.shape[0] + len(dataset.dropped_rows)
    layouts = {}
    for name, source in given.items():
        if not isinstance(name, str) or not name.isprintable() or name in ("", "pca", *computed):
            raise InputError(f"{name!r} cannot name your coordinates. Choose another, as in --coordinates mine=FILE.")
        vectors = read_vectors(source, options=ReadOptions()).vectors
        if vectors.shape not in ((expected, 2), (expected, 3)):
            raise InputError(
                f"The coordinates {name!r} are {vectors.shape[0]:,} x {vectors.shape[1]:,}. "
                f"Give 2 or 3 columns for each of the source's {expected:,} rows."
            )
        layouts[name] = np.concatenate(list(vectors.take(rows).blocks()))
        if len(bad := rows[~np.isfinite(layouts[name]).all(axis=1)]):
            raise InputError(f"Row {bad[0]} of the coordinates {name!r} holds NaN or infinity. Fix or replace it.")
    return layouts
