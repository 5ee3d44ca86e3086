"""A run in memory: a table of items, and what is known of them as a whole. It needs no TensorFlow."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..analysis.graph import Graph
from ..analysis.layouts import leading_columns
from ..core import viewer
from ..core.columns import Columns, free_name, to_arrow_or_text
from ..core.errors import InputError
from ..core.items import Items
from ..core.keys import Side
from ..core.vectors import Array, Vectors
from ..pca.model import PCA
from . import corrections, display, originals, queries
from .folder import FORMAT_VERSION, Sprite


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run:
    """Every array has one entry for each shown item. An item's position among them is its point."""

    path: Path
    # The folder under `path` that holds the files. Its name changes whenever the content does.
    version: str = ""
    format_version: int = FORMAT_VERSION
    items: Items
    # For a run made with --against: the items of the run that it was placed on.
    reference: Items | None = None
    settings: dict[str, Any]
    # How many rows were read, shown or not, and the rows of the source that were left out as bad.
    total_rows: int
    dropped_rows: Array
    pca: PCA
    # The label columns that hold the items' ids and their classes.
    id_column: str | None
    class_column: str | None
    sprite: Sprite | None
    scores: dict[str, dict[str, float]]
    # Figures about the whole run that belong to no one projection.
    measures: dict[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        points, components = self.embedding.shape
        return f"<Run {self.path}: {points:,} points, {components} components, {', '.join(self.projections)}>"

    def _repr_html_(self) -> str:
        return display.run_html(self)

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def rows(self) -> Array:
        return self.items["row"]

    @property
    def ids(self) -> Array:
        return self.rows if self.id_column is None else self.items[f"labels/{self.id_column}"]

    @property
    def side(self) -> Side:
        """The items, for the join."""
        total = self.total_rows + len(self.dropped_rows)
        return Side(f"run {self.path}", self.labels, len(self.items), self.id_column, self.rows, total)

    @cached_property
    def labels(self) -> Columns:
        return self.items.group("labels")

    @cached_property
    def derived(self) -> Columns:
        """The columns that the export computed, such as `cluster`."""
        return self.items.group("derived")

    @cached_property
    def layouts(self) -> Columns:
        return self.items.group("layouts")

    @property
    def reduced(self) -> Array:
        """The embedding, followed by further components up to 50."""
        return self.items["reduced"]

    @property
    def embedding(self) -> Array:
        return self.reduced[:, : len(self.pca.components)]

    @cached_property
    def graph(self) -> Graph | None:
        if "graph/indices" not in self.items:
            return None
        return Graph(self.items["graph/indices"], self.items["graph/distances"])

    @property
    def true_label_agreement(self) -> float | None:
        """Label agreement in the original space, which the projections' figures can be read against."""
        return self.measures.get("true_label_agreement")

    @property
    def keeps_vectors(self) -> bool:
        return self.format_version > 1 and bool(self.scores)

    def original_vectors(self) -> Vectors:
        """`vectors`, a block at a time."""
        if not self.keeps_vectors:
            made = "by an earlier release" if self.format_version == 1 else "with --layouts none"
            raise InputError(
                f"{self.path} was made {made}, so it does not hold the original vectors. Export it again with layouts."
            )
        return originals.read(self.path, self.version, (len(self.items), len(self.pca.mean)))

    @cached_property
    def vectors(self) -> Array:
        """The shown items in the original space, read from disk when first asked for. Wide sparse ones stay sparse."""
        vectors = self.original_vectors()
        return np.concatenate(list(vectors.pieces())) if vectors.sparse is None else vectors.sparse

    @cached_property
    def projections(self) -> Columns:
        """The layouts, after the leading PCA axes as `pca`."""
        return {"pca": leading_columns(self.reduced, self.settings["dimensions"]), **self.layouts}

    def projection(self, name: str) -> Array:
        if name not in self.projections:
            raise InputError(f"{self.path} has no layout {name!r}. It has: {', '.join(self.projections)}.")
        return self.projections[name]

    @cached_property
    def label_names(self) -> dict[str, str]:
        """What each label column is called beside ours. Only one called `row` has to give way."""
        names = self.items.names("labels")
        return {name: free_name(name, names) if name == "row" else name for name in names}

    @cached_property
    def metadata(self) -> Columns:
        """The labels exactly as given, `row`, then the derived columns."""
        columns = {self.label_names[name]: column for name, column in self.labels.items()}
        columns["row"] = self.rows
        for name, column in self.derived.items():
            columns[free_name(name, columns)] = column
        return columns

    @property
    def color_column(self) -> str | None:
        """The metadata column that pictures are coloured by at first."""
        if self.class_column is not None:
            return self.label_names[self.class_column]
        return free_name("cluster", self.label_names) if "derived/cluster" in self.items else None

    def table(self) -> pa.Table:
        """A row for each shown item: `row`, the labels, any corrections, the derived columns, and coordinates."""
        labels = {self.label_names[name]: column for name, column in self.labels.items()}
        corrected = corrections.read(self).columns
        columns = {"row": self.rows, **labels, **corrected, **self.metadata} | corrected
        for name, coordinates in self.projections.items():
            for axis, values in zip("xyz", coordinates.T, strict=False):
                columns[free_name(f"{name}_{axis}", columns)] = values
        return pa.table({name: to_arrow_or_text(column) for name, column in columns.items()})

    def show(self, other: "Run | None" = None, *, height: int = 760) -> Any:
        """The Compare page, for a notebook to display. Its `selection` lists the ids that are chosen there."""
        return viewer.show(self, other, height=height)

    def neighbors(
        self,
        row: int | None = None,
        *,
        label: object = None,
        id: object = None,
        query: Any = None,
        vector: Any = None,
        k: int = 10,
        layout: str | None = None,
        known: bool = False,
    ) -> list[dict[str, Any]]:
        """The `k` items nearest to an item, or to a new text, picture or vector, with `row`, `distance` and labels.

        They are the true neighbours, in the original space; with `layout`, those in that picture; with
        `known`, those among the items of the run that this one was exported against.
        """
        asked = {"row": row, "label": label, "id": id, "query": query, "vector": vector}
        return queries.neighbors(
            self, {name: value for name, value in asked.items() if value is not None}, k, layout, known
        )
