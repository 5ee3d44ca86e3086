"""One colour for each class, in the plots, the page and the stock Projector."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.classes import Classes
from ..core.text import MISSING, display_text
from ..core.vectors import Array

# The stock Projector's ten, in the order in which it deals them, then ten more. All show on white and near black.
_BASE = (
    *("#1f77b4", "#d62728", "#e377c2", "#17becf", "#2ca02c", "#8c564b", "#bcbd22", "#ff7f0e", "#9467bd", "#7f7f7f"),
    *("#93bdf5", "#f7c07a", "#92d68a", "#f59c94", "#c9adee", "#d1a98a", "#a8326e", "#12807a", "#7a8a1c", "#4a47b8"),
)
_TENTH = 9
RAMP = ("#5b3a9e", "#3b6fc4", "#1fa3a8", "#6cc24a", "#f2c012")
# For the classes past the legend's end, and for items without a label.
REST = "#c4c4c4"
LEGEND_CLASSES = 100


def _mixed(first: str, second: str) -> str:
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(0.6 * one + 0.4 * other) for one, other in channels).hex()


# Each round through the base colours mixes them with different partners.
CLASS_COLORS = tuple(
    _mixed(_BASE[index % len(_BASE)], _BASE[(index + 3 * (index // len(_BASE))) % len(_BASE)])
    for index in range(LEGEND_CLASSES)
)


@dataclass(frozen=True)
class Legend:
    """The named classes in their own order, each one's colour, and each item's entry.

    Items of no named class have the entry `len(values)`, which is called `rest` and is drawn in `REST`.
    """

    values: Array
    colors: list[str]
    codes: Array
    rest: str | None

    def names(self, most: int) -> list[str]:
        """Cut to `most` characters, but never so that two classes read the same."""
        whole = [display_text(whole_if_integer(value)) for value in self.values.tolist()]
        for shorten in (
            lambda text: display_text(text, most),
            lambda text: text if len(text) <= most else f"{text[: most // 3]}…{text[-(2 * most // 3) :]}",
        ):
            if len(set(names := list(map(shorten, whole)))) == len(names):
                return names
        return [f"{name} ({number})" for number, name in enumerate(names, 1)]


def class_legend(column: Array, most: int = LEGEND_CLASSES) -> Legend:
    """A legend of the `most` commonest classes. A class's colour does not depend on `most`."""
    classes = Classes.of(column)
    ranked = np.flatnonzero(classes.is_label)
    color_of = dict(zip(color_order(classes)[:LEGEND_CLASSES], _colors_for(len(ranked)), strict=False))
    values = classes.values.tolist()
    named = sorted(ranked[:most], key=lambda code: _sort_key(values[code]))
    entry = np.full(len(values), len(named))
    entry[named] = np.arange(len(named))
    others = len(ranked) - len(named)
    parts = [f"{others:,} other{'s' * (others > 1)}"] * bool(others) + [MISSING] * (len(ranked) < len(values))
    return Legend(
        classes.values[named], [color_of[code] for code in named], entry[classes.codes], ", ".join(parts) or None
    )


def color_order(classes: Classes) -> list[int]:
    """The codes of the classes that have a colour, in the order of the palette.

    Up to ten go by name, so that they keep their colours from run to run. Of more, the nine commonest come
    first, since the Projector can show those beside a grey rest. It puts counting numbers before all else.
    """
    values = classes.values[: LEGEND_CLASSES + 8].tolist()
    ranked = np.flatnonzero(classes.is_label)[:LEGEND_CLASSES].tolist()

    def key(code: int) -> tuple[bool, Any]:
        value = whole_if_integer(values[code])
        counting = str(value).isdecimal() and len(str(value)) < 10 and str(int(value)) == str(value)
        return not counting, _sort_key(int(value) if counting else value)

    first = _TENTH if len(ranked) > _TENTH + 1 else len(ranked)
    return sorted(ranked[:first], key=key) + sorted(ranked[first:], key=key)


def whole_if_integer(value: Any) -> Any:
    """The class 3.0 is the class 3."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def _colors_for(count: int) -> tuple[str, ...]:
    """The tenth colour is a dark grey. Among many classes it would pass for the rest, so it comes last."""
    if count <= _TENTH + 1:
        return CLASS_COLORS
    return (*CLASS_COLORS[:_TENTH], *CLASS_COLORS[_TENTH + 1 :], CLASS_COLORS[_TENTH])


def _sort_key(value: Any) -> tuple[bool, Any]:
    return (False, value) if isinstance(value, int | float) else (True, str(value))
