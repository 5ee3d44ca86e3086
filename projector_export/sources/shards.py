"""Several files of one format as a single source. Only one is open or decoded at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from ..core.columns import Columns
from ..core.dataset import Dataset, Unembedded
from ..core.errors import InputError
from ..core.messages import EmptySourceError, NoSuchColumnError, empty_error, excerpt, listed
from ..core.sparse import SparseVectors
from ..core.vectors import Array, Rows, StreamedVectors, stacked
from .chain import Chain
from .columns import joined_columns, numbers_if_exact
from .files import suffix
from .formats import read_file
from .images.arrays import ArrayThumbnails
from .images.files import FileThumbnails
from .limits import KEPT_BYTES
from .listing import splits_of
from .request import Request
from .tables.names import is_class_name, stem_of

_PARTITIONED = (".parquet", ".pq", ".csv", ".json", ".jsonl", ".arrow")


def read_shards(paths: list[Path], origin: Path, request: Request) -> Dataset:
    if len(paths) == 1:
        return read_file(paths[0], request)
    if len(endings := sorted(set(map(suffix, paths)))) > 1:
        raise InputError(
            f"{origin} holds files of several kinds ({listed(endings)}). Name one file, or the shards with a "
            f"pattern such as '{paths[0].parent / ('*' + endings[0])}'."
        )
    request.report(f"Shards, in order: {listed([path.name for path in paths], 4)}.")
    request.inputs.add(paths)
    splits = dict(zip(paths, splits_of(paths) or (), strict=False))
    # Even where no labels are wanted, they show whether a later shard has more features.
    request, is_chosen = replace(request, eager=False, labelled=True), bool(request.vector_columns)
    first: Dataset | None = None
    counts: dict[Path, int] = {}
    labels, pictures, sparse = [], [], []
    # These formats cost nothing to read again.
    kept: list[Array] | None = None if endings[0] in (".npy", ".safetensors", "") else []
    for path in paths:
        try:
            shard = read_file(path, request)
        except EmptySourceError:
            continue
        except NoSuchColumnError as error:
            if first is None or is_chosen:
                raise
            raise _mismatch_error(f"{path} lacks the column {excerpt(error.column)} of {next(iter(counts))}") from None
        if first is None:
            first, recipe = shard, shard.recipe
            # Guessing again could give a column different roles in different shards.
            columns = (
                request.vector_columns or recipe.feature_names or (recipe.vector_column and [recipe.vector_column])
            )
            request = replace(request, quiet=True, vector_columns=columns, recipe=recipe if columns else request.recipe)
        counts[path] = shard.vectors.shape[0]
        _require_alike(shard, path, first, next(iter(counts)), is_chosen)
        own = shard.labels | _partition_labels(path, counts[path])
        labels.append(
            own | {"split": np.full(counts[path], splits[path], object)} if splits and "split" not in own else own
        )
        if isinstance(shard.thumbnails, FileThumbnails):
            pictures.append(shard.thumbnails.pictures)
        if isinstance(shard.vectors, SparseVectors):
            sparse.append(shard.vectors.matrix)
        # Judged from the first shard, a large set is not decoded here only to be let go.
        size = 4 * max(sum(counts.values()), first.vectors.shape[0] * len(paths)) * first.vectors.shape[1]
        kept = None if kept is None or sparse or size > KEPT_BYTES else [*kept, *shard.vectors.pieces()]
    if first is None:
        raise empty_error(origin, "every shard is empty")
    paths = list(counts)
    # A shard with no labels at all still has rows.
    blank = next((name for own in labels for name in own), None)
    labels = [
        own or ({blank: np.full(counts[path], None)} if blank else {}) for own, path in zip(labels, paths, strict=True)
    ]
    shards = _Shards(paths, list(counts.values()), replace(request, labelled=False))
    shape = (sum(counts.values()), first.vectors.shape[1])
    vectors = stacked(kept) if kept else StreamedVectors(shape, shards.pieces)
    if isinstance(first.vectors, Unembedded):
        vectors = Unembedded(shape[0])
    elif len(sparse) == len(paths):
        from scipy.sparse import vstack

        vectors = SparseVectors(vstack(sparse, "csr"))
    thumbnails = shards if isinstance(first.thumbnails, ArrayThumbnails) else None
    return replace(
        first,
        vectors=vectors,
        labels=joined_columns(labels),
        thumbnails=FileThumbnails(Chain([len(part) for part in pictures], pictures.__getitem__))
        if len(pictures) == len(paths)
        else thumbnails,
    )


def _require_alike(shard: Dataset, path: Path, first: Dataset, first_path: Path, is_chosen: bool) -> None:
    shape, expected = (part.recipe.image_shape or part.vectors.shape[1:] for part in (shard, first))
    if shape != expected:
        raise _mismatch_error(f"The rows of {path} have shape {shape}, but those of {first_path} have {expected}")
    features = first.recipe.feature_names or []
    if (shard.recipe.feature_names or []) != features:
        raise _mismatch_error(f"{path} has other columns of vectors than {first_path}")
    stems = set(map(stem_of, features))
    for name, column in shard.labels.items() if features and not is_chosen else []:
        is_measured = column.dtype.kind == "f" and len(stems) > len(features) / 2 and not is_class_name(name)
        if name not in first.labels and (stem_of(name) in stems or is_measured):
            raise _mismatch_error(f"{path} has the feature {excerpt(name)}, which {first_path} lacks")


def _mismatch_error(fault: str) -> InputError:
    return InputError(f"{fault}. Name only shards of one shape, with a pattern such as 'part-*'.")


def _partition_labels(path: Path, rows: int) -> Columns:
    """Spark and Arrow move a partitioning column out of the files and into folders named `column=value`."""
    folders = [re.fullmatch("(.+?)=(.*)", part) for part in path.parent.parts if suffix(path) in _PARTITIONED]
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
