"""Run a model on many inputs, one small batch a core.

That beats one large batch on all cores: nothing is padded, the activations stay in the core's cache, and no core
waits for another between the layers.
"""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from ..core.vectors import Array

T = TypeVar("T")


def in_batches(
    run: Callable[[list[T]], Array],
    inputs: Sequence[T],
    shapes: Sequence[Hashable],
    size: Callable[[T], int],
    workers: int,
) -> Array:
    """A batch has inputs of one shape, and at most as many as `size` says of its first."""
    groups: dict[Hashable, list[int]] = {}
    for index, shape in enumerate(shapes):
        groups.setdefault(shape, []).append(index)
    batches = [
        batch for group in groups.values() for batch in np.array_split(group, -(-len(group) // size(inputs[group[0]])))
    ]
    # The small batches go last, where they fill the gaps.
    batches.sort(key=lambda batch: -len(batch) / size(inputs[batch[0]]))
    with ThreadPoolExecutor(workers) as pool:
        results = np.concatenate(list(pool.map(lambda batch: run([inputs[index] for index in batch]), batches)))
    return results[np.argsort(np.concatenate(batches))]
