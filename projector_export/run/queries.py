"""Find a shown item by its row, its id or a label, and list its neighbours."""

from difflib import get_close_matches
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from ..analysis.graph import nearest_to
from ..core.columns import free_name, records
from ..core.errors import InputError
from ..core.ids import find_id
from ..core.items import Items
from ..core.messages import excerpt
from ..core.progress import log
from ..core.vectors import Array
from .search import nearest_to_vector
from .search import search as search

if TYPE_CHECKING:
    from .run import Run

_SUGGESTIONS = 5


def neighbors(run: "Run", asked: dict[str, Any], k: int, layout: str | None, known: bool) -> list[dict[str, Any]]:
    if len(asked) != 1:
        raise InputError("Give either a row or a label, an id, a query or a vector.")
    if not isinstance(k, Integral) or k < 1:
        raise InputError(f"-k is {k!r}. Give a whole number from 1.")
    ((kind, value),) = asked.items()
    if layout is None and run.graph is None:
        warn_of_reduced_neighbors(run)
    if kind in ("query", "vector"):
        if layout is not None or known:
            raise InputError(f"A {kind} is sought among the run's own items, in the original space. Ask only that.")
        points, distances = (search if kind == "query" else nearest_to_vector)(run, value, k)
    else:
        point = {"row": lambda run, row: find_row(run.rows, row), "label": _find_label, "id": _find_id}[kind](
            run, value
        )
        if known:
            return _known_neighbors(run, point, k)
        points, distances = nearest(run, point, min(k, len(run.rows) - 1), layout)
    return _listed(run.items, points, distances)


def _known_neighbors(run: "Run", point: int, k: int) -> list[dict[str, Any]]:
    if run.reference is None:
        raise InputError(f"{run.path} was not exported with --against, so it has no known items. Leave out --known.")
    points, distances = (run.items[f"known/{name}"][point] for name in ("indices", "distances"))
    if min(k, len(run.reference) - 1) > len(points):
        raise InputError(f"{run.path} stores {len(points)} known neighbours an item. Ask for no more.")
    return _listed(run.reference, points[:k], distances[:k])


def _listed(items: Items, points: Array, distances: Array) -> list[dict[str, Any]]:
    found = items.few(points)
    columns = {"row": found["row"], "distance": distances}
    for name, column in found.group("labels").items():
        columns[free_name(name, columns)] = column
    return records(columns)


def nearest(run: "Run", point: int, count: int, layout: str | None = None) -> tuple[Array, Array]:
    """A point's neighbours, as points, and their distances."""
    if layout is not None:
        return nearest_to(run.projection(layout), point, count)
    if run.graph is None:
        points, distances = nearest_to(run.embedding, point, count)
        return points, distances**2 / 2 if run.pca.metric == "cosine" else distances
    if count > run.graph.indices.shape[1]:
        raise InputError(
            f"{run.path} stores {run.graph.indices.shape[1]} neighbours a point. "
            f"Ask for no more, or export it again with --neighbors {count}."
        )
    return run.graph.indices[point, :count], run.graph.distances[point, :count]


def warn_of_reduced_neighbors(run: "Run") -> None:
    log.warning(
        "%s was made with --layouts none, so its neighbours come from the reduced vectors (%d components), "
        "not the original ones.",
        run.path,
        run.embedding.shape[1],
    )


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


def _find_id(run: "Run", wanted: object) -> int:
    if (point := find_id(run.ids, wanted)) < 0:
        where = f"in column {run.id_column}" if run.id_column else "the rows"
        sample = f" It shows {len(run.ids):,} of the {run.total_rows:,} items." * (len(run.ids) < run.total_rows)
        raise InputError(
            f"No shown item has the id {excerpt(wanted)}. The ids are {where}, such as {excerpt(run.ids[0])}.{sample}"
        )
    return point


def _find_label(run: "Run", label: object) -> int:
    """The first point with exactly this label, in the first column that has it."""
    labels, rows = run.labels, run.rows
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
