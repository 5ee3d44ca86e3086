"""The columns that the Projector gets: the run's metadata, and stand-ins for those that it cannot colour."""

import math

import numpy as np

from ...core.classes import Classes, as_classes
from ...core.columns import Columns, free_name, objects
from ...core.vectors import Array
from ...run import series
from ...run.run import Run
from ..palette import color_order
from .limits import COLORS, MAX_COLORED_VALUES

# The last colour, a grey, is left for the rest.
_PAGE = COLORS - 1
# Bytes an item, past which the labels outweigh the derived columns.
_LONG_LABELS = 64


def projector_columns(run: Run) -> tuple[Columns, str | None]:
    """The columns, and the one to colour by at first."""
    columns, color = dict(run.metadata), run.color_column
    labels = set(run.label_names.values())
    label_bytes = run.items.table.select([f"labels/{name}" for name in run.labels]).nbytes
    if series.place(run.path) and label_bytes > _LONG_LABELS * len(run.items):
        # Without the columns that change from step to step, the steps can share one file.
        columns = {name: columns[name] for name in (*run.label_names.values(), "row")}
        color = color if color in columns else None
    for name, column in list(columns.items()):
        is_main = name == run.color_column or any(column is run.derived.get(ours) for ours in ("cluster", "topic"))
        classes = Classes.of(column) if is_main else as_classes(column) if name in labels else None
        stand_ins = _class_stand_ins(name, column, classes, is_main) if classes else {}
        if not is_main:
            stand_ins |= _filled(name, column)
        for number, (title, stand_in) in enumerate(stand_ins.items()):
            columns[title := free_name(title, columns)] = stand_in
            color = title if name == run.color_column and not number else color
    return columns, color


def _class_stand_ins(name: str, column: Array, classes: Classes, is_main: bool) -> Columns:
    """Columns of nine classes each, in which no two share a colour."""
    if len(classes.values) <= (COLORS if is_main else MAX_COLORED_VALUES):
        return {}
    order = color_order(classes)
    pages = {f"top {_PAGE}": order[:_PAGE]}
    if len(classes.values) <= MAX_COLORED_VALUES:
        count = math.ceil(len(order) / _PAGE)
        pages = {f"part {n + 1} of {count}": order[n * _PAGE : (n + 1) * _PAGE] for n in range(count)}
    # Beside numbers it stays a number: the Projector labels points by the first column of text.
    if column.dtype.kind in "iuf" and all(0 <= value < 2**53 for value in classes.values[order].tolist()):
        kept = column if column.dtype.kind == "f" else column.astype(np.int64)
        return {f"{name} ({t}, else -1)": np.where(np.isin(classes.codes, p), kept, -1) for t, p in pages.items()}
    values = objects(column.tolist())
    return {f"{name} ({t})": np.where(np.isin(classes.codes, p), values, "(other)") for t, p in pages.items()}


def _filled(name: str, column: Array) -> Columns:
    """One cell that is no number makes a column text, which gets no gradient. So put those below the lowest."""
    if column.dtype == object:
        if not all(value is None or type(value) in (int, float) for value in column):
            return {}
        column = np.array([np.nan if value is None or abs(value) > 1e300 else value for value in column], float)
    if column.dtype.kind != "f" or (known := np.isfinite(column)).all():
        return {}
    values = np.unique(column[known]).astype(float)
    if len(values) < MAX_COLORED_VALUES:
        return {}
    gap = (values[-1] - values[0]) / 4
    filler = round(values[0] - gap, -math.floor(math.log10(gap)))
    return {f"{name} (missing as {filler:g})": np.where(known, column, filler)}
