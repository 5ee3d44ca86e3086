"""What the tests of the sources share."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from projector_export.core.errors import InputError
from projector_export.sources.options import ReadOptions
from projector_export.sources.read import read_dataset

X = np.random.default_rng(0).normal(size=(12, 5)).round(4)
WORDS = [f"{animal} {i}" for i, animal in enumerate(["cat", "dög", "猫"] * 4)]


def read(source, labels=None, images=None, **options):
    return read_dataset(source, labels, images, options=ReadOptions(**options))


def matrix(dataset):
    values = np.concatenate(list(dataset.vectors.pieces()))
    assert values.shape == dataset.vectors.shape
    return values


def labels_of(dataset):
    return {name: column.tolist() for name, column in dataset.labels.items()}


def pictures(dataset, side=64):
    return dataset.thumbnails.render(np.arange(dataset.vectors.shape[0]), side)


def refusal(*arguments, **options):
    """The message with which reading, the first pass or drawing stops."""
    with pytest.raises(InputError) as caught:
        dataset = read(*arguments, **options)
        matrix(dataset)
        if dataset.thumbnails:
            pictures(dataset)
    return str(caught.value)


def write(path: Path, content: str | bytes) -> Path:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_grey(path: Path, shade: int, size=(8, 8)) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size, shade).save(path)
    return path


def shades(dataset):
    cells = pictures(dataset)
    return cells[:, cells.shape[1] // 2, cells.shape[2] // 2, 0].tolist()


def idx_bytes(array):
    sizes = np.array(array.shape, ">u4").tobytes()
    return bytes([0, 0, 8, array.ndim]) + sizes + array.astype(np.uint8).tobytes()
