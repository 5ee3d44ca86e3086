"""All that the page needs for its first picture."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ..analysis.graph import scored_count
from ..analysis.layouts import leading_columns, title, turned_to
from ..core.classes import as_classes
from ..core.vectors import Array
from ..run.run import Run
from .scene import Scene, Side


def overview(scene: Scene) -> dict[str, Any]:
    run, pair = scene.run, scene.comparison
    return {
        "rows": run.rows,
        "totalRows": run.total_rows,
        "features": len(run.pca.mean),
        "metric": run.pca.metric,
        "neighbors": scored_count(len(run.rows)),
        "sides": [{"hasGraph": bool(s.run.graph), "labelAgreement": s.run.true_label_agreement} for s in scene.sides],
        "projections": [_projection(scene, name) for name in scene.projections],
        "columns": [*run.metadata, *scene.comparison_columns],
        "componentColumns": list(scene.component_columns),
        "labelColumns": [[shown, given] for given, shown in run.label_names.items()],
        "colorColumn": run.color_column,
        "captionColumn": _caption_column(run),
        "sprite": run.sprite and asdict(run.sprite),
        "lists": [[key, ranking.title] for key, ranking in scene.rankings.items()],
        "pair": pair and {"items": len(pair.item_overlap), "overlap": pair.overlap, "neighbors": pair.neighbors},
    }


def _projection(scene: Scene, name: str) -> dict[str, Any]:
    first = _normalised(scene.run.projections[name])
    pictures = [first, *(_aligned(side, name, first) for side in scene.sides[1:])]
    views = [
        {"axes": list(picture.T), "scores": side.run.scores.get(name, {})}
        for side, picture in zip(scene.sides, pictures, strict=True)
    ]
    return {"name": name, "title": title(name), "views": views}


def _normalised(coordinates: Array) -> Array:
    """Centred, with the longest axis from -1 to 1. The page's 32-bit numbers then suit any units."""
    coordinates = coordinates.astype(np.float64)
    low, high = coordinates.min(axis=0), coordinates.max(axis=0)
    return (coordinates - (low + high) / 2) / ((high - low).max() / 2 or 1)


def _aligned(side: Side, name: str, target: Array) -> Array:
    """The side's picture, turned, mirrored, moved and scaled to lie over `target`. NaN where it lacks the item."""
    shared = side.own_point >= 0
    source = _normalised(side.run.projections[name])[side.own_point[shared]]
    # A flat picture stays in its plane even beside a solid one, or it might be seen edge on.
    goal = leading_columns(target[shared], source.shape[1])
    centre = goal.mean(axis=0)
    turned = turned_to(source, goal)
    # Equal spread, since the least-squares scale shrinks a picture the more it differs.
    scale = np.linalg.norm(goal - centre) / (np.linalg.norm(turned) or 1) or 1
    aligned = np.full((len(target), source.shape[1]), np.nan)
    aligned[shared] = scale * turned + centre
    return aligned


def _caption_column(run: Run) -> str:
    """Text that tells items apart, such as words. Failing that, or under pictures, their class."""
    texts = (name for name, column in run.labels.items() if column.dtype == object and not as_classes(column))
    choices = [*([] if run.sprite else texts), run.class_column, *run.labels]
    return next((run.label_names[name] for name in choices if name is not None), "row")
