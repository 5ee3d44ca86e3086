"""Choose the reader for a source, and attach its labels and images."""

from typing import Any

import numpy as np

from ..dataset import Dataset
from ..vectors import ArrayVectors
from .options import ReadOptions


def read_dataset(source: Any, labels: Any = None, images: Any = None, *, options: ReadOptions) -> Dataset:
    return Dataset(ArrayVectors(np.asarray(source)), labels={} if labels is None else {"label": np.asarray(labels)})
