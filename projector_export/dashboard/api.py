"""The questions that the page asks about a run, each at run/QUESTION."""

import logging
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tensorboard.backend.http_util import Respond
from werkzeug import Request, Response

from ..core.errors import InputError
from ..run.run import Run
from ..run.store import load
from . import columns, neighbors
from .catalog import Catalog
from .components import describe_components
from .overview import overview
from .scene import Scene
from .wire import pack

_KEPT_IN_MEMORY = 4
# The address of a sprite holds its run's version, so its content never changes.
_SPRITE_SECONDS = 24 * 3600

_QUESTIONS: dict[str, Callable[[Scene, Any], dict[str, Any]]] = {
    "overview": lambda scene, query: overview(scene),
    "legend": lambda scene, query: columns.legend(scene, query["column"]),
    "captions": lambda scene, query: columns.captions(scene, query["column"]),
    "search": lambda scene, query: columns.search(scene, query["text"]),
    "neighbors": lambda scene, query: neighbors.true_neighbors(scene, scene.point(query["row"])),
    "details": lambda scene, query: neighbors.details(scene, scene.point(query["row"])),
    "ranking": lambda scene, query: _ranking(scene, query["list"]),
    "components": lambda scene, query: describe_components(scene),
}


class _Replaced(Exception):
    """The page asked about a version that is gone. An answer from the new one would name the wrong points."""


class Api:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._run = lru_cache(_KEPT_IN_MEMORY)(self._load)
        self._scene = lru_cache(_KEPT_IN_MEMORY)(Scene.of)

    def answer(self, request: Request) -> Response:
        try:
            return self._answer(request, request.path.rpartition("/")[2])
        except _Replaced:
            message, code = "The run has been replaced.", 409
        except InputError as error:
            message, code = str(error), 400
        except Exception as error:  # Files that load can still contradict each other, in any number of ways.
            logging.getLogger(__name__).exception("Could not answer %s", request.full_path)
            message, code = f"Could not read the run {request.args.get('run')} ({error!r}). Export it again.", 500
        return Respond(request, message.encode(errors="replace"), "text/plain", code=code)

    def _answer(self, request: Request, question: str) -> Response:
        query = _Query(request.args.to_dict())
        run = self._current(query["run"], query["version"])
        other = self._current(query["other"], query["otherVersion"]) if "other" in query else None
        scene = self._scene(run, other, query.get("id"))
        if question in _QUESTIONS:
            return Respond(request, pack(_QUESTIONS[question](scene, query)), "application/octet-stream")
        if question == "sprite" and run.sprite:
            self._catalog.require_inside(run.path, run.version)
            file = run.path / run.version / run.sprite.file
            kind = "image/png" if file.suffix == ".png" else "image/jpeg"
            return Respond(request, file.read_bytes(), kind, expires=_SPRITE_SECONDS)
        if question == "table":
            return Respond(request, _table(run, request.get_data()), "text/csv")
        raise InputError(f"This run has no {question!r}.")

    def _current(self, name: str, version: str) -> Run:
        path, current = self._catalog.locate(name)
        if current != version:
            raise _Replaced
        return self._run(path, version)

    def _load(self, path: Path, version: str) -> Run:
        self._catalog.require_inside(path, version)
        run = load(path)
        if run.version != version:
            raise _Replaced
        return run


class _Query(dict[str, str]):
    def __missing__(self, name: str) -> str:
        raise InputError(f"The request lacks {name!r}.")


def _ranking(scene: Scene, key: str) -> dict[str, Any]:
    if not (chosen := scene.rankings.get(key)):
        raise InputError(f"{scene.run.path} has no list {key!r}.")
    points, notes = chosen.rank()
    return {"meaning": chosen.meaning, "points": points, "notes": notes}


def _table(run: Run, chosen: bytes) -> bytes:
    """`chosen` has a byte for each point, which is 1 if it is wanted."""
    from ..outputs.table import csv_bytes

    if len(chosen) != len(run.rows):
        raise InputError(f"The selection covers {len(chosen):,} points, but the run has {len(run.rows):,}.")
    return csv_bytes(run.table().filter(np.frombuffer(chosen, np.uint8) > 0))
