"""The page's questions over HTTP, each at run/QUESTION."""

import ipaddress
import json
import logging
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import Lock
from urllib.parse import urlsplit

from tensorboard.backend.http_util import Respond
from werkzeug import Request, Response

from ..core.errors import InputError
from ..run.run import Run
from ..run.store import load
from . import questions
from .catalog import Catalog
from .scene import Scene
from .wire import pack

_KEPT_IN_MEMORY = 4
# The address of a sheet holds its run's stamp, so its content never changes.
_SHEET_SECONDS = 24 * 3600


class _Replaced(Exception):
    """The page asked about files that are gone. An answer from the new ones would name the wrong points."""


class Api:
    def __init__(self, catalog: Catalog, host: str | None) -> None:
        """`host` is the address that TensorBoard listens on, or None for all."""
        self._catalog = catalog
        self._host = host
        self._loading = Lock()
        self._run = lru_cache(_KEPT_IN_MEMORY)(self._load)
        self._scene = lru_cache(_KEPT_IN_MEMORY)(Scene.of)

    def answer(self, request: Request) -> Response:
        name = request.args.get("run")
        try:
            return self._answer(request, request.path.rpartition("/")[2])
        except _Replaced:
            message, code = f"The run {name} has changed on disk.", 409
        except InputError as error:
            message, code = str(error), 400
        except Exception as error:  # Files that load can still contradict each other, in any number of ways.
            logging.getLogger(__name__).exception("Could not answer %s", request.full_path)
            message, code = f"Could not read the run {name} ({error!r}). Export it again.", 500
        names = self._catalog.names_of_paths()
        return Respond(
            request, questions.for_the_page(message, names).encode(errors="replace"), "text/plain", code=code
        )

    def _answer(self, request: Request, question: str) -> Response:
        query = request.args
        with self._loading:
            run = self._current(query.get("run", ""), query.get("stamp"))
            other = self._current(query["other"], query.get("otherStamp")) if "other" in query else None
            scene = self._scene(run, other, query.get("id"))
            if question == "scoreboard":
                found = map(self._catalog.locate, json.loads(query.get("key") or "[]"))
                scene = replace(scene, rivals=tuple(self._run(one.path, one.version, one.stamp) for one in found))
        change = request.get_json(silent=True)
        answer = questions.answer(
            scene, question, query.get("key", ""), change if isinstance(change, dict) else {}, self._obstacle(request)
        )
        seconds = _SHEET_SECONDS if question == "sheet" else 0
        return Respond(request, pack(answer), "application/octet-stream", expires=seconds)

    def _obstacle(self, request: Request) -> str | None:
        """TensorBoard has no login, so only our own page, on this machine, may write."""
        if not _is_this_machine(self._host):
            return "This TensorBoard is open to other machines."
        # The name, too: another site can have its own name lead here, and would then pass for our origin.
        if not _is_this_machine(urlsplit(f"//{request.host}").hostname) or "X-Forwarded-For" in request.headers:
            return "This page was not opened at localhost."
        # Browsers name the origin of every POST, and let no other origin send JSON unasked.
        if request.method != "POST" or not request.is_json or request.origin != f"{request.scheme}://{request.host}":
            return "The request does not come straight from TensorBoard's own page."
        return None

    def _current(self, name: str, stamp: str | None) -> Run:
        found = self._catalog.locate(name)
        if found.stamp != stamp:
            raise _Replaced
        return self._run(found.path, found.version, stamp)

    def _load(self, path: Path, version: str, stamp: str) -> Run:
        self._catalog.require_inside(path, version)
        run = load(path)
        if run.version != version:
            raise _Replaced
        return run


def _is_this_machine(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address((host or "").strip("[]")).is_loopback
    except ValueError:
        return False
