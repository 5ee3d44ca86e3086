"""A column for the page: numbers that measure something, or values that name something. static/columns.js reads it."""

from typing import Any

import numpy as np

from ..core.classes import Classes, as_classes
from ..core.columns import objects
from ..core.vectors import Array
from ..outputs.palette import LEGEND_CLASSES, RAMP, REST, class_legend, whole_if_integer
from .scene import Scene
from .wire import Answer

_RANGES = 10
# Labels with more distinct numbers than this measure something.
_MOST_NUMBERED_CLASSES = 20
_EXACT_BELOW = 2**53
_SAMPLE = 100_000
# A browser's longest string has about 500 million characters, and JSON is longer than its text.
_COLUMN_CHARACTERS = 150_000_000


def column(scene: Scene, name: str) -> Answer:
    cells = joined(scene.pieces(name), scene.extent)
    is_label = scene.roles[name] in ("label", "known")
    classes = scene.run.label_names.get(scene.run.class_column or "")
    if name == scene.derived_name("neighbors_label") and classes:
        # A suggested class has the colour of the class.
        return _values(name, cells, joined(scene.pieces(classes), scene.extent))
    if name == scene.derived_name("label_disagreement"):
        # Nearly all of these chances are next to nothing, and colours by rank would be spent on those.
        return _numbers(name, cells, np.arange(_RANGES) / _RANGES)
    return described(name, cells, is_label, is_class=name in (classes, scene.derived_name("cluster")))


def described(name: str, cells: Array, is_label: bool = False, is_class: bool = False) -> Answer:
    numbers = None if is_class else _as_numbers(cells)
    if numbers is None or (is_label and _are_few_classes(numbers)):
        return _values(name, cells, cells)
    return _numbers(name, numbers) | {"given": is_label}


def joined(pieces: list[Array], size: int) -> Array:
    """The pieces end to end, then missing cells up to `size`."""
    if lacking := size - sum(map(len, pieces)):
        pieces = [
            *pieces,
            np.full(lacking, np.nan, pieces[0].dtype) if pieces[0].dtype.kind == "f" else objects([None] * lacking),
        ]
    if len({piece.dtype for piece in pieces}) > 1:
        pieces = [piece.astype(object) for piece in pieces]
    return np.concatenate(pieces) if len(pieces) > 1 else pieces[0]


def text_of(value: Any) -> str | None:
    if type(value) is str:
        return value
    return None if value is None or value != value else str(whole_if_integer(value))


def _as_numbers(cells: Array) -> Array | None:
    """With NaN for a blank. None unless each is a number that the page can hold exactly."""
    if cells.dtype == object:
        if not all(type(cell) in (int, float) or cell is None or cell == "" for cell in cells):
            return None
        if any(type(cell) is int and abs(cell) >= _EXACT_BELOW for cell in cells) or not any(cells):
            return None
        return np.where(cells == "", np.array(None), cells).astype(np.float64)
    if cells.dtype.kind in "iu" and max(int(cells.max()), -int(cells.min())) < _EXACT_BELOW:
        return cells
    return cells if cells.dtype.kind == "f" else None


def _are_few_classes(numbers: Array) -> bool:
    if len(np.unique(numbers[:1000])) > _MOST_NUMBERED_CLASSES:
        return False
    classes = as_classes(numbers)
    return classes is not None and len(classes.values) <= _MOST_NUMBERED_CLASSES


def _numbers(name: str, numbers: Array, colored_like: Array | None = None) -> Answer:
    """Each colour covers equally many distinct values, so that neither outliers nor ties use the colours up."""
    finite = numbers[np.isfinite(numbers)]
    finite = finite if len(finite) else np.zeros(1)
    distinct = np.unique(finite[:: -(-len(finite) // _SAMPLE)])
    model = distinct if colored_like is None else colored_like
    ranges = np.array_split(model, min(_RANGES, len(model)))
    stops = np.array(list(map(_channels, RAMP)))
    places = np.linspace(0, len(RAMP) - 1, len(ranges))
    ramp = np.column_stack([np.interp(places, np.arange(len(RAMP)), channel) for channel in stops.T])
    return {
        "name": name,
        "numbers": numbers,
        "least": float(finite.min()),
        "most": float(finite.max()),
        "whole": bool(np.array_equal(distinct, distinct.round())),
        "edges": [float(part[0]) for part in ranges[1:]],
        "colors": [*ramp.round().astype(int).tolist(), _channels(REST)],
    }


def _values(name: str, cells: Array, colored_like: Array) -> Answer:
    """The values that the legend names come first, in its order."""
    classes = Classes.of(cells)
    model = classes if colored_like is cells else Classes.of(colored_like)
    # Only the commonest can have a colour, and a million texts would take the legend seconds.
    is_cut = len(model.values) > 2 * LEGEND_CLASSES
    legend = class_legend(colored_like[model.codes < 2 * LEGEND_CLASSES])
    places = {text: place for place, text in enumerate(map(text_of, legend.values.tolist()))}
    colors = [*(legend.colors[place] for place in places.values()), REST]
    places = {text: place for place, text in enumerate(places)}
    values = classes.values.tolist()
    kinds = set(map(type, values)) - {type(None)}
    texts = values if kinds == {str} else map(text_of, values)
    codes = np.array([places.setdefault(text, len(places)) for text in texts])
    others = len(places) - len(colors) + 1
    fitting, cut = _within_budget(list(places))
    return {
        "name": name,
        "values": fitting,
        "cut": cut,
        "codes": codes[classes.codes],
        "numeric": bool(kinds) and kinds <= {int, float},
        "colors": list(map(_channels, colors)),
        "rest": others and (f"{others:,} others" if is_cut else legend.rest or "others"),
    }


def _within_budget(texts: list[str | None]) -> tuple[list[str | None], int | None]:
    """The texts, and the length that the longer ones were cut to, if a browser could not hold them all."""
    if sum(map(len, filter(None, texts))) <= _COLUMN_CHARACTERS:
        return texts, None
    lengths = np.sort([len(text or "") for text in texts])
    # The total, were all cut to each of these lengths.
    totals = lengths.cumsum() + lengths * np.arange(len(lengths))[::-1]
    first = np.argmax(totals > _COLUMN_CHARACTERS)
    most = int(_COLUMN_CHARACTERS - lengths[:first].sum()) // int(len(lengths) - first)
    return [text if text is None or len(text) <= most else text[:most] + "…" for text in texts], most


def _channels(color: str) -> list[int]:
    return list(bytes.fromhex(color[1:]))
