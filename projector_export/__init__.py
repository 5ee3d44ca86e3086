"""Export vectors or images to TensorBoard's Embedding Projector.

Names load on first use, so that the command's help and TensorBoard's start stay fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core import viewer

if TYPE_CHECKING:
    from .callback import ProjectorCallback as ProjectorCallback
    from .core.errors import InputError as InputError
    from .dashboard.share import share as share
    from .pca.model import PCA as PCA
    from .pipeline.export import export as export
    from .pipeline.export import fit_pca as fit_pca
    from .run.comparison import Comparison as Comparison
    from .run.comparison import compare as compare
    from .run.review import Review as Review
    from .run.review import review as review
    from .run.run import Run as Run
    from .run.scoreboard import Scoreboard as Scoreboard
    from .run.store import load as load

_MODULES = {
    "export": "pipeline.export",
    "fit_pca": "pipeline.export",
    "load": "run.store",
    "compare": "run.comparison",
    "review": "run.review",
    "share": "dashboard.share",
    "ProjectorCallback": "callback",
    "Run": "run.run",
    "PCA": "pca.model",
    "Comparison": "run.comparison",
    "Review": "run.review",
    "Scoreboard": "run.scoreboard",
    "InputError": "core.errors",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def _show(*runs: Any, height: int) -> Any:
    from .dashboard.notebook import View

    return View(*runs, height=height)


viewer.show = _show


def __dir__() -> list[str]:
    return __all__
