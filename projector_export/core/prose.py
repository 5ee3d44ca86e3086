"""Which columns hold running text, as opposed to classes, ids, names, paths and dates."""

import re

import numpy as np

from .columns import Columns
from .vectors import Array

_USUAL_NAMES = re.compile(
    r"(page_)?contents?|(texts?|sentences?|documents?|body|message|question|query|prompt|review|comment|caption|abstract)"
)
_SAMPLE_ROWS = 500
# Chinese, Japanese and Thai have no spaces, so a few characters count as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{2}|[\u0e00-\u0eff]{4}|(?<!\S)\W?[^\W\d_]\S*")


def prose_columns(columns: Columns) -> list[str]:
    """The likeliest first: one with a usual name, such as `text`, then the wordiest."""
    ranks = {}
    for name, column in columns.items():
        is_usual = bool(_USUAL_NAMES.fullmatch(name.strip().lower()))
        words, variety = _measure(column)
        # People's names and classes have up to three words, and classes repeat.
        if (words >= 1 and variety > 0.1) if is_usual else (words >= 4 and variety > 0.5):
            ranks[name] = is_usual, words
    return sorted(ranks, key=ranks.__getitem__, reverse=True)


def choose_text_column(labels: Columns) -> str | None:
    """The column that topics are named from, in a run whose vectors were given."""
    return next(iter(prose_columns(labels)), None)


def _measure(column: Array) -> tuple[float, float]:
    """The median number of words in a cell, and the share of the cells that differ."""
    if column.dtype != object or not len(column):
        return 0, 0
    sample = column[np.random.default_rng(0).choice(len(column), min(len(column), _SAMPLE_ROWS), replace=False)]
    # JSON has spaces and words too.
    texts = [cell for cell in sample if isinstance(cell, str) and cell.strip() and not cell.startswith(('{"', '["'))]
    if len(texts) < len(sample) / 4:
        return 0, 0
    return float(np.median([len(_WORD.findall(text[:2000])) for text in texts])), len(set(texts)) / len(texts)
