"""From a projection's own units to the page's: centred, with the longest axis from -1 to 1, to suit 32-bit numbers."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..core.errors import InputError
from ..core.vectors import Array
from ..run import folder, series
from ..run.run import Run
from ..run.store import load

# A series with more points than this, over all its steps, would take too long to read before the first picture.
_SERIES_POINTS = 2_000_000


@dataclass(frozen=True, eq=False)
class Frame:
    low: Array
    high: Array

    @classmethod
    def around(cls, coordinates: Array) -> "Frame":
        return cls(*(np.array([end(axis) for axis in coordinates.T], np.float64) for end in (np.min, np.max)))

    def holding(self, coordinates: Array) -> Array:
        centre, half = (self.low + self.high) / 2, (self.high - self.low).max() / 2 or 1
        return np.stack(
            [(axis - np.float64(middle)) / half for axis, middle in zip(coordinates.T, centre, strict=True)]
        ).T


def frames_of_steps(run: Run, projection: str) -> dict[int, Frame]:
    """Each step's frame; none outside a series.

    A layout has one frame for all steps, so that only what the model changed moves. The PCA grows with the vectors,
    often manyfold, so each step's fills its own.
    """
    members, width = series.members(run.path), run.projections[projection].shape[1]
    if len(members) * len(run.rows) > _SERIES_POINTS:
        return {}
    every = {step: _frames(path, folder.current_version(path)).get(projection) for step, path in members.items()}
    frames = {step: frame for step, frame in every.items() if frame and len(frame.low) == width}
    if projection == "pca" or not frames:
        return frames
    corners = np.array([corner for frame in frames.values() for corner in (frame.low, frame.high)])
    return dict.fromkeys(frames, Frame.around(corners))


@lru_cache(4096)
def _frames(path: Path, version: str | None) -> dict[str, Frame]:
    with suppress(InputError):
        return {name: Frame.around(coordinates) for name, coordinates in load(path).projections.items()}
    return {}
