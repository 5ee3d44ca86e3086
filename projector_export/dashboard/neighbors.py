"""One point: its true neighbours, those that each picture gives it, and its metadata."""

from typing import Any

from ..analysis.graph import scored_count
from ..core.text import display_text
from ..core.vectors import Array
from ..run.queries import nearest
from .scene import Scene, Side


def true_neighbors(scene: Scene, point: int) -> dict[str, Any]:
    """The point's true neighbours in each run. It is asked at every hover."""
    return {"point": point, "neighbors": [_true_page_points(side, point) for side in scene.sides]}


def details(scene: Scene, point: int) -> dict[str, Any]:
    labels = scene.run.label_names.values()
    metadata = [
        [name, display_text(column[point]) if name in labels else _rounded(column[point])]
        for name, column in (scene.run.metadata | scene.comparison_columns).items()
    ]
    answer = true_neighbors(scene, point)
    in_both = scene.comparison and scene.sides[1].own_point[point] >= 0
    sides = [
        _neighbor_lists(side, point, scene.projections, theirs if in_both else None)
        for side, theirs in zip(scene.sides, reversed(answer["neighbors"]), strict=True)
    ]
    return {**answer, "metadata": metadata, "sides": sides}


def _neighbor_lists(side: Side, point: int, projections: list[str], theirs: list[int] | None) -> dict[str, Any] | None:
    """A drawn neighbour agrees if it is a true one, and a true one if it is among `theirs`, the other run's."""
    own = side.own_point[point]
    if own < 0:
        return None
    true = _true_points(side, own)

    def describe(points: Array, reference: Array) -> list[dict[str, Any]]:
        return [
            {"point": int(side.page_point[p]), "row": int(side.run.rows[p]), "agrees": p in reference} for p in points
        ]

    drawn = [describe(nearest(side.run, own, len(true), name)[0], true) for name in projections]
    return {"true": describe(true, true if theirs is None else side.own_point[theirs]), "drawn": drawn}


def _true_page_points(side: Side, point: int) -> list[int]:
    own = side.own_point[point]
    return [] if own < 0 else [p for p in side.page_point[_true_points(side, own)].tolist() if p >= 0]


def _true_points(side: Side, own: int) -> Array:
    return nearest(side.run, own, scored_count(len(side.run.rows)))[0]


def _rounded(value: Any) -> str:
    return f"{value:.3g}" if getattr(value, "dtype", None) in ("f4", "f8") and value == value else display_text(value)
