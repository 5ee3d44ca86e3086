"""A run's corrected table, coming back in as labels."""

import re
from itertools import dropwhile

import numpy as np

from ..core.classes import CORRECTED
from ..core.columns import Columns
from ..core.vectors import Array

_COMPUTED = re.compile(
    "(reconstruction_error|cluster|(sub)?topic|label_disagreement|neighbors_label|duplicate_(group|of)|novelty"
    "|fidelity_.+|.+_[xyz])_*"
)


def refreshed(table: Columns, matched: Array, own: Columns) -> Columns:
    """Labels that are joined to the items, as they are unless they hold corrections.

    Then what the earlier export computed is left out, or its stale scores would take the new ones' names.
    And an item that the earlier run did not show keeps the source's labels, `own`.
    """
    if "correction" not in table or not any(name.startswith(CORRECTED) for name in table):
        return table
    ours = dropwhile(lambda name: not name.startswith("reconstruction_error"), table)
    stale = {"row", *filter(_COMPUTED.fullmatch, ours)}
    columns = {name: column for name, column in table.items() if name not in stale}
    for name, column in columns.items():
        source = own.get(name, own.get(name.removeprefix(CORRECTED)))
        if source is not None and not matched.all():
            filled = np.where(matched, column.astype(object), source.astype(object))
            is_like_source = set(map(type, filled)) == {type(source[:1].tolist()[0])}
            columns[name] = np.array(filled.tolist()) if is_like_source and source.dtype != object else filled
    return columns
