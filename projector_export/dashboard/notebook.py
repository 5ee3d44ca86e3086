"""The page below a notebook's cell. It carries its answers, and asks the kernel for the rest."""

from typing import Any

import numpy as np

from ..core.errors import InputError
from ..run.run import Run
from . import neighbors, questions
from .scene import Scene
from .share import STATIC, document
from .wire import pack

try:
    import anywidget
    import traitlets
except ImportError as error:
    raise InputError("show() needs anywidget. Install it with: pip install 'projector-export[notebook]'") from error

# Up to this many items, the page also works while the kernel is busy. Past it, that would make the cell slow.
_CARRIED_ITEMS = 30_000


class View(anywidget.AnyWidget):
    """`selection` lists the ids of the items that pass the page's filters; without a filter, that of the chosen one."""

    _esm = (STATIC / "widget.js").read_text("utf-8")
    _page = traitlets.Bytes().tag(sync=True)
    height = traitlets.Int().tag(sync=True)
    selection: "traitlets.List[Any]" = traitlets.List(read_only=True)

    def __init__(self, run: Run, other: Run | None = None, *, height: int) -> None:
        self._scene = scene = Scene.of(run, other, None)
        asked_later = {"corrections", *(["neighbors"] if neighbors.block_size(scene) == 1 else [])}
        every = questions.every_question(scene) if scene.extent <= _CARRIED_ITEMS else [("overview", "")]
        carried = [(question, key) for question, key in every if question not in asked_later]
        super().__init__(_page=document(scene, "notebook.js", carried).encode(), height=height)
        self.on_msg(self._receive)

    def __repr__(self) -> str:
        """The notebook's file keeps this, and the usual one would hold the whole page."""
        return f"<View of {self._scene.run.name}: {len(self.selection):,} selected>"

    def _receive(self, _: Any, message: dict[str, Any], buffers: list[Any]) -> None:
        run = self._scene.run
        if "question" not in message:
            points = np.frombuffer(buffers[0], "<i4") if buffers else np.empty(0, int)
            self.set_trait("selection", run.ids[points[points < len(run.rows)]].tolist())
            return
        try:
            answer = questions.answer(
                self._scene, message["question"], str(message["key"]), message.get("change") or {}
            )
            self.send({"number": message["number"]}, [pack(answer)])
        except Exception as error:  # The page is waiting, and is where the user looks.
            self.send(
                {"number": message["number"], "error": questions.for_the_page(str(error), {str(run.path): run.name})}
            )
