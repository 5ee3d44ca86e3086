"""Two runs over the same items: how far their neighbourhoods agree."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis.graph import among, scored_count
from ..analysis.search import neighbor_graph
from ..core.columns import free_name, records
from ..core.errors import InputError
from ..core.progress import log
from ..core.vectors import Array, ArrayVectors, Rows
from ..pca.centring import measure_centring
from .queries import warn_of_reduced_neighbors
from .run import Run
from .store import load

_STAND_IN_NEIGHBORS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Each array has one entry for each item that both runs show."""

    first: Run
    second: Run
    # The item's position among each run's shown points.
    first_points: Rows
    second_points: Rows
    # The share of the item's neighbours that both runs have; NaN if the runs show none of them in common.
    item_overlap: Array
    neighbors: int

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.item_overlap):,} items: {self.overlap:.1%} of neighbours shared>"

    @property
    def overlap(self) -> float:
        return float(np.nanmean(self.item_overlap))

    @property
    def by_change(self) -> Rows:
        """The items, most changed first."""
        return np.argsort(self.item_overlap, kind="stable")

    def most_changed(self, count: int = 10) -> list[dict[str, Any]]:
        """Their `row` in the first run, `other_row` in the second, `overlap`, and the first run's labels."""
        items = self.by_change[:count]
        points = self.first_points[items]
        columns = {
            "row": self.first.rows[points],
            "other_row": self.second.rows[self.second_points[items]],
            "overlap": self.item_overlap[items],
        }
        for name, column in self.first.labels.items():
            columns[free_name(name, columns)] = column[points]
        return records(columns)


def compare(
    first: Run | str | os.PathLike[str], second: Run | str | os.PathLike[str], *, id_column: str | None = None
) -> Comparison:
    """Compare the true neighbours of the items in two runs, matched by row or by the label `id_column`."""
    runs = [run if isinstance(run, Run) else load(run) for run in (first, second)]
    points = _match_rows(*runs) if id_column is None else _match_ids(runs[0], runs[1], id_column)
    count = scored_count(len(points[0]))
    ours, theirs = (_shared_neighbors(run, shown)[:, :count] for run, shown in zip(runs, points, strict=True))
    # Where samples differ an item may have fewer neighbours left; both lists are cut to the shorter.
    available = (ours >= 0) & (theirs >= 0)
    if not available.any():
        raise InputError(
            f"{runs[0].path} and {runs[1].path} show too few items in common ({len(points[0])}). "
            "Export the same items with the same --seed, or match them by a label (--id-column)."
        )
    shared = among(ours, np.where(available, theirs, -2)) & available
    with np.errstate(invalid="ignore"):
        return Comparison(runs[0], runs[1], *points, shared.sum(axis=1) / available.sum(axis=1), count)


def _match_rows(first: Run, second: Run) -> tuple[Rows, Rows]:
    sizes = [run.total_rows + len(run.dropped_rows) for run in (first, second)]
    if sizes[0] != sizes[1]:
        raise InputError(
            f"{first.path} has {sizes[0]:,} rows and {second.path} has {sizes[1]:,}, so rows do not match items. "
            "Match them by a label that identifies them (--id-column)."
        )
    _, ours, theirs = np.intersect1d(first.rows, second.rows, assume_unique=True, return_indices=True)
    for name in [name for name in first.labels if name in second.labels]:
        a, b = (list(map(str, run.labels[name][p].tolist())) for run, p in ((first, ours), (second, theirs)))
        if a != b and sorted(a) == sorted(b):
            if len(set(a)) == len(a):
                raise InputError(
                    f"The runs hold the same {name!r} values in another order. Match by them (--id-column {name})."
                )
            log.warning("The runs hold the same %r values in another order; are these the same rows?", name)
    return ours, theirs


def _match_ids(first: Run, second: Run, column: str) -> tuple[Rows, Rows]:
    ours, theirs = _points_by_id(first, column), _points_by_id(second, column)
    shared = [item for item in ours if item in theirs]
    return np.array([ours[item] for item in shared], np.intp), np.array([theirs[item] for item in shared], np.intp)


def _points_by_id(run: Run, column: str) -> dict[str, int]:
    if column not in run.labels:
        raise InputError(f"{run.path} has no label column {column!r}. It has: {', '.join(run.labels) or 'none'}.")
    points: dict[str, int] = {}
    for point, item in enumerate(map(str, run.labels[column].tolist())):
        if points.setdefault(item, point) != point:
            raise InputError(
                f"{item!r} occurs twice in {column!r} of {run.path}. Match by a label without repeats (--id-column)."
            )
    return points


def _shared_neighbors(run: Run, points: Rows) -> Array:
    """Each shared item's neighbours among the shared items, nearest first, then -1."""
    graph = run.graph
    if graph is None:
        warn_of_reduced_neighbors(run)
        reduced = ArrayVectors(run.embedding)
        centring = measure_centring(reduced, cosine=False, standardize=False)
        graph = neighbor_graph(reduced, centring, min(_STAND_IN_NEIGHBORS, len(run.rows) - 1))
    item_of_point = np.full(len(run.rows), -1)
    item_of_point[points] = np.arange(len(points))
    items = item_of_point[graph.indices[points]]
    return np.take_along_axis(items, np.argsort(items < 0, axis=1, kind="stable"), axis=1)
