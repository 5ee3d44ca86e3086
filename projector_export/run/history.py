"""Each item of a run through the steps of its series: where it was drawn, and when it was learnt."""

from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from ..analysis.votes import voted_right
from ..core.classes import Classes
from ..core.columns import Columns
from ..core.errors import InputError
from ..core.vectors import Array
from . import folder, series
from .overlap import join_runs
from .run import Run
from .store import load


@dataclass(frozen=True, eq=False)
class _Snapshot:
    """One step, with an entry for each point of the run that asked. NaN stands for an item that it lacks."""

    projections: Columns
    # 1 where the neighbours give the item its label, and 0 where they do not.
    right: Array


_SNAPSHOTS: "WeakKeyDictionary[Run, dict[tuple[int, str | None], _Snapshot | None]]" = WeakKeyDictionary()


def trail(run: Run, point: int, projection: str) -> tuple[list[int], Array]:
    """The steps, and the item's coordinates in each."""
    snapshots, width = _snapshots(run), run.projection(projection).shape[1]
    places = np.full((len(snapshots), width), np.nan, np.float32)
    for place, snapshot in zip(places, snapshots.values(), strict=True):
        if (picture := snapshot.projections.get(projection)) is not None and picture.shape[1] == width:
            place[:] = picture[point]
    return list(snapshots), places


def learning(run: Run) -> Columns:
    """For each point, over the whole series:

    `learnt_at`, the step from which its neighbours always give it its label, or NaN if at last they do not;
    `times_forgotten`, how often they stopped doing so; and `steps_wrong`, at how many steps they did not.
    """
    learnt_at = np.full(len(run.rows), np.nan)
    forgotten, wrong = np.zeros((2, len(run.rows)), np.int32)
    for step, snapshot in _snapshots(run).items():
        is_wrong, was_right = snapshot.right == 0, ~np.isnan(learnt_at)
        forgotten += is_wrong & was_right
        wrong += is_wrong
        learnt_at[is_wrong] = np.nan
        learnt_at[(snapshot.right == 1) & ~was_right] = step
    return {"learnt_at": learnt_at, "times_forgotten": forgotten, "steps_wrong": wrong}


def _snapshots(run: Run) -> dict[int, _Snapshot]:
    """Only a step that is new, or was exported again, is read."""
    known, now = _SNAPSHOTS.get(run, {}), {}
    for step, path in series.members(run.path).items():
        key = step, folder.current_version(path)
        now[key] = known[key] if key in known else _snapshot(run, path)
    _SNAPSHOTS[run] = now
    return {step: snapshot for (step, _), snapshot in now.items() if snapshot}


def _snapshot(run: Run, path: Path) -> _Snapshot | None:
    try:
        step = load(path)
        joined = join_runs(run, step)
    except InputError:
        return None  # It is damaged, or holds other items.
    right = np.full(len(step.rows), np.nan, np.float16)
    if step.graph and step.class_column is not None:
        classes = Classes.of(step.labels[step.class_column])
        right[classes.labelled] = voted_right(step.graph.indices, classes)[classes.labelled]
    return _Snapshot({name: joined.take(picture) for name, picture in step.projections.items()}, joined.take(right))
