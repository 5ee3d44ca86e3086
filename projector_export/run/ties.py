"""Whether items of a run are true neighbours, counting ties."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..analysis.ties import as_near
from ..core.vectors import Array, unit_rows

if TYPE_CHECKING:
    from .run import Run


def are_true_neighbors(run: "Run", points: Array, others: Array) -> Array:
    """For m points and their (m, k) others, which are as near as the point's last true neighbour.

    The run must have a graph. Its vectors are read only for a point whose ties outnumber its stored neighbours.
    """
    assert run.graph is not None
    return as_near(run.graph, np.asarray(points), np.asarray(others), partial(distances_between, run))


def distances_between(run: "Run", points: Array, others: Array) -> Array:
    if not run.keeps_vectors:
        # The reduced vectors still show which items are copies.
        return np.where((run.reduced[others] == run.reduced[points, None]).all(axis=2), 0, np.inf)
    wanted = np.union1d(points, others)
    vectors = np.concatenate(list(run.original_vectors().take(wanted).pieces())).astype(np.float64)
    cosine = run.pca.metric == "cosine"
    vectors = unit_rows(vectors) if cosine else vectors / (1 if run.pca.scale is None else run.pca.scale)
    own = vectors[np.searchsorted(wanted, points)]
    squares = np.column_stack([np.square(vectors[np.searchsorted(wanted, o)] - own).sum(axis=1) for o in others.T])
    return squares / 2 if cosine else np.sqrt(squares)
