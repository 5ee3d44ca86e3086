"""Which runs lie under the logdir. Nothing outside it is ever listed or opened."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tensorboard.context import RequestContext

from ..core.errors import InputError
from ..run import folder


class Catalog:
    def __init__(self, logdir: str | None, data_provider: Any) -> None:
        # There is no logdir under --logdir_spec.
        self._root = _real(os.path.expanduser(logdir)) if logdir else None  # noqa: PTH111 (Path raises on ~unknown)
        self._data_provider = data_provider

    def versions(self) -> Iterator[tuple[str, str]]:
        """Each run's name and current version."""
        for name in self._candidates():
            if found := self._find(name):
                yield name, found[1]

    def locate(self, name: str) -> tuple[Path, str]:
        """The run's folder and current version."""
        if not (found := self._find(name)):
            raise InputError(f"There is no run {name!r} under the logdir. Choose another.")
        return found

    def require_inside(self, run: Path, version: str) -> None:
        for file in folder.VERSION_FILES:
            if not self._holds(run / version / file):
                raise InputError(f"{run / version / file} links out of the logdir. Copy the run in instead.")

    def _candidates(self) -> set[str]:
        """TensorBoard already walks the tree, which may be huge. We add the top level, to see new runs at once."""
        if self._root is None:
            return set()
        names = {".", *(run.run_name for run in self._data_provider.list_runs(RequestContext(), experiment_id=""))}
        with suppress(OSError), os.scandir(self._root) as entries:
            names.update(entry.name for entry in entries if entry.is_dir())
        return names

    def _find(self, name: str) -> tuple[Path, str] | None:
        if self._root is None or "\0" in name:
            return None
        run = self._root / name
        version = self._holds(run) and self._holds(run / folder.STATE) and folder.current_version(run)
        return (run, version) if version else None

    def _holds(self, path: Path) -> bool:
        return self._root is not None and _real(path).is_relative_to(self._root)


def _real(path: str | Path) -> Path:
    """Path.resolve raises on a loop of links."""
    return Path(os.path.realpath(path))
