"""One picture as the pixels of a run whose vectors are pixels."""

import numpy as np

from ...core.errors import InputError
from ...core.vectors import Array
from .arrays import ArrayThumbnails
from .files import Picture, decode, stack


def as_pixels(picture: Picture, shape: tuple[int, ...]) -> Array:
    """8-bit pixels of this shape. A square shape takes any picture, fitted as a folder's are."""
    from PIL import Image

    if isinstance(picture, np.ndarray):
        if picture.shape == shape:
            return picture
        picture = ArrayThumbnails(picture[None]).picture(0)
    channels_first = len(shape) == 3 and shape[2] > 4
    height, width, channels = (*shape[1:], shape[0]) if channels_first else (*shape, 1)[:3]
    side = height if height == width else None
    tile = decode(picture, side)
    if side is None and tile.shape[:2] != (height, width):
        raise InputError(
            f"The run's vectors are the pixels of pictures of {width} x {height}, and this one is "
            f"{tile.shape[1]} x {tile.shape[0]}. Give one of that size, or export with --model."
        )
    pixels = stack([tile], side)[0]
    image = Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    pixels = np.atleast_3d(np.asarray(image.convert({1: "L", 3: "RGB", 4: "RGBA"}[channels])))
    return (np.moveaxis(pixels, 2, 0) if channels_first else pixels).reshape(shape)
