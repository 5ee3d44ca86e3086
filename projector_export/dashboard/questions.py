"""What the page can ask of a scene, whichever host carries the question. Each question takes one key."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..core.classes import Classes
from ..core.errors import InputError
from ..core.text import display_text
from ..run import corrections, queries
from ..run.review import confused_pairs
from . import columns, neighbors, sheets, timeline
from .components import describe_components
from .overview import overview
from .scene import Scene
from .standings import standings
from .wire import Answer

_HITS = 100
_LISTED_PAIRS = 200
# As static/corrections.js numbers them.
_ACTIONS = (None, "relabel", "confirm", "drop")


def answer(scene: Scene, question: str, key: str, change: dict[str, Any], obstacle: str | None = None) -> Answer:
    """`change` is what the page sends along. `obstacle` is why the host may save nothing, if it may not."""
    if question == "corrections":
        return _corrections(scene, change.get("revision"), obstacle)
    if question == "correct":
        if obstacle:
            raise InputError(obstacle)
        return _correct(scene, change)
    if question not in _QUESTIONS:
        raise InputError(f"The run {scene.run.name} has no {question!r}.")
    return _QUESTIONS[question](scene, key)


def every_question(scene: Scene) -> Iterator[tuple[str, str]]:
    """With its key: all that a page which has nobody to ask must carry."""
    yield from ((question, "") for question in ("overview", "corrections", "confusions", "components", "scoreboard"))
    yield from (("column", name) for name in scene.roles)
    yield from (("list", key) for key in scene.rankings)
    if size := neighbors.block_size(scene):
        yield from (("neighbors", str(block)) for block in range(-(-scene.size // size)))
    yield from (("sheet", key) for key in sheets.sheet_keys(scene))


def for_the_page(message: str, names: dict[str, str]) -> str:
    """An error in the page's own words: runs by their names, and controls in place of options."""
    for path in sorted(names, key=len, reverse=True):
        message = message.replace(path, names[path])
    message = re.sub(r"pass --id-column ([^.]+)", r"choose \1 under Match by", message)
    message = re.sub(r"(?:with |for )?--id-column", "under Match by", message)
    return message.replace("with the same --seed", "with the same seed").replace(
        "with --layouts none", "without layouts"
    )


def _list(scene: Scene, key: str) -> Answer:
    """Each column of evidence is the name of one that the scene has, or is given whole."""
    if not (ranking := scene.rankings.get(key)):
        raise InputError(f"The run {scene.run.name} has no list {key!r}.")
    evidence = [
        name if name in scene.roles else columns.described(name, columns.joined([cells], scene.extent))
        for name, cells in ranking.columns.items()
    ]
    return {"points": ranking.points, "columns": evidence}


def _confusions(scene: Scene, _: str) -> Answer:
    run, pairs = scene.run, confused_pairs(scene.run)[:_LISTED_PAIRS]
    if not pairs:
        return {"pairs": []}
    doubted = scene.rankings["mislabelled"].points
    given, suggested = (
        Classes.of(c[doubted]) for c in (run.labels[run.class_column or ""], run.derived["neighbors_label"])
    )

    def having(classes: Classes, value: object) -> Any:
        return classes.codes == list(map(columns.text_of, classes.values.tolist())).index(columns.text_of(value))

    return {
        "pairs": [
            {
                "names": [display_text(columns.text_of(pair[role])) for role in ("label", "suggested")],
                "points": doubted[having(given, pair["label"]) & having(suggested, pair["suggested"])],
            }
            for pair in pairs
        ]
    }


def _meaning(scene: Scene, text: str) -> Answer:
    """The page asks without a text, too, in order to have the model loaded."""
    points, distances = queries.search(scene.run, text or "ready", min(_HITS, len(scene.run.rows)))
    return {"points": points, "distances": distances}


def _corrections(scene: Scene, known_revision: str | None, obstacle: str | None) -> Answer:
    run = scene.run
    state = {"revision": corrections.revision(run) or "none", "obstacle": obstacle or corrections.obstacle(run)}
    if state["revision"] == known_revision:
        return state
    made = corrections.read(run)
    points = np.flatnonzero(made.actions.astype(bool))
    actions, labels = made.actions[points].tolist(), made.labels[points].tolist()
    return state | {
        "points": points,
        "actions": list(map(_ACTIONS.index, actions)),
        "labels": [
            columns.text_of(label) if a == "relabel" else None for a, label in zip(actions, labels, strict=True)
        ],
        "unplaced": made.unplaced,
    }


def _correct(scene: Scene, change: dict[str, Any]) -> Answer:
    if turn := {"undo": corrections.undo, "redo": corrections.redo}.get(action := str(change.get("action"))):
        turn(scene.run, str(change.get("edit")))
        return {"edit": change["edit"]}
    return {"edit": corrections.record(scene.run, change.get("points", []), action, change.get("label"))}


_QUESTIONS: dict[str, Callable[[Scene, str], Answer]] = {
    "overview": lambda scene, _: overview(scene),
    "column": columns.column,
    "list": _list,
    "neighbors": neighbors.neighbors,
    "sheet": sheets.sheet,
    "confusions": _confusions,
    "components": lambda scene, _: describe_components(scene),
    "meaning": _meaning,
    "scoreboard": standings,
    "steps": timeline.steps,
    "trail": timeline.trail,
}
