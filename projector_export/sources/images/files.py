"""Thumbnails from image files, decoded in parallel and shrunk as they are read."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ...core.progress import log, progress_bar
from ...core.threads import ordered_map
from ...core.vectors import Array, Rows
from ..files import reading
from ..limits import MAX_IMAGE_PIXELS
from .arrays import channel_extremes, fitted_size, letterboxed, to_bytes, value_range

T = TypeVar("T")
# A path, the bytes of a file, a Pillow image or an array. In a table, a missing one is None.
Picture = Any

# HEIC is listed so that such photographs are reported as unreadable instead of being passed over.
SUFFIXES = frozenset(".jpg .jpeg .jfif .png .gif .bmp .tif .tiff .webp .avif .ppm .pgm .pbm .heic".split())  # noqa: SIM905
# Left to choose, Pillow would hand PostScript to another program, whatever the file's ending.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM", "HEIF")
_PICTURES_PER_TASK = 16
_SIGNATURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|BM.{4}\0{4}|II\*\0|MM\0\*|RIFF.{4}WEBP|.{4}ftypavif", re.DOTALL
)
# For each of EXIF's orientations, the member of Pillow's Transpose that sets the picture upright.
_TURNS = {2: 0, 3: 3, 4: 1, 5: 5, 6: 4, 7: 6, 8: 2}
_ORIENTATION = 0x0112
_BLANK = np.full((1, 1), 128, np.uint8)


def is_picture_bytes(content: bytes) -> bool:
    return bool(_SIGNATURE.match(content))


class FileThumbnails:
    def __init__(self, pictures: Sequence[Picture]) -> None:
        self.pictures = pictures

    def __len__(self) -> int:
        return len(self.pictures)

    def render(self, rows: Rows, max_side: int) -> NDArray[np.uint8]:
        pictures = [_BLANK if (picture := self.pictures[row]) is None else picture for row in rows]
        side = 1
        for picture in pictures:
            side = max(side, *picture_size(picture))
            if side >= max_side:
                break
        side = min(side, max_side)
        return stack(for_each(lambda picture: decode(picture, side), pictures, "Thumbnails"), side)

    def bad_rows(self) -> Rows:
        """Only decoding a file shows that it is whole."""
        decoded = for_each(lambda picture: or_none(decode, picture, 1), self.pictures, "Checking images")
        return np.flatnonzero([tile is None for tile in decoded])


def for_each(function: Callable[[Picture], T], pictures: Sequence[Picture], description: str) -> list[T]:
    tasks = (pictures[start : start + _PICTURES_PER_TASK] for start in range(0, len(pictures), _PICTURES_PER_TASK))
    results = []
    with progress_bar(description, len(pictures), unit=" images") as bar:
        for done in ordered_map(lambda task: list(map(function, task)), tasks):
            results += done
            bar.update(len(done))
    return results


def or_none(function: Callable[..., T], *arguments: Any) -> T | None:
    try:
        return function(*arguments)
    except InputError as error:
        log.info("%s", error.__cause__)
        return None


@contextmanager
def _opened(picture: Picture) -> Iterator[Any]:
    from PIL import Image

    if not isinstance(picture, Path | bytes):
        with reading(f"a {type(picture).__name__} among the images", "an image"):
            yield picture.copy() if isinstance(picture, Image.Image) else Image.fromarray(picture)
        return
    name, file = (picture, picture) if isinstance(picture, Path) else ("a picture in the table", io.BytesIO(picture))
    too_large = f"{name} has more than the limit of {MAX_IMAGE_PIXELS:,} pixels. Shrink it"
    try:
        with reading(name, "an image"):
            Image.init()
            with Image.open(file, formats=[kind for kind in _FORMATS if kind in Image.OPEN]) as image:
                if image.width * image.height > MAX_IMAGE_PIXELS:
                    raise InputError(too_large + ".")
                yield image
    except InputError as error:
        problem = too_large + "." if isinstance(error.__cause__, Image.DecompressionBombError) else error
        raise InputError(f"{problem} To leave such images out, pass --drop-bad-rows.") from error


def picture_size(picture: Picture) -> tuple[int, int]:
    with _opened(picture) as image:
        return image.size


def decode(picture: Picture, side: int | None) -> Array:
    """Upright, as (height, width, channels), with its longer edge `side`. Deep images come as float32."""
    from PIL import Image

    with _opened(picture) as image:
        if side:
            # A JPEG can be decoded at a half, a quarter or an eighth of its size.
            image.draft(None, fitted_size(image.size, side))
        # One call to the decoder, so one wait for the GIL.
        image.decodermaxblock = 1 << 22
        image = _upright(image)
        mode = _plain_mode(image)
        image = image if image.mode == mode else image.convert(mode)
        if side:
            image = image.resize(fitted_size(image.size, side), Image.Resampling.HAMMING, reducing_gap=2)
        tile = np.atleast_3d(np.asarray(image))
    return tile[..., :3] if mode == "RGBA" and tile[..., 3].min() == 255 else tile


def _upright(image: Any) -> Any:
    """Pillow's `exif_transpose` also writes the tags back, and fails on any that is of an unusual type."""
    image.load()
    turn = None
    with suppress(Exception):
        turn = _TURNS.get(image.getexif().get(_ORIENTATION))
    return image if turn is None else image.transpose(turn)


def _plain_mode(image: Any) -> str:
    if image.mode.startswith(("I", "F")):
        return "F"
    if image.has_transparency_data:
        return "RGBA"
    return "L" if image.mode in ("1", "L") else "RGB"


def stack(tiles: list[Array], side: int | None) -> NDArray[np.uint8]:
    """Decoded pictures as one 8-bit array, letterboxed if `side` is given. Empties `tiles` as it goes."""
    channels = max((tile.shape[2] for tile in tiles), default=1)
    black, white = value_range([channel_extremes(tile) for tile in tiles if tile.dtype != np.uint8])
    size = (side, side) if side else tiles[0].shape[:2]
    cells = np.empty((len(tiles), *size, channels), np.uint8)
    while tiles:
        tile = tiles.pop()
        tile = _with_channels(tile if tile.dtype == np.uint8 else to_bytes(tile, black, white), channels)
        cells[len(tiles)] = letterboxed(tile[None], side)[0] if side else tile
    return cells


def _with_channels(tile: Array, channels: int) -> Array:
    if tile.shape[2] == channels:
        return tile
    widened = np.full((*tile.shape[:2], channels), 255, np.uint8)
    widened[..., :3] = tile
    return widened
