"""Thumbnails from an array of images, in any of the usual layouts and value ranges."""

import math

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InputError
from ...core.threads import ordered_map
from ...core.vectors import Array, Rows, rows_per_block

_CHANNEL_COUNTS = (1, 3, 4)
# Black and white in the usual encodings.
_VALUE_RANGES = ((-1, 1), (0, 255), (0, 65535))
# Resizing and augmenting push values a little past their range.
_OVERSHOOT = 0.02


def is_image_shape(shape: tuple[int, ...]) -> bool:
    """Whether one item of this shape is a picture."""
    if len(shape) == 3 and shape[2] in _CHANNEL_COUNTS:
        return min(shape[:2]) > 1
    if len(shape) == 3 and shape[0] in _CHANNEL_COUNTS:
        return min(shape[1:]) > 1
    return len(shape) == 2 and min(shape) > 1


class ArrayThumbnails:
    """`images` need only have a shape and give its rows when indexed, so it may be lazy."""

    def __init__(self, images: Array) -> None:
        shape = tuple(images.shape[1:])
        if len(shape) == 1 and math.isqrt(shape[0]) ** 2 == shape[0]:
            shape = (math.isqrt(shape[0]),) * 2
        if not is_image_shape(shape) or images.dtype.kind not in "buif":
            raise InputError(
                f"The images have shape {tuple(images.shape)} and type {images.dtype}. Give numbers shaped "
                "(images, height, width), with any axis of 1, 3 or 4 channels second or last."
            )
        self.images = images
        self.item_shape = shape if len(shape) == 3 else (*shape, 1)
        self.channels_first = self.item_shape[2] not in _CHANNEL_COUNTS

    def __len__(self) -> int:
        return self.images.shape[0]

    def render(self, rows: Rows, max_side: int) -> NDArray[np.uint8]:
        _, height, width, channels = self._pictures(rows[:0]).shape
        side = min(max(height, width), max_side)
        step = rows_per_block(height * width * channels)
        batches = [slice(start, start + step) for start in range(0, len(rows), step)]
        black, white = self._black_and_white([rows[batch] for batch in batches])
        cells = np.empty((len(rows), side, side, channels), np.uint8)

        def draw(batch: slice) -> None:
            pictures = self._pictures(rows[batch])
            if pictures.dtype != np.uint8 or np.any(white == 1):
                pictures = to_bytes(pictures, black, white)
            cells[batch] = letterboxed(_shrunk(pictures, side), side)

        list(ordered_map(draw, batches))
        return cells

    def picture(self, row: int) -> NDArray[np.uint8]:
        """One picture at full size, in the form that Pillow takes."""
        rows = np.array([row])
        picture = to_bytes(self._pictures(rows)[0], *self._black_and_white([rows]))
        return picture[..., 0] if picture.shape[2] == 1 else picture

    def _pictures(self, rows: Rows) -> Array:
        pictures = np.asarray(self.images[rows]).reshape(len(rows), *self.item_shape)
        return pictures.transpose(0, 2, 3, 1) if self.channels_first else pictures

    def _black_and_white(self, batches: list[Rows]) -> tuple[Array, Array]:
        """One scale for all the pictures, so that a dark one stays dark."""
        if self.images.dtype == np.uint8 and any(self._pictures(rows).max() > 1 for rows in batches):
            return np.array(0.0), np.array(255.0)
        extremes = ordered_map(lambda rows: channel_extremes(self._pictures(rows)), batches)
        return value_range(list(extremes))


def value_range(extremes: list[Array]) -> tuple[Array, Array]:
    """The values to draw as black and as white, given the `channel_extremes` of each batch."""
    extremes = extremes or [np.zeros((2, 1))]
    lows, highs = np.min(extremes, axis=0)[0], np.max(extremes, axis=0)[1]
    low, high = lows.min(), highs.max()
    if low >= -_OVERSHOOT and high <= 1 + _OVERSHOOT:
        return np.array(0.0), np.array(1.0)
    for black, white in _VALUE_RANGES:
        margin = _OVERSHOOT * min(white - black, 255)
        if black - margin <= low and high <= white + margin and max(high, -low) > white / 2:
            return np.array(float(black)), np.array(float(white))
    if low >= 0:
        return np.array(0.0), np.array(high)
    # Standardising shifts and scales each channel by itself; stretching each one undoes that.
    return lows, np.where(highs > lows, highs, lows + 1)


def channel_extremes(pictures: Array) -> Array:
    channels = np.moveaxis(pictures, -1, 0)
    finite = [channel[np.isfinite(channel)] for channel in channels]
    return np.array([(part.min(), part.max()) if part.size else (0, 0) for part in finite], np.float64).T


def to_bytes(pictures: Array, black: Array, white: Array) -> NDArray[np.uint8]:
    return _rounded((pictures - black) * (255 / (white - black)))


def _rounded(values: Array) -> NDArray[np.uint8]:
    # fmax, unlike clip, turns NaN into black.
    return np.fmin(np.fmax(values + 0.5, 0), 255).astype(np.uint8)


def fitted_size(size: tuple[int, ...], side: int) -> tuple[int, ...]:
    return tuple(max(1, round(edge * side / max(size))) for edge in size)


def _shrunk(pictures: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """Resize a whole batch with two matrix products, which for small pictures beats a call for each."""
    height, width = pictures.shape[1:3]
    if max(height, width) == side:
        return pictures
    new_height, new_width = fitted_size((height, width), side)
    planes = np.ascontiguousarray(pictures.transpose(0, 3, 1, 2), np.float32)
    planes = _resampling(height, new_height) @ planes @ _resampling(width, new_width).T
    return _rounded(planes).transpose(0, 2, 3, 1)


def _resampling(old: int, new: int) -> Array:
    """(new, old): the share of each new pixel that each old one covers."""
    edges = np.linspace(0, old, new + 1)[:, None]
    covered = np.clip(edges - np.arange(old), 0, 1)
    return (np.diff(covered, axis=0) * (new / old)).astype(np.float32)


def letterboxed(pictures: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """Centre (pictures, height, width, channels) on squares."""
    count, height, width, channels = pictures.shape
    if height == width == side:
        return pictures
    cells = np.empty((count, side, side, channels), np.uint8)
    if channels == 1:
        # Grey pictures are often strokes on a plain ground, which the bars should continue.
        cells[:] = np.median(pictures[:, [0, -1]][:, :, [0, -1]], axis=(1, 2), keepdims=True)
    else:
        cells[:] = (255, 255, 255, 0)[:channels]
    top, left = (side - height) // 2, (side - width) // 2
    cells[:, top : top + height, left : left + width] = pictures
    return cells
