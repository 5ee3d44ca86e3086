"""What a new step takes from the step before it, so that only what the model changed differs."""

import filecmp
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.columns import Columns
from ..core.errors import InputError
from ..core.join import Join, Side, join
from ..core.progress import log
from ..core.vectors import Array, Vectors
from ..pca.model import PCA
from . import folder, series
from .overlap import overlap_of
from .run import Run
from .scoreboard import Scoreboard
from .store import load

_SHAREABLE = (*folder.SPRITES.values(), folder.LABELS, folder.METADATA)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Unsaved(Run):
    source: Vectors

    def original_vectors(self) -> Vectors:
        return self.source


@dataclass(frozen=True, eq=False)
class Continuation:
    previous: Run
    joined: Join

    @classmethod
    def of(cls, path: Path, items: Side) -> "Continuation | None":
        """From the latest earlier step of the series that `path` belongs to, if it has these items."""
        place = series.place(path)
        earlier = [run for step, run in series.members(path).items() if place and step < place.step]
        if not earlier:
            return None
        try:
            previous = load(earlier[-1])
            return cls(previous, join(items, previous.side, same_items=True))
        except InputError as error:
            log.warning("%s is laid out afresh, as it does not follow from the step before. %s", path.name, error)
            return None

    @property
    def starts(self) -> Columns:
        """The earlier layouts, with NaN for an item that is new."""
        return {name: self.joined.take(layout) for name, layout in self.previous.layouts.items()}

    def aligned(self, pca: PCA, reduced: Array) -> tuple[PCA, Array]:
        """A component's sign is arbitrary. With the earlier one's, the picture does not flip."""
        points = self.joined.matched
        count = min(reduced.shape[1], self.previous.reduced.shape[1], len(pca.components))
        earlier = self.previous.reduced[self.joined.lines[points], :count]
        signs = np.ones(max(reduced.shape[1], len(pca.components)), np.float32)
        signs[:count] = np.where(np.einsum("ij,ij->j", reduced[points, :count], earlier, dtype=float) < 0, -1, 1)
        components = pca.components * signs[: len(pca.components), None]
        return replace(pca, components=components), reduced * signs[: reduced.shape[1]]

    def measures(self, run: Run, vectors: Vectors) -> dict[str, Any]:
        change, points = None, self.joined.matched
        if run.graph and self.previous.graph and len(points) > 2:
            unsaved = _Unsaved(**{field.name: getattr(run, field.name) for field in fields(run)}, source=vectors)
            board = Scoreboard((unsaved, self.previous), (points, self.joined.lines[points]))
            with suppress(InputError):  # The step before has just been replaced.
                change = 1 - float(np.nanmean(overlap_of(*board.neighborhoods)[0]))
        return {"series": {"follows": self.previous.version, "change": change}}

    def share_files(self, version: Path) -> None:
        """Make each file that is as it was a hard link. Every step stays whole if another is deleted."""
        for name in _SHAREABLE:
            earlier = self.previous.path / self.previous.version / name
            # Without that file, or on a file system that has no hard links, the copy stays.
            with suppress(OSError):
                if filecmp.cmp(earlier, version / name, shallow=False):
                    (link := version.with_name("link")).hardlink_to(earlier)
                    link.replace(version / name)
