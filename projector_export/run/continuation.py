"""What a new step takes from the step before it, so that only what the model changed differs."""

import filecmp
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.columns import Columns
from ..core.errors import InputError
from ..core.join import Join, Side, join
from ..core.progress import log
from ..core.vectors import Array
from ..pca.model import PCA
from . import folder, series
from .comparison import compare
from .run import Run
from .store import load

_SHAREABLE = (*folder.SPRITES.values(), folder.LABELS, folder.METADATA)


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

    def measures(self, run: Run) -> dict[str, Any]:
        change = None
        if run.graph and self.previous.graph:
            with suppress(InputError):  # They share too few items.
                change = 1 - compare(run, self.previous).overlap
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
