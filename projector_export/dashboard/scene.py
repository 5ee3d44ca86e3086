"""What the page shows: one run, or two over the same items."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..core.columns import Columns, free_name
from ..core.errors import InputError
from ..core.vectors import Array
from ..run.queries import find_row
from ..run.rankings import Ranking, rankings
from ..run.run import Run

if TYPE_CHECKING:
    from ..run.comparison import Comparison

# A PCA may keep thousands of components, and nobody reads that far.
_LISTED_COMPONENTS = 50


@dataclass(frozen=True, eq=False)
class Scene:
    """The page knows only the first run's points. The second run's are always translated into those."""

    run: Run
    comparison: "Comparison | None"

    @classmethod
    def of(cls, run: Run, other: Run | None, id_column: str | None) -> "Scene":
        if other is None:
            return cls(run, None)
        from ..run.comparison import compare

        return cls(run, compare(run, other, id_column=id_column))

    @cached_property
    def sides(self) -> list["Side"]:
        every = np.arange(len(self.run.rows))
        sides = [Side(self.run, every, every)]
        if pair := self.comparison:
            own = _spread(pair.second_points, pair.first_points, len(every), -1)
            shown = _spread(pair.first_points, pair.second_points, len(pair.second.rows), -1)
            sides.append(Side(pair.second, own, shown))
        return sides

    @property
    def projections(self) -> list[str]:
        return [name for name in self.run.projections if name in self.sides[-1].run.projections]

    @cached_property
    def component_columns(self) -> Columns:
        scores = self.run.embedding[:, :_LISTED_COMPONENTS].T
        return {free_name(f"PC{number}", self.run.metadata): column for number, column in enumerate(scores, 1)}

    @cached_property
    def comparison_columns(self) -> Columns:
        if not (pair := self.comparison):
            return {}
        overlap = _spread(pair.item_overlap, pair.first_points, len(self.run.rows), np.nan)
        return {free_name("neighbors_shared", self.run.metadata): overlap}

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        return rankings(self.run, self.comparison)

    def column(self, name: str) -> Array:
        columns = self.run.metadata | self.comparison_columns | self.component_columns
        if name not in columns:
            raise InputError(f"{self.run.path} has no column {name!r}.")
        return columns[name]

    def point(self, row: str) -> int:
        if not row.isdecimal():
            raise InputError(f"The row is {row!r}. Give a whole number.")
        return find_row(self.run.rows, int(row))


@dataclass(frozen=True, eq=False)
class Side:
    """One run of a scene. In both translations, -1 is an item that the other run does not show."""

    run: Run
    own_point: Array
    page_point: Array


def _spread(values: Array, places: Array, size: int, filler: float) -> Array:
    spread = np.full(size, filler, values.dtype)
    spread[places] = values
    return spread
