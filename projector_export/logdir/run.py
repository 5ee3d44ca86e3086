"""A run in memory, and the questions that it answers. It needs no TensorFlow."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.graph import Graph, nearest_to
from ..analysis.layouts import leading_columns
from ..classes import Classes, as_classes
from ..dataset import Columns
from ..errors import InputError
from ..pca.model import PCA
from ..progress import log
from ..vectors import Array
from .lookup import find_label, find_row
from .viewer import COLORS, MAX_COLORED_VALUES


@dataclass(frozen=True)
class Sprite:
    """A square grid of square cells, filled row by row in the order of the points."""

    file: str
    cell: int
    columns: int
    # Light-on-black pictures are stored inverted, because the viewer tints them by multiplying.
    inverted: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run:
    """Every array has one entry for each shown point, in the order of `rows`."""

    path: Path
    # The folder under `path` that holds the files. Its name changes whenever the content does.
    version: str = ""
    settings: dict[str, Any]
    # How many rows were read, shown or not, and the rows of the source that were left out as bad.
    total_rows: int
    dropped_rows: Array
    image_shape: tuple[int, ...] | None
    pca: PCA
    rows: Array
    # The embedding, followed by further components up to 50.
    pca_scores: Array
    labels: Columns
    class_column: str | None
    sprite: Sprite | None
    graph: Graph | None
    layouts: dict[str, Array]
    scores: dict[str, dict[str, float]]
    point_scores: Columns
    # Label agreement in the original space, which the projections' figures can be read against.
    true_label_agreement: float | None

    def __repr__(self) -> str:
        points, components = self.embedding.shape
        return f"<Run {self.path}: {points:,} points, {components} components, {', '.join(self.projections)}>"

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @property
    def embedding(self) -> Array:
        return self.pca_scores[:, : len(self.pca.components)]

    @cached_property
    def projections(self) -> dict[str, Array]:
        """The layouts, after the leading PCA axes as `pca`."""
        return {"pca": leading_columns(self.pca_scores, self.settings["dimensions"]), **self.layouts}

    def projection(self, name: str) -> Array:
        if name not in self.projections:
            raise InputError(f"{self.path} has no layout {name!r}. It has: {', '.join(self.projections)}.")
        return self.projections[name]

    @cached_property
    def label_names(self) -> dict[str, str]:
        """What each label column is called beside ours. Only one called `row` has to give way."""
        return {name: free_name(name, self.labels) if name == "row" else name for name in self.labels}

    @cached_property
    def metadata(self) -> Columns:
        """Every column that the viewer shows: the labels exactly as given, `row`, then derived ones."""
        columns = {self.label_names[name]: column for name, column in self.labels.items()}
        columns["row"] = self.rows
        for name, column in [*self._commonest_classes.values(), *self.point_scores.items()]:
            columns[free_name(name, columns)] = column
        return columns

    @property
    def color_column(self) -> str | None:
        """The metadata column that pictures are coloured by at first."""
        if self.class_column in self._commonest_classes:
            return self._commonest_classes[self.class_column][0]
        if self.class_column is not None:
            return self.label_names[self.class_column]
        return free_name("cluster", self.labels) if "cluster" in self.point_scores else None

    def component_image(self, number: int) -> Array:
        """A component of a run of images, as (height, width) or (height, width, 3). 0.5 is no weight."""
        weights = self.pca.components[number].reshape(self.image_shape or (1, -1))
        if weights.ndim == 3:
            weights = weights if weights.shape[2] <= 4 else np.moveaxis(weights, 0, 2)
            weights = weights[..., :3] if weights.shape[2] >= 3 else weights[..., 0]
        return 0.5 + weights / (2 * np.abs(weights).max() or 1)

    def neighbors(
        self, row: int | None = None, *, label: object = None, k: int = 10, layout: str | None = None
    ) -> list[dict[str, Any]]:
        """The `k` nearest points, nearest first, each with its `row`, `distance` and labels.

        They are the true neighbours, in the original space; with `layout`, those in that picture.
        """
        if (row is None) == (label is None):
            raise InputError("Give either a row or a label.")
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"-k is {k!r}. Give a whole number from 1.")
        point = find_label(self.labels, self.rows, label) if row is None else find_row(self.rows, row)
        if layout is None and self.graph is None:
            self.warn_of_reduced_neighbors()
        points, distances = self.nearest(point, min(k, len(self.rows) - 1), layout)
        columns = {"row": self.rows[points], "distance": distances}
        for name, column in self.labels.items():
            columns[free_name(name, columns)] = column[points]
        return records(columns)

    def nearest(self, point: int, count: int, layout: str | None = None) -> tuple[Array, Array]:
        """Neighbours and distances, with points given by their position among the shown ones."""
        if layout is not None:
            return nearest_to(self.projection(layout), point, count)
        if self.graph is None:
            points, distances = nearest_to(self.embedding, point, count)
            return points, distances**2 / 2 if self.pca.metric == "cosine" else distances
        if count > self.graph.indices.shape[1]:
            raise InputError(
                f"{self.path} stores {self.graph.indices.shape[1]} neighbours a point. "
                f"Ask for no more, or export it again with --neighbors {count}."
            )
        return self.graph.indices[point, :count], self.graph.distances[point, :count]

    def warn_of_reduced_neighbors(self) -> None:
        log.warning(
            "%s was made with --layouts none, so its neighbours come from the reduced vectors (%d components), "
            "not the original ones.",
            self.path,
            self.embedding.shape[1],
        )

    @cached_property
    def _commonest_classes(self) -> dict[str, tuple[str, Array]]:
        """A colourable stand-in, and its name, for each class column with too many values to colour."""
        derived = {}
        for name, column in self.labels.items():
            classes = Classes.of(column) if name == self.class_column else as_classes(column)
            if classes and len(classes.values) > MAX_COLORED_VALUES:
                common = classes.codes < COLORS - 1
                # Beside numbers it stays a number: the viewer labels points by the first column of text.
                if column.dtype.kind in "iuf" and column.min() >= 0 and column.max() < 2**53:
                    derived[name] = (
                        f"{name} (top {COLORS - 1}, else -1)",
                        np.where(common, column.astype(int), -1),
                    )
                else:
                    derived[name] = (
                        f"{name} (top {COLORS - 1})",
                        np.where(common, column.astype(object), "(other)"),
                    )
        return derived


def free_name(name: str, taken: Columns) -> str:
    while name in taken:
        name += "_"
    return name


def records(columns: Columns) -> list[dict[str, Any]]:
    """One dict of plain Python values a row."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*(c.tolist() for c in columns.values()), strict=True)]
