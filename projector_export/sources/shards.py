"""Several files of one format as a single source. Only one is open or decoded at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from ..core.columns import Columns
from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.messages import EmptySourceError, empty_error, listed
from ..core.vectors import Array, Rows, StreamedVectors, stacked
from .columns import joined_columns, numbers_if_exact
from .file_source import read_file
from .files import suffix
from .limits import KEPT_BYTES
from .request import Request


def read_shards(paths: list[Path], origin: Path, request: Request) -> Dataset:
    if len(paths) == 1:
        return read_file(paths[0], request)
    if len(endings := sorted(set(map(suffix, paths)))) > 1:
        raise InputError(
            f"{origin} holds files of several kinds ({listed(endings)}). Name one file, or the shards with a "
            f"pattern such as '{paths[0].parent / ('*' + endings[0])}'."
        )
    request.report(f"Shards, in order: {listed([path.name for path in paths], 4)}.")
    request = replace(request, eager=False)
    first: Dataset | None = None
    counts: dict[Path, int] = {}
    labels = []
    # These formats cost nothing to read again.
    kept: list[Array] | None = None if endings[0] in (".npy", ".safetensors", "") else []
    for path in paths:
        try:
            shard = read_file(path, request)
        except EmptySourceError:
            continue
        if first is None:
            first = shard
            # Guessing again could give a column different roles in different shards.
            request = replace(request, quiet=True, vector_columns=first.recipe.feature_names or request.vector_columns)
        counts[path] = shard.vectors.shape[0]
        _require_same_shape(shard, path, first, next(iter(counts)))
        labels.append(shard.labels | _partition_labels(path, counts[path]))
        # Judged from the first shard, a large set is not decoded here only to be let go.
        if 4 * max(sum(counts.values()), first.vectors.shape[0] * len(paths)) * first.vectors.shape[1] > KEPT_BYTES:
            kept = None
        if kept is not None:
            kept += shard.vectors.pieces()
    if first is None:
        raise empty_error(origin, "every shard is empty")
    paths = list(counts)
    shards = _Shards(paths, list(counts.values()), replace(request, labelled=False))
    if any(labels) and not all(labels):
        raise InputError(f"{paths[list(map(bool, labels)).index(False)]} lacks the other shards' labels. Add them.")
    return replace(
        first,
        vectors=stacked(kept)
        if kept
        else StreamedVectors((sum(counts.values()), first.vectors.shape[1]), shards.pieces),
        labels=joined_columns(labels),
        thumbnails=shards if first.thumbnails else None,
    )


def _require_same_shape(shard: Dataset, path: Path, first: Dataset, first_path: Path) -> None:
    shape, expected = (part.recipe.image_shape or part.vectors.shape[1:] for part in (shard, first))
    if shape != expected:
        raise InputError(
            f"The rows of {path} have shape {shape}, but those of {first_path} have {expected}. "
            "Name only shards of one shape, with a pattern such as 'part-*.npy'."
        )


def _partition_labels(path: Path, rows: int) -> Columns:
    """Spark and Arrow move a partitioning column out of the files and into folders named `column=value`."""
    folders = [re.fullmatch("(.+?)=(.*)", part) for part in path.parent.parts if suffix(path) == ".parquet"]
    return {
        folder[1]: np.repeat(numbers_if_exact(np.array([unquote(folder[2])], object)), rows)
        for folder in folders
        if folder
    }


class _Shards:
    def __init__(self, paths: list[Path], counts: list[int], request: Request) -> None:
        self.paths = paths
        self.starts = np.cumsum([0, *counts])
        self.request = request

    def pieces(self) -> Iterator[Array]:
        for path in self.paths:
            yield from read_file(path, self.request).vectors.pieces()

    def render(self, rows: Rows, max_side: int) -> NDArray[np.uint8]:
        groups = np.split(rows, np.searchsorted(rows, self.starts[1:-1]))
        cells = []
        for path, start, group in zip(self.paths, self.starts, groups, strict=False):
            if len(group) and (thumbnails := read_file(path, self.request).thumbnails):
                cells.append(thumbnails.render(group - start, max_side))
        return np.concatenate(cells)
