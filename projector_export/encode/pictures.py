"""Pictures become vectors."""

import hashlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.progress import log, progress_bar
from ..core.recipe import Recipe
from ..core.threads import CORES, ordered_map
from ..core.vectors import Array
from ..sources.images.arrays import is_image_shape
from ..sources.images.files import Picture, decode, for_each, or_none, picture_size, stack
from .cache import Entry, VectorCache, content_key
from .embedded import Embedded
from .loaded import loaded
from .models import PICTURE_MODEL, ModelFiles, picture_files
from .torch_models import TorchPictures

MAX_PICTURES = 2_000_000
# What is embedded between two writes to the cache.
_PICTURES_PER_STEP = min(16 * CORES, 128)
# A thinner picture is cut to its middle, since the model's resizing would blow up its long side.
_MAX_ASPECT = 20


def embed_pictures(
    pictures: Sequence[Picture],
    model: str | None = None,
    *,
    query: bool = False,
    drop_bad: bool = False,
    earlier: Recipe | None = None,
) -> Embedded:
    """An unreadable picture is an error, or with `drop_bad` is skipped.

    A `query` is not cached, and leaves the model loaded for the next. The model must be an `earlier` run's.
    """
    if len(pictures) > MAX_PICTURES:
        raise InputError(
            f"There are {len(pictures):,} pictures, and at most {MAX_PICTURES:,} are embedded. Export a sample."
        )
    files = picture_files(model)
    files.require_as_in(earlier)
    side = _input_side(files)
    keys = for_each(lambda picture: or_none(_key, picture) if drop_bad else _key(picture), pictures, "Reading images")
    distinct = {key: row for row, key in enumerate(keys) if key}
    cache = VectorCache(files.fingerprint)
    entries = {} if query else cache.get(list(distinct))
    new = [key for key in distinct if key not in entries]
    if not query:
        cached = f" ({sum(key in entries for key in keys):,} cached)" if entries else ""
        log.info("Embedding %s pictures with %s%s", f"{len(pictures):,}", files.name, cached)

    def decoded(key: bytes) -> Array | None:
        picture = pictures[distinct[key]]
        pixels = or_none(_rgb, picture, side) if drop_bad else _rgb(picture, side)
        # Otherwise the cache would give the new picture's vector for the old one, for ever.
        if pixels is not None and isinstance(picture, Path) and _key(picture) != key:
            raise InputError(f"{picture} changed while it was being read. Export again.")
        return pixels

    def steps() -> Iterator[dict[bytes, Array | None]]:
        stream = zip(new, ordered_map(decoded, new), strict=True)
        while step := dict(islice(stream, _PICTURES_PER_STEP)):
            yield step

    if new:
        with (
            loaded(TorchPictures, files, keep=query) as encoder,
            progress_bar("Embedding", len(new), unit=" pictures") as bar,
        ):
            # The next step is decoded while the model works on this one.
            for count, embedded in ordered_map(lambda step: (len(step), _embed(encoder, step)), steps(), workers=1):
                if not query:
                    cache.put(embedded)
                entries |= embedded
                bar.update(count)
    if not entries:
        raise InputError(f"None of the {len(pictures):,} images can be read. Check the files.")
    blank = np.zeros_like(next(iter(entries.values()))[0])
    unreadable = np.flatnonzero([key not in entries for key in keys])
    return Embedded(
        vectors=np.array([entries[key][0] if key in entries else blank for key in keys], np.float32),
        model=files.name,
        fingerprint=files.fingerprint,
        metric="cosine",
        skipped={"unreadable": unreadable} if len(unreadable) else {},
    )


def _embed(encoder: TorchPictures, step: dict[bytes, Array | None]) -> dict[bytes, Entry]:
    whole = {key: pixels for key, pixels in step.items() if pixels is not None}
    vectors = encoder.embed(list(whole.values())) if whole else ()
    return {key: (vector, 0) for key, vector in zip(whole, vectors, strict=True)}


def _input_side(files: ModelFiles) -> int:
    """The longest side that the model's preprocessing names."""
    settings = files.settings("preprocessor_config.json") or files.settings("processor_config.json").get(
        "image_processor"
    )
    if not settings:
        raise InputError(
            f"{files.name} is not a model for pictures that transformers can run: it has no preprocessor_config.json. "
            f"Choose one such as {PICTURE_MODEL}."
        )
    size = settings.get("size")
    sides = size.values() if isinstance(size, dict) else size if isinstance(size, list) else [size]
    return max((side for side in sides if isinstance(side, int)), default=512)


def _key(picture: Picture) -> bytes:
    if isinstance(picture, Path):
        # This finds a file that is no picture before any time is spent on the others.
        picture_size(picture)
        with picture.open("rb") as file:
            return content_key(hashlib.file_digest(file, "sha256").digest())
    pixels = picture if isinstance(picture, np.ndarray) else decode(picture, None)
    return content_key(f"{pixels.shape}{pixels.dtype}".encode() + pixels.tobytes())


def _rgb(picture: Picture, side: int) -> Array:
    """Upright 8-bit RGB, on white where it is transparent."""
    if isinstance(picture, np.ndarray):
        if not is_image_shape(picture.shape) or picture.dtype.kind not in "buif":
            raise InputError(f"An array of shape {picture.shape} is no picture. Give (height, width, channels).")
        pixels = np.atleast_3d(picture)
        pixels = pixels if pixels.shape[2] in (1, 3, 4) else np.moveaxis(pixels, 0, 2)
    else:
        # A JPEG is decoded several times faster at a half, a quarter or an eighth of its size. At twice what the
        # model takes, its own resizing gives all but the same pixels.
        short, long = sorted(picture_size(picture))
        halvings = (short // (2 * side)).bit_length() - 1
        pixels = decode(picture, long >> halvings if halvings > 0 else None)
    most = _MAX_ASPECT * min(pixels.shape[:2])
    top, left = (max(edge - most, 0) // 2 for edge in pixels.shape[:2])
    pixels = stack([pixels[top : top + most, left : left + most]], None)[0]
    if pixels.shape[2] == 4:
        return 255 - ((255 - pixels[..., :3]).astype(np.uint16) * pixels[..., 3:] // 255).astype(np.uint8)
    return np.broadcast_to(pixels, (*pixels.shape[:2], 3))
