"""A folder of images as a source: pixels are the vectors, and subfolders the labels."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...core.columns import objects
from ...core.dataset import Dataset, Unembedded
from ...core.errors import InputError
from ...core.recipe import PIXELS, Recipe
from ...core.vectors import ArrayVectors
from ..columns import numbers_if_exact
from ..files import file_ids
from ..limits import KEPT_BYTES, require_loadable
from ..request import Request
from .arrays import ArrayThumbnails
from .files import FileThumbnails, Picture, decode, for_each, or_none, picture_size, stack

# Pixel distances see only coarse shape and colour, so a larger side would add time and nothing else.
COMMON_SIDE = 64
# Pictures of one size keep it up to here. Photographs are larger, and are never all held whole.
_MAX_KEPT_PIXELS = 512 * 512
UNREADABLE = "whose images cannot be read"


@dataclass(frozen=True, kw_only=True)
class ImageFolder(Dataset):
    files: list[Path]


def read_image_folder(files: list[Path], origin: Path, request: Request) -> ImageFolder:
    request.inputs.add(files)
    found: dict[str, Any] = vars(pixel_dataset(files, origin, request)) | {
        "labels": file_labels(files),
        "id_column": "file",
    }
    return ImageFolder(**found, files=files)


def pixel_dataset(files: Sequence[Picture], origin: object, request: Request) -> Dataset:
    """The pictures' pixels as vectors, unless they call for a model."""

    def for_files(function: Callable[..., Any], *arguments: Any) -> list[Any]:
        if request.drop_bad_rows:
            return for_each(lambda file: or_none(function, file, *arguments), files, "Reading images")
        return for_each(lambda file: function(file, *arguments), files, "Reading images")

    unembedded = Dataset(Unembedded(len(files)), thumbnails=FileThumbnails(files))
    if request.embeds or (request.recipe and request.recipe.model):
        return unembedded
    # Squeezed to one size, photographs differ mostly in shape and brightness.
    may_squeeze = request.model == PIXELS or request.recipe is not None
    sizes = Counter(filter(None, for_files(picture_size)))
    side = min(COMMON_SIDE, max(map(max, sizes), default=1))
    require_loadable(origin, 3 * side**2 * len(files))
    most_pixels = min(_MAX_KEPT_PIXELS, KEPT_BYTES // (3 * len(files)))
    is_uniform = len(sizes) == 1 and all(width * height <= most_pixels for width, height in sizes)
    if sizes and not (is_uniform or may_squeeze):
        return unembedded
    tiles = for_files(decode, None if is_uniform else side)
    # Rotation can make pictures of one stored size differ after all.
    if is_uniform and len({tile.shape[:2] for tile in tiles if tile is not None}) > 1:
        if not may_squeeze:
            return unembedded
        is_uniform, tiles = False, for_files(decode, side)
    unreadable = np.flatnonzero([tile is None for tile in tiles])
    if len(unreadable) == len(files):
        raise InputError(f"None of the {len(files):,} images in {origin} can be read. Check the files.")
    blank = np.zeros_like(next(tile for tile in tiles if tile is not None))
    tiles = [blank if tile is None else tile for tile in tiles]
    pixels = stack(tiles, None if is_uniform else side)
    if not is_uniform:
        request.report(f"The vectors are the images' pixels, fitted to {side} x {side}.")
    return Dataset(
        ArrayVectors(pixels, divisor=255),
        thumbnails=ArrayThumbnails(pixels) if is_uniform and min(pixels.shape[1:3]) > 1 else FileThumbnails(files),
        recipe=Recipe(image_shape=pixels.shape[1:3] if pixels.shape[3] == 1 else pixels.shape[1:], divisor=255),
        unusable={UNREADABLE: unreadable},
    )


def file_labels(files: list[Path]) -> dict[str, Any]:
    paths = file_ids(files)
    folders = [path.rpartition("/")[0] for path in paths]
    names = {"file": paths}
    return {"label": numbers_if_exact(objects(folders))} | names if any(folders) else names
