"""What a model is to embed, in a source that brings no vectors or whose user asks for a model."""

from dataclasses import replace

from ..core.columns import Columns
from ..core.dataset import Dataset, Unembedded
from ..core.errors import InputError
from ..core.ids import column_called
from ..core.messages import listed
from ..core.prose import prose_columns
from ..core.recipe import Recipe
from .images.arrays import ArrayThumbnails
from .images.files import FileThumbnails
from .request import Request


def with_contents(dataset: Dataset, request: Request) -> Dataset:
    """Choose the text column, and the texts or pictures to embed. Given vectors stay unless a model is named."""
    text = _named_text(dataset.labels, request) or dataset.recipe.text_column
    if not isinstance(dataset.vectors, Unembedded) and not request.embeds:
        return replace(dataset, recipe=replace(dataset.recipe, text_column=text))
    size, prose = dataset.vectors.shape[0], prose_columns(dataset.labels)
    if text is None and dataset.thumbnails and (request.embeds or not prose or dataset.id_column == "file"):
        return replace(dataset, vectors=Unembedded(size, pictures=_pictures(dataset)), recipe=Recipe())
    if text is None:
        text = _only_prose(prose, dataset, request)
        request.report(f"The text is column {text}. Change this with --text.")
    texts = [None if cell is None or cell != cell else str(cell) for cell in dataset.labels[text].tolist()]
    return replace(dataset, vectors=Unembedded(size, texts=texts), recipe=Recipe(text_column=text))


def _named_text(labels: Columns, request: Request) -> str | None:
    if request.text is None:
        earlier = request.recipe.text_column if request.recipe and request.recipe.model else None
        return earlier and column_called(earlier, labels)
    if (name := column_called(request.text, labels)) is None:
        raise InputError(f"There is no column {request.text!r} for --text. There are: {listed(list(labels), 20)}.")
    return name


def _only_prose(prose: list[str], dataset: Dataset, request: Request) -> str:
    columns = listed(list(dataset.labels), 20) or "none"
    if request.recipe and request.recipe.model and request.recipe.text_column:
        raise InputError(
            f"The earlier run embedded the column {request.recipe.text_column!r}, which this source lacks. "
            f"Name its text with --text. The columns are {columns}."
        )
    if len(prose) > 1:
        raise InputError(f"Several columns hold text: {listed(prose)}. Name the one to embed with --text.")
    if not prose and request.embeds:
        raise InputError(
            "--model embeds texts or pictures, and this source plainly has neither. Name them with --text or "
            f"--images, or leave --model out. The label columns are {columns}."
        )
    if not prose:
        raise InputError(
            "Cannot find the vectors in the source: they are one column of lists, or columns of numbers. Name them "
            f"with --vector-columns, or a column to embed with --text. The columns are {columns}."
        )
    return prose[0]


def _pictures(dataset: Dataset) -> list[object]:
    thumbnails = dataset.thumbnails
    if isinstance(thumbnails, FileThumbnails):
        return list(thumbnails.pictures)
    if isinstance(thumbnails, ArrayThumbnails):
        return [thumbnails.picture(row) for row in range(len(thumbnails))]
    raise InputError("--model cannot embed pictures that are spread over shards. Give one file, or a folder of images.")
