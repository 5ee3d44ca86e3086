"""A run's series: each step's figures, and an item's trail through the steps."""

import numpy as np

from ..core.errors import InputError
from ..run import history, series
from .frames import frames_of_steps
from .scene import Scene
from .wire import Answer


def steps(scene: Scene, _: str) -> Answer:
    found = series.steps(scene.run.path)
    return {"steps": [{"step": s.step, "agreement": s.label_agreement, "change": s.change} for s in found]}


def trail(scene: Scene, point: str) -> Answer:
    """For each projection, the steps at which the item is drawn, and its axes at those."""
    if not point.isdecimal() or int(point) >= len(scene.run.rows):
        raise InputError(f"The run {scene.run.name} has no point {point!r}.")
    trails = []
    for name in scene.projections:
        frames = frames_of_steps(scene.run, name)
        passed = zip(*history.trail(scene.run, int(point), name), strict=True) if frames else ()
        places = {
            n: frames[n].holding(place[None])[0] for n, place in passed if n in frames and np.isfinite(place).all()
        }
        trails.append({"steps": list(places), "axes": list(np.array(list(places.values())).T)})
    return {"trails": trails}
