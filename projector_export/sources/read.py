"""Choose the reader for a source, and join its labels, pictures and coordinates to its items."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..core.columns import Columns, row_count
from ..core.dataset import Dataset, Unembedded
from ..core.errors import InputError
from ..core.ids import ROW, choose_id_column, distinctness, plain_name
from ..core.join import Join, Side, join
from ..core.progress import log
from ..core.recipe import Recipe
from .arrays import library_of
from .bad_rows import without_bad_rows
from .batches import is_list_of_matrices, unbatched
from .columns import label_column
from .contents import with_contents
from .coordinates import joined_coordinates
from .corrected import refreshed
from .images.folder import ImageFolder
from .images.given import read_images
from .images.matching import join_to_files
from .inputs import InputFiles
from .labels import read_labels
from .named import NAMES, read_named
from .object_source import read_object
from .options import ReadOptions
from .path_source import read_path
from .request import Request
from .texts import read_raw_list
from .tf_data import is_shuffled
from .vocabulary import is_vocabulary_file

# Turns a dataset's texts or pictures into its vectors.
Embed = Callable[[Dataset, Request], Dataset]


def read_dataset(
    source: Any,
    labels: Any = None,
    images: Any = None,
    *,
    options: ReadOptions,
    coordinates: Mapping[str, Any] | None = None,
    recipe: Recipe | None = None,
    inputs: InputFiles | None = None,
    embed: Embed | None = None,
) -> Dataset:
    """`source` is a data set's name, a path or an object. With `recipe`, it is read as an earlier one was."""
    request = _request(options, recipe=recipe, inputs=inputs or InputFiles())
    if is_shuffled(source) and (labels is not None or images is not None or coordinates):
        raise InputError(
            "The tf.data.Dataset is shuffled, so separate labels, images or coordinates would land on the wrong "
            "points. Leave out the shuffle, or make the labels part of each element."
        )
    source, labels = _without_batches(source, labels, request)
    dataset = _read_source(source, request)
    if labels is not None:
        dataset = _with_labels(dataset, source, labels, request)
    dataset = replace(dataset, id_column=choose_id_column(dataset.labels, request.id_column, dataset.id_column))
    if images is not None:
        folders = [Path(table).expanduser().parent for table in (labels, source) if _is_path(table)]
        dataset = replace(dataset, thumbnails=read_images(images, dataset.side, folders, request))
    layouts = {
        name: joined_coordinates(name, given, dataset, request, _read_source)
        for name, given in (coordinates or {}).items()
    }
    return _finished(replace(dataset, coordinates=layouts), request, embed)


def read_vectors(
    source: Any, *, options: ReadOptions, recipe: Recipe | None = None, embed: Embed | None = None
) -> Dataset:
    """Like `read_dataset`, without labels or thumbnails."""
    request = _request(options, recipe=recipe, labelled=False)
    source = _without_batches(source, None, request)[0]
    dataset = _read_source(source, request)
    if isinstance(dataset.vectors, Unembedded) and not (dataset.labels or dataset.thumbnails):
        dataset = _read_source(source, replace(request, labelled=True, quiet=True))  # Its text is among its labels.
    return replace(_finished(dataset, request, embed), labels={}, id_column=None, thumbnails=None)


def _finished(dataset: Dataset, request: Request, embed: Embed | None) -> Dataset:
    """Embedding is the slow step, so it comes after all that can be refused."""
    dataset = with_contents(dataset, request)
    if embed and isinstance(dataset.vectors, Unembedded):
        dataset = embed(dataset, request)
    return without_bad_rows(dataset, search=request.drop_bad_rows)


def _request(options: ReadOptions, **known: Any) -> Request:
    id_names = frozenset(map(plain_name, options.id_column.split("=")) if options.id_column else ())
    given = {field.name: getattr(options, field.name) for field in fields(ReadOptions)}
    return Request(id_names=id_names, **given, **known)


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _without_batches(source: Any, labels: Any, request: Request) -> tuple[Any, Any]:
    source, labels = (list(given) if isinstance(given, Iterator) else given for given in (source, labels))

    def count_labels(expected: int) -> int | None:
        with suppress(InputError):
            return None if labels is None else row_count(read_labels(labels, expected, request))
        return None

    return unbatched(source, labels, count_labels) if is_list_of_matrices(source) else (source, labels)


