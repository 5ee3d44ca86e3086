"""Which runs lie under the logdirs. Nothing outside them is ever listed or opened."""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from tensorboard.context import RequestContext

from ..core.errors import InputError
from ..run import folder, series


@dataclass(frozen=True)
class Found:
    name: str
    path: Path
    # Empty if the run no longer says which of its versions is current.
    version: str

    @property
    def stamp(self) -> str:
        """It changes with the version, and when a file of that version is damaged or repaired."""
        states = []
        with suppress(OSError), os.scandir(self.path / self.version) as entries:
            states = sorted((entry.name, entry.stat().st_size, entry.stat().st_mtime_ns) for entry in entries)
        return f"{self.version}.{zlib.crc32(ascii(states).encode()):x}"

    def described(self) -> dict[str, Any]:
        """For the page's menus. The steps of a series share a `series`, which is the start of their names."""
        place = self.name != "." and series.place(Path(self.name))
        among = {"series": self.name.rpartition("-")[0], "step": place.step, "unit": place.unit} if place else {}
        return {"name": self.name, "stamp": self.stamp, **among}


class Catalog:
    def __init__(self, logdir: str | None, logdir_spec: str | None, data_provider: Any) -> None:
        # Each logdir, by the first part of its runs' names.
        self._roots = {"": _real(logdir)} if logdir else _roots_of(logdir_spec or "")
        self._data_provider = data_provider

    def runs(self, candidates: set[str] | None = None) -> Iterator[Found]:
        found = map(self._find, self.candidates() if candidates is None else candidates)
        return (run for run in found if run and run.version)

    def candidates(self) -> set[str]:
        """TensorBoard already walks the tree, which may be huge. We add the top level, to see new runs at once."""
        walked = [run.run_name for run in self._data_provider.list_runs(RequestContext(), experiment_id="")]
        names = set(walked)
        for prefix, root in self._roots.items():
            # TensorBoard puts no prefix before the runs of a logdir that was given no name.
            names.update(f"{prefix}/{name}" for name in (".", *walked) if prefix)
            names.add(prefix)
            with suppress(OSError), os.scandir(root) as entries:
                names.update(str(PurePosixPath(prefix, entry.name)) for entry in entries if entry.is_dir())
        return {str(PurePosixPath(name.replace(os.sep, "/"))) for name in names}

    def locate(self, name: str) -> Found:
        found = self._find(name)
        if not found or not (found.version or (found.path / folder.EVENTS).exists()):
            raise InputError(f"There is no run {name!r} under the logdir. Choose another.")
        if not found.version:
            raise folder.damaged_error(found.path, f"its file {folder.STATE} names none of its data")
        return found

    def names_of_paths(self) -> dict[str, str]:
        """What takes the place of a logdir's path in a message, so that a run's folder becomes its name."""
        starts = {f"{root}{os.sep}": prefix and f"{prefix}/" for prefix, root in self._roots.items()}
        return starts | {str(root): prefix or "." for prefix, root in self._roots.items()}

    def require_inside(self, run: Path, version: str) -> None:
        with suppress(OSError):
            for file in [run / version, *(run / version).iterdir()]:
                if not self._holds(file):
                    raise InputError(f"{file} links out of the logdir. Copy the run in instead.")

    def _find(self, name: str) -> Found | None:
        prefix, _, rest = ("", "", name) if "" in self._roots else name.partition("/")
        if prefix not in self._roots or "\0" in name:
            return None
        run = self._roots[prefix] / rest
        # Most folders are not ours, and show it by one system call.
        if not os.path.exists(run / folder.EVENTS) and not os.path.exists(run / folder.STATE):  # noqa: PTH110 (never raises)
            return None
        if not self._holds(run) or not self._holds(run / folder.STATE):
            return None
        return Found(name, run, folder.current_version(run) or "")

    def _holds(self, path: Path) -> bool:
        return any(map(_real(path).is_relative_to, self._roots.values()))


def _roots_of(spec: str) -> dict[str, Path]:
    """`--logdir_spec` is NAME:PATH or PATH, with commas between. A path without a name goes by its last part."""
    roots: dict[str, Path] = {}
    for entry in filter(None, spec.split(",")):
        name, colon, path = entry.partition(":")
        if not colon or Path(entry).anchor:
            name, path = _real(entry).name, entry
        name = name.replace("/", "-") or "logs"
        while name in roots:
            name += "_"
        if "://" not in entry:
            roots[name] = _real(path)
    return roots


def _real(path: str | Path) -> Path:
    """Path.resolve raises on a loop of links, and Path.expanduser on an unknown user."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111
