"""Tuning that is right for the command's own process, and that a library must not do to its host."""

import gc
import io
import logging
import os
import sys
from contextlib import suppress
from typing import NoReturn

from ..progress import log


def tune_process() -> None:
    # TensorFlow's start-up notes are noise here. Real errors arrive as exceptions.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    # The SVD runs on the CPU, so leave the GPUs' memory to whoever is training.
    os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    # TensorFlow imports these if it can, and Keras brings SciPy, pandas and Matplotlib. We use neither.
    for unused in ("keras.src.optimizers", "jax"):
        sys.modules[unused] = None  # type: ignore[assignment]
    # Imports make millions of objects and no garbage; arrays are freed by reference counting.
    gc.disable()
    # The thread that imports TensorFlow should hand over promptly to the one that reads.
    sys.setswitchinterval(0.0005)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False


def leave(status: int) -> NoReturn:
    """Exit at once: unloading TensorFlow takes a second, and other threads may still be working."""
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)
