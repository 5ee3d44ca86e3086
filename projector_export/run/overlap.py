"""The items that runs share, their neighbours among each other, and how many of those two runs agree on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..analysis.graph import Graph
from ..analysis.search import neighbor_graph
from ..analysis.ties import as_near
from ..core.errors import InputError
from ..core.ids import choose_id_column
from ..core.join import Join, join
from ..core.progress import log
from ..core.vectors import Array, ArrayVectors, Rows
from ..pca.centring import measure_centring
from .queries import warn_of_reduced_neighbors
from .run import Run
from .ties import distances_between

_MIN_ITEMS = 3


def join_runs(first: Run, second: Run, id_column: str | None = None) -> Join:
    """Each point of the first run's point in the second."""
    if id_column is not None:
        for run, name in (first, id_column.partition("=")[0]), (second, id_column.rpartition("=")[2]):
            choose_id_column(run.labels, id_column if id_column in run.labels else name, None, f"{run.path}")
    return join(first.side, second.side, id_column, same_items=True)


def require_enough_items(runs: Sequence[Run], shared: int) -> None:
    if shared < min(_MIN_ITEMS, *(len(run.rows) for run in runs)):
        raise InputError(
            f"{' and '.join(str(run.path) for run in runs)} show too few items in common ({shared}). "
            "Export the same items with the same --seed, or match them by a label (--id-column)."
        )


@dataclass(frozen=True, eq=False)
class Neighborhood:
    """Some points of a run as items, with each one's nearest among them; -1 where a neighbour is unknown."""

    run: Run
    points: Rows
    # One more than `count` where there is one, which shows whether the last is tied.
    graph: Graph
    count: int

    @classmethod
    def of(cls, run: Run, points: Rows, count: int) -> "Neighborhood":
        return cls(run, points, _graph_among(run, points, count), count)

    @property
    def neighbors(self) -> Array:
        return self.graph.indices[:, : self.count]

    def holds(self, others: Array) -> Array:
        """For each item's `others`, whether they are among its neighbours, or tie with one."""

        def measure(items: Array, others: Array) -> Array:
            return distances_between(self.run, self.points[items], self.points[others])

        return as_near(self.graph, np.arange(len(others)), others, measure) & (others >= 0)


def overlap_of(first: Neighborhood, second: Neighborhood) -> tuple[Array, tuple[Array, Array]]:
    """Each item's share of neighbours that both runs have, and which of its neighbours in each run the other has."""
    known = (first.neighbors >= 0) & (second.neighbors >= 0)
    kept = second.holds(first.neighbors) & known, first.holds(second.neighbors) & known
    # The two counts differ only by ties. A run in which every item ties must not agree with every other run.
    with np.errstate(invalid="ignore"):
        return np.minimum(kept[0].sum(axis=1), kept[1].sum(axis=1)) / known.sum(axis=1), kept


def _graph_among(run: Run, points: Rows, count: int) -> Graph:
    width = min(count + 1, len(points) - 1)
    item_of_point = np.full(len(run.rows), -1, np.int32)
    item_of_point[points] = np.arange(len(points))
    if run.graph:
        items = item_of_point[run.graph.indices[points]]
        slots = np.argsort(items < 0, axis=1, kind="stable")[:, :width]
        items, distances = (np.take_along_axis(part, slots, axis=1) for part in (items, run.graph.distances[points]))
        if items.min() >= 0 or not run.keeps_vectors:
            if items[:, :count].min() < 0:
                log.warning(
                    "%s was made by an earlier release and does not hold the original vectors, so the overlap is "
                    "estimated from its stored neighbours. Export it again to make it exact.",
                    run.path,
                )
            return Graph(items, np.where(items < 0, 2 * distances.max() + 1, distances))
    ascending = np.sort(points)
    if run.graph:
        vectors, centring = run.original_vectors().take(ascending), run.pca.centring
    else:
        warn_of_reduced_neighbors(run)
        vectors = ArrayVectors(run.embedding[ascending])
        centring = measure_centring(vectors, cosine=False, standardize=False)
    found, places = neighbor_graph(vectors, centring, width), np.searchsorted(ascending, points)
    distances = found.distances[places]
    # As the run stores them: between unit vectors, half the squared distance is one minus the cosine.
    return Graph(item_of_point[ascending[found.indices[places]]], distances**2 / 2 if centring.unit_rows else distances)
