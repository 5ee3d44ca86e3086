"""The files that TensorFlow writes: the checkpoint and the event file."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tensorflow as tf

from ...core.vectors import Array
from ...pca.linalg import on_cpu


def write_checkpoint(prefix: Path, variables: dict[str, Array]) -> None:
    """Saved by name: `tf.train.Checkpoint` would show as `name/.ATTRIBUTES/VARIABLE_VALUE`."""
    with _as_os_errors(), on_cpu():
        tf.raw_ops.SaveV2(
            prefix=os.fsencode(prefix.absolute()),
            tensor_names=list(variables),
            shape_and_slices=[""] * len(variables),
            tensors=[tf.constant(values) for values in variables.values()],
        )


def write_events(file: Path) -> None:
    """TensorBoard counts a folder as a run only if it holds an event file."""
    event = tf.compat.v1.Event(wall_time=time.time(), file_version="brain.Event:2")
    with _as_os_errors(), tf.io.TFRecordWriter(os.fsencode(file.absolute())) as writer:
        writer.write(event.SerializeToString())


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except tf.errors.OpError as error:
        raise OSError(error.message.rpartition("; ")[2].partition(" [Op:")[0]) from error
