"""The entry point. TensorBoard imports it at every start, so whatever reads a run loads on first use."""

import time
from functools import cached_property, partial
from pathlib import Path
from threading import Thread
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


class ComparePlugin(TBPlugin):
    plugin_name = "projector_compare"

    def __init__(self, context: TBContext) -> None:
        self._catalog = Catalog(context.logdir, context.data_provider)
        Thread(target=self._wake_projector, args=[context.plugin_name_to_instance], daemon=True).start()

    def frontend_metadata(self) -> FrontendMetadata:
        return FrontendMetadata(es_module_path="/static/main.js", tab_name="Compare")

    def is_active(self) -> bool:
        return any(self._catalog.versions())

    def get_plugin_apps(self) -> dict[str, Any]:
        files = [file for file in _STATIC.iterdir() if file.suffix in _STATIC_TYPES]
        handlers: dict[str, Any] = {f"/static/{file.name}": partial(_serve_file, file) for file in files}
        handlers["/runs"] = lambda request: Respond(request, sorted(self._catalog.versions()), "application/json")
        handlers["/run/*"] = lambda request: self._api.answer(request)
        return {route: Request.application(handler) for route, handler in handlers.items()}

    def _wake_projector(self, plugins: dict[str, TBPlugin]) -> None:
        """The Projector says "inactive" when first asked, and only then looks. Ask before the first page does."""
        # A notebook starts TensorBoard before training, so the first run may be a long time coming.
        pause = 0.1
        while True:
            time.sleep(pause)
            if "projector" in plugins and self.is_active() and plugins["projector"].is_active():
                return
            pause = min(1.5 * pause, _MAX_PAUSE_SECONDS)

    @cached_property
    def _api(self) -> "Api":
        from .api import Api

        return Api(self._catalog)


def _serve_file(file: Path, request: Request) -> Response:
    return Respond(request, file.read_bytes(), _STATIC_TYPES[file.suffix])
