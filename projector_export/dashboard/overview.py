"""All that the page needs for its first picture, and the names of what else it can ask for."""

from dataclasses import asdict

import numpy as np

from ..analysis.graph import scored_count
from ..analysis.layouts import leading_columns, title, turned_to
from ..core.ids import distinctness, is_id_name, is_text
from ..core.prose import choose_text_column
from ..core.text import FORMULA_START
from ..core.vectors import Array
from ..outputs.wording import projection_title, worded_scores
from ..run import series
from ..run.corrections import corrected_name
from ..run.run import Run
from .frames import Frame, frames_of_steps
from .neighbors import block_size
from .scene import Scene, Side, spread
from .sheets import sprites
from .wire import Answer

_SAMPLE = 200


def overview(scene: Scene) -> Answer:
    run, pair = scene.run, scene.comparison
    return {
        "versions": "+".join(side.run.version for side in scene.sides),
        "ownSize": len(run.rows),
        "size": scene.size,
        "extent": scene.extent,
        "totalRows": run.total_rows,
        "features": len(run.pca.mean),
        "metric": run.pca.metric,
        "neighbors": scored_count(len(run.rows)),
        "block": block_size(scene),
        "sides": [{"hasGraph": bool(side.run.graph)} for side in scene.sides],
        "projections": [_projection(scene, name) for name in scene.projections],
        "columns": list(scene.roles.items()),
        "idColumns": list(run.labels),
        "special": _special_columns(scene),
        "sprites": sprites(scene),
        "lists": [{"key": key, "title": r.title, "meaning": r.meaning} for key, r in scene.rankings.items()],
        "searchesByMeaning": run.pca.recipe.embedded == "texts" and not scene.in_advance,
        "formulaStart": FORMULA_START,
        "reference": scene.reference and {"name": run.measures["reference"]["name"], "size": len(scene.reference)},
        "pair": pair
        and {
            "items": len(pair.item_overlap),
            "overlap": pair.overlap,
            "neighbors": pair.neighbors,
            "matchedBy": pair.matched_by,
        },
    }


def _projection(scene: Scene, name: str) -> Answer:
    own = scene.run.projections[name]
    if known := scene.reference:
        field = f"layouts/{name}"
        behind = leading_columns(known["reduced"], own.shape[1]) if name == "pca" else field in known and known[field]
        own = own if behind is False else np.concatenate([own, behind])
    first = np.full((own.shape[1], scene.extent), np.nan, np.float32).T
    step = None if known else series.place(scene.run.path)
    of_series = step and frames_of_steps(scene.run, name).get(step.step)
    frame = of_series or Frame.around(own)
    first[: len(own)] = frame.holding(own)
    pictures = [first, *(_aligned(side, name, first) for side in scene.sides[1:])]
    views = [
        {
            "title": projection_title(side.run, name),
            "axes": list(picture.T.astype(np.float32, copy=False)),
            "scores": list(map(asdict, worded_scores(side.run, name))),
        }
        for side, picture in zip(scene.sides, pictures, strict=True)
    ]
    # The view is fitted around these as well as the points, so that it holds still from step to step.
    corner = [axis[:1] for axis in frame.holding(frame.high[None]).T] if of_series and name != "pca" else None
    return {"name": name, "title": title(name), "views": views, "corner": corner}


def _aligned(side: Side, name: str, target: Array) -> Array:
    """The side's picture, turned, mirrored, moved and scaled so that the shared items lie over `target`."""
    picture = side.run.projections[name]
    source = spread(Frame.around(picture).holding(picture), side.page_point, side.size, np.nan)
    shared = ~np.isnan(source[:, 0] + target[:, 0])
    # A flat picture stays in its plane even beside a solid one, or it might be seen edge on.
    goal = leading_columns(target[shared].astype(np.float64), source.shape[1])
    source -= source[shared].mean(axis=0)
    turn = np.linalg.lstsq(source[shared], turned_to(source[shared], goal))[0]
    # Equal spread, since the least-squares scale shrinks a picture the more it differs.
    scale = np.linalg.norm(goal - goal.mean(axis=0)) / (np.linalg.norm(source[shared]) or 1) or 1
    return scale * source @ turn + goal.mean(axis=0)


def _special_columns(scene: Scene) -> Answer:
    run = scene.run
    words = _telling_column(run)
    label, item_id = (run.label_names.get(name or "") for name in (run.class_column, run.id_column))
    captions = [label, words] if run.sprite else [words, label]
    return {
        "label": label,
        "id": item_id or "row",
        "key": item_id or words,
        "caption": next(filter(None, [*captions, *run.label_names.values()]), "row"),
        "color": run.color_column or next(iter(scene.groups["component"])),
        "suggestion": scene.derived_name("neighbors_label"),
        "group": scene.derived_name("duplicate_group"),
        "topics": scene.topics,
        "corrected": corrected_name(run),
    }


def _telling_column(run: Run) -> str | None:
    """The run's text. Failing that, of the texts that tell items apart, the one with most words. An id says least."""
    if text := run.pca.recipe.text_column or choose_text_column(run.labels):
        return run.label_names.get(text)

    def worth(name: str) -> tuple[bool, int]:
        sample = run.labels[name][:: -(-len(run.rows) // _SAMPLE)]
        return not is_id_name(name), sum(len(str(text)[:1000].split()) for text in sample)

    texts = [name for name, column in run.labels.items() if is_text(column) and distinctness(column) > 0.5]
    best = max(texts, key=worth, default=None)
    return None if best is None or (is_id_name(best) and run.class_column) else run.label_names[best]
