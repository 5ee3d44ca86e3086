"""The sizes past which an input is refused. Each is checked before the memory is spent."""

from ..core.errors import InputError

GB = 1 << 30

# What one file may take in memory, when its format cannot be streamed.
MAX_LOADED_BYTES = 16 * GB
# Real data shrinks 2 to 100 times when compressed. Deflate's best, on one repeated byte, is 1,032.
MAX_EXPANSION = 500
# Up to this size a file may expand by any factor.
FREE_EXPANSION_BYTES = GB // 4
# An RGB image of 2,364 x 2,364 pixels.
MAX_FEATURES = 1 << 24
# Each column of a text table costs kilobytes before it holds a value.
MAX_TABLE_COLUMNS = 200_000
# Under the 179 million at which Pillow itself refuses.
MAX_IMAGE_PIXELS = 160_000_000
# Decoded vectors up to this size are kept between passes instead of being decoded again.
KEPT_BYTES = GB // 2


def require_loadable(name: object, size: int, stored_size: int | None = None) -> None:
    """Refuse to bring `size` bytes into memory from `stored_size` bytes on disk, if that is past a limit."""
    if size > MAX_LOADED_BYTES:
        raise InputError(
            f"{name} would take more than the limit of {MAX_LOADED_BYTES // GB} GB of memory. "
            "Save the vectors as .npy or Parquet, which are streamed."
        )
    if stored_size is not None and size > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * stored_size):
        raise InputError(
            f"{name} expands to more than {MAX_EXPANSION} times its size, which real data does not. "
            "If you trust the file, save it uncompressed."
        )
