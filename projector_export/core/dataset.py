"""What every source becomes. Nothing after `sources/` knows about file formats."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from .columns import Columns
from .keys import Side
from .recipe import Recipe
from .vectors import Array, Rows, Vectors


class Thumbnails(Protocol):
    """One picture for each row of the vectors, decoded on demand."""

    def render(self, rows: Rows, max_side: int) -> NDArray[np.uint8]:
        """The pictures of `rows` (ascending) as (rows, side, side, channels), with 1, 3 or 4 channels.

        They are letterboxed to squares and shrunk until side <= max_side. Their colours are unchanged.
        """


class Unembedded(Vectors):
    """Stands in for the vectors until a model has made them. A table's texts or pictures are chosen later."""

    def __init__(self, size: int, *, texts: list[str | None] | None = None, pictures: list[Any] | None = None) -> None:
        self.shape = (size, 0)
        self.texts = texts
        self.pictures = pictures

    def pieces(self) -> Iterator[Array]:
        yield np.empty(self.shape)


@dataclass(frozen=True)
class Dataset:
    vectors: Vectors
    # A default for the run's name, such as the file's stem. It need not be a valid name.
    name: str = "embedding"
    labels: Columns = field(default_factory=dict)
    thumbnails: Thumbnails | None = None
    # The metric that suits this kind of source, for when the user names none.
    metric: str = "euclidean"
    recipe: Recipe = field(default_factory=Recipe)
    # The label column that holds the items' ids. Without one, an item's id is its row.
    id_column: str | None = None
    # Layouts computed elsewhere, with a line for each row of the source, dropped or not.
    coordinates: Columns = field(default_factory=dict)
    # Rows that hold a blank in place of a vector, and are dropped after the joins. A cause ends "the rows ...".
    unusable: dict[str, Rows] = field(default_factory=dict)
    # The source's rows, ascending, that were left out of the vectors, labels and thumbnails alike.
    dropped_rows: Rows = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def side(self) -> Side:
        """The items, for the join."""
        return Side("source", self.labels, self.vectors.shape[0], self.id_column)

    def source_rows(self) -> Rows:
        """Each vector's row in the source."""
        return np.delete(np.arange(self.vectors.shape[0] + len(self.dropped_rows)), self.dropped_rows)
