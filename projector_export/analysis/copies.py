"""Identical rows are searched and laid out once, so that they lie together and crowd nobody's neighbours out."""

from dataclasses import dataclass

import numpy as np

from ..core.threads import slices
from ..core.vectors import Array, Rows
from .graph import Graph

# Between unit vectors, this is a cosine of zero: what a row of zeros has with every row.
_UNRELATED = 2**0.5


@dataclass(frozen=True)
class Copies:
    """`first` is each distinct row's first point. `distinct` is each point's distinct row, or -1 for a zero row."""

    first: Rows
    distinct: Rows

    @classmethod
    def of(cls, fingerprints: Array, zero: Array) -> "Copies":
        kept = np.flatnonzero(~zero) if np.count_nonzero(~zero) > 1 else np.arange(len(zero))
        _, first, inverse = np.unique(fingerprints[kept], return_index=True, return_inverse=True)
        order = np.argsort(first)
        distinct = np.full(len(zero), -1)
        distinct[kept] = np.argsort(order)[inverse]
        return cls(kept[first[order]], distinct)

    @property
    def zero_rows(self) -> Rows:
        return np.flatnonzero(self.distinct < 0)

    @property
    def nonzero_rows(self) -> Rows:
        return np.flatnonzero(self.distinct >= 0)

    def graph_of_points(self, graph: Graph, count: int) -> Graph:
        """From the distinct rows' graph: a point's own copies come first, then those of each neighbour."""
        size, zero_rows = len(self.distinct), self.zero_rows
        if len(self.first) == size:
            return graph
        # The zero rows are one last group, which fills a list only if there are too few other points.
        group = np.where(self.distinct < 0, len(self.first), self.distinct)
        members, sizes = np.argsort(group, kind="stable"), np.bincount(group, minlength=len(self.first) + 1)
        starts = np.cumsum(sizes) - sizes
        indices, distances = np.empty((size, count), np.int32), np.empty((size, count), np.float32)
        for part in slices(size, 1 << 15):
            own = np.maximum(self.distinct[part], 0)
            groups = np.column_stack([own, graph.indices[own], np.full(len(own), len(self.first))])
            gaps = np.pad(graph.distances[own], [(0, 0), (1, 1)], constant_values=(0, _UNRELATED))
            taken = np.diff(np.minimum(sizes[groups].cumsum(axis=1), count + 1), axis=1, prepend=0).ravel()
            places = np.repeat(starts[groups].ravel() - (np.cumsum(taken) - taken), taken) + np.arange(taken.sum())
            listed = members[places].reshape(-1, count + 1)
            unwanted = listed == np.arange(size)[part, None]
            unwanted[~unwanted.any(axis=1), -1] = True
            indices[part] = listed[~unwanted].reshape(-1, count)
            distances[part] = np.repeat(gaps.ravel(), taken)[~unwanted.ravel()].reshape(-1, count)
        distances[zero_rows] = _UNRELATED
        return Graph(indices, distances)

    def values_of_points(self, values: Array) -> Array:
        """From the distinct rows' values. Zero rows get zeros."""
        if len(self.first) == len(self.distinct):
            return values
        spread = values[self.distinct]
        spread[self.zero_rows] = 0
        return spread

    def layout_of_points(self, layout: Array) -> Array:
        """Copies share a place. Zero rows share one just outside a corner."""
        low, high = layout.min(axis=0), layout.max(axis=0)
        return np.vstack([layout, low - ((high - low).max() or 1) / 20])[self.distinct]
