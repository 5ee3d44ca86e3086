"""Each point's neighbours in a picture."""

import numpy as np
from scipy.spatial import KDTree

from ..core.threads import CORES, slices
from ..core.vectors import Array

_BLOCK = 1 << 15


def drawn_neighbors(picture: Array, count: int, slack: float = 0) -> Array:
    """The `count` nearest others, nearest first. With `slack`, one may stand in for another that much nearer."""
    points = picture - np.median(picture[:: len(picture) // 1000 + 1], axis=0).astype(np.float64)
    # A tree slows to quadratic time on coincident points, so part them by far less than float32 can tell.
    scale = np.abs(points) + (np.median(np.abs(points[:: len(points) // 1000 + 1])) or np.abs(points).max() or 1)
    points += np.random.default_rng(0).random(points.shape) * 1e-12 * scale
    tree = KDTree(points, leafsize=24, balanced_tree=False, compact_nodes=False)
    found = np.empty((len(points), count), np.int32)
    for part in slices(len(points), _BLOCK):
        # In the tree's own order, one query finds in the cache what the last one read.
        queries = tree.indices[part]
        workers = CORES if len(queries) > 2000 else 1
        found[queries] = tree.query(points[queries], count + 1, eps=slack, workers=workers)[1][:, 1:]
    return found


def spatial_order(picture: Array) -> Array:
    """An order in which points that are drawn together mostly follow each other."""
    return KDTree(picture, leafsize=256).indices
