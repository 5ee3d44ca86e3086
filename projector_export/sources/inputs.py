"""The files that an export reads, watched so that a run is never made of two versions of one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..core.errors import InputError


class Stamp(NamedTuple):
    size: int
    modified: int
    inode: int


def stamp(file: Path) -> Stamp | None:
    with suppress(OSError, ValueError):
        status = file.stat()
        return Stamp(status.st_size, status.st_mtime_ns, status.st_ino)
    return None


class InputFiles:
    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}

    def add(self, files: Iterable[Path]) -> None:
        """Call it before reading them. A file that is absent is its reader's to report."""
        for file in files:
            if file not in self.stamps and (found := stamp(file)):
                self.stamps[file] = found

    def require_unchanged(self) -> None:
        for file, before in self.stamps.items():
            if stamp(file) != before:
                raise InputError(
                    f"{file} changed during the export, so nothing was written, and any earlier run stays. "
                    "Export again once the file is finished."
                )

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """A file that changes under a reader can cause any error. Then the change is the one to report."""
        try:
            yield
        except Exception:
            self.require_unchanged()
            raise
