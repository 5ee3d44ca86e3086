"""Exports on a thread beside the training, in order. Nothing that goes wrong in one reaches `fit`."""

import logging
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from traceback import walk_stack

from ..core.errors import InputError
from ..core.progress import log
from ..core.threads import unattended
from ..core.vectors import Array
from ..run.run import Run

# Past this much in vectors that await their export, the training waits.
_BACKLOG_BYTES = 1_000_000_000
_THREAD = "projector-export-callback"


class Background:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        self._pool: ThreadPoolExecutor | None = None
        self._pending: deque[tuple[Future[None], int]] = deque()
        self._lines: deque[tuple[bool, str]] = deque()
        self._said: set[str] = set()
        self._has_ended: Callable[[], bool] = lambda: False

    def follow_fit(self) -> None:
        """Keras tells no callback that Ctrl-C or an error has ended `fit`, so watch for its frame to go."""
        self.wait()
        thread = threading.get_ident()
        fit = next((frame for frame, _ in walk_stack(sys._getframe()) if frame.f_code.co_name == "fit"), None)

        def has_ended() -> bool:
            top = sys._current_frames().get(thread)
            return fit is not None and (top is None or all(frame is not fit for frame, _ in walk_stack(top)))

        self._has_ended = has_ended

    def submit(self, epoch: int, read: Callable[[], Array], export: Callable[[Array], Run]) -> None:
        """`read` runs now, and `export` in its turn."""
        try:
            vectors = read()
        except Exception as error:
            self._note_failure(epoch, error)
            return
        while self._pending and (
            self._pending[0][0].done() or sum(size for _, size in self._pending) + vectors.nbytes > _BACKLOG_BYTES
        ):
            wait([self._pending.popleft()[0]])
        self._pool = self._pool or ThreadPoolExecutor(1, _THREAD)
        self._pending.append((self._pool.submit(self._run, epoch, export, vectors, self._has_ended), vectors.nbytes))

    def wait(self) -> None:
        if self._pool:
            self._pool.shutdown()
        self._pool = None
        self._pending.clear()

    def report(self, *, verbose: bool) -> None:
        """One line for each export that has finished."""
        while self._lines:
            is_warning, line = self._lines.popleft()
            if is_warning:
                log.warning("%s", line)
            elif verbose:
                print(line, flush=True)

    def _run(self, epoch: int, export: Callable[[Array], Run], vectors: Array, has_ended: Callable[[], bool]) -> None:
        log.addFilter(self._hold_back)
        try:
            with unattended(has_ended):
                run = export(vectors)
        except CancelledError:
            if pool := self._pool:
                pool.shutdown(wait=False, cancel_futures=True)
        except Exception as error:
            self._note_failure(epoch, error)
        else:
            self.runs.append(run)
            agreement = "" if run.true_label_agreement is None else f", label agreement {run.true_label_agreement:.1%}"
            self._lines.append((False, f"Wrote {run.path}{agreement}"))
        finally:
            log.removeFilter(self._hold_back)

    def _hold_back(self, record: logging.LogRecord) -> bool:
        """An export's warning is said once, and between epochs."""
        if not (record.threadName or "").startswith(_THREAD):
            return True
        if record.levelno >= logging.WARNING and str(record.msg) not in self._said:
            self._said.add(str(record.msg))
            self._lines.append((True, record.getMessage()))
        return False

    def _note_failure(self, epoch: int, error: Exception) -> None:
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        self._lines.append((True, f"Epoch {epoch} was not exported, and the training goes on. {cause}"))
