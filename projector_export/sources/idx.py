"""IDX, the format of the original MNIST files: two zero bytes, a type, a rank, the sizes, then the values."""

import math
import re
import struct
from pathlib import Path

import numpy as np

from ..core.messages import cut_short_error
from ..core.vectors import Array
from .files import all_bytes, reading

IDX_SIGNATURE = rb"\0\0[\x08\x09\x0b-\x0e][\x01-\x04]"
_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def is_idx(start: bytes) -> bool:
    return bool(re.match(IDX_SIGNATURE, start))


def read_idx(path: Path) -> Array:
    content = all_bytes(path)
    with reading(path, "IDX"):
        dtype, rank = np.dtype(_TYPES[content[2]]), content[3]
        shape = struct.unpack_from(f">{rank}I", content, 4)
        values = memoryview(content)[4 + 4 * rank :]
        promised = math.prod(shape) * dtype.itemsize
        if promised != len(values):
            raise cut_short_error(path, promised, len(values), "bytes of values")
        return np.frombuffer(values, dtype).reshape(shape).astype(dtype.newbyteorder("="), copy=False)
