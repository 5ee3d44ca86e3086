"""A module of this package run as a child process, and the messages between the two.

PyTorch and TensorFlow each bring their own thread pools and native libraries, and can crash each other. A child
also takes the settings that a library must not force on its host, and gives all its memory back.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..core.errors import InputError
from ..core.vectors import Array

# Anything that JSON holds, and arrays.
Message = tuple[Any, Sequence[Array]]


class Child:
    """Answers one request at a time. It ends when it is closed or dropped, or when this process does."""

    def __init__(self, module: str, **variables: str | None) -> None:
        """`variables` change the child's environment, and None removes one."""
        variables = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", **variables}
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        # The child must find this same package, however this process did.
        root, path = str(Path(__file__).parents[2]), [str(entry) for entry in sys.path if entry]
        path = path if root in path else [root, *path]
        start = f"import sys; sys.path[:] = {path!r}; from {__package__}.{module} import main; main()"
        self.process = subprocess.Popen(
            [sys.executable, "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env={name: value for name, value in variables.items() if value is not None},
        )
        self.lock = threading.Lock()
        self.close = weakref.finalize(self, _end, self.process, self.log)

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def ask(
        self, request: Any, arrays: Sequence[Array] = (), progress: Callable[[Any], object] = lambda _: None
    ) -> Message:
        assert self.process.stdin and self.process.stdout
        with self.lock:
            try:
                _send(self.process.stdin, request, arrays)
                while "progress" in (reply := _receive(self.process.stdout))[0]:
                    progress(reply[0]["progress"])
            except (EOFError, BrokenPipeError):
                raise InputError(self._cause_of_death()) from None
            except BaseException:
                # An answer that was left half read would be taken for the next one.
                self.close()
                raise
        if "error" in reply[0]:
            raise InputError(reply[0]["error"])
        return reply[0]["answer"], reply[1]

    def _cause_of_death(self) -> str:
        status = self.process.wait()
        if status == -9:
            return "The model's process was killed, most likely for want of memory. Free some, or use a smaller model."
        self.log.seek(0)
        lines = self.log.read().decode(errors="replace").strip().splitlines() or [f"exit status {status}"]
        return f"The model's process stopped: {lines[-1][:300]}. Check the install, or choose another --model."


def _end(process: "subprocess.Popen[bytes]", log: IO[bytes]) -> None:
    process.kill()
    with suppress(OSError), log, process:
        pass


class Parent:
    """The child's end."""

    def __init__(self) -> None:
        # Ctrl-C reaches both processes, and the parent decides.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # Whatever a library prints must not be taken for an answer.
        self.pipe = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self.lock = threading.Lock()

    def serve(self, answer: Callable[[Any, Sequence[Array]], Message]) -> None:
        for request, arrays in self._requests():
            try:
                reply, arrays = answer(request, arrays)
                self._tell({"answer": reply}, arrays)
            except InputError as error:
                self._tell({"error": str(error)})

    def progress(self, news: Any) -> None:
        self._tell({"progress": news})

    def _tell(self, head: Any, arrays: Sequence[Array] = ()) -> None:
        with self.lock:
            try:
                _send(self.pipe, head, arrays)
            except BrokenPipeError:
                os._exit(1)

    def _requests(self) -> Iterator[Message]:
        with suppress(EOFError):
            while True:
                yield _receive(sys.stdin.buffer)


def _send(pipe: IO[bytes], head: Any, arrays: Sequence[Array]) -> None:
    pipe.write(json.dumps([head, [(array.dtype.str, array.shape) for array in arrays]]).encode() + b"\n")
    for array in arrays:
        pipe.write(array.tobytes())
    pipe.flush()


def _receive(pipe: Any) -> Message:
    line = pipe.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    head, forms = json.loads(line)
    arrays = [np.empty(shape, dtype) for dtype, shape in forms]
    if any(pipe.readinto(array) != array.nbytes for array in arrays):
        raise EOFError
    return head, arrays
