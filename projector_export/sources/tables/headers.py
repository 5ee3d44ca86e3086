"""Whether the first row of a text table names its columns."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...core.errors import InputError
from ...core.messages import excerpt
from .cells import MISSING, is_list_text, is_number
from .names import is_usual_name

Row = list[str]

_JUDGED_ROWS = 40
_YEARS = range(1700, 2200)


def is_header(first: Row, body: Sequence[Row], path: Path, option: str) -> bool:
    """Whether anything shows that `first` names the columns of `body`. Where it is in doubt, this asks."""
    if not body:
        return not any(map(is_number, first))
    pairs = list(zip(first, zip(*body, strict=True), strict=True))
    numbered = [(cell, column) for cell, column in pairs if is_number(cell)]
    numbers = [cell for cell, _ in numbered]
    is_axis = _is_axis(numbered)
    if is_axis or _is_default_numbering(numbers, first, body):
        return True
    words = (
        cell
        for cell, column in pairs
        if (is_usual_name(cell) and cell not in column)
        or (cell not in MISSING and not _is_value(cell) and _are_values(column))
    )
    word = next(words, None)
    if word is None and not numbers and _heads_prose(pairs):
        return True
    # `name,0.5,1.5` heads a table of spectra, or starts one of word vectors.
    if word is not None and any(not cell.isdigit() for cell in numbers):
        doubt = f"has {excerpt(word)}, which looks like a column's name, but also numbers"
    elif word is None and is_axis is None:
        doubt = f"holds numbers that are unlike those below it ({excerpt(', '.join(numbers))})"
    else:
        return word is not None
    raise InputError(f"The first row of {path} {doubt}. Say whether it is a header with {option} yes or {option} no.")


def _heads_prose(pairs: list[tuple[str, tuple[str, ...]]]) -> bool:
    """Short names that never recur, one of them above sentences."""
    if any(len(cell.split()) > 2 or cell in column for cell, column in pairs):
        return False
    return any(np.median([len(text.split()) for text in column]) >= 4 * len(cell.split()) > 0 for cell, column in pairs)


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_list_text(cell)


def _are_values(column: Sequence[str]) -> bool:
    cells = [cell for cell in column[:_JUDGED_ROWS] if cell not in MISSING]
    return sum(map(_is_value, cells)) > 0.8 * len(cells)


def _is_default_numbering(numbers: Row, first: Row, body: Sequence[Row]) -> bool:
    """pandas heads unnamed columns 0, 1, 2, ..., and its index with a blank."""
    if not numbers or numbers != [str(position) for position in range(len(numbers))]:
        return False
    if len(numbers) == 1:
        return first == ["", "0"]
    has_fractions = any(is_number(cell) and not cell.lstrip("-").isdigit() for row in body[:5] for cell in row)
    return has_fractions or not first[0] or len(numbers) >= 8


def _is_axis(numbered: list[tuple[str, tuple[str, ...]]]) -> bool | None:
    """Whether the first row's numbers are years, wavelengths or the like. None if they only might be."""
    if len(numbered) < 2:
        return False
    top = np.array([_number(cell) for cell, _ in numbered])
    steps, is_whole = np.diff(top), all(cell.isdigit() for cell, _ in numbered)
    is_ordered = bool(np.all(steps > 0) or np.all(steps < 0))
    if not (is_ordered or is_whole):
        return False
    below = np.array([[_number(cell) for cell in column[:_JUDGED_ROWS]] for _, column in numbered]).T
    is_even = len(top) > 2 and is_ordered and np.ptp(steps) <= 0.05 * np.abs(steps).min()
    are_even = np.ptp(np.diff(below), axis=1) <= 0.05 * np.abs(np.diff(below)).min(axis=1)
    is_unlike_in_order = np.mean(np.all(np.diff(below) * steps[0] > 0, axis=1)) < 0.2
    are_fractions = np.mean(below % 1 > 0) > 0.8 and len(below) >= 5
    if is_ordered and is_whole and all(year in _YEARS for year in top.astype(int).tolist()):
        return True if np.isin(below, _YEARS).mean() < 0.5 else None if is_even and not are_even.any() else False
    if is_even and not are_even.any() and (len(top) >= 6 or (is_whole and are_fractions)):
        return True
    is_odd = (is_ordered and len(top) >= 10 and is_unlike_in_order and len(below) >= 5) or (
        is_whole and are_fractions and len(set(top)) == len(top) >= 4
    )
    return None if is_odd else False


def _number(cell: str) -> float:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return np.nan
    return number if abs(number) < 1e15 else np.nan
