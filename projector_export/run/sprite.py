"""Sprite sheets: one for a run that the Projector can show whole, and otherwise many small ones in an archive."""

import io
import math
import zlib
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import numpy as np
from PIL import Image

from ..core.dataset import Thumbnails
from ..core.progress import progress_bar
from ..core.threads import ordered_map, slices
from ..core.vectors import Array, Rows
from .folder import SPRITES, Sprite

ONE_SHEET_POINTS = 100_000
# Browsers draw no larger texture.
_MAX_SIDE = 8192
# The viewer never draws a thumbnail larger than this.
_MAX_CELL = 128
# A zoomed view wants a few pictures from all over the run, so each sheet of an archive is small.
_ARCHIVE_COLUMNS, _ARCHIVE_CELL = 16, 32
_SAMPLE = 1000


def build_sprite(thumbnails: Thumbnails, rows: Rows) -> tuple[Sprite, bytes]:
    """The pictures of `rows`, in that order."""
    if len(rows) > ONE_SHEET_POINTS:
        return _build_archive(thumbnails, rows)
    # The viewer assumes as many rows as columns.
    columns = math.isqrt(len(rows) - 1) + 1
    pictures = thumbnails.render(np.sort(rows), min(_MAX_SIDE // columns, _MAX_CELL))
    if (np.diff(rows) < 0).any():
        pictures = pictures[np.argsort(np.argsort(rows))]
    _, cell, _, channels = pictures.shape
    inverted = _are_light_drawings(pictures[:: len(pictures) // _SAMPLE + 1])
    sheet = _sheet(pictures, columns, inverted)
    del pictures
    # PNG is exact and keeps transparency. Colour photographs would take it seconds, and gain nothing.
    kind = "JPEG" if channels == 3 and cell >= 16 else "PNG"
    return Sprite(SPRITES[kind], cell, columns, inverted), _encoded(sheet, kind, quality=90)


def read_sheet(file: Path, number: int) -> tuple[bytes, str]:
    """A sheet of the sprite in `file`, and its media type. Point p is on sheet p // columns²."""
    if file.name.endswith(SPRITES["ZIP"]):
        with ZipFile(file) as archive:
            content = archive.read(str(number))
    else:
        content = file.read_bytes()
    return content, "image/png" if content.startswith(b"\x89PNG") else "image/jpeg"


def _build_archive(thumbnails: Thumbnails, rows: Rows) -> tuple[Sprite, bytes]:
    sample = thumbnails.render(rows[:: len(rows) // _SAMPLE], _ARCHIVE_CELL)
    cell, inverted, cells = sample.shape[1], _are_light_drawings(sample), _ARCHIVE_COLUMNS**2

    def encode(pictures: Array) -> list[bytes]:
        sheets = (_sheet(pictures[part], _ARCHIVE_COLUMNS, inverted) for part in slices(len(pictures), cells))
        # These pictures may all be smaller than the sample's largest.
        sized = (sheet.resize((_ARCHIVE_COLUMNS * cell,) * 2) for sheet in sheets)
        return [_encoded(sheet, "PNG" if sheet.mode == "RGBA" else "JPEG", quality=80) for sheet in sized]

    content = io.BytesIO()
    with ZipFile(content, "w") as archive, progress_bar("Thumbnails", len(rows)) as bar:
        for sheets in ordered_map(
            encode, (thumbnails.render(rows[part], cell) for part in slices(len(rows), 64 * cells))
        ):
            for sheet in sheets:
                archive.writestr(ZipInfo(str(len(archive.filelist))), sheet)
            bar.update(len(sheets) * cells)
    return Sprite(SPRITES["ZIP"], cell, _ARCHIVE_COLUMNS, inverted), content.getvalue()


def _sheet(pictures: Array, columns: int, inverted: bool) -> Image.Image:
    _, cell, _, channels = pictures.shape
    sheet = np.zeros((columns, cell, columns, cell, channels), np.uint8)
    for line, start in enumerate(range(0, len(pictures), columns)):
        part = pictures[start : start + columns]
        sheet[line, :, : len(part)] = part.transpose(1, 0, 2, 3)
    if inverted:
        np.invert(sheet[..., :3], out=sheet[..., :3])
    pixels = sheet.reshape(columns * cell, columns * cell, channels)
    return Image.fromarray(pixels[..., 0] if channels == 1 else pixels)


def _encoded(sheet: Image.Image, kind: str, quality: int) -> bytes:
    encoded = io.BytesIO()
    if kind == "JPEG":
        sheet.save(encoded, kind, quality=quality, subsampling=0)
        return encoded.getvalue()
    if sheet.mode == "L":
        # Pillow tries each of PNG's filters on every line, unless there is a palette: then it is four times faster.
        sheet.putpalette(np.arange(256, dtype=np.uint8).repeat(3).tobytes())
    sheet.save(encoded, kind, compress_level=1, compress_type=zlib.Z_RLE)
    return encoded.getvalue()


def _are_light_drawings(pictures: Array) -> bool:
    """Strokes of one white ink on pure black, which mean the same when inverted.

    A photograph on black, such as a scan or a galaxy, has shades where these have full ink.
    """
    if pictures.shape[3] != 1:
        return False
    grey = pictures[..., 0]
    border = np.concatenate([grey[:, 0], grey[:, -1], grey[:, :, 0], grey[:, :, -1]])
    inked = grey[grey > 32]
    return bool(np.mean(border == 0) > 0.6 and np.mean(grey == 0) > 0.3 and inked.size and np.mean(inked > 224) > 0.35)
