"""The entry point. TensorBoard imports it at every start, so whatever reads a run loads on first use."""

import time
from functools import partial
from pathlib import Path
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any

from tensorboard.backend.http_util import Respond
from tensorboard.plugins.base_plugin import FrontendMetadata, TBContext, TBPlugin
from werkzeug import Request, Response

from .catalog import Catalog

if TYPE_CHECKING:
    from .api import Api

_STATIC = Path(__file__).parent / "static"
_STATIC_TYPES = {".js": "text/javascript", ".css": "text/css"}
_MAX_PAUSE_SECONDS = 3
_FEW_FOLDERS = 20


class ComparePlugin(TBPlugin):
    plugin_name = "projector_compare"

    def __init__(self, context: TBContext) -> None:
        flags = vars(context.flags) if context.flags else {}
        self._catalog = Catalog(context.logdir, flags.get("logdir_spec"), context.data_provider)
        # Without flags we are part of another program's server, which may listen anywhere.
        self._host = None if flags.get("bind_all", True) else "localhost" if flags["host"] is None else flags["host"]
        self._api: Api | None = None
        self._starting = Lock()
        Thread(target=self._wake_projector, args=[context.plugin_name_to_instance], daemon=True).start()

    def frontend_metadata(self) -> FrontendMetadata:
        return FrontendMetadata(es_module_path="/static/main.js", tab_name="Compare")

    def is_active(self) -> bool:
        return any(self._catalog.runs())

    def get_plugin_apps(self) -> dict[str, Any]:
        files = [file for file in _STATIC.iterdir() if file.suffix in _STATIC_TYPES]
        handlers: dict[str, Any] = {f"/static/{file.name}": partial(_serve_file, file) for file in files}
        handlers["/runs"] = self._list_runs
        handlers["/run/*"] = self._answer
        return {route: Request.application(handler) for route, handler in handlers.items()}

    def _list_runs(self, request: Request) -> Response:
        runs = sorted(self._catalog.runs(), key=lambda run: run.name)
        return Respond(request, [run.described() for run in runs], "application/json")

    def _wake_projector(self, plugins: dict[str, TBPlugin]) -> None:
        """The Projector says "inactive" when first asked, and only then looks. Ask before the first page does."""
        pause = 0.1
        while True:
            time.sleep(pause)
            candidates = self._catalog.candidates()
            if any(self._catalog.runs(candidates)) and "projector" in plugins and plugins["projector"].is_active():
                return
            # A notebook starts TensorBoard before training, so a nearly empty logdir is watched until its first run.
            if pause == _MAX_PAUSE_SECONDS and len(candidates) > _FEW_FOLDERS:
                return
            pause = min(1.5 * pause, _MAX_PAUSE_SECONDS)

    def _answer(self, request: Request) -> Response:
        with self._starting:
            if self._api is None:
                from .api import Api

                self._api = Api(self._catalog, self._host)
        return self._api.answer(request)


def _serve_file(file: Path, request: Request) -> Response:
    return Respond(request, file.read_bytes(), _STATIC_TYPES[file.suffix])
