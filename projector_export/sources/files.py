"""Opening files, and turning whatever goes wrong with one into an error that names it."""

import glob
import gzip
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import takewhile
from pathlib import Path

from ..core.columns import objects
from ..core.errors import InputError
from ..core.own_output import is_plot, is_run
from ..core.vectors import Array
from .limits import require_loadable

_GZIP_MAGIC = b"\x1f\x8b\x08"
_UNPACK_STEP = 1 << 23
WILDCARD = re.compile(r"[*?\[]")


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
        if isinstance(error, UnicodeError) or "invalid UTF8" in str(error):
            raise InputError(f"Cannot read {path} as {kind}: its text is not UTF-8. Save it as UTF-8.") from error
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200].rstrip(".")
        raise InputError(
            f"Cannot read {path} as {kind}: {cause}. If it is damaged or cut short, save or copy it again."
        ) from error


def _is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC


def first_bytes(path: Path, count: int) -> bytes:
    """The start of the file's content, unpacked if it is gzip."""
    with reading(path, "gzip"), gzip.open(path) if _is_gzip(path) else path.open("rb") as file:
        return file.read(count)


def all_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzip."""
    with reading(path, "gzip"):
        require_loadable(path, path.stat().st_size)
        return _unpacked(path) if _is_gzip(path) else path.read_bytes()


def _unpacked(path: Path) -> bytes:
    import pyarrow as pa

    # Arrow unpacks a whole step without the GIL, where the gzip module takes it back every few kilobytes.
    unpacked = io.BytesIO()
    packed = pa.BufferReader(path.read_bytes())
    stream = pa.CompressedInputStream(packed, "gzip")
    while part := stream.read(_UNPACK_STEP):
        unpacked.write(part)
        require_loadable(path, unpacked.tell(), packed.tell())
    return unpacked.getvalue()


def utf8_bytes(path: Path) -> bytes:
    """A text file's content as UTF-8, without a byte-order mark."""
    content = all_bytes(path)
    encoding = json.detect_encoding(content[:4])
    with reading(path, "text"):
        return content if encoding == "utf-8" else str(content, encoding).encode()


def text_lines(path: Path) -> list[str]:
    with reading(path, "text"):
        return split_lines(utf8_bytes(path))


def split_lines(content: bytes) -> list[str]:
    """Unlike `str.splitlines`, this leaves the form feeds and Unicode separators that tokens contain."""
    lines = io.IncrementalNewlineDecoder(None, translate=True).decode(str(content, "utf-8"), final=True).split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def suffix(path: Path) -> str:
    """The ending that names the format: `.csv` for `A.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stem(path: Path) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def natural_key(path: Path) -> list[list[str | int]]:
    """Sorts `2.png` before `10.png`."""
    return [[int(run) if i % 2 else run for i, run in enumerate(re.split(r"([0-9]+)", part))] for part in path.parts]


def common_depth(files: list[Path]) -> int:
    """How many of their leading folders the paths share."""
    return len(Path(os.path.commonpath(list({file.parent for file in files}))).parts)


def file_ids(files: list[Path]) -> Array:
    """Each path below the folder that they share. A name need not be UTF-8, but an id must be."""
    root = common_depth(files)
    return objects([os.fsencode("/".join(file.parts[root:])).decode(errors="backslashreplace") for file in files])


def files_in(folder: Path) -> list[Path]:
    """Every file below `folder` that is neither hidden nor our own output, in natural order."""

    def fail(error: OSError) -> None:
        raise error

    found: list[Path] = []
    with reading(folder, "a folder"):
        for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
            here = Path(parent)
            above = {path.resolve() for path in (here, *here.parents)}
            # Linked class folders are followed, but not a link that leads back up.
            folders[:] = [name for name in folders if name[0] != "." and (here / name).resolve() not in above]
            folders[:] = [name for name in folders if not is_run(here / name)]
            found += [here / name for name in names if name[0] != "."]
    return sorted((file for file in found if not is_plot(file)), key=natural_key)


def files_matching(pattern: Path) -> list[Path]:
    """The files that a glob names, in natural order. A wildcard does not lead into our own output."""
    named = len(list(takewhile(lambda part: not WILDCARD.search(part), pattern.parts)))

    @cache
    def is_in_run(folder: Path) -> bool:
        return len(folder.parts) > named and (is_run(folder) or is_in_run(folder.parent))

    matches = map(Path, glob.glob(str(pattern), recursive=True))  # noqa: PTH207 (Path.glob takes no absolute path)
    with reading(pattern, "a pattern"):
        files = [path for path in matches if path.is_file() and not is_in_run(path.parent) and not is_plot(path)]
    if not files:
        raise InputError(f"There is no file or folder at {pattern}. Check the path.")
    return sorted(files, key=natural_key)
