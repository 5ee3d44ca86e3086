"""Dropping bad rows from the vectors, labels and thumbnails together."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..core.dataset import Dataset, Thumbnails
from ..core.errors import InputError
from ..core.messages import listed
from ..core.progress import log
from ..core.vectors import Rows
from .columns import label_column
from .images.files import FileThumbnails
from .images.folder import UNREADABLE


def without_bad_rows(dataset: Dataset, *, search: bool) -> Dataset:
    """Drop the rows that are known to be unusable, and with `search` any other bad ones."""
    causes = dict(dataset.unusable)
    if search:
        causes["whose vectors are ragged, missing or not finite"] = dataset.vectors.bad_rows()
        # A model has decoded them all already.
        if isinstance(dataset.thumbnails, FileThumbnails) and dataset.recipe.embedded != "pictures":
            causes[UNREADABLE] = np.union1d(causes.get(UNREADABLE, []), dataset.thumbnails.bad_rows()).astype(np.intp)
    dropped = np.unique(np.concatenate([dataset.dropped_rows, *causes.values()])).astype(np.intp)
    if not len(dropped):
        return dataset
    kept = np.delete(np.arange(dataset.vectors.shape[0]), dropped)
    if not len(kept):
        cause = next(cause for cause, rows in causes.items() if len(rows))
        raise InputError(f"No rows are left after dropping those {cause}. Check the source and its options.")
    for cause, rows in causes.items():
        if len(rows):
            count = f"{len(rows):,} of the {dataset.vectors.shape[0]:,}"
            log.warning("Left out %s rows, those %s: row %s, counting from 0.", count, cause, listed(rows.tolist(), 20))
    return replace(
        dataset,
        vectors=dataset.vectors.take(kept),
        # A column of numbers is plain numbers again once the gaps that ragged rows left are gone.
        labels={name: label_column(column[kept]) for name, column in dataset.labels.items()},
        thumbnails=None if dataset.thumbnails is None else _KeptThumbnails(dataset.thumbnails, kept),
        dropped_rows=dropped,
    )


@dataclass(frozen=True)
class _KeptThumbnails:
    source: Thumbnails
    kept: Rows

    def render(self, rows: Rows, max_side: int) -> NDArray[np.uint8]:
        return self.source.render(self.kept[rows], max_side)
