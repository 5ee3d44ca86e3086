"""How unlike the reference items each new item is.

Distance alone misses a new topic that lies beside a known one. But the items of a new topic are each other's
neighbours, where familiar items mix with the known ones, so that counts too. All distances here are Euclidean.
"""

import numpy as np
from scipy.special import expit

from ..core.vectors import Array
from .duplicates import copy_radius
from .graph import Graph

_NEAREST = 3
# How much a sparse neighbourhood excuses a long distance: 0 not at all, 1 fully.
_LOCAL = 0.3
# Among new and known items together, a walk from neighbour to neighbour that takes this many steps...
_NEIGHBORS, _STEPS = 10, 3
# ...and never meets a known item counts as this many standard deviations of distance.
_APART = 4
# Novelty is a half for an item that is farther out than this share of the reference's own items.
_USUAL = 0.95


def novelty(known: Graph, reference: Graph, among_new: Graph | None) -> Array:
    """From 0 to 1. `known` leads from the new items to the reference's, and `among_new` to each other."""
    gaps = _gaps_past_copies(reference.distances)
    if not gaps.any():
        return (known.distances[:, 0] > 0).astype(np.float32)
    typical = np.median(gaps[gaps > 0])
    local = np.log(np.where(gaps > 0, gaps, typical))

    def remoteness(gap: Array, indices: Array) -> Array:
        return np.log(gap + 1e-3 * typical) - _LOCAL * local[indices[:, :15]].mean(axis=1)

    middle, high = np.quantile(remoteness(gaps, reference.indices)[gaps > 0], [0.5, _USUAL])
    # On a grid, or among very few items, all gaps may be the same.
    deviation = max((high - middle) / 1.645, 0.02)
    scores = (remoteness(_gaps(known.distances), known.indices) - middle) / deviation
    if among_new is not None:
        scores += _APART * _apartness(known, among_new, len(gaps), scores)
    return expit(1.8 * (scores - 1.645)).astype(np.float32)


def _gaps(distances: Array) -> Array:
    return distances[:, :_NEAREST].mean(axis=1, dtype=np.float64)


def _gaps_past_copies(distances: Array) -> Array:
    """Copies would make the reference seem so dense that all else is novel. Zero where an item lists only copies."""
    first = np.count_nonzero(distances <= copy_radius(distances)[:, None], axis=1)
    slots = np.minimum(first[:, None] + np.arange(_NEAREST), distances.shape[1] - 1)
    return np.where(first < distances.shape[1], _gaps(np.take_along_axis(distances, slots, axis=1)), 0)


def _apartness(known: Graph, among_new: Graph, reference_size: int, scores: Array) -> Array:
    """From 0, where new items mix with known ones as chance would have it, to 1 in a remote group of their own."""
    # An item's copies are no evidence of a group.
    distances = np.where(among_new.distances > 0.1 * known.distances[:, :1], among_new.distances, np.inf)
    together = np.sort(np.hstack([known.distances, distances]), axis=1)
    count = min(_NEIGHBORS, known.distances.shape[1])
    steps = distances <= together[:, count - 1, None]
    steps = steps / np.maximum(steps.sum(axis=1, keepdims=True), count)
    staying, around = np.ones(len(scores)), np.clip(scores, -3, 3)
    for _ in range(_STEPS):
        staying = (steps * staying[among_new.indices]).sum(axis=1)
        around = (around + count * (steps * around[among_new.indices]).sum(axis=1)) / (1 + count * steps.sum(axis=1))
    chance = len(scores) / (len(scores) + reference_size)
    excess = np.maximum(staying ** (1 / _STEPS) - chance, 0) / (1 - chance)
    # A flood of one known kind keeps to itself too, but lies no farther out than the known items do.
    return excess * np.clip(around + 0.25, 0, 1)
