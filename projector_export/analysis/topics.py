"""Names for the clusters of a run that has text, from the phrases that set each apart."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from ..core.classes import Classes
from ..core.columns import Columns, objects
from ..core.vectors import Array
from .phrases import Phrases

# A name comes from a sample of its texts, so a large run costs no more than this.
_SAMPLED_TEXTS = 40_000
_SAMPLED_CHARACTERS = 4_000_000
_CHARACTERS_PER_TEXT = 1500
# What a map has room for. A name grows past it only to differ from another.
_NAME_LENGTH = 32
_PHRASES_PER_NAME = 3
_CANDIDATES = 40
# A further phrase must score this share of the first one's score.
_WORTH_ADDING = 0.25
# By a phrase's number of words: a longer one is rarer, but says more.
_LENGTH_BONUS = np.array([0, 1, 1.8, 2.1])
# A smaller group has too few words to be named by.
_SMALLEST_SUBTOPIC = 10


def topic_columns(texts: Sequence[object] | Array, clusters: Array, finer: Array, seed: int = 0) -> Columns:
    """`topic` names each cluster, and `subtopic` each part that the `finer` groups cut a cluster into.

    Names are distinct, but a cluster that has one part gives it its own name. Without any words there are no topics.
    """
    clusters = Classes.of(clusters).codes
    parts = _parts(clusters, finer)
    sample, sampled = _sample(texts, parts, seed)
    if not sampled:
        return {}
    phrases = Phrases(sampled, clusters[sample])
    if not len(phrases):
        return {}
    cluster_of = np.zeros(parts.max() + 1, np.intp)
    cluster_of[parts] = clusters
    # Each sampled text stands for this many.
    weights = (np.bincount(parts) / np.maximum(np.bincount(parts[sample], minlength=len(cluster_of)), 1))[parts[sample]]
    namer = _Namer(phrases, weights)
    uses = _uses_by_group(clusters[sample][phrases.text], clusters.max() + 1)
    topics = objects([namer.name(clusters[sample] == cluster, use) for cluster, use in enumerate(uses)])
    subtopics = topics[cluster_of]
    is_split = np.bincount(cluster_of) > 1
    for part, use in enumerate(_uses_by_group(parts[sample][phrases.text], len(cluster_of))):
        if is_split[cluster := cluster_of[part]]:
            subtopics[part] = namer.name(parts[sample] == part, use, (clusters[sample] == cluster, uses[cluster]))
    return {"topic": topics[clusters], "subtopic": subtopics[parts]}


def _parts(clusters: Array, finer: Array) -> Array:
    """Numbered from the largest. The slivers that two partitions leave join their cluster's largest part."""
    parts = Classes.of(clusters * (int(finer.max()) + 1) + finer).codes
    largest = np.full(clusters.max() + 1, len(parts))
    np.minimum.at(largest, clusters, parts)
    return Classes.of(np.where(np.bincount(parts)[parts] < _SMALLEST_SUBTOPIC, largest[clusters], parts)).codes


def _sample(texts: Sequence[object] | Array, parts: Array, seed: int) -> tuple[Array, list[str]]:
    """Points that have a text, taken from each part in turn."""
    shuffled = np.random.default_rng(seed).permutation(len(parts))
    by_part = shuffled[np.argsort(parts[shuffled], kind="stable")]
    turn = np.arange(len(parts)) - np.searchsorted(parts[by_part], parts[by_part])
    points, sampled, size = [], [], 0
    for point in by_part[np.argsort(turn, kind="stable")].tolist():
        if isinstance(text := texts[point], str) and text:
            points.append(point)
            sampled.append(text[:_CHARACTERS_PER_TEXT])
            size += len(sampled[-1])
            if size > _SAMPLED_CHARACTERS or len(points) == _SAMPLED_TEXTS:
                break
    return np.array(points, np.intp), sampled


def _uses_by_group(groups: Array, size: int) -> list[Array]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups, minlength=size))[:-1])


class _Namer:
    def __init__(self, phrases: Phrases, weights: Array) -> None:
        self.phrases = phrases
        self.weights = weights
        self.totals = np.bincount(phrases.phrase, weights[phrases.text])
        self.taken: set[frozenset[str]] = set()

    def name(self, members: Array, uses: Array, parent: tuple[Array, Array] | None = None) -> str:
        """`members` says which texts are the group's, and `uses` lists their uses of phrases."""
        for wordings in self._proposals(members, *self._ranked(members, uses, parent)):
            if (key := frozenset(map(str.lower, wordings))) not in self.taken:
                self.taken.add(key)
                break
        return ", ".join(wordings)

    def _ranked(self, members: Array, uses: Array, parent: tuple[Array, Array] | None) -> tuple[Array, Array]:
        """A phrase scores by how many of the group's texts have it, and by how much rarer it is outside."""
        phrases, size = self.phrases, self.weights[members].sum()
        found, which, texts = np.unique(phrases.phrase[uses], return_inverse=True, return_counts=True)
        inside = np.bincount(which, self.weights[phrases.text[uses]], len(found))
        outside = (self.totals[found] - inside) / max(self.weights.sum() - size, 1)
        if parent:
            # A part should differ from the cluster's other parts too.
            family, its_uses = parent
            running = np.concatenate([[0], np.cumsum(self.weights[phrases.text[its_uses]])])
            first, end = np.searchsorted(phrases.phrase[its_uses], [found, found + 1])
            siblings = (running[end] - running[first] - inside) / max(self.weights[family].sum() - size, 1)
            outside = (outside + siblings) / 2
        # One use may be chance.
        share = inside / max(size, 1) * (1 - 0.9 / texts)
        scores = share**0.7 * np.log1p(share / (np.maximum(outside, 0) + 0.002)) * _LENGTH_BONUS[phrases.lengths[found]]
        best = np.argsort(-scores, kind="stable")[:_CANDIDATES]
        return found[best], scores[best]

    def _proposals(self, members: Array, ranked: Array, scores: Array) -> Iterator[list[str]]:
        """The best name, then longer and longer ones, in case it is taken."""
        chosen: list[tuple[str, set[int]]] = []
        spare = []
        for phrase, score in zip(ranked, scores, strict=True):
            stems = self.phrases.stems(phrase)
            overlapping = [index for index, (_, others) in enumerate(chosen) if stems & others]
            # "exchange" gives way to "exchange rate", if most of its uses are that.
            extends = len(overlapping) == 1 and stems > chosen[overlapping[0]][1] and score > 0.6 * scores[0]
            if overlapping and not extends:
                continue
            if not extends and (len(chosen) == _PHRASES_PER_NAME or score < _WORTH_ADDING * scores[0]):
                spare.append(phrase)
                continue
            trial = chosen.copy()
            trial[slice(overlapping[0], overlapping[0] + 1) if extends else slice(len(trial), None)] = [
                (self.phrases.wording(phrase, members), stems)
            ]
            if not chosen or len(", ".join(wording for wording, _ in trial)) <= _NAME_LENGTH:
                chosen = trial
            else:
                spare.append(phrase)
        name = [wording for wording, _ in chosen] or ["(no words)"]
        yield name
        for phrase in spare:
            if not any(self.phrases.stems(phrase) & stems for _, stems in chosen):
                yield [*name[: _PHRASES_PER_NAME - 1], self.phrases.wording(phrase, members)]
        for number in count(2):
            yield [*name[:-1], f"{name[-1]} {number}"]
