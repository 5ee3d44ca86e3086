"""Opening files, and turning whatever goes wrong with one into an error that names it."""

import gzip
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError
from .limits import require_loadable

_GZIP_MAGIC = b"\x1f\x8b\x08"
_UNPACK_STEP = 1 << 26


@contextmanager
def reading(path: object, kind: str) -> Iterator[None]:
    """Wrap a library's parsing of `path`. On damaged files they raise almost any type of exception."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
        raise InputError(
            f"Cannot read {path} as {kind}: {cause}. If it is damaged or cut short, save or copy it again."
        ) from error


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC


def first_bytes(path: Path, count: int) -> bytes:
    """The start of the file's content, unpacked if it is gzip."""
    with reading(path, "gzip"), gzip.open(path) if is_gzip(path) else path.open("rb") as file:
        return file.read(count)


def all_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzip."""
    with reading(path, "gzip"):
        stored_size = path.stat().st_size
        require_loadable(path, stored_size)
        if not is_gzip(path):
            return path.read_bytes()
        import pyarrow as pa

        # Arrow unpacks a whole step without the GIL, where the gzip module takes it back every few kilobytes.
        parts: list[bytes] = []
        with pa.input_stream(str(path), compression="gzip") as stream:
            while part := stream.read(_UNPACK_STEP):
                parts.append(part)
                require_loadable(path, sum(map(len, parts)), stored_size)
        return b"".join(parts)


def suffix(path: Path) -> str:
    """The ending that names the format: `.csv` for `A.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem(path: Path) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def natural_key(path: Path) -> list[list[str | int]]:
    """Sorts `2.png` before `10.png`."""
    return [
        [int(run) if i % 2 else run for i, run in enumerate(re.split(r"([0-9]+)", part))]
        for part in path.parts
    ]
