"""The child process: it reads one job, and writes its progress and then its layout."""

import os
import signal
import sys
from importlib import import_module
from threading import Thread

import numpy as np

from .job import RESULT, Job


def _end_with_parent() -> None:
    """The parent's end of the pipe closes however it dies."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


# A terminal sends Ctrl-C here too, but the parent may have a handler of its own and carry on.
signal.signal(signal.SIGINT, signal.SIG_IGN)
job = Job.from_bytes(sys.stdin.buffer.read(int(sys.argv[1])))
Thread(target=_end_with_parent, daemon=True).start()
optimise = getattr(import_module(f".{job.library}", __package__), job.layout)
layout = optimise(job.start, job.indices, job.distances, **job.options)
sys.stdout.buffer.write(b"\n" + RESULT + np.ascontiguousarray(layout, np.float32).tobytes())
sys.stdout.flush()
os._exit(0)
