"""Choosing one of the arrays in a file that holds several."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.messages import listed
from ..core.vectors import Array
from .request import Request

_MOST_LISTED = 20


@dataclass(frozen=True)
class Stored:
    """An array that has not been read yet."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    load: Callable[[], Array]


def choose_matrix(arrays: Mapping[str, Stored], origin: object, request: Request) -> str:
    matrices = [name for name, array in arrays.items() if len(array.shape) > 1 and array.dtype.kind in "buif"]
    if not matrices:
        held = listed([f"{name} {array.shape} {array.dtype}" for name, array in arrays.items()])
        raise InputError(f"{origin} holds no matrix of numbers to use as vectors. It holds: {held or 'nothing'}.")
    matrices.sort(key=lambda name: -math.prod(arrays[name].shape))
    return choose({name: f"{name} {arrays[name].shape}" for name in matrices}, origin, request)


def choose(described: Mapping[str, str], origin: object, request: Request) -> str:
    """The name that --key gives in full or in part, or the only one."""
    if request.key in described:
        return str(request.key)
    matches = [name for name in described if (request.key or "") in name]
    if len(matches) == 1:
        return matches[0]
    problem = "holds several candidates" if matches else f"holds no matrix named {request.key!r}"
    lines = [described[name] for name in matches or described]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"and {len(lines) - _MOST_LISTED:,} more"]
    raise InputError("\n  ".join([f"{origin} {problem}. Choose one with --key:", *lines]))
