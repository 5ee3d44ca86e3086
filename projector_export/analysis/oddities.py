"""What a user should know about the neighbours before trusting them."""

from typing import Any

import numpy as np

from ..core.messages import listed
from ..core.progress import log
from ..core.vectors import Rows
from .search import Found

# A row is odd if it lies this many times further from the middle than nine in ten do.
_FAR = 100
_GOOD_RECALL = 0.9
_NAMED = 100


def report_oddities(found: Found, rows: Rows) -> dict[str, Any]:
    """Warn of them, and return them for the run's measures."""
    zero_rows = rows[found.copies.zero_rows].tolist()
    if zero_rows:
        log.warning(
            "%s all zeros, with no direction for the cosine metric: %s. They are nobody's neighbours, "
            "count in no score, and lie apart in the layouts.",
            "1 row is" if len(zero_rows) == 1 else f"{len(zero_rows):,} rows are",
            listed(zero_rows),
        )
    squares = found.space.squares.astype(np.float64)
    usual = np.quantile(squares, 0.9, method="lower")
    far = np.flatnonzero(squares > _FAR**2 * (usual or np.inf))
    far_rows = rows[np.isin(found.copies.distinct, far)].tolist()
    if far_rows:
        log.warning(
            "%s %s (counting from 0) %s up to %.3g times further out than the rest, and will rule the PCA. "
            "Look there for a stray value. The other rows' neighbours are not affected.",
            "Row" if len(far_rows) == 1 else "Rows",
            listed(far_rows),
            "lies" if len(far_rows) == 1 else "lie",
            np.sqrt(squares.max() / usual),
        )
    if found.recall < _GOOD_RECALL:
        log.warning(
            "These vectors have too little structure for a quick search: it found %.0f%% of the true neighbours, "
            "and near ones for the rest. The scores are measured against those. With a smaller --max-points it "
            "finds more.",
            100 * found.recall,
        )
    return {"graph_recall": found.recall, "zero_rows": len(zero_rows), "far_rows": far_rows[:_NAMED]}
