"""Each point's neighbours in a picture."""

from functools import reduce

import numpy as np
from scipy.spatial import KDTree

from ..core.threads import CORES, slices
from ..core.vectors import Array

_BLOCK = 1 << 15
_ROUGH_FROM = 1000
# Leaves hold from this many points to twice as many.
_LEAF = 10
_LEAVES_A_BLOCK = 48
# For each neighbour that is wanted, by the picture's dimensions.
_CANDIDATES = {2: 5, 3: 12}


def drawn_neighbors(picture: Array, count: int) -> Array:
    """The `count` nearest others, nearest first."""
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
        found[queries] = tree.query(points[queries], count + 1, workers=workers)[1][:, 1:]
    return found


def rough_neighbors(picture: Array, count: int) -> Array:
    """Like `drawn_neighbors`, but several times faster, for missing a few of the furthest.

    The points are cut into small leaves, and each leaf's points are compared with those of the nearest few leaves.
    """
    size, dimensions = picture.shape
    if size < _ROUGH_FROM:
        return drawn_neighbors(picture, count)
    members = _leaves(picture)
    width, is_spare = members.shape[1], members >= size
    axes = np.ascontiguousarray(picture.T, np.float32)[:, members % size]
    centres = axes.mean(axis=2).T
    near = KDTree(centres).query(centres, -(-_CANDIDATES[dimensions] * count // width))[1]
    # Spare places lie far outside, so that they are nobody's neighbours.
    axes[0, is_spare] = picture[:, 0].max() + 10 * np.ptp(picture)
    places = np.arange(near.shape[1] * width, dtype=np.int32)
    mask = (1 << len(places).bit_length()) - 1
    found = np.empty((members.size, count), np.int32)
    for part in slices(len(members), _LEAVES_A_BLOCK):
        theirs = members[near[part]].reshape(-1, 1, len(places))
        offsets = (axis[near[part]].reshape(theirs.shape) - axis[part, :, None] for axis in axes)
        squares = reduce(lambda total, more: np.add(total, more, out=total), (np.square(o, out=o) for o in offsets))
        # A distance's last bits give way to its place in the list, so that one sort of integers finds both.
        keys = squares.view(np.int32)
        keys &= ~mask
        keys |= places
        keys.sort(axis=2)
        chosen = (keys[:, :, 1 : count + 1] & mask) + np.arange(0, theirs.size, len(places))[:, None, None]
        found[members[part]] = theirs.ravel()[chosen]
    return np.minimum(found[:size], size - 1, out=found[:size])


def _leaves(picture: Array) -> Array:
    """A k-d tree's leaves, a row each. Numbers from len(picture) up fill them to one size."""
    levels = (len(picture) // _LEAF).bit_length() - 1
    members = np.arange(-(-len(picture) >> levels) << levels, dtype=np.int32)[None]
    axes = np.ascontiguousarray(picture.T, np.float32).take(members[0], axis=1, mode="wrap")
    for _ in range(levels):
        widest = axes[:, members[:, :: members.shape[1] // 8]].var(axis=2).argmax(axis=0)
        along = axes.ravel()[members + (widest * members.size)[:, None]]
        halves = np.argpartition(along, members.shape[1] // 2, axis=1)
        members = np.take_along_axis(members, halves, axis=1).reshape(2 * len(members), -1)
    return members


def spatial_order(picture: Array) -> Array:
    """An order in which points that are drawn together mostly follow each other."""
    return KDTree(picture, leafsize=256).indices
