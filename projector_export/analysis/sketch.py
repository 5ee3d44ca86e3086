"""Fewer dimensions to search in, where those still bring the true neighbours to the front."""

import numpy as np

from ..core.vectors import Array
from .probes import Probes
from .space import Space

_WIDTHS = (32, 64, 96, 128, 160, 192, 256, 384)
# A sketch any wider than this share of the features saves less than it costs.
_WIDEST_SHARE = 0.6
# What a sketch leaves out of a point adds to its distance from every other, though less from its neighbours.
_LEFT_OUT_WEIGHT = 0.45
_SAMPLE_VALUES = 4_000_000


def sketch_of(space: Space, probes: Probes, wanted: int, candidates: int, recall: float) -> tuple[Space, float]:
    """The narrowest PCA whose first `candidates` hold `recall` of the `wanted` true neighbours; or `space` itself.

    With it comes the share that it holds.
    """
    widths = [width for width in _WIDTHS if width <= _WIDEST_SHARE * space.points.shape[1]]
    if not widths:
        return space, 1
    axes = main_axes(space, widths[-1])
    widths = [width for width in widths if width <= axes.shape[1]]
    centre = space.rows(probes.points).mean(axis=0)
    held, columns = np.zeros(len(widths)), np.array(widths) - 1
    for point, neighbors in zip(probes.points[::2], probes.neighbors[::2], strict=True):
        rows = space.rows(np.append(neighbors, point)) - centre
        along = rows @ axes
        left_out = np.vecdot(rows, rows)[:, None] - np.square(along).cumsum(axis=1)[:, columns]
        guesses = (np.square(along - along[-1]).cumsum(axis=1)[:, columns] + _LEFT_OUT_WEIGHT * left_out)[:-1]
        held += np.mean(guesses[:wanted] < np.partition(guesses, candidates, axis=0)[candidates], axis=0)
    held /= len(probes.points[::2])
    enough = np.flatnonzero(held >= recall)
    if not len(enough):
        return space, 1
    # One more column gives each point's product with the centre, and so its distance from there.
    axes, length = axes[:, : widths[enough[0]]], np.linalg.norm(centre) or 1
    sketch = space.projected(np.column_stack([axes, centre / length]), centre)
    beside, sketch.points = sketch.points[:, -1], sketch.points[:, :-1]
    sketch.squares -= np.square(beside)
    from_centre = space.squares - 2 * length * beside - np.vecdot(centre, centre)
    sketch.squares += _LEFT_OUT_WEIGHT * np.maximum(from_centre - sketch.squares, 0)
    return sketch, held[enough[0]]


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
