"""The Projector's files: a run's tensors, metadata, bookmarks and config."""

from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf import text_format
from tensorboard.plugins.projector.projector_config_pb2 import ProjectorConfig

from ...core.vectors import Array
from ...run import folder
from ...run.run import Run
from .bookmarks import bookmarks_json
from .checkpoint import write_checkpoint
from .columns import projector_columns
from .metadata import metadata_lines, metadata_tsv
from .view import View, plan_view


def write_projector_files(run: Run, into: Path, view: View | None = None) -> None:
    """Add the Projector's files to `into`, which will become the folder `run.version`.

    `embedding` is always the reduced vectors in the source's order. Where the Projector needs other columns or
    another order, `browse` has those, and opens first because its name sorts first.
    """
    view = view or plan_view(run)
    columns, color = projector_columns(run)
    header, lines = metadata_lines({name: column[view.sample] for name, column in columns.items()})
    (into / folder.METADATA).write_bytes(metadata_tsv(header, lines))
    own_sheet = (run.sprite.file, run.sprite.cell) if run.sprite and len(view.sample) == len(run.rows) else None
    sheet = own_sheet if not view.is_reordered else None
    if view.sheet:
        sheet = folder.BROWSE_PREFIX + view.sheet[0].file, view.sheet[0].cell
        (into / sheet[0]).write_bytes(view.sheet[1])
    if run.scores:
        (into / folder.BOOKMARKS).write_bytes(bookmarks_json(run, view, color, sheet[1] if sheet else 0))

    config = ProjectorConfig()
    tensors: dict[str, Array] = {}

    def add(kind: str, values: Array, metadata: str, sheet: tuple[str, int] | None, has_bookmarks: bool) -> None:
        # The server caches tensors by name and configs by checkpoint path, so both follow the content.
        name = f"{kind}_{values.shape[1]}d_{run.version.removeprefix('data-')}"
        # No tensor_shape: the server takes it from the checkpoint, and so hides another version's tensors.
        entry: Any = config.embeddings.add(tensor_name=name, metadata_path=f"{run.version}/{metadata}")
        if has_bookmarks and run.scores:
            entry.bookmarks_path = f"{run.version}/{folder.BOOKMARKS}"
        if sheet:
            entry.sprite.image_path = f"{run.version}/{sheet[0]}"
            entry.sprite.single_image_dim.extend([sheet[1]] * 2)
        if folder.has_glob_characters(run.path):
            text_file = folder.TENSOR_TEXT[len(tensors)]
            np.savetxt(into / text_file, values, fmt="%.9g", delimiter="\t")
            entry.tensor_path = f"{run.version}/{text_file}"
        tensors[name] = values

    if view.is_reordered:
        reordered = folder.BROWSE_PREFIX + folder.METADATA
        (into / reordered).write_bytes(metadata_tsv(header, [lines[place] for place in view.order.tolist()]))
        add("embedding", run.embedding[view.sample], folder.METADATA, own_sheet, has_bookmarks=False)
        add("browse", view.tensor[view.order], reordered, sheet, has_bookmarks=True)
    else:
        add("embedding", run.embedding[view.sample], folder.METADATA, sheet, has_bookmarks=True)
        if view.tensor.shape[1] != run.embedding.shape[1]:
            add("browse", view.tensor, folder.METADATA, sheet, has_bookmarks=True)
    write_checkpoint(into / folder.CHECKPOINT, tensors)
    (into / folder.EMBEDDINGS).write_bytes(text_format.MessageToString(config).encode())
