"""The lists of items that deserve a look: each a filter and a sort order over the run's items."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from ..analysis.graph import Graph
from ..analysis.layouts import title
from ..core.classes import Classes
from ..core.columns import Columns, free_name
from ..core.vectors import Array, Rows
from . import series
from .run import Run

if TYPE_CHECKING:
    from .comparison import Comparison

_Ranked = tuple[Rows, Columns]


@dataclass(frozen=True)
class Ranking:
    title: str
    meaning: str
    _compute: Callable[[], _Ranked]

    @cached_property
    def _ranked(self) -> _Ranked:
        return self._compute()

    @property
    def points(self) -> Rows:
        """Every point that belongs in the list, most notable first."""
        return self._ranked[0]

    @property
    def columns(self) -> Columns:
        """The evidence, for every point of the run. A name that `Run.metadata` has is that column."""
        return self._ranked[1]


def rankings(run: Run, comparison: "Comparison | None" = None) -> dict[str, Ranking]:
    found = {}

    def offer(key: str, heading: str, meaning: str, compute: Callable[..., _Ranked], *arguments: object) -> None:
        found[key] = Ranking(heading, meaning, partial(compute, run, *arguments))

    if comparison:
        offer("changed", "Changed most", "The two runs give them different neighbours.", _changed, comparison)
    if "label_disagreement" in run.derived:
        offer("mislabelled", "Likely mislabelled", "Similar items have another label.", _mislabelled)
    if "duplicate_group" in run.derived:
        offer("duplicates", "Duplicates", "Copies and near copies, group by group.", _duplicates, None)
        if column := run.class_column:
            offer("conflicts", "Duplicates with different labels", "One label of each is wrong.", _duplicates, column)
        if column := split_column(run):
            offer("leaks", "Duplicates across splits", "One split holds a copy from another.", _duplicates, column)
    if run.graph and run.class_column and len(series.members(run.path)) > 1:
        offer("learnt-last", "Learnt last", "Their neighbours came to share their label late, or never.", _learnt_last)
        offer("forgotten", "Forgotten", "Their neighbours shared their label, and then did not.", _forgotten)
    if "novelty" in run.derived:
        offer("novel", "Most novel", "They are least like the reference items.", _highest, "novelty")
    if "duplicate_of" in run.derived:
        offer("known", "Copies of reference items", "The reference run has them already.", _known)
    if run.graph:
        offer(
            "isolated", "Outliers: far from others", "Even their nearest neighbours are far away.", _isolated, run.graph
        )
    if len(run.pca.components) < len(run.pca.mean):  # Otherwise the errors are only rounding.
        meaning = "The kept components describe them worst."
        offer("unexplained", "Outliers: missed by the PCA", meaning, _highest, "reconstruction_error")
    if run.graph:
        meaning = "The picture parts them from their true neighbours."
        for name in run.projections:
            offer(f"misplaced-{name}", f"Worst placed in {title(name)}", meaning, _misplaced, run.graph, name)
    return found


def split_column(run: Run) -> str | None:
    return next((name for name in run.labels if name.strip().lower() == "split"), None)


def _derived(run: Run, *names: str) -> Columns:
    return {free_name(name, run.labels): run.derived[name] for name in names}


def _descending(values: Array, among: Array | None = None) -> Rows:
    points = np.flatnonzero(~np.isnan(values) if among is None else among)
    return points[np.argsort(-values[points], kind="stable")]


def _highest(run: Run, name: str) -> _Ranked:
    return _descending(run.derived[name]), _derived(run, name)


def _changed(run: Run, pair: "Comparison") -> _Ranked:
    overlap = np.full(len(run.rows), np.nan)
    overlap[pair.first_points] = pair.item_overlap
    return _descending(-overlap, overlap < 1), {free_name("neighbors_shared", run.metadata): overlap}


def _mislabelled(run: Run) -> _Ranked:
    chance = run.derived["label_disagreement"]
    outvoted = (run.derived["neighbors_label"] != run.labels[run.class_column or ""]) & (chance > 0)
    return _descending(chance, outvoted), _derived(run, "label_disagreement", "neighbors_label")


def _duplicates(run: Run, differing_in: str | None) -> _Ranked:
    groups = run.derived["duplicate_group"]
    points, columns = np.flatnonzero(groups >= 0), _derived(run, "duplicate_group")
    if differing_in is not None:
        classes = Classes.of(run.labels[differing_in])
        labelled = points[classes.labelled[points]]
        distinct = np.unique(groups[labelled].astype(np.int64) * len(classes.values) + classes.codes[labelled])
        points = points[np.bincount(distinct // len(classes.values), minlength=groups.max() + 1)[groups[points]] > 1]
        columns[run.label_names[differing_in]] = run.labels[differing_in]
    return points[np.argsort(groups[points], kind="stable")], columns


def _known(run: Run) -> _Ranked:
    originals = run.derived["duplicate_of"]
    return _descending(-originals, originals >= 0), _derived(run, "duplicate_of")


def _learning(run: Run) -> tuple[Columns, Columns]:
    from .history import learning

    columns = learning(run)
    return columns, {free_name(name, run.metadata): column for name, column in columns.items()}


def _learnt_last(run: Run) -> _Ranked:
    columns, named = _learning(run)
    points = np.lexsort((-columns["steps_wrong"], -np.nan_to_num(columns["learnt_at"], nan=np.inf)))
    return points[columns["steps_wrong"][points] > 0], named


def _forgotten(run: Run) -> _Ranked:
    columns, named = _learning(run)
    points = np.lexsort((-columns["steps_wrong"], -columns["times_forgotten"]))
    return points[columns["times_forgotten"][points] > 0], named


def _isolated(run: Run, graph: Graph) -> _Ranked:
    distances = graph.distances[:, : graph.scored.shape[1]].mean(axis=1)
    return _descending(distances), {free_name("mean_distance", run.metadata): distances}


def _misplaced(run: Run, graph: Graph, name: str) -> _Ranked:
    fidelity, picture = run.derived[f"fidelity_{name}"], run.projections[name]
    # Thousands may tie at no neighbour kept. Of those, the worst are drawn farthest from their neighbours.
    gaps = np.sum([np.linalg.norm(picture[neighbors] - picture, axis=1) for neighbors in graph.scored.T], axis=0)
    points = np.lexsort((-gaps, fidelity))
    return points[fidelity[points] < 1 - 1e-6], _derived(run, f"fidelity_{name}")
