"""New items on a known map: their nearest known items, their places, and which are novel or copies."""

from dataclasses import dataclass

import numpy as np

from ..core.columns import Columns
from ..core.errors import InputError
from ..core.vectors import Array, Vectors
from ..pca.centring import Centring
from .duplicates import copy_radius
from .graph import Graph
from .known import nearest_known
from .novelty import novelty
from .retyping import retyped_pairs
from .search import neighbor_graph

_NEIGHBORS = 30
_VOTERS = 12
# Voters within this share of a layout's size of each other stand in one place.
_ONE_PLACE = 0.04
_BLOCK = 8192


@dataclass(frozen=True, kw_only=True)
class Reference:
    """A known run's shown items."""

    vectors: Vectors
    centring: Centring
    # As the run stores it; None for a run without layouts.
    graph: Graph | None
    layouts: dict[str, Array]
    rows: Array
    texts: Array | None = None


@dataclass(frozen=True)
class Placement:
    # Each new item's nearest points of the reference, with distances as a run stores them.
    known: Graph
    layouts: dict[str, Array]
    # `novelty` and `duplicate_of`.
    derived: Columns


def place(
    vectors: Vectors, reference: Reference, graph: Graph | None = None, texts: Array | None = None, seed: int = 0
) -> Placement:
    """`graph` is the new items' own, as a run stores it, if it is at hand."""
    if vectors.shape[1] != reference.vectors.shape[1]:
        raise InputError(
            f"The new vectors have {vectors.shape[1]:,} features, and the reference's have "
            f"{reference.vectors.shape[1]:,}. Make both with the same model."
        )
    centring = reference.centring
    known = nearest_known(vectors, reference.vectors, centring, min(_NEIGHBORS, reference.vectors.shape[0] - 1))
    own = _euclidean(reference.graph, reference.vectors, centring, seed)
    among_new = _euclidean(graph, vectors, centring, seed) if vectors.shape[0] > 1 else None
    copied = _copied(known, own, texts, reference.texts)
    derived = {
        "novelty": np.where(copied < 0, novelty(known, own, among_new), np.float32(0)),
        "duplicate_of": np.where(copied < 0, -1, reference.rows[copied]),
    }
    layouts = {name: _placed(layout, known, among_new, copied) for name, layout in reference.layouts.items()}
    stored = Graph(known.indices, np.square(known.distances) / 2) if centring.unit_rows else known
    return Placement(stored, layouts, derived)


def _euclidean(stored: Graph | None, vectors: Vectors, centring: Centring, seed: int) -> Graph:
    if stored is None:
        return neighbor_graph(vectors, centring, min(_NEIGHBORS, vectors.shape[0] - 1), seed)
    distances = stored.distances[:, :_NEIGHBORS]
    return Graph(stored.indices[:, :_NEIGHBORS], np.sqrt(2 * distances) if centring.unit_rows else distances)


def _copied(known: Graph, own: Graph, texts: Array | None, known_texts: Array | None) -> Array:
    """The point of the reference that each new item copies, or -1, by the rule for copies within a run."""
    size, width = len(own.indices), min(known.indices.shape[1], own.indices.shape[1])
    radius = copy_radius(np.vstack([own.distances[:, :width], known.distances[:, :width]]))
    nearest = known.indices[:, 0]
    copied = np.where(known.distances[:, 0] <= np.minimum(radius[size:], radius[nearest]), nearest, -1)
    if texts is not None and known_texts is not None:
        original, new = np.sort(retyped_pairs(np.concatenate([known_texts, texts])), axis=0)
        original, new = (points[(original < size) & (new >= size)] for points in (original, new - size))
        # The vectors must agree, and the same text with another vector is a caption that two items share.
        retyped = (known.indices[new] == original[:, None]).any(axis=1) & (texts[new] != known_texts[original])
        retyped &= copied[new] < 0
        copied[new[retyped]] = original[retyped]
    return copied


def _placed(layout: Array, known: Graph, among_new: Graph | None, copied: Array) -> Array:
    """Known neighbours place each item. Then its new neighbours vote too, so that a new topic stays together."""
    low, high = np.nanquantile(layout, [0.01, 0.99], axis=0)
    reach = _ONE_PLACE * float(np.max(high - low))
    voters, distances = known.indices[:, :_VOTERS], known.distances[:, :_VOTERS]
    places = np.where(copied[:, None] < 0, _voted(layout, voters, distances, reach), layout[copied])
    if among_new is not None:
        voters = np.hstack([voters, among_new.indices + len(layout)])
        distances = np.hstack([distances, among_new.distances])
        nearest = np.argsort(distances, axis=1, kind="stable")[:, :_VOTERS]
        voters, distances = (np.take_along_axis(values, nearest, axis=1) for values in (voters, distances))
        for _ in range(2):
            places = np.where(
                copied[:, None] < 0, _voted(np.vstack([layout, places]), voters, distances, reach), places
            )
    return places.astype(np.float32)


def _voted(layout: Array, voters: Array, distances: Array, reach: float) -> Array:
    """The mean of the voters in the place that has most of their weight. A mean of all could lie in no group."""
    places = np.empty((len(voters), layout.shape[1]))
    for start in range(0, len(voters), _BLOCK):
        part = slice(start, start + _BLOCK)
        spots = layout[voters[part]].astype(np.float64)
        beyond = distances[part] - distances[part, :1]
        weights = np.exp(-1.5 * beyond / np.maximum(beyond[:, -1:], np.finfo(np.float32).tiny))
        together = np.linalg.norm(spots[:, :, None] - spots[:, None], axis=3) <= reach
        winner = np.einsum("nij,nj->ni", together, weights).argmax(axis=1)
        weights = weights * together[np.arange(len(spots)), winner]
        places[part] = np.einsum("ni,nij->nj", weights, spots) / weights.sum(axis=1, keepdims=True)
    return places
