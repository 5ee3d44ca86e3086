"""The nearest-neighbour classifier: each item takes the label that most of its nearest others have."""

import numpy as np

from ..core.classes import Classes
from ..core.vectors import Array

VOTERS = 5


def voted_right(neighbors: Array, classes: Classes) -> Array:
    """Whether the first five labelled `neighbors` of each item give it its own label. -1 is no neighbour.

    A tie goes to the class that sorts first, as in scikit-learn.
    """
    values = classes.values.tolist()
    order = sorted(np.flatnonzero(classes.is_label), key=lambda n: (isinstance(values[n], str), values[n]))
    places = np.full(len(values), -1)
    places[order] = np.arange(len(order))
    codes = np.append(places[classes.codes], -1)
    theirs = codes[neighbors]
    theirs = np.take_along_axis(theirs, np.argsort(theirs < 0, axis=1, kind="stable")[:, :VOTERS], axis=1)
    votes = np.where(theirs >= 0, (theirs[:, :, None] == theirs[:, None, :]).sum(axis=2), 0)
    winner = np.where(votes == votes.max(axis=1, keepdims=True), theirs, len(values)).min(axis=1)
    return (winner == codes[:-1]) & classes.labelled
