"""Tuning that is right for the command's own process, and that a library must not do to its host."""

import gc
import io
import logging
import os
import sys
from contextlib import suppress
from typing import NoReturn

from ..core.messages import plain
from ..core.progress import log

# TensorFlow imports the first two if it can, and Keras brings SciPy and Matplotlib. Arrow looks for pandas.
_UNUSED = ("keras.src", "jax", "pandas")


class _WithoutUnused:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in _UNUSED:
            raise ModuleNotFoundError(f"The command does without {name}", name=name)


def tune_process() -> None:
    # TensorFlow's start-up notes are noise here. Real errors arrive as exceptions.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    # A model that runs in its own process still gets the GPUs.
    os.environ["PROJECTOR_EXPORT_GPUS"] = os.environ.get("CUDA_VISIBLE_DEVICES", "all")
    # The SVD runs on the CPU, so leave the GPUs' memory to whoever is training.
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    sys.meta_path.insert(0, _WithoutUnused())
    # Imports make millions of objects and no garbage; arrays are freed by reference counting.
    gc.disable()
    # The thread that imports TensorFlow should hand over promptly to the one that reads.
    sys.setswitchinterval(0.0005)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log.addHandler(logging.StreamHandler())
    log.addFilter(_plainly)
    log.setLevel(logging.INFO)
    log.propagate = False


def _plainly(record: logging.LogRecord) -> bool:
    """Messages quote users' text, whose escape codes the terminal would obey."""
    record.msg, record.args = plain(record.getMessage()), ()
    return True


def leave(status: int) -> NoReturn:
    """Exit at once: unloading TensorFlow takes a second, and other threads may still be working."""
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)
