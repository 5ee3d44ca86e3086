"""Answers as bytes: JSON, with arrays carried raw behind it. static/server.js reads them."""

import json
import struct
from typing import Any

import numpy as np

from ..core.vectors import Array


def pack(answer: dict[str, Any]) -> bytes:
    """The length of the JSON, the JSON, then each array as 32-bit numbers."""
    arrays = bytearray()

    def refer(array: Array) -> dict[str, Any]:
        floats = array.dtype.kind == "f"
        reference = {"$array": "float" if floats else "int", "offset": len(arrays), "length": array.size}
        arrays.extend(np.ascontiguousarray(array, "<f4" if floats else "<i4").tobytes())
        return reference

    text = json.dumps(answer, default=refer, allow_nan=False).encode()
    text += b" " * (-len(text) % 4)  # A typed array must start on a multiple of its item's size.
    return struct.pack("<I", len(text)) + text + arrays
