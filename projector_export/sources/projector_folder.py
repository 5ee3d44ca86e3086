"""What PyTorch, tensorboardX or a TensorFlow tutorial wrote for the projector."""

import re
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
from .files import all_bytes, reading, text_lines
from .images.arrays import ArrayThumbnails
from .images.files import decode
from .request import Request
from .stored import choose

_CONFIG = "projector_config.pbtxt"
# As PyTorch and TensorFlow's tutorials name them: tensors.tsv, vectors.tsv or vecs.tsv, and metadata.tsv or meta.tsv.
_TENSOR_FILE = re.compile(r"(?i)(.*[-_])?(tensors?|vectors?|vecs?|embeddings?|features)\.tsv")
_METADATA_FILE = re.compile(r"(?i)(.*[-_])?(metadata|meta|labels?|words)\.tsv")


def is_projector_folder(folder: Path) -> bool:
    # PyTorch puts each embedding in STEP/TAG, below the config.
    is_step = (folder.resolve().parent / _CONFIG).is_file() and any(folder.glob("*/tensors.tsv"))
    return is_step or (folder / _CONFIG).is_file() or _pair(folder) is not None


def _pair(folder: Path) -> tuple[str, str | None] | None:
    """The one file of vectors, and the one of labels. Alone, only the usual names show that there is no header."""
    names = [file.name for file in folder.glob("*.tsv")]
    tensors, metadata = (list(filter(kind.fullmatch, names)) for kind in (_TENSOR_FILE, _METADATA_FILE))
    if len(tensors) == 1 and (len(metadata) == 1 or tensors[0] in ("tensors.tsv", "vectors.tsv")):
        return tensors[0], next(iter(metadata), None) if len(metadata) == 1 else None
    return None


def read_projector_folder(folder: Path, request: Request) -> Dataset:
    root, entry, checkpoint = _chosen_entry(folder, request)
    assets = (_CONFIG, entry.tensor_path, entry.metadata_path, entry.sprite.image_path)
    request.inputs.add(_asset(root, written) for written in assets if written)
    dataset = _tensor(root, entry, checkpoint, request)
    rows = dataset.vectors.shape[0]
    if request.labelled and entry.metadata_path:
        dataset = replace(dataset, labels=_metadata(_asset(root, entry.metadata_path), rows))
    if request.labelled and entry.sprite.image_path:
        cells = _sprite_cells(_asset(root, entry.sprite.image_path), list(entry.sprite.single_image_dim), rows)
        dataset = replace(dataset, thumbnails=ArrayThumbnails(cells))
    return dataset


def _chosen_entry(folder: Path, request: Request) -> tuple[Path, Any, str]:
    """The folder that paths are relative to, the config's entry for one embedding, and its checkpoint."""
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
                return (
                    root,
                    entries[choose({name: name for name in entries}, folder, request)],
                    config.model_checkpoint_path,
                )
    if (folder / "sprite.png").is_file():
        log.warning("Left out the sprite in %s: without %s, the size of its cells is unknown.", folder, _CONFIG)
    if (pair := _pair(folder)) is None:
        raise InputError(f"The projector config for {folder} lists no embedding in it. Name the file of vectors.")
    return folder, EmbeddingInfo(tensor_path=pair[0], metadata_path=pair[1]), ""


def _asset(root: Path, written: str) -> Path:
    """Older configs hold paths from wherever the script ran, which fail once the folder has moved."""
    parts = Path(written).parts
    places = [root.joinpath(*parts[start:]) for start in range(len(parts))]
    return next((place for place in places if place.is_file()), places[0])


def _tensor(root: Path, entry: Any, checkpoint: str, request: Request) -> Dataset:
    if not entry.tensor_path:
        key = weights.plain_variable_name(entry.tensor_name).removesuffix(":0")
        prefix = _asset(root, f"{checkpoint}.index").with_suffix("") if checkpoint else root
        return weights.weights_dataset(weights.checkpoint_tensors(prefix, request), root, replace(request, key=key))
    path = _asset(root, entry.tensor_path)
    if path.suffix == ".bytes":
        with reading(path, "float32 values"):
            return array_dataset(np.frombuffer(all_bytes(path), "<f4").reshape(tuple(entry.tensor_shape)), path)
    from .tables.convert import table_dataset
    from .tables.delimited import TextTable

    as_written = replace(request, header=False, vector_columns="*", label_columns=None, recipe=None, quiet=True)
    dataset = table_dataset(TextTable(path, as_written), as_written)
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
