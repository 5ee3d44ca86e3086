"""Labels that name their rows follow those names, whatever order they come in."""

import numpy as np

from ..core.columns import Columns
from ..core.errors import InputError
from ..core.messages import excerpt
from ..core.progress import log
from ..core.vectors import Array
from .tables.names import is_id_name

# Word vectors and vocabularies call their words `label`.
_WORD_COLUMNS = ("label", "word", "token")


def in_source_order(given: Columns, own: Columns) -> Columns:
    """`given`, sorted by a column of ids or distinct texts that it shares with the source's `own` labels."""
    shared = {name: own[name] for name in given if name in own}
    if list(own) == ["label"]:
        shared |= {name: own["label"] for name in given if name in _WORD_COLUMNS}
    # Numbers of any other name may be ranks, or a shuffled data frame's index.
    keys = [name for name in shared if is_id_name(name) or isinstance(given[name][0], str)]
    for name in sorted(keys, key=lambda name: not is_id_name(name)):
        order = _positions(shared[name], given[name])
        if order is None:
            continue
        found = order >= 0
        if np.array_equal(order[found], np.flatnonzero(found)):
            return given
        if not found.all():
            raise InputError(
                f"Column {name} of the labels is in another order than the source's, and lacks "
                f"{excerpt(shared[name][np.argmin(found)])}. Add that row, or rename the column to pair by position."
            )
        log.warning("The labels are in another order than the source, so they are matched by column %s.", name)
        return {column: values[order] for column, values in given.items()}
    return given


def _positions(wanted: Array, keys: Array) -> Array | None:
    """Where each wanted value is among `keys`, or -1; None unless the two name mostly the same distinct items."""
    position = {str(key): row for row, key in enumerate(keys.tolist())}
    if len(position) < len(keys):
        return None
    order = np.array([position.pop(str(value), -1) for value in wanted.tolist()])
    return order if len(position) < len(keys) / 2 else None
