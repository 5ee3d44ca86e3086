"""What the page shows: one run, alone or over its reference, or two runs side by side.

The page numbers its points through all of them: the first run's, then those that only the second has, then the
reference's.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..core.columns import Columns, free_name
from ..core.errors import InputError
from ..core.items import Items
from ..core.prose import choose_text_column
from ..core.vectors import Array, Rows
from ..run.rankings import Ranking, rankings
from ..run.run import Run

if TYPE_CHECKING:
    from ..run.comparison import Comparison

# A PCA may keep thousands of components, and nobody reads that far.
LISTED_COMPONENTS = 50
_TOPICS = ("topic", "subtopic")


@dataclass(frozen=True, eq=False)
class Side:
    """One run of a scene, and the page's number for each of its points."""

    run: Run
    page_point: Rows
    size: int

    @cached_property
    def own_point(self) -> Rows:
        """-1 for an item that this run lacks."""
        return spread(np.arange(len(self.page_point)), self.page_point, self.size, -1)


@dataclass(frozen=True, eq=False)
class Scene:
    run: Run
    comparison: "Comparison | None" = None
    # The column that the user chose to match items by.
    id_column: str | None = None
    # Set where every answer is made in advance, and none can be asked for later.
    in_advance: bool = False
    # What a file does without, to stay small enough to open.
    left_out: frozenset[str] = frozenset()
    # Further runs, which only the scoreboard shows.
    rivals: tuple[Run, ...] = ()

    @classmethod
    def of(cls, run: Run, other: Run | None, id_column: str | None, in_advance: bool = False) -> "Scene":
        if other is None:
            return cls(run, in_advance=in_advance)
        from ..run.comparison import compare

        return cls(run, compare(run, other, id_column=id_column), id_column, in_advance)

    @cached_property
    def second_only(self) -> Rows:
        """As points of the second run."""
        if not (pair := self.comparison):
            return np.empty(0, np.intp)
        return np.setdiff1d(np.arange(len(pair.second.rows)), pair.second_points, assume_unique=True)

    @property
    def reference(self) -> Items | None:
        return None if self.comparison else self.run.reference

    @property
    def size(self) -> int:
        """How many items the table can list."""
        return len(self.run.rows) + len(self.second_only)

    @property
    def extent(self) -> int:
        return self.size + len(self.reference or ())

    @cached_property
    def sides(self) -> list[Side]:
        sides = [Side(self.run, np.arange(len(self.run.rows)), self.size)]
        if pair := self.comparison:
            page_point = spread(pair.first_points, pair.second_points, len(pair.second.rows), -1)
            page_point[self.second_only] = np.arange(len(self.run.rows), self.size)
            sides.append(Side(pair.second, page_point, self.size))
        return sides

    @property
    def projections(self) -> list[str]:
        return [name for name in self.run.projections if name in self.sides[-1].run.projections]

    @property
    def rankings(self) -> dict[str, Ranking]:
        """Made afresh, since a series may have grown."""
        offered = rankings(self.run, self.comparison)
        by_neighbors = ("isolated", "misplaced-") if "neighbours" in self.left_out else ()
        return {key: ranking for key, ranking in offered.items() if not key.startswith(by_neighbors)}

    @cached_property
    def groups(self) -> dict[str, Columns]:
        """The columns by their role. A column that ends early has nothing for the remaining points."""
        run = self.run
        labels = {name: run.metadata[name] for name in run.label_names.values()}
        groups = {
            "label": labels,
            "row": {"row": run.rows},
            "derived": {name: column for name, column in run.metadata.items() if name not in (*labels, "row")},
        }
        taken = set(run.metadata)
        # With many components, a file would all but hold the vectors.
        components = run.settings["dimensions"] if self.in_advance else LISTED_COMPONENTS
        for role, columns in {
            "pair": self._pair_columns(),
            "known": self._known_columns("labels/"),
            "map": self._known_columns("derived/"),
            "coordinate": {
                f"{name}_{axis}": values
                for name, coordinates in run.projections.items()
                for axis, values in zip("xyz", coordinates.T, strict=False)
                if "coordinates" not in self.left_out
            },
            "component": {f"PC{n}": scores for n, scores in enumerate(run.embedding.T[:components], 1)},
        }.items():
            groups[role] = {free_name(name, taken): column for name, column in columns.items()}
            taken |= set(groups[role])
        return groups

    @cached_property
    def roles(self) -> dict[str, str]:
        return {name: role for role, columns in self.groups.items() for name in columns}

    def derived_name(self, name: str) -> str | None:
        """What the page calls one of the export's own columns, if the run has it."""
        return dict(zip(self.run.derived, self.groups["derived"], strict=True)).get(name)

    @property
    def topics(self) -> list[str]:
        """The columns that name the map, the coarser first. A reference's map keeps its own names."""
        return list(self.groups["map"]) or list(filter(None, map(self.derived_name, _TOPICS)))

    def pieces(self, name: str) -> list[Array]:
        """A column of the first run, then its continuation in the second run or the reference, if there is one."""
        if name not in self.roles:
            raise InputError(f"The run {self.run.name} has no column {name!r}.")
        role = self.roles[name]
        own = self.groups[role][name]
        if role == "label" and (pair := self.comparison) and name in pair.second.label_names.values():
            return [own, pair.second.metadata[name][self.second_only]]
        field = self._reference_fields.get(name)
        return [own, self.reference[field]] if self.reference and field else [own]

    @cached_property
    def _reference_fields(self) -> dict[str, str]:
        """The reference's field for each column of the page that it continues."""
        if not (known := self.reference):
            return {}
        fields = {name: f"labels/{name}" for name in known.names("labels")} | {"row": "row"}
        fields |= {f"known_{name}": f"derived/{name}" for name in _TOPICS if name in known.names("derived")}
        # The two sources may call their texts and their classes differently.
        text = self.run.pca.recipe.text_column
        alike = {self.run.class_column: self.run.measures["reference"]["class_column"]}
        alike |= {text: choose_text_column(known.group("labels"))} if text and text not in fields else {}
        for ours, theirs in alike.items():
            if ours and theirs in fields and ours not in fields and theirs not in self.run.labels:
                fields[ours] = fields.pop(theirs)
        return fields

    def _pair_columns(self) -> Columns:
        if not (pair := self.comparison):
            return {}
        columns = {"neighbors_shared": spread(pair.item_overlap, pair.first_points, self.size, np.nan)}
        if len(pair.first_points) < self.size:
            homes = np.full(self.size, "only the first run", object)
            homes[pair.first_points], homes[len(self.run.rows) :] = "both runs", "only the second run"
            columns["found_in"] = homes
        return columns

    def _known_columns(self, group: str) -> Columns:
        fields = self._reference_fields.items()
        names = [name for name, field in fields if field.startswith(group) and name not in self.run.metadata]
        return {name: np.full(self.size, None) for name in names}


def spread(values: Array, places: Array, size: int, filler: float) -> Array:
    result = np.full((size, *values.shape[1:]), filler, values.dtype)
    result[places] = values
    return result
