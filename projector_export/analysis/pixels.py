"""Vectors that are 8-bit pixels, held as bytes. Floats would take four times the memory."""

from functools import partial

import numpy as np

from ..core.threads import ordered_map
from ..core.vectors import BLOCK_WORKERS, Array, Vectors


def white_of(block: Array) -> int | None:
    """255 if the values are 255ths, 1 if they are the bytes themselves, and otherwise None."""
    return next((white for white in (255, 1) if _packed(block, white) is not None), None)


def as_bytes(vectors: Vectors) -> tuple[Array, float] | None:
    """The bytes and their unit, if every value is a pixel."""
    if (white := white_of(next(vectors.blocks())[:100])) is None:
        return None
    points, start = np.empty(vectors.shape, np.uint8), 0
    for block in ordered_map(partial(_packed, white=white), vectors.blocks(), BLOCK_WORKERS):
        if block is None:
            return None
        points[start : start + len(block)] = block
        start += len(block)
    return points, 1 / white


def _packed(block: Array, white: int) -> Array | None:
    with np.errstate(invalid="ignore", over="ignore"):
        pixels = (block * np.float32(white) + np.float32(0.5)).astype(np.uint8)
    return pixels if np.array_equal(np.divide(pixels, white, dtype=np.float32), block) else None
