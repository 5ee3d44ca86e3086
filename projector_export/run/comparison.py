"""Two runs over the same items: how far their neighbourhoods agree."""

import os
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from ..core.columns import free_name, records
from ..core.ids import ROW
from ..core.vectors import Array, Rows
from . import display
from .overlap import join_runs, overlap_of, require_enough_items
from .run import Run
from .scoreboard import Scoreboard, scoreboard
from .store import as_run

RunLike = Run | str | os.PathLike[str]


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
    # Which of those the other run has too, or has an equally near one for.
    kept: tuple[Array, Array]
    # The share of the item's neighbours that both runs have; NaN if the runs show none of them in common.
    item_overlap: Array
    neighbors: int
    scoreboard: Scoreboard

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.item_overlap):,} items: {self.overlap:.1%} of neighbours shared>"

    def _repr_html_(self) -> str:
        return self.scoreboard._repr_html_() + display.html_table("Changed most:", self.most_changed(5))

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
        items = items[self.item_overlap[items] < 1]
        points = self.first_points[items]
        columns = {
            "row": self.first.rows[points],
            "other_row": self.second.rows[self.second_points[items]],
            "overlap": self.item_overlap[items],
        }
        for name, column in self.first.labels.items():
            columns[free_name(name, columns)] = column[points]
        return records(columns)


@overload
def compare(first: RunLike, second: RunLike, *, id_column: str | None = None) -> Comparison: ...
@overload
def compare(
    first: RunLike, second: RunLike, third: RunLike, /, *more: RunLike, id_column: str | None = None
) -> Scoreboard: ...
def compare(first: RunLike, second: RunLike, *more: RunLike, id_column: str | None = None) -> Comparison | Scoreboard:
    """Compare runs on the items that they share, which are matched by id, or failing that by row.

    Two runs give a Comparison, which has their `scoreboard`. More give the Scoreboard alone.
    """
    first, second = as_run(first), as_run(second)
    if more:
        return scoreboard([first, second, *map(as_run, more)], id_column)
    joined = join_runs(first, second, id_column)
    require_enough_items([first, second], len(joined.matched))
    board = Scoreboard((first, second), (joined.matched, joined.lines[joined.matched]))
    ours, theirs = board.neighborhoods
    overlap, kept = overlap_of(ours, theirs)
    require_enough_items([first, second], int(np.isfinite(overlap).sum()))
    graphs = ours.neighbors, theirs.neighbors
    return Comparison(
        first, second, str(joined.key or ROW), ours.points, theirs.points, graphs, kept, overlap, ours.count, board
    )
