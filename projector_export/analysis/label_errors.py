"""The chance that each item's label is wrong, and the label that the other items suggest for it.

Two classifiers judge an item without its own label: its neighbours' vote, and its distance from the class
centres. Their product is then weighed by how often one class is labelled as another in this data.
An item is judged among its neighbours' classes only, so the cost does not grow with the number of classes.
docs/review.md gives the formulas.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..core.classes import Classes
from ..core.threads import slices
from ..core.vectors import Array
from .graph import Graph

_NEIGHBORS = 30
_RIVALS = 3
# The covariance within the classes comes from this many items.
_SAMPLE = 4096
_BLOCK = 256
# Added to a covariance's diagonal, as a share of its mean.
_RIDGE = 0.3
# Where one class has this share of the neighbours, no weighting changes the verdict.
_LANDSLIDE = 0.85
# Fewer labelled neighbours than this cast less than a whole vote.
_QUORUM = 8
_FIRST_GUESS_OF_ERRORS = 0.03
_LEAST_ERRORS = 0.01
_ROUNDS = 2
# The weights that rank best are too timid. With this factor, about half of the labels at 0.5 are wrong.
_CALIBRATION = 4


@dataclass(frozen=True)
class _Ballot:
    """For each item, its own class and then its strongest rivals, or -1; and the support for each."""

    classes: Array
    votes: Array
    shares: Array


def label_errors(points: Array, graph: Graph, classes: Classes) -> tuple[Array, Array]:
    """The chance, and the suggestion. `points` are float32, on the main axes of the space that `graph` is from.

    An item without a label has no chance of a wrong one, but gets a suggestion too.
    """
    codes = np.where(classes.labelled, classes.codes, -1)
    sizes = np.bincount(codes[codes >= 0], minlength=len(classes.values))
    if np.count_nonzero(sizes) < 2:
        return np.zeros(len(codes), np.float32), classes.values[classes.codes]
    neighbors = graph.indices[:, : min(_NEIGHBORS, max(len(codes) // 2, 1))]
    ballot = _ballot(points, neighbors, codes)
    distances = _centre_distances(points, codes, sizes, ballot.classes)

    # Both terms level off, so that neither classifier can be certain against the other.
    evidence = 2.7 * np.log(ballot.votes + 0.22) + 0.17 * np.log(ballot.shares + 0.03) - 1.9 * np.log1p(distances / 28)
    evidence *= _typicality(graph)[:, None]
    against = np.where(ballot.classes[:, 1:] >= 0, evidence[:, 1:] - evidence[:, :1], -np.inf)
    strongest = ballot.classes[np.arange(len(codes)), 1 + against.argmax(axis=1)]
    is_outvoted = (strongest >= 0) & ((against.max(axis=1) > 0) | (codes < 0))

    # The only item of a class has no neighbour in it, whether its label is right or wrong.
    judged = (codes >= 0) & (sizes[codes] > 1)
    chance = np.zeros(len(codes), np.float32)
    if judged.any():
        chance[judged] = _chance_wrong(np.exp(against[judged]), ballot.classes[judged], sizes)
    return chance, classes.values[np.where(is_outvoted, strongest, classes.codes)]


def _in_blocks(function: Callable[[slice], Array], size: int, block: int) -> Array:
    return np.concatenate(list(map(function, slices(size, block))))


def _whitener(covariance: Array) -> Array:
    spread = np.trace(covariance) / len(covariance) or 1
    return np.linalg.inv(np.linalg.cholesky(covariance + _RIDGE * spread * np.eye(len(covariance)))).T


def _ballot(points: Array, neighbors: Array, codes: Array) -> _Ballot:
    def count(part: slice) -> Array:
        theirs, own = codes[neighbors[part]], codes[part, None]
        voting = theirs >= 0
        voters = voting.sum(axis=1, keepdims=True)
        equal = (voting / np.maximum(voters, 1)).astype(np.float32)
        alike = (theirs[:, :, None] == theirs[:, None, :]).astype(np.float32)
        shares = (alike @ equal[..., None])[..., 0]
        weights = equal.copy()
        contested = (voters[:, 0] > 1) & (((theirs == own) * equal).sum(axis=1) < _LANDSLIDE)
        weights[contested] = _rebuilding(points, points[part][contested], neighbors[part][contested], voting[contested])
        weights *= np.minimum(voters / _QUORUM, 1)
        votes = (alike @ weights[..., None])[..., 0]

        # A rival class stands once, at the first neighbour that has it.
        standing = voting & (theirs != own) & (alike.argmax(axis=2) == np.arange(theirs.shape[1]))
        best = np.argsort(np.where(standing, -votes, np.inf), axis=1, kind="stable")[:, :_RIVALS]
        is_own = theirs == own
        columns = [
            (own, np.where(standing, theirs, -1)),
            ((is_own * weights).sum(axis=1), votes),
            ((is_own * equal).sum(axis=1), shares),
        ]
        return np.stack([np.c_[mine, np.take_along_axis(rivals, best, axis=1)] for mine, rivals in columns], axis=1)

    counted = _in_blocks(count, len(codes), _BLOCK)
    return _Ballot(counted[:, 0].astype(np.intp), counted[:, 1].clip(0), counted[:, 2])


def _rebuilding(points: Array, centres: Array, neighbors: Array, voting: Array) -> Array:
    """The weights, summing to one, with which its neighbours best rebuild each centre.

    Unlike weights by distance, they let a clump of similar neighbours count about once.
    """
    offsets = points[neighbors]
    offsets -= centres[:, None]
    products = offsets @ offsets.transpose(0, 2, 1)
    products *= voting[:, :, None] & voting[:, None, :]
    squares = np.einsum("ijj->ij", products)
    mean = squares.sum(axis=1) / voting.sum(axis=1)
    products /= np.where(mean > 0, mean, 1)[:, None, None].astype(np.float32)
    squares += _RIDGE
    weights = np.linalg.solve(products, voting[..., None].astype(np.float32))[..., 0]
    return weights / weights.sum(axis=1, keepdims=True)


def _centre_distances(points: Array, codes: Array, sizes: Array, candidates: Array) -> Array:
    """Squared Mahalanobis distances to the candidates' centres, beyond the nearest one's."""
    labelled = np.flatnonzero(codes >= 0)
    shares = (1 / sizes[codes[labelled]]).astype(np.float32)
    centres = csr_array((shares, (codes[labelled], labelled)), (len(sizes), len(codes))) @ points
    sample = np.random.default_rng(0).permutation(labelled)[:_SAMPLE]
    residuals = points[sample] - centres[codes[sample]]
    freedom = max((1 - 1 / sizes[codes[sample]]).sum(), 1)
    whitener = _whitener((residuals.T @ residuals).astype(np.float64) / freedom).astype(np.float32)
    centres = centres @ whitener
    is_sampled = np.bincount(sample, minlength=len(codes))

    def measure(part: slice) -> Array:
        offsets = centres[candidates[part]] - (points[part] @ whitener)[:, None]
        squares, along = (np.einsum("ijk,ijk->ij", offsets, other) for other in (offsets, offsets[:, :1]))
        # A sampled item has stretched the covariance towards itself. Sherman and Morrison's formula undoes that.
        return squares + is_sampled[part, None] * along**2 / np.maximum(freedom - squares[:, :1], 1)

    # The centre of few items is itself astray, and an item has pulled its own class's towards it.
    counts = np.maximum(sizes[candidates], 1).astype(np.float64)
    factors = counts / (counts + 1)
    factors[:, 0] = counts[:, 0] / np.maximum(counts[:, 0] - 1, 1)
    distances = _in_blocks(measure, len(codes), 4 * _BLOCK) * factors
    known = candidates >= 0
    known[:, 0] &= counts[:, 0] > 1
    return np.where(known, distances - np.where(known, distances, np.inf).min(axis=1, keepdims=True), 0)


def _typicality(graph: Graph) -> Array:
    """Under 1 for an item whose neighbours are much closer to each other: an odd 7 beside the 1s is no error."""
    reach = graph.distances[:, :10].mean(axis=1)
    theirs = reach[graph.indices[:, :10]].mean(axis=1)
    return np.sqrt(np.divide(theirs, reach, out=np.ones_like(reach), where=reach > theirs).clip(0.25))


def _chance_wrong(ratios: Array, candidates: Array, sizes: Array) -> Array:
    """Bayes' rule, with the rate at which each class gets each other's label found by expectation-maximisation."""
    count = int(np.count_nonzero(sizes > 1))
    others = max(count - 1, 1)
    given, rivals = candidates[:, :1], candidates[:, 1:].clip(0)
    pair = np.unique(rivals * len(sizes) + given, return_inverse=True)[1].reshape(rivals.shape)
    odds = ratios * _FIRST_GUESS_OF_ERRORS / others
    for _ in range(_ROUNDS):
        chances = odds / (1 + odds.sum(axis=1, keepdims=True))
        errors = np.bincount(pair.ravel(), chances.ravel())
        # The more evenly the errors spread over the pairs, the less one pair's count says.
        mean = errors.sum() / (count * others)
        variance = (np.square(errors).sum() - np.square(chances).sum()) / (count * others) - mean**2
        prior = 3.6 * np.clip(mean**2 / max(variance, 1e-30), 0.01, 10)
        rate = max(errors.sum() / len(given), _LEAST_ERRORS)
        # No item vouches for its own kind of error.
        odds = ratios * ((errors[pair] - chances).clip(0) + prior) / (sizes[rivals] + prior * others / rate)
    total = _CALIBRATION * odds.sum(axis=1)
    return total / (1 + total)
