"""Which of several runs suits the labels best, judged on the items that they all show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import bdtr

from ..analysis.graph import scored_count
from ..analysis.votes import VOTERS, voted_right
from ..core.classes import Classes
from ..core.columns import free_name, records
from ..core.errors import InputError
from ..core.vectors import Array, Rows
from ..pca.model import count_for_share
from ..pca.sparse import Centred
from . import display
from .overlap import Neighborhood, join_runs, overlap_of, require_enough_items
from .run import Run

MAX_RUNS = 30
SIGNIFICANCE = 0.05
_Z = 1.959964
_VARIANCE_SHARE = 0.9
# The spectrum of vectors that are wider than this comes from a sample of as many items.
_WIDEST = 4096


@dataclass(frozen=True, eq=False, repr=False)
class Scoreboard:
    runs: tuple[Run, ...]
    # For each run, its point of each item that all of them show.
    points: tuple[Rows, ...]

    def __repr__(self) -> str:
        return f"<Scoreboard of {len(self.points[0]):,} items: {', '.join(self.names)}>"

    def _repr_html_(self) -> str:
        return display.scoreboard_html(self.summary())

    @cached_property
    def names(self) -> list[str]:
        names = [run.name for run in self.runs]
        return names if len(set(names)) == len(names) else [str(run.path) for run in self.runs]

    @cached_property
    def _judge(self) -> int | None:
        """The first run with classes. Its labels judge every run, so that all face the same test."""
        return next((number for number, run in enumerate(self.runs) if run.class_column is not None), None)

    @cached_property
    def _classes(self) -> Classes | None:
        if self._judge is None:
            return None
        run = self.runs[self._judge]
        whole = Classes.of(run.labels[run.class_column or ""])
        classes = Classes(whole.values, whole.codes[self.points[self._judge]])
        return classes if np.count_nonzero(np.bincount(classes.codes[classes.labelled])) > 1 else None

    @cached_property
    def labelled(self) -> Array:
        """Whether each item has a label to be judged by."""
        return self._classes.labelled if self._classes else np.zeros(len(self.points[0]), bool)

    @cached_property
    def neighborhoods(self) -> list[Neighborhood]:
        count = scored_count(len(self.points[0]))
        return [Neighborhood.of(run, points, count) for run, points in zip(self.runs, self.points, strict=True)]

    @cached_property
    def _voters(self) -> int:
        return min(VOTERS, scored_count(int(self.labelled.sum())))

    @cached_property
    def right(self) -> Array:
        """For each run and item, whether its nearest labelled neighbours give the item its label."""
        right = np.zeros((len(self.runs), len(self.labelled)), bool)
        if self._classes:
            classes = Classes(self._classes.values, self._classes.codes[self.labelled])
            for number, (run, points) in enumerate(zip(self.runs, self.points, strict=True)):
                among = self.neighborhoods[number] if self.labelled.all() else None
                among = among or Neighborhood.of(run, points[self.labelled], self._voters)
                right[number, self.labelled] = voted_right(among.graph.indices[:, : self._voters], classes)
        return right

    def only(self, winner: int, loser: int) -> Rows:
        """The items that the run `winner` gets right and the run `loser` wrong, as points of `winner`."""
        return self.points[winner][self.right[winner] & ~self.right[loser]]

    def summary(self, count: int = 20) -> dict[str, Any]:
        """The runs, best first, and their pairs. For two runs, also the classes and `count` items that part them."""
        summary = {
            "items": len(self.labelled),
            "labelled": int(self.labelled.sum()),
            "class_column": self.runs[self._judge or 0].class_column,
            "voters": self._voters,
            "runs": self._standings,
            "pairs": self._pairs,
        }
        if len(self.runs) == 2 and self._classes:
            summary["classes"] = self._by_class(self._classes)
            summary |= {"only_first": self._examples(0, count), "only_second": self._examples(1, count)}
        return summary

    @cached_property
    def _standings(self) -> list[dict[str, Any]]:
        total, wins = int(self.labelled.sum()), self.right.sum(axis=1).tolist()
        order = sorted(range(len(self.runs)), key=lambda number: -wins[number])
        standings = []
        for number, following in zip(order, [*order[1:], None], strict=True):
            run = self.runs[number]
            standing = {"run": self.names[number], "index": number}
            standing |= dict.fromkeys(("accuracy", "interval", "lead", "p_value", "lead_is_real"))
            if total:
                standing |= {"accuracy": wins[number] / total, "interval": _wilson(wins[number], total)}
            if total and following is not None:
                chance = _mcnemar(len(self.only(number, following)), len(self.only(following, number)))
                lead = (wins[number] - wins[following]) / total
                standing |= {"lead": lead, "p_value": chance, "lead_is_real": chance < SIGNIFICANCE}
            standings.append(standing | {"width": len(run.pca.mean), "components_90": _components_for_share(run)})
        return standings

    @cached_property
    def _pairs(self) -> list[dict[str, Any]]:
        return [
            {"first": first, "second": second, "overlap": float(np.nanmean(overlap_of(ours, theirs)[0]))}
            for (first, ours), (second, theirs) in combinations(zip(self.names, self.neighborhoods, strict=True), 2)
        ]

    def _by_class(self, classes: Classes) -> list[dict[str, Any]]:
        first, second = self.right
        items, only_first, only_second = (
            np.bincount(classes.codes[chosen], minlength=len(classes.values))
            for chosen in (self.labelled, first & ~second, second & ~first)
        )
        order = np.lexsort((-only_first - only_second, -np.abs(only_first - only_second)))
        order = order[(only_first + only_second)[order] > 0]
        columns = {"label": classes.values, "items": items, "only_first": only_first, "only_second": only_second}
        return records({name: column[order] for name, column in columns.items()})

    def _examples(self, winner: int, count: int) -> list[dict[str, Any]]:
        items = np.flatnonzero(self.right[winner] & ~self.right[1 - winner])
        items = items[:: max(len(items) // max(count, 1), 1)][:count]  # Sources are often sorted by class.
        columns = {name: self.runs[n].rows[self.points[n][items]] for n, name in enumerate(("row", "other_row"))}
        for name, column in self.runs[self._judge or 0].labels.items():
            columns[free_name(name, columns)] = column[self.points[self._judge or 0][items]]
        return records(columns)


def scoreboard(runs: Sequence[Run], id_column: str | None = None) -> Scoreboard:
    if len(runs) > MAX_RUNS:
        raise InputError(f"There are {len(runs)} runs, and at most {MAX_RUNS} are compared at once. Give fewer.")
    lines = np.array([np.arange(len(runs[0].rows)), *(join_runs(runs[0], run, id_column).lines for run in runs[1:])])
    points = lines[:, (lines >= 0).all(axis=0)]
    require_enough_items(runs, points.shape[1])
    return Scoreboard(tuple(runs), tuple(points))


def _wilson(wins: int, total: int) -> list[float]:
    """Wilson's 95% interval, which stays within 0 and 1."""
    half = _Z * math.sqrt(wins * (total - wins) / total + _Z**2 / 4)
    return [min(max((wins + _Z**2 / 2 + side) / (total + _Z**2), 0), 1) for side in (-half, half)]


