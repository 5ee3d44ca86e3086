"""Answers as bytes: JSON, with arrays carried raw behind it. static/wire.js reads them."""

import json
import struct
from typing import Any

import numpy as np

from ..core.vectors import Array

Answer = dict[str, Any]

# A typed array must start on a multiple of its item's size.
_ALIGNMENT = 8


def pack(answer: Answer) -> bytes:
    """The length of the JSON, the JSON, then each array."""
    arrays: list[bytes] = []

    def refer(array: Array | bytes) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        array = np.frombuffer(array, np.uint8) if isinstance(array, bytes) else array
        kind = _kind_for(array)
        reference = {"$array": kind.name, "offset": sum(map(len, arrays)), "length": array.size}
        raw = array.astype(kind.newbyteorder("<"), copy=False).tobytes()
        arrays.extend([raw, bytes(-len(raw) % _ALIGNMENT)])
        return reference

    text = json.dumps(answer, default=refer, allow_nan=False, separators=(",", ":"), ensure_ascii=False).encode(
        errors="replace"
    )
    text += b" " * (-(4 + len(text)) % _ALIGNMENT)
    return b"".join([struct.pack("<I", len(text)), text, *arrays])


def _kind_for(array: Array) -> np.dtype[Any]:
    """The narrowest of the page's types that holds every value."""
    if array.dtype.kind == "f":
        return np.dtype(np.float32 if array.itemsize <= 4 else np.float64)
    low, high = int(array.min(initial=0)), int(array.max(initial=0))
    fitting = (
        kind for kind in ("uint8", "uint16", "int32") if np.iinfo(kind).min <= low and high <= np.iinfo(kind).max
    )
    return np.dtype(next(fitting, "float64"))
