"""Write one version of a run: our own files, and the viewer's."""

import hashlib
from pathlib import Path

import numpy as np
from google.protobuf import text_format
from tensorboard.plugins.projector.projector_config_pb2 import ProjectorConfig

from ..analysis.layouts import leading_columns
from ..vectors import Array
from . import folder, store
from .bookmarks import bookmarks_json
from .checkpoint import write_checkpoint
from .metadata import metadata_tsv
from .run import Run
from .viewer import GLOB_CHARACTERS, NORMALISED_COLUMNS


def write_version(run: Run, sprite: bytes, into: Path) -> str:
    """Fill the folder `into`, and return the name that it must be given inside the run."""
    store.save(run, into)
    if run.sprite:
        (into / run.sprite.file).write_bytes(sprite)
    (into / folder.METADATA).write_bytes(metadata_tsv(run.metadata))
    # The server caches tensors by name and configs by checkpoint path, so both follow the content.
    digest = _digest(into)
    version = f"data-{digest}"
    tensors = {f"{name}_{digest}": values for name, values in _tensors(run).items()}
    write_checkpoint(into / folder.CHECKPOINT, tensors)
    if run.scores:
        (into / folder.BOOKMARKS).write_bytes(bookmarks_json(run, max(run.embedding.shape[1], NORMALISED_COLUMNS)))

    config = ProjectorConfig()
    for (name, values), text_file in zip(tensors.items(), folder.TENSOR_TEXT, strict=False):
        # No tensor_shape: the server takes it from the checkpoint, and so hides another version's tensors.
        embedding = config.embeddings.add(tensor_name=name, metadata_path=f"{version}/{folder.METADATA}")
        if run.scores:
            embedding.bookmarks_path = f"{version}/{folder.BOOKMARKS}"
        if run.sprite:
            embedding.sprite.image_path = f"{version}/{run.sprite.file}"
            embedding.sprite.single_image_dim.extend([run.sprite.cell] * 2)
        if any(character in str(run.path.resolve()) for character in GLOB_CHARACTERS):
            np.savetxt(into / text_file, values, fmt="%.9g", delimiter="\t")
            embedding.tensor_path = f"{version}/{text_file}"
    (into / folder.EMBEDDINGS).write_bytes(text_format.MessageToString(config).encode())
    return version


def _tensors(run: Run) -> dict[str, Array]:
    """The viewer opens the tensor whose name sorts first."""
    columns = run.embedding.shape[1]
    tensors = {f"embedding_{columns}d": run.embedding}
    if columns < NORMALISED_COLUMNS:
        tensors[f"for_tsne_umap_{NORMALISED_COLUMNS}d"] = leading_columns(run.pca_scores, NORMALISED_COLUMNS)
    return tensors


def _digest(version: Path) -> str:
    whole = hashlib.sha256()
    for file in sorted(version.iterdir()):
        with file.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()[:12]