def _mcnemar(wins: int, losses: int) -> float:
    """The chance that a fair coin splits the items on which two runs differ at least so unevenly."""
    return 1.0 if wins == losses else min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1.0)


def _components_for_share(run: Run) -> int | None:
    """None where the run keeps neither enough components nor its vectors."""
    pca = run.pca
    if not run.settings["basis"] and pca.explained_variance_ratio.sum() >= _VARIANCE_SHARE:
        return count_for_share(pca.singular_values**2, _VARIANCE_SHARE * pca.total_squares)
    if not run.keeps_vectors:
        return None
    vectors = run.original_vectors()
    size, width = vectors.shape
    if width > min(size, _WIDEST) or vectors.sparse is not None:
        sample = vectors.take(np.sort(np.random.default_rng(0).permutation(size)[:_WIDEST]))
        if sample.sparse is None:
            centred = np.concatenate([pca.centring(block, np.float64) for block in sample.blocks()])
            centred -= centred.mean(axis=0)
            products = centred @ centred.T
        else:
            matrix = Centred.of(sample.sparse, pca.centring).matrix
            products = (matrix @ matrix.T).toarray()
            products -= products.mean(axis=0)
            products -= products.mean(axis=1, keepdims=True)
    else:
        products, total = np.zeros((width, width)), np.zeros(width)
        for block in vectors.blocks():
            centred = pca.centring(block, np.float64)
            products += centred.T @ centred
            total += centred.sum(axis=0)
        products -= np.outer(total, total) / size
    return count_for_share(np.linalg.eigvalsh(products)[::-1].clip(0), _VARIANCE_SHARE * np.trace(products))
