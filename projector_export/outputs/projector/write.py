"""The Projector's view of a run: its tensors, metadata, bookmarks and config."""

from pathlib import Path

import numpy as np
from google.protobuf import text_format
from tensorboard.plugins.projector.projector_config_pb2 import ProjectorConfig

from ...analysis.layouts import leading_columns
from ...core.vectors import Array
from ...run import folder
from ...run.run import Run
from .bookmarks import bookmarks_json
from .checkpoint import write_checkpoint
from .columns import projector_columns
from .limits import GLOB_CHARACTERS, NORMALISED_COLUMNS
from .metadata import metadata_tsv


def write_projector_files(run: Run, into: Path) -> None:
    """Add the Projector's files to `into`, which will become the folder `run.version`."""
    version, digest = run.version, run.version.removeprefix("data-")
    columns, color = projector_columns(run)
    (into / folder.METADATA).write_bytes(metadata_tsv(columns))
    # The server caches tensors by name and configs by checkpoint path, so both follow the content.
    tensors = {f"{name}_{digest}": values for name, values in _tensors(run).items()}
    write_checkpoint(into / folder.CHECKPOINT, tensors)
    if run.scores:
        (into / folder.BOOKMARKS).write_bytes(
            bookmarks_json(run, max(run.embedding.shape[1], NORMALISED_COLUMNS), color)
        )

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


def _tensors(run: Run) -> dict[str, Array]:
    """The viewer opens the tensor whose name sorts first."""
    columns = run.embedding.shape[1]
    tensors = {f"embedding_{columns}d": run.embedding}
    if columns < NORMALISED_COLUMNS:
        tensors[f"for_tsne_umap_{NORMALISED_COLUMNS}d"] = leading_columns(run.reduced, NORMALISED_COLUMNS)
    return tensors
