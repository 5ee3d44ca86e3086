"""What PyTorch, tensorboardX or a TensorFlow tutorial wrote for the projector."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.columns import Columns, objects
from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.messages import count_error
from ..core.progress import log
from . import weights
from .arrays import array_dataset
from .columns import named_columns, numbers_if_exact
from .files import all_bytes, reading, text_lines, utf8_bytes
from .images.arrays import ArrayThumbnails
from .images.files import decode
from .request import Request
from .stored import choose

_CONFIG = "projector_config.pbtxt"
# PyTorch's name, and the one in TensorFlow's tutorials.
_TENSOR_FILES = ("tensors.tsv", "vectors.tsv")


def is_projector_folder(folder: Path) -> bool:
    # PyTorch puts each embedding in STEP/TAG, below the config.
    is_step = (folder.resolve().parent / _CONFIG).is_file() and any(folder.glob("*/tensors.tsv"))
    return is_step or any((folder / name).is_file() for name in (_CONFIG, *_TENSOR_FILES))


def read_projector_folder(folder: Path, request: Request) -> Dataset:
    root, entry = _chosen_entry(folder, request)
    dataset = _tensor(root, entry, request)
    rows = dataset.vectors.shape[0]
    if request.labelled and entry.metadata_path:
        dataset = replace(dataset, labels=_metadata(_asset(root, entry.metadata_path), rows))
    if request.labelled and entry.sprite.image_path:
        cells = _sprite_cells(_asset(root, entry.sprite.image_path), list(entry.sprite.single_image_dim), rows)
        dataset = replace(dataset, thumbnails=ArrayThumbnails(cells))
    return dataset


def _chosen_entry(folder: Path, request: Request) -> tuple[Path, Any]:
    """The folder that paths are relative to, and the config's entry for one embedding."""
    from google.protobuf import text_format
    from tensorboard.plugins.projector.projector_config_pb2 import EmbeddingInfo, ProjectorConfig

    folder = folder.resolve()
    for root in (folder, *folder.parents[:3]):
        if (root / _CONFIG).is_file():
            with reading(root / _CONFIG, "a projector config"):
                config = text_format.Parse("\n".join(text_lines(root / _CONFIG)), ProjectorConfig())
            entries = {
                entry.tensor_name: entry
                for entry in config.embeddings
                if root == folder or folder in (root / entry.tensor_path).parents
            }
            if entries:
                return root, entries[choose({name: name for name in entries}, folder, request)]
    if (folder / "sprite.png").is_file():
        log.warning("Left out the sprite in %s: without %s, the size of its cells is unknown.", folder, _CONFIG)
    metadata = "metadata.tsv" if (folder / "metadata.tsv").is_file() else None
    tensor = next((name for name in _TENSOR_FILES if (folder / name).is_file()), None)
    if tensor is None:
        raise InputError(f"The projector config for {folder} lists no embedding in it. Name the file of vectors.")
    return folder, EmbeddingInfo(tensor_path=tensor, metadata_path=metadata)


def _asset(root: Path, written: str) -> Path:
    """Older configs hold paths from wherever the script ran, which fail once the folder has moved."""
    places = (root / written, root / Path(written).name)
    return next((place for place in places if place.is_file()), places[0])


def _tensor(root: Path, entry: Any, request: Request) -> Dataset:
    if not entry.tensor_path:
        key = weights.plain_variable_name(entry.tensor_name).removesuffix(":0")
        return weights.weights_dataset(weights.checkpoint_tensors(root), root, replace(request, key=key))
    path = _asset(root, entry.tensor_path)
    if path.suffix == ".bytes":
        with reading(path, "float32 values"):
            return array_dataset(np.frombuffer(all_bytes(path), "<f4").reshape(tuple(entry.tensor_shape)), path)
    from .tables.delimited import read_delimited

    as_written = replace(request, header=False, vector_columns="*", label_columns=None, quiet=True)
    dataset = read_delimited(utf8_bytes(path), path, as_written)
    return replace(dataset, recipe=replace(dataset.recipe, feature_names=None))


def _metadata(path: Path, rows: int) -> Columns:
    """The viewer's own format: no quoting, and a header exactly when there are several columns."""
    lines = text_lines(path)
    names = lines.pop(0).split("\t") if lines and "\t" in lines[0] else ["label"]
    if len(lines) != rows:
        lines = [line for line in lines if line.strip()]
    if len(lines) != rows:
        raise count_error(rows, len(lines), f"labels in {path}", "A label with a line break counts twice.")
    cells = [line.split("\t") if len(names) > 1 else [line] for line in lines]
    for row, values in enumerate(cells):
        if len(values) != len(names):
            raise InputError(
                f"Row {row} of {path}, counting from 0, has {len(values)} cells under {len(names)} names. "
                "Remove any tab inside a label."
            )
    return named_columns([numbers_if_exact(objects(column)) for column in zip(*cells, strict=True)], names)


def _sprite_cells(path: Path, cell_size: list[int], rows: int) -> Any:
    sheet = decode(path, None)
    with reading(path, "a sprite"):
        width, height = cell_size
        down, across = sheet.shape[0] // height, sheet.shape[1] // width
    if down * across < rows:
        raise count_error(rows, down * across, f"cells in {path}")
    grid = sheet[: down * height, : across * width].reshape(down, height, across, width, -1)
    return grid.swapaxes(1, 2).reshape(down * across, height, width, -1)[:rows]
