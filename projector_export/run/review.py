"""What a run's labels and items need: the counts and the worst cases, for the command, Python and the page."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ..core.classes import Classes
from ..core.columns import Columns, free_name, objects, records, to_arrow_or_text
from ..core.errors import InputError
from ..core.vectors import Array, Rows
from . import corrections
from .rankings import Ranking, rankings
from .run import Run
from .store import as_run

# From these values of `label_disagreement` and of `novelty`, an item is counted as a finding.
LIKELY_WRONG = 0.5
NOVEL = 0.95
_WITNESSES = 5
_OF_GROUPS = ("duplicates", "conflicts", "leaks")
_FINDINGS = ("mislabelled", *_OF_GROUPS, "novel", "known")


def witnesses(run: Run, point: int) -> Rows:
    """The true neighbours that have the label suggested for the point, nearest first."""
    if run.graph is None or "neighbors_label" not in run.derived:
        return np.empty(0, np.intp)
    neighbors = run.graph.indices[point]
    return neighbors[run.labels[run.class_column or ""][neighbors] == run.derived["neighbors_label"][point]][
        :_WITNESSES
    ]


def confused_pairs(run: Run) -> list[dict[str, Any]]:
    """Each `label` with each `suggested` in its place: for how many `items`, and what `share` of its class."""
    if not (mislabelled := rankings(run).get("mislabelled")):
        return []
    given = Classes.of(run.labels[run.class_column or ""])
    suggested = Classes.of(run.derived["neighbors_label"][mislabelled.points])
    pairs, counts = np.unique(
        given.codes[mislabelled.points] * len(suggested.values) + suggested.codes, return_counts=True
    )
    ours, theirs = np.divmod(pairs, max(len(suggested.values), 1))
    shares = counts / np.bincount(given.codes)[ours]
    order = np.lexsort((-shares, -counts))
    columns = {"label": given.values[ours], "suggested": suggested.values[theirs], "items": counts, "share": shares}
    return records({name: column[order] for name, column in columns.items()})


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    run: Run

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(points):,} {key}" for key, points in self.findings.items())
        return f"<Review of {self.run.path}: {counts or 'nothing to review'}>"

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return {key: ranking for key, ranking in rankings(self.run).items() if key in _FINDINGS}

    @cached_property
    def findings(self) -> dict[str, Rows]:
        """The points that each check flags, worst first."""
        found = {key: ranking.points for key, ranking in self.rankings.items()}
        for key, column, least in (("mislabelled", "label_disagreement", LIKELY_WRONG), ("novel", "novelty", NOVEL)):
            if key in found:
                found[key] = found[key][self.run.derived[column][found[key]] >= least]
        return found

    def summary(self, count: int = 10) -> dict[str, Any]:
        """The counts and the `count` worst cases of each check, as `review --json` prints them."""
        run, corrected = self.run, corrections.read(self.run)
        summary: dict[str, Any] = {"items": len(run.rows), "class_column": run.class_column}
        for key, points in self.findings.items():
            summary[key] = {"items": len(points)}
            if key in _OF_GROUPS:
                groups = run.derived["duplicate_group"][points]
                starts = np.flatnonzero(np.diff(groups, prepend=-1))
                members = np.split(points, starts[1 : count + 1])[: min(count, len(starts))]
                worst = [
                    {"items": len(group), "members": self._cases(key, group[:count], corrected)} for group in members
                ]
                summary[key] |= {"groups": len(starts), "worst": worst}
            else:
                summary[key]["worst"] = self._cases(key, self.rankings[key].points[:count], corrected)
        if "mislabelled" in summary:
            summary["confused_pairs"] = confused_pairs(run)[:count]
        counts = {action: int(np.sum(corrected.actions == action)) for action in ("relabel", "confirm", "drop")}
        return summary | {"corrections": counts | {"unplaced": corrected.unplaced}}

    def table(self) -> pa.Table:
        """Every flagged item once, worst first: its `findings`, then its row of `Run.table()`."""
        findings: dict[int, list[str]] = {}
        for key, points in self.findings.items():
            for point in points.tolist():
                findings.setdefault(point, []).append(key)
        table = self.run.table().take(np.array(list(findings), np.intp))
        texts = to_arrow_or_text(objects([" ".join(keys) for keys in findings.values()]))
        return table.add_column(0, free_name("findings", table.column_names), texts)

    def _cases(self, key: str, points: Rows, corrected: corrections.Corrections) -> list[dict[str, Any]]:
        run = self.run
        whole: Columns = {"row": run.rows, **self.rankings[key].columns}
        whole |= {run.label_names[name]: column for name, column in run.labels.items()} | corrected.columns
        columns = {name: column[points] for name, column in whole.items()}
        if key == "mislabelled":
            rows: list[Array] = [run.rows[witnesses(run, point)] for point in points]
            columns[free_name("neighbor_rows", columns)] = objects([each.tolist() for each in rows])
        return records(columns)


def review(run: Run | str | os.PathLike[str]) -> Review:
    """Likely label errors, confused classes, duplicates and the corrections made so far."""
    run = as_run(run)
    if run.graph is None:
        raise InputError(
            f"{run.path} was made with --layouts none, so it has no neighbours. Export it again without that."
        )
    return Review(run)
