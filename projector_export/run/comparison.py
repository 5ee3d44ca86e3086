"""Two runs over the same items: how far their neighbourhoods agree."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis.graph import among, scored_count
from ..analysis.search import neighbor_graph
from ..core.columns import free_name, records
from ..core.errors import InputError
from ..core.ids import ROW, choose_id_column
from ..core.join import Join, join
from ..core.progress import log
from ..core.vectors import Array, ArrayVectors, Rows
from ..pca.centring import measure_centring
from .queries import warn_of_reduced_neighbors
from .run import Run
from .store import as_run

_MIN_ITEMS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Each array has one entry for each item that both runs show."""

    first: Run
    second: Run
    # The column that paired the items, or `row`.
    matched_by: str
    # The item's point in each run.
    first_points: Rows
    second_points: Rows
    # In each run, the item's nearest among these same items, as positions in these arrays; -1 where unknown.
    graphs: tuple[Array, Array]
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
    """Compare the true neighbours of the items that two runs share. They are matched by id, or failing that by row."""
    first, second = as_run(first), as_run(second)
    joined = join_runs(first, second, id_column)
    points = joined.matched, joined.lines[joined.matched]
    count = scored_count(len(points[0]))
    too_few = InputError(
        f"{first.path} and {second.path} show too few items in common ({len(points[0])}). "
        "Export the same items with the same --seed, or match them by a label (--id-column)."
    )
    if len(points[0]) < min(_MIN_ITEMS, len(first.rows), len(second.rows)):
        raise too_few
    ours, theirs = _shared_neighbors(first, points[0], count), _shared_neighbors(second, points[1], count)
    available = (ours >= 0) & (theirs >= 0)
    if not available.any():
        raise too_few
    shared = among(ours, np.where(available, theirs, -2)) & available
    with np.errstate(invalid="ignore"):
        overlap = shared.sum(axis=1) / available.sum(axis=1)
    return Comparison(first, second, str(joined.key or ROW), *points, (ours, theirs), overlap, count)


def join_runs(first: Run, second: Run, id_column: str | None = None) -> Join:
    """Each point of the first run's point in the second."""
    if id_column is not None:
        for run, name in (first, id_column.partition("=")[0]), (second, id_column.rpartition("=")[2]):
            choose_id_column(run.labels, id_column if id_column in run.labels else name, None, f"{run.path}")
    return join(first.side, second.side, id_column, same_items=True)


def _shared_neighbors(run: Run, points: Rows, count: int) -> Array:
    """Each shared item's `count` nearest among the shared items, nearest first."""
    item_of_point = np.full(len(run.rows), -1)
    item_of_point[points] = np.arange(len(points))
    if run.graph:
        stored = item_of_point[run.graph.indices[points]]
        stored = np.take_along_axis(stored, np.argsort(stored < 0, axis=1, kind="stable"), axis=1)[:, :count]
        if stored.min() >= 0:
            return stored
        if not run.keeps_vectors:
            log.warning(
                "%s was made by an earlier release and does not hold the original vectors, so the overlap is "
                "estimated from its stored neighbours. Export it again to make it exact.",
                run.path,
            )
            return stored
    ascending = np.sort(points)
    if run.graph:
        vectors, centring = run.original_vectors().take(ascending), run.pca.centring
    else:
        warn_of_reduced_neighbors(run)
        vectors = ArrayVectors(run.embedding[ascending])
        centring = measure_centring(vectors, cosine=False, standardize=False)
    found = neighbor_graph(vectors, centring, count).indices
    return item_of_point[ascending[found[np.searchsorted(ascending, points)]]]
