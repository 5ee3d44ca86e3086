"""What a run was made from, kept as hashes: enough to know a file again, and too little to reveal a path."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.own_output import SOFTWARE
from ..core.vectors import Array, Vectors
from ..sources.inputs import InputFiles, Stamp, stamp
from ..sources.named import NAMES
from . import folder
from .run import Run
from .store import DAMAGE

_SIGNATURE_BYTES = 4096


@dataclass(frozen=True)
class Origin:
    # Another source is the same one if it has any of these marks.
    source: Array
    # The marks of every file that was read.
    inputs: Array

    @classmethod
    def of(cls, source: Any, vectors: Vectors, inputs: InputFiles, logdir: Path, *, is_placed: bool) -> "Origin":
        """A source that is placed on a map counts as another, or its run could replace that map."""
        real_folder = lru_cache(None)(os.path.realpath)
        files = (
            mark for file, found in inputs.stamps.items() for mark in _file_marks(real_folder(file.parent), file, found)
        )
        return cls(_hashed(mark + b"\0" * is_placed for mark in _source_marks(source, vectors, logdir)), _hashed(files))

    @classmethod
    def read(cls, run: Path, version: str) -> "Origin | None":
        with suppress(*DAMAGE), np.load(run / version / folder.ORIGIN, allow_pickle=False) as archive:
            return cls(archive["source"], archive["inputs"])
        return None

    def write(self, version: Path) -> None:
        np.savez(version / folder.ORIGIN, source=self.source, inputs=self.inputs)


def require_not_input(run: Run, file: Path) -> None:
    """Refuse to write over a file that the run was made from, or over one of its own."""
    if not (found := stamp(file)) or not found.size:
        return
    real = Path(os.path.realpath(file))
    if real.parent == (run.path / run.version).resolve():
        raise InputError(f"{file} is part of the run {run.path}. Choose another place with -o.")
    if origin := Origin.read(run.path, run.version):
        marks = [*_file_marks(os.path.realpath(file.parent), file, found), os.fsencode(real)]
        if np.intersect1d(_hashed(marks), origin.inputs).size:
            raise InputError(f"{file} is an input of the run {run.path}, so it was left alone. Choose another with -o.")
    elif not _looks_like_our_output(file):
        raise InputError(
            f"{file} exists, and {run.path} does not record whether it was made from it. "
            "Choose another name with -o, or delete the file first."
        )


def _looks_like_our_output(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as stream:
        ends = stream.read(_SIGNATURE_BYTES)
        stream.seek(max(file.stat().st_size - 16 * _SIGNATURE_BYTES, 0))
        ends += stream.read()
        return any(sign in ends for sign in (b"reconstruction_error", b"Matplotlib", SOFTWARE.encode()))
    return False


def _source_marks(source: Any, vectors: Vectors, logdir: Path) -> list[bytes]:
    if not isinstance(source, str | os.PathLike):
        if not vectors.local:
            return [source.name.encode()]  # Dask names an array after its content.
        first_rows = next(vectors.take(np.arange(min(vectors.shape[0], 100))).blocks())
        return [repr(vectors.shape).encode() + first_rows.tobytes()]
    if isinstance(source, str) and source in NAMES:
        return [os.fsencode(source)]
    # Links are not followed: `latest.npy` is the same source wherever it points.
    path = Path(os.path.abspath(Path(source).expanduser()))  # noqa: PTH100
    marks = [os.fsencode(path)]
    with suppress(ValueError):  # On Windows, another drive.
        marks.append(os.fsencode(os.path.relpath(path, logdir)))  # For a project that moves with its logdir.
    return marks


def _file_marks(real_folder: str, file: Path, found: Stamp) -> list[bytes]:
    """The place still knows a file that was edited, and the size and time one that was moved or linked to."""
    return [os.fsencode(real_folder + os.sep + file.name), b"%d %d" % (found.size, found.modified)]


def _hashed(marks: Iterable[bytes]) -> Array:
    return np.frombuffer(b"".join(hashlib.blake2b(mark, digest_size=8).digest() for mark in marks), "<u8")
