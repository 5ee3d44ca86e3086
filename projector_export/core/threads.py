"""Threads for work that releases the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
R = TypeVar("R")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Context(NamedTuple):
    has_ended: Callable[[], bool] = bool
    is_watched: bool = True


_context = ContextVar("context", default=_Context())  # noqa: B039


def ordered_map(function: Callable[[T], R], items: Iterable[T], workers: int = CORES) -> Iterator[R]:
    """Like `Executor.map`, but it draws only a few items ahead, so a stream stays a stream."""
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            check_stop()
            pending.append(pool.submit(function, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        # Not waiting lets Ctrl-C through at once.
        pool.shutdown(wait=False, cancel_futures=True)


def in_background(function: Callable[..., R], *arguments: object) -> Future[R]:
    """Start `function` on a thread of its own."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(function, *arguments)
    pool.shutdown(wait=False)
    return future


def side_by_side(*tasks: Callable[[], Any]) -> list[Any]:
    """Each task's result. If one fails, or on Ctrl-C, the others end at their next `check_stop`."""
    stop, outer = Event(), _context.get()

    def run(task: Callable[[], Any]) -> Any:
        _context.set(_Context(lambda: stop.is_set() or outer.has_ended(), outer.is_watched))
        return task()

    pool = ThreadPoolExecutor(len(tasks))
    try:
        futures = [pool.submit(run, task) for task in tasks]
        for future in as_completed(futures):
            future.result()
        return [future.result() for future in futures]
    finally:
        stop.set()
        pool.shutdown(wait=False)


@contextmanager
def unattended(has_ended: Callable[[], bool]) -> Iterator[None]:
    """For work in the background of a host program: it draws no bars, and stops once `has_ended`."""
    token = _context.set(_Context(has_ended, is_watched=False))
    try:
        yield
    finally:
        _context.reset(token)


def is_watched() -> bool:
    return _context.get().is_watched


def check_stop() -> None:
    """Long loops call this often. Only the main thread hears Ctrl-C by itself."""
    if _context.get().has_ended():
        raise CancelledError


def slices(size: int, step: int) -> Iterator[slice]:
    """Ranges of at most `step` that cover `size`, with a chance to stop before each."""
    for start in range(0, size, step):
        check_stop()
        yield slice(start, min(start + step, size))