def _read_source(source: Any, request: Request) -> Dataset:
    if isinstance(source, str) and source in NAMES:
        return read_named(source)
    if _is_path(source):
        return read_path(Path(source).expanduser(), request)
    return read_raw_list(source) or read_object(source, request)


def _with_labels(dataset: Dataset, source: Any, labels: Any, request: Request) -> Dataset:
    items = dataset.side
    known_names = request.id_names | {ROW, *map(plain_name, dataset.labels)}
    given = read_labels(labels, items.size, replace(request, id_names=known_names))
    other = Side(f"labels in {labels}" if _is_path(labels) else "labels", given, row_count(given))
    if isinstance(dataset, ImageFolder):
        joined = join_to_files(dataset.files, other, request.id_column)
    else:
        _require_no_id_among_features(dataset, other, request)
        if library_of(source) == library_of(labels) == "pandas":
            items, other = _with_index(items, source), _with_index(other, labels)
        if not _is_path(labels) and request.id_column is None:
            other = _without_own_row(other, items.size)
        joined = join(items, other, request.id_column)
    joined.report()
    combined, new_names = _combined(given, joined, dataset.labels)
    is_vocabulary = _is_path(labels) and is_vocabulary_file(Path(labels))
    return replace(
        dataset,
        labels=combined,
        id_column=new_names.get(dataset.id_column or (joined.key.ours if joined.key else "")),
        recipe=replace(dataset.recipe, text_column=new_names.get(dataset.recipe.text_column or "")),
        metric="cosine" if is_vocabulary else dataset.metric,
    )


def _without_own_row(other: Side, size: int) -> Side:
    """In Python, `row` is a label like any other, unless it comes first or with coordinates, as in `run.table()`."""
    names = list(other.columns)
    if ROW not in names[1:] or "pca_x" in names or other.size != size:
        return other
    if not np.array_equal(other.columns[ROW], np.arange(size)):
        log.warning("The column row is kept as a label. If it holds each item's row, pass id_column='row'.")
    return replace(other, columns={name: other.columns[name] for name in names if name != ROW})


def _with_index(side: Side, frame: Any) -> Side:
    """A data frame's index can pair rows even where it is no label."""
    return (
        replace(side, columns={"index": label_column(frame.index)} | side.columns) if frame.index.nlevels == 1 else side
    )


def _require_no_id_among_features(dataset: Dataset, other: Side, request: Request) -> None:
    features = {plain_name(name): number for number, name in enumerate(dataset.recipe.feature_names or [])}
    for name, column in other.columns.items() if request.id_column is None and len(other.columns) > 1 else []:
        if plain_name(name) in features and column.dtype.kind in "iuf" and distinctness(column) > 0.9:
            ours = next(dataset.vectors.blocks())[:, features[plain_name(name)]]
            if (
                distinctness(ours) > 0.9
                and np.isin(ours, column).mean() > 0.5
                and (ours[: len(column)] != column[: len(ours)]).any()
            ):
                raise InputError(
                    f"Column {name} is among the features, but the {other.name} have its values too, in another "
                    f"order. If it identifies the items, pass --id-column {name}; if not, --id-column {ROW}."
                )


def _combined(given: Columns, joined: Join, own: Columns) -> tuple[Columns, dict[str, str]]:
    """The user's columns come first and keep their names. The source's follow, and this says by what names."""
    combined, new_names = {}, {}
    for name, column in given.items():
        if not (joined.key and name == joined.key.theirs):
            combined[name] = joined.take(column)
        elif joined.key.ours == name and name in own:
            combined[name] = own[name]  # Every item keeps its id, spelled as the source spells it.
    combined = refreshed(combined, joined.lines >= 0, own)
    for name, column in own.items():
        new_name = name
        while new_name in combined and not (column is combined[new_name] or np.array_equal(column, combined[new_name])):
            new_name = f"source_{new_name}"
        combined.setdefault(new_name, column)
        new_names[name] = new_name
    return combined, new_names
