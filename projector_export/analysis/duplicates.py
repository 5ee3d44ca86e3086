"""Copies and near copies: items far closer to each other than chance would put two different ones."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..core.vectors import Array
from .graph import Graph, among
from .retyping import retyped_pairs

# The share of distinct, evenly scattered points that would be taken for copies.
_CHANCE = 1e-3
_NEIGHBORS = 30
_FEW = 5


def copy_radius(distances: Array) -> Array:
    """For each item, the distance up to which another is its copy, from its ascending Euclidean `distances`.

    Where points fill m dimensions, the nearest of k neighbours lies within a share s of the k-th one's
    distance with a chance of k·s^m. So the data sets the share: near 0.5 for pictures, near 0 on a plane.
    """
    count = min(distances.shape[1], _NEIGHBORS)
    if count <= _FEW:
        return np.zeros(len(distances))
    inner = 2 * count // 3
    near, far = distances[:, inner - 1], distances[:, count - 1]
    if not near.any():
        return np.zeros(len(distances))
    inverse_dimension = np.median(np.log(far[near > 0] / near[near > 0])) / np.log(count / inner)
    few = min((_CHANCE / _FEW) ** inverse_dimension, 0.5) * distances[:, _FEW - 1]
    # A larger group must be tighter, or a small class would pass for one. It may fill the whole list.
    many = min((_CHANCE / count) ** inverse_dimension, 0.15) * np.maximum(far, 0.4 * np.median(far))
    return np.maximum(few, many)


def duplicate_groups(graph: Graph, texts: Array | None) -> Array:
    """Each item's group, the largest first, or -1. The graph's distances are Euclidean."""
    radius = copy_radius(graph.distances)
    points, slots = np.nonzero(graph.distances <= radius[:, None])
    others = graph.indices[points, slots]
    pairs = np.stack([points, others])[:, graph.distances[points, slots] <= radius[others]]
    groups = _linked(pairs, len(radius))
    if texts is not None:
        retyped = retyped_pairs(texts)
        if _vectors_follow(texts, retyped, graph, groups):
            groups = _linked(np.c_[pairs, retyped], len(radius))
    sizes = np.bincount(groups)
    place = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes[groups] > 1, place[groups], -1).astype(np.int32)


def _linked(pairs: Array, size: int) -> Array:
    return connected_components(coo_array((np.ones(pairs.shape[1], bool), tuple(pairs)), (size, size)), False)[1]


def _vectors_follow(texts: Array, pairs: Array, graph: Graph, groups: Array) -> bool:
    """Whether the texts are what was embedded. Two pictures with one caption are no copies."""
    first, second = pairs
    are_neighbors = among(second[:, None], graph.indices[first])[:, 0]
    are_close = (groups[first] == groups[second]) | (are_neighbors & (texts[first] != texts[second]))
    return bool(2 * are_close.sum() > len(first))
