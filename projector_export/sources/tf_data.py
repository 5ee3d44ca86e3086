"""A tf.data.Dataset of vectors, of (vectors, labels) or of dicts, batched or not."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.vectors import Array
from .arrays import array_dataset, to_numpy
from .label_objects import object_labels
from .limits import require_loadable
from .request import Request
from .stored import Stored, choose_matrix

_BATCH_ROWS = 256


def is_tf_dataset(value: Any) -> bool:
    return hasattr(value, "element_spec") and hasattr(value, "as_numpy_iterator")


def read_tf_dataset(source: Any, request: Request) -> Dataset:
    """It is read once and kept, because a shuffled or augmented one differs on each pass."""
    import tensorflow as tf

    if source.cardinality() == tf.data.INFINITE_CARDINALITY:
        raise InputError("The tf.data.Dataset repeats for ever. Cut it to length with .take(count).")
    try:
        elements = _gathered(source if _is_batched(source) else source.batch(_BATCH_ROWS))
    except InputError:
        raise
    except (tf.errors.InvalidArgumentError, ValueError, TypeError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"The tf.data.Dataset must give dense tensors of one shape: {cause}") from error
    if isinstance(elements, dict):
        stored = {name: Stored(array.shape, array.dtype, array.view) for name, array in elements.items()}
        vectors = elements.pop(choose_matrix(stored, "The tf.data.Dataset", request))
        labels = {name: array for name, array in elements.items() if array.ndim == 1}
    else:
        # As in Keras, a third part is the sample weights.
        vectors, labels = (*elements, {})[:2] if isinstance(elements, tuple) else (elements, {})
    dataset = array_dataset(to_numpy(vectors), "the tf.data.Dataset")
    return replace(dataset, labels=object_labels(labels))


def is_shuffled(source: Any) -> bool:
    return is_tf_dataset(source) and any("shuffle" in step for step in _steps(source))


def _steps(source: Any) -> Iterator[str]:
    """The kinds of the pipeline's steps, last first. TensorFlow has no public way to list them."""
    yield type(source).__name__.lower()
    for earlier in source._inputs():
        yield from _steps(earlier)


def _is_batched(source: Any) -> bool:
    import tensorflow as tf

    shapes = [spec.shape for spec in tf.nest.flatten(source.element_spec)]
    ranks = [shape.rank for shape in shapes if shape.rank is not None]
    if ranks and (min(ranks) == 0 or max(ranks) == 1):
        return False
    # A fixed batch of vectors has the shape of one grey image. Only the pipeline's steps tell them apart.
    if last := next((step for step in _steps(source) if "batch" in step), None):
        return "unbatch" not in last
    return bool(ranks) and all(shape.rank and shape[0] is None and shape[1:].is_fully_defined() for shape in shapes)


def _gathered(batches: Any) -> Any:
    import tensorflow as tf

    parts: list[list[Array]] = []
    size = 0
    for batch in batches.as_numpy_iterator():
        parts.append([to_numpy(part) for part in tf.nest.flatten(batch)])
        size += sum(part.nbytes for part in parts[-1])
        require_loadable("The tf.data.Dataset", size)
    if not parts:
        raise InputError("There are no vectors in the tf.data.Dataset: it is empty.")
    return tf.nest.pack_sequence_as(batches.element_spec, [np.concatenate(part) for part in zip(*parts, strict=True)])
