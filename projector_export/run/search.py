"""The items nearest to something that is not among them: a vector, a text or a picture."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.messages import excerpt
from ..core.sparse import row_squares
from ..core.vectors import Array, ArrayVectors, unit_rows
from ..pca.centring import Centring
from ..pca.sparse import Centred

if TYPE_CHECKING:
    from .run import Run

MAX_QUERY_CHARACTERS = 100_000
# Vectors up to this many values stay in memory for the next question.
_KEPT_VALUES = 1 << 28


def search(run: "Run", query: Any, count: int) -> tuple[Array, Array]:
    """The points nearest in meaning to a text or a picture, and their distances."""
    return nearest_to_vector(run, _query_vector(run, query), count)


def nearest_to_vector(run: "Run", vector: Any, count: int) -> tuple[Array, Array]:
    from ..sources.arrays import array_dataset, to_numpy

    try:
        values = to_numpy(vector)
    except ValueError as error:
        raise InputError("The vector is ragged. Give one row of numbers.") from error
    values = values.reshape(values.shape[1:] if values.ndim > 1 and len(values) == 1 else values.shape)
    given: Dataset = run.pca.as_fitted(array_dataset(values[None], "the query"))
    target = next(given.vectors.blocks()).astype(np.float64)
    cosine = run.pca.metric == "cosine"
    if not np.isfinite(target).all() or (cosine and not target.any()):
        raise InputError("The vector holds NaN or infinity, or is all zeros and so points nowhere. Give another.")
    if run.graph is None:
        reduced = run.pca.project(given.vectors)[0]
        distances = np.linalg.norm(run.embedding - reduced, axis=1)
        distances = distances**2 / 2 if cosine else distances
    else:
        distances = _true_distances(run, unit_rows(target)[0] if cosine else target[0])
    close = np.flatnonzero(distances <= np.partition(distances, min(count, len(distances)) - 1)[:count].max())
    points = close[np.argsort(distances[close], kind="stable")][:count]
    return points, distances[points]


def _true_distances(run: "Run", target: Array) -> Array:
    vectors, scale = run.original_vectors(), run.pca.scale
    if vectors.sparse is not None:
        cosine = run.pca.metric == "cosine"
        squares = Centred.of(vectors.sparse, Centring(target, None if cosine else scale, cosine)).row_squares()
        return np.where(row_squares(vectors.sparse) > 0, squares / 2, 2) if cosine else np.sqrt(squares)
    if np.prod(vectors.shape) <= _KEPT_VALUES:
        vectors = ArrayVectors(run.vectors)

    def from_target(block: Array) -> list[Array]:
        if run.pca.metric == "cosine":
            lengths = np.sqrt(np.einsum("ij,ij->i", block, block, dtype=np.float64))
            # A zero row points nowhere, so it is nobody's neighbour.
            cosines = np.divide(
                block @ target.astype(block.dtype), lengths, out=np.full(len(block), -1.0), where=lengths > 0
            )
            return [np.maximum(1 - cosines, 0)]
        offsets = block - target if scale is None else (block - target) / scale
        return [np.sqrt(np.einsum("ij,ij->i", offsets, offsets))]

    return np.concatenate(vectors.fold(from_target, list.__add__, "Searching"))


def _query_vector(run: "Run", query: Any) -> Array:
    recipe = run.pca.recipe
    if recipe.embedded == "texts":
        from ..encode.texts import embed_texts

        if not isinstance(query, str) or len(query) > MAX_QUERY_CHARACTERS:
            raise InputError(f"{run.path} holds texts. Ask with a text of at most {MAX_QUERY_CHARACTERS:,} characters.")
        embedded = embed_texts([query], recipe.model, query=True, earlier=recipe)
    elif recipe.embedded or recipe.image_shape:
        picture = _picture(run, query)
        if recipe.image_shape:
            from ..sources.images.query import as_pixels

            return as_pixels(picture, recipe.image_shape)
        from ..encode.pictures import embed_pictures

        embedded = embed_pictures([picture], recipe.model, query=True, earlier=recipe)
    else:
        raise InputError(
            f"{run.path} was made from vectors, so no model is known that could embed the query. Embed it yourself "
            "and call run.neighbors(vector=...), or export the texts or pictures with --model."
        )
    return embedded.vectors[0]


def _picture(run: "Run", query: Any) -> Any:
    if not isinstance(query, str | os.PathLike):
        return query
    if not os.path.isfile(path := Path(query).expanduser()):  # noqa: PTH113 (Path raises on a long text)
        raise InputError(f"{run.path} holds pictures, and there is no picture at {excerpt(query)}. Give one's path.")
    return path
