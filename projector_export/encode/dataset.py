"""A dataset's texts or pictures become its vectors."""

from dataclasses import replace

from ..core.dataset import Dataset, Unembedded
from ..core.errors import InputError
from ..core.recipe import PIXELS
from ..core.vectors import ArrayVectors
from ..sources.request import Request


def embed_dataset(dataset: Dataset, request: Request) -> Dataset:
    contents, earlier = dataset.vectors, request.recipe
    assert isinstance(contents, Unembedded)
    kind = "texts" if contents.texts is not None else "pictures"
    if request.model == PIXELS:
        raise InputError(f"--model {PIXELS} is for a folder or an array of pictures. Name a model, or leave it out.")
    if earlier and earlier.embedded != kind:
        made = f"embedded {earlier.embedded}" if earlier.embedded else "was given vectors"
        raise InputError(f"This source holds {kind}, but the earlier run {made}. Give the new items in the same form.")
    model = request.model or (earlier.model if earlier else None)
    if contents.texts is not None:
        from .texts import embed_texts

        embedded = embed_texts(contents.texts, model, earlier=earlier)
    else:
        from .pictures import embed_pictures

        embedded = embed_pictures(contents.pictures or [], model, drop_bad=request.drop_bad_rows, earlier=earlier)
    return replace(
        dataset,
        vectors=ArrayVectors(embedded.vectors),
        metric=embedded.metric,
        recipe=replace(dataset.recipe, embedded=kind, model=embedded.model, model_fingerprint=embedded.fingerprint),
        unusable=dataset.unusable | {f"whose {kind} are {cause}": rows for cause, rows in embedded.skipped.items()},
    )
