"""How long a loaded model stays in memory: an export's until its end, and a query's for the next query."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from threading import Lock
from typing import Any, Protocol, TypeVar

from .models import ModelFiles

_MOST_KEPT = 2


class Model(Protocol):
    @property
    def alive(self) -> bool: ...

    def close(self) -> None: ...


M = TypeVar("M", bound=Model)

_kept: dict[tuple[object, ModelFiles], Any] = {}
_lock = Lock()


@contextmanager
def loaded(kind: Callable[[ModelFiles], M], files: ModelFiles, keep: bool) -> Iterator[M]:
    if not keep:
        with closing(kind(files)) as model:
            yield model
        return
    with _lock:
        kept = _kept.pop((kind, files), None)
        model = _kept[kind, files] = kept if kept and kept.alive else kind(files)
        if len(_kept) > _MOST_KEPT:
            # Not closed, since a query may still be using it. It ends with its last reference.
            del _kept[next(iter(_kept))]
    yield model
