"""The items that a run will show: all of the dataset's, or a fair sample."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.classes import Classes, choose_class_column, fair_sample
from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.join import Side
from ..core.settings import Settings
from ..core.vectors import Array, ArrayVectors, Rows, Vectors


@dataclass(frozen=True)
class Shown:
    dataset: Dataset
    # Each item's place in the dataset, and its row in the source. They differ once bad rows are dropped.
    places: Rows
    rows: Rows
    vectors: Vectors
    labels: Columns
    class_column: str | None

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> "Shown":
        class_column = choose_class_column(dataset.labels, settings.class_column)
        classes = None if class_column is None else dataset.labels[class_column]
        places = fair_sample(dataset.vectors.shape[0], settings.max_points, classes, settings.seed)
        labels = {name: column[places] for name, column in dataset.labels.items()}
        return cls(dataset, places, dataset.source_rows()[places], dataset.vectors.take(places), labels, class_column)

    @property
    def classes(self) -> Classes | None:
        return None if self.class_column is None else Classes.of(self.labels[self.class_column])

    @property
    def texts(self) -> Array | None:
        return self.labels.get(self.dataset.recipe.text_column or "")

    @property
    def side(self) -> Side:
        """The items, for the join."""
        total = self.dataset.vectors.shape[0] + len(self.dataset.dropped_rows)
        return Side("new run", self.labels, len(self.rows), self.dataset.id_column, self.rows, total)

    def fetched(self) -> "Shown":
        """With the vectors on this machine, for work that reads them many times."""
        if self.vectors.local:
            return self
        return replace(self, vectors=ArrayVectors(np.concatenate(list(self.vectors.blocks()))))
