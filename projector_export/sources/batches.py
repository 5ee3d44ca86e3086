"""A list of matrices: a training loop's batches, or one picture an item. The labels say which."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.vectors import Array
from .arrays import to_numpy
from .images.arrays import is_image_shape


def is_list_of_matrices(source: Any) -> bool:
    return isinstance(source, list | tuple) and bool(source) and all(_rank(part) > 1 for part in source)


def unbatched(source: Any, labels: Any, count_labels: Callable[[int], int | None]) -> tuple[Any, Any]:
    """The source and the labels, each joined into one if it is in batches.

    `count_labels` says how many labels there are, if it is told how many to expect.
    """
    parts = [to_numpy(part) for part in source]
    sizes = [len(part) for part in parts]
    if len({part.shape[1:] for part in parts}) > 1:
        return parts, labels
    if set(sizes) == {1} and parts[0].ndim == 2:
        return np.concatenate(parts), labels  # Either way, these are the rows.
    if isinstance(labels, list | tuple) and [len(part) if _rank(part) else None for part in labels] == sizes:
        return np.concatenate(parts), [label for part in labels for label in part]
    if count_labels(len(parts)) == len(parts):
        return parts, labels
    if count_labels(sum(sizes)) == sum(sizes):
        return np.concatenate(parts), labels
    if _are_pictures(parts[0]):
        return parts, labels
    raise InputError(
        f"The list holds {len(parts):,} arrays of shape {parts[0].shape}, which could be {sum(sizes):,} items in "
        f"batches or {len(parts):,} items, and no labels of either count tell. Pass np.concatenate(arrays) for "
        "batches, or np.stack(arrays) for one item each."
    )


def _rank(value: Any) -> int:
    if isinstance(value, list | tuple):
        return 1 + (_rank(value[0]) if value else 0)
    return len(getattr(value, "shape", ()))


def _are_pictures(first: Array) -> bool:
    """Vectors are neither bytes nor in three colours, and a square batch of them does not lie within 0..1."""
    is_square = first.shape[0] == first.shape[1] and first.min() >= 0 and first.max() <= 1
    return is_image_shape(first.shape) and bool(first.dtype == np.uint8 or first.ndim == 3 or is_square)
