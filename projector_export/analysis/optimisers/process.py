"""Run an optimiser in a child process. Native code cannot be interrupted, but a process can be killed."""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile

import numpy as np

from ...core.threads import check_stop, in_background
from ...core.vectors import Array
from .job import RESULT, Job

_PROGRESS = re.compile(rb"[Ee]poch (\d+)/(\d+)")


def run(job: Job, report: Callable[[float], object]) -> Array:
    """`report` hears the share that is done."""
    data = job.to_bytes()
    # A fresh interpreter, not multiprocessing's: that would import the user's script again.
    command = [sys.executable, "-P", "-m", str(__package__), str(len(data))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    with TemporaryFile() as errors:
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=environment)
        exchange = in_background(_exchange, child, data, report)
        try:
            while True:
                check_stop()
                with suppress(TimeoutError):
                    values = exchange.result(timeout=0.05)
                    break
        finally:
            child.kill()
            exchange.exception()
            with suppress(BrokenPipeError), child:
                pass  # Closes the pipes, and waits.
        if len(values) != 4 * job.start.size:
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip() or "It may have run out of memory."
            raise RuntimeError(f"The process for the layout {job.layout} ended early. {said}")
    return np.frombuffer(values, np.float32).reshape(job.start.shape)


def _exchange(child: "subprocess.Popen[bytes]", data: bytes, report: Callable[[float], object]) -> bytes:
    assert child.stdin and child.stdout
    with suppress(BrokenPipeError):
        child.stdin.write(data)
        child.stdin.flush()
    while (line := child.stdout.readline()) not in (RESULT, b""):
        if progress := _PROGRESS.search(line):
            report(int(progress[1]) / int(progress[2]))
    return child.stdout.read()
