"""Fewer dimensions to search in, where those still bring the true neighbours to the front."""

import numpy as np

from ..core.vectors import Array
from .probes import Probes
from .space import Space

_WIDTHS = (32, 64, 96, 128, 160, 192, 256, 384)
# A sketch any wider than this share of the features saves less than it costs.
_WIDEST_SHARE = 0.6
_SAMPLE_VALUES = 4_000_000


def sketch_of(space: Space, probes: Probes, wanted: int, candidates: int, recall: float) -> Space:
    """The narrowest PCA whose first `candidates` hold `recall` of the `wanted` true neighbours; or `space` itself."""
    widths = [width for width in _WIDTHS if width <= _WIDEST_SHARE * space.points.shape[1]]
    if not widths:
        return space
    axes = main_axes(space, widths[-1])
    widths = [width for width in widths if width <= axes.shape[1]]
    held = np.zeros(len(widths))
    for point, neighbors in zip(probes.points[::2], probes.neighbors[::2], strict=True):
        squares = np.square((space.rows(neighbors) - space.rows(point[None])) @ axes).cumsum(axis=1)
        by_width = squares[:, np.array(widths) - 1]
        held += np.mean(by_width[:wanted] < np.partition(by_width, candidates, axis=0)[candidates], axis=0)
    enough = np.flatnonzero(held >= recall * len(probes.points[::2]))
    return space.projected(axes[:, : widths[enough[0]]]) if len(enough) else space


def narrowed(space: Space, width: int) -> Array:
    """The points along at most `width` main axes, centred, and scaled so that a typical one has length one."""
    features = space.points.shape[1]
    narrow = space.projected(main_axes(space, width) if features > width else np.eye(features, dtype=space.dtype))
    narrow.points /= np.sqrt(np.median(narrow.squares)) or 1
    return np.clip(narrow.points, -1e6, 1e6, out=narrow.points).astype(np.float32, copy=False)


def main_axes(space: Space, count: int) -> Array:
    """Of a sample, by subspace iteration. They need only be orthonormal and roughly right."""
    random = np.random.default_rng(0)
    size = max(_SAMPLE_VALUES // space.points.shape[1], 4 * count)
    sample = space.rows(np.sort(random.permutation(len(space))[:size]))
    sample -= sample.mean(axis=0)
    sample /= np.abs(sample).max() or 1
    axes = sample[:count].T
    for _ in range(2):
        axes = np.linalg.qr(sample.T @ (sample @ axes))[0]
    along = sample @ axes
    return axes @ np.linalg.eigh(along.T @ along)[1][:, ::-1]
