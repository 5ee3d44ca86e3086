"""Find a shown point by its row or its label."""

from difflib import get_close_matches
from numbers import Integral

import numpy as np

from ..dataset import Columns
from ..errors import InputError
from ..progress import log
from ..vectors import Array

_SUGGESTIONS = 5


def find_row(rows: Array, row: int) -> int:
    if not isinstance(row, Integral):
        raise InputError(f"The row is {row!r}. Give a whole number, or look it up as a label.")
    if not rows[0] <= row <= rows[-1]:
        raise InputError(f"Row {row} is not in this run. Its rows go from {rows[0]} to {rows[-1]}.")
    point = int(np.searchsorted(rows, row))
    if rows[point] != row:
        raise InputError(
            f"Row {row} is not among the {len(rows):,} shown points. "
            f"The closest rows shown are {rows[point - 1]} and {rows[point]}."
        )
    return point


def find_label(labels: Columns, rows: Array, label: object) -> int:
    """The first point with exactly this label, in the first column that has it."""
    if not labels:
        raise InputError("This run has no labels. Ask by --row, or export it again with --labels.")
    wanted = str(label)
    known: dict[str, None] = {}
    for column in labels.values():
        texts = list(map(str, column.tolist()))
        if matches := texts.count(wanted):
            point = texts.index(wanted)
            if matches > 1:
                log.warning("%d points have the label %r; this is the first, row %d.", matches, wanted, rows[point])
            return point
        known.update(dict.fromkeys(texts))
    similar = _similar(wanted, list(known))
    remedy = f"Did you mean {', '.join(map(repr, similar))}?" if similar else "Check the spelling, or ask by --row."
    raise InputError(f"No shown point has the label {wanted!r}. {remedy}")


def _similar(wanted: str, known: list[str]) -> list[str]:
    folded = wanted.strip().casefold()
    containing = sorted((text for text in known if folded in text.casefold()), key=len)[: _SUGGESTIONS - 2]
    # difflib is slow, so it sees only labels of about the right length.
    slack = 2 + len(wanted) // 10
    misspelt = get_close_matches(wanted, [text for text in known if abs(len(text) - len(wanted)) <= slack], cutoff=0.7)
    return list(dict.fromkeys(containing + misspelt))[:_SUGGESTIONS]
