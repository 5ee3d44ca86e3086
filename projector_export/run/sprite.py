"""The sprite sheet."""

import io
import math
import zlib

import numpy as np
from PIL import Image

from ..core.dataset import Thumbnails
from ..core.vectors import Array, Rows
from .folder import SPRITES, Sprite

# Browsers draw no larger texture.
_MAX_SIDE = 8192
# The viewer never draws a thumbnail larger than this.
_MAX_CELL = 128


def build_sprite(thumbnails: Thumbnails, rows: Rows) -> tuple[Sprite, bytes]:
    # The viewer assumes as many rows as columns.
    columns = math.isqrt(len(rows) - 1) + 1
    pictures = thumbnails.render(rows, min(_MAX_SIDE // columns, _MAX_CELL))
    _, cell, _, channels = pictures.shape
    sheet = np.zeros((columns, cell, columns, cell, channels), np.uint8)
    for line, start in enumerate(range(0, len(rows), columns)):
        part = pictures[start : start + columns]
        sheet[line, :, : len(part)] = part.transpose(1, 0, 2, 3)
    inverted = _is_light_on_black(pictures)
    del pictures
    if inverted:
        np.invert(sheet, out=sheet)
    pixels = sheet.reshape(columns * cell, columns * cell, channels)
    image = Image.fromarray(pixels[..., 0] if channels == 1 else pixels)
    if channels == 1:
        # Pillow tries each of PNG's filters on every line, unless there is a palette: then it is four times faster.
        image.putpalette(np.arange(256, dtype=np.uint8).repeat(3).tobytes())
    encoded = io.BytesIO()
    # PNG is exact and keeps transparency. Colour photographs would take it seconds, and gain nothing.
    kind = "JPEG" if channels == 3 and cell >= 16 else "PNG"
    if kind == "JPEG":
        image.save(encoded, kind, quality=90, subsampling=0)
    else:
        image.save(encoded, kind, compress_level=1, compress_type=zlib.Z_RLE)
    return Sprite(SPRITES[kind], cell, columns, inverted), encoded.getvalue()


def _is_light_on_black(pictures: Array) -> bool:
    """Shapes on a pure black ground, which the viewer would tint into black tiles.

    A photograph, however dark, has noise where these have zeros.
    """
    if pictures.shape[3] != 1:
        return False
    sample = pictures[:: max(len(pictures) // 1000, 1), :, :, 0]
    border = np.concatenate([sample[:, 0], sample[:, -1], sample[:, :, 0], sample[:, :, -1]])
    return bool(np.mean(border == 0) > 0.6 and np.mean(sample == 0) > 0.3)
