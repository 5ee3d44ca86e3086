"""The columns that the Projector gets: the run's metadata, and stand-ins for those that it cannot colour."""

import numpy as np

from ...core.classes import Classes, as_classes
from ...core.columns import Columns, free_name
from ...core.vectors import Array
from ...run.run import Run
from .limits import COLORS, MAX_COLORED_VALUES


def projector_columns(run: Run) -> tuple[Columns, str | None]:
    """The columns, and the one to colour by at first."""
    columns, color = dict(run.metadata), run.color_column
    for name, column in run.labels.items():
        classes = Classes.of(column) if name == run.class_column else as_classes(column)
        if classes and len(classes.values) > MAX_COLORED_VALUES:
            title, stand_in = _commonest(name, column, classes)
            columns[title := free_name(title, columns)] = stand_in
            color = title if name == run.class_column else color
    return columns, color


def _commonest(name: str, column: Array, classes: Classes) -> tuple[str, Array]:
    common = classes.codes < COLORS - 1
    # Beside numbers it stays a number: the Projector labels points by the first column of text.
    if column.dtype.kind in "iuf" and column.min() >= 0 and column.max() < 2**53:
        return f"{name} (top {COLORS - 1}, else -1)", np.where(common, column.astype(int), -1)
    return f"{name} (top {COLORS - 1})", np.where(common, column.astype(object), "(other)")
