"""A metadata column as a legend, as captions, and as something to search."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from ..core.classes import Classes, as_classes
from ..core.text import MISSING, display_text
from ..core.vectors import Array
from ..run.run import Run
from .scene import Scene

_LEGEND_CLASSES = 100
_LEGEND_RANGES = 10
_CAPTION_CHARACTERS = 80


def legend(scene: Scene, name: str) -> dict[str, Any]:
    """The legend's entries and each point's entry. `rest` names a last one, for points that fit no other."""
    column = scene.column(name)
    classes = Classes.of(column) if column.dtype.kind not in "iuf" else _numbered_classes(scene.run, column)
    return _class_legend(classes) if classes else _range_legend(column)


def captions(scene: Scene, name: str) -> dict[str, Any]:
    classes = Classes.of(scene.column(name))
    return {"texts": list(map(caption, classes.values)), "codes": classes.codes}


def caption(value: object) -> str:
    return display_text(value, _CAPTION_CHARACTERS)


def search(scene: Scene, text: str) -> dict[str, Any]:
    """The points with a label that holds the text, shortest label first. Numbers must match in full."""
    if row := re.fullmatch(r"row (\d{1,18})", text.strip()):
        return {"points": np.flatnonzero(scene.run.rows == int(row[1]))}
    wanted = text.casefold()
    lengths = np.full(len(scene.run.rows), np.inf)
    for labels, codes, numeric in _searchable(scene.run):
        found = [len(label) if (wanted == label if numeric else wanted in label) else np.inf for label in labels]
        lengths = np.minimum(lengths, np.array(found)[codes])
    return {"points": np.argsort(lengths, kind="stable")[: np.isfinite(lengths).sum()]}


@lru_cache(1)
def _searchable(run: Run) -> list[tuple[list[str], Array, bool]]:
    return [
        ([display_text(value).casefold() for value in classes.values], classes.codes, classes.values.dtype != object)
        for classes in map(Classes.of, run.labels.values())
    ]


def _numbered_classes(run: Run, column: Array) -> Classes | None:
    """The classes of a column of numbers, unless the numbers measure something."""
    known = [run.labels.get(run.class_column or ""), *map(run.derived.get, ("cluster", "neighbors_label"))]
    if any(column is other for other in known):
        return Classes.of(column)
    classes = as_classes(column)
    return classes if classes and len(classes.values) <= 2 * _LEGEND_RANGES else None


def _class_legend(classes: Classes) -> dict[str, Any]:
    """The commonest classes, in their own order, so that a class keeps its colour from run to run."""
    named = classes.values[:_LEGEND_CLASSES]
    order = np.argsort(named.astype(str) if named.dtype == object else named, kind="stable")
    others = len(classes.values) - len(named)
    entry_of_class = np.pad(np.argsort(order), (0, others), constant_values=len(named))
    rest = f"{others:,} others" if others else None
    return {"entries": list(map(caption, named[order])), "codes": entry_of_class[classes.codes], "rest": rest}


def _range_legend(column: Array) -> dict[str, Any]:
    """Ranges with equally many distinct values, so that neither outliers nor ties use up the colours."""
    known = column == column
    values, ranks = np.unique(column[known], return_inverse=True)
    ranges = np.array_split(values, min(_LEGEND_RANGES, len(values))) if len(values) else []
    codes = np.full(len(column), len(ranges))
    codes[known] = np.repeat(np.arange(len(ranges)), [len(part) for part in ranges])[ranks]
    entries = _range_names([(part[0], part[-1]) for part in ranges])
    return {"entries": entries, "codes": codes, "rest": None if known.all() else MISSING, "ordered": True}


def _range_names(ranges: list[tuple[Any, Any]]) -> list[str]:
    """With as few digits as tell the ranges apart."""
    digits = next((d for d in range(3, 17) if len({f"{low:.{d}g}" for low, _ in ranges}) == len(ranges)), 17)

    def number(value: Any) -> str:
        return f"{int(value):,}" if value.is_integer() and abs(value) < 1e19 else f"{value:.{digits}g}"

    return [number(low) if low == high else f"{number(low)} to {number(high)}" for low, high in ranges]
