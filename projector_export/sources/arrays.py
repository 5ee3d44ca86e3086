"""Arrays of any framework, recognised by what they can do so that no framework is imported."""

import math
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.messages import empty_error
from ..core.recipe import Recipe
from ..core.sparse import SparseVectors
from ..core.vectors import Array, ArrayVectors, Vectors
from .images.arrays import ArrayThumbnails, is_image_shape
from .limits import MAX_FEATURES, require_loadable


def library_of(value: Any) -> str:
    return type(value).__module__.partition(".")[0]


def is_dask_array(value: Any) -> bool:
    return library_of(value) == "dask" and hasattr(value, "chunks")


def to_numpy(value: Any) -> Array:
    """`value` as an array of one of NumPy's own types. Rows of unequal length raise ValueError."""
    if isinstance(value, np.ma.MaskedArray) and value.dtype.kind in "iuf" and np.ma.is_masked(value):
        return np.ma.filled(value.astype(np.float64), np.nan)
    if hasattr(value, "detach"):
        value = value.detach().cpu().to_dense()
        # NumPy has no bfloat16 or float8.
        value = (value.float() if value.is_floating_point() and value.element_size() < 4 else value).numpy()
    elif hasattr(value, "toarray"):
        require_loadable("The sparse matrix, made dense,", math.prod(value.shape) * value.dtype.itemsize)
        value = value.toarray()
    elif isinstance(value, list | tuple) and value and hasattr(value[0], "detach"):
        value = [to_numpy(item) for item in value]
    array = np.asarray(value)
    return array.astype(np.float32) if array.dtype.type.__module__ == "ml_dtypes" else array


def require_matrix(shape: tuple[int, ...], dtype: np.dtype[Any], origin: object) -> None:
    if dtype.kind not in "buif":
        raise InputError(f"The vectors in {origin} must be real numbers, but their type is {dtype}.")
    if len(shape) < 2:
        raise InputError(f"The vectors in {origin} have shape {shape}. Give a matrix with one row a point.")
    if 0 in shape:
        raise empty_error(origin, f"the shape is {shape}")
    if math.prod(shape[1:]) > MAX_FEATURES:
        raise InputError(
            f"Each vector in {origin} has {math.prod(shape[1:]):,} values, past the limit of "
            f"{MAX_FEATURES:,}. Shrink or pool them first."
        )


def is_sparse(value: Any) -> bool:
    """A SciPy matrix, or a PyTorch one in any of its sparse layouts."""
    is_torch = library_of(value) == "torch" and "sparse" in str(getattr(value, "layout", ""))
    return (hasattr(value, "tocsr") or (is_torch and not value.dense_dim())) and len(value.shape) == 2


def sparse_dataset(matrix: Any, origin: object = "the sparse matrix") -> Dataset:
    if library_of(matrix) == "torch":
        from scipy.sparse import coo_array

        entries = matrix.detach().cpu().to_sparse_coo().coalesce()
        matrix = coo_array((to_numpy(entries.values()), tuple(to_numpy(entries.indices()))), tuple(matrix.shape))
    require_matrix(matrix.shape, matrix.dtype, origin)
    return Dataset(SparseVectors(matrix))


def array_dataset(array: Array, origin: object = "the array") -> Dataset:
    """A NumPy or Dask array as vectors. Images are also their own thumbnails."""
    require_matrix(array.shape, array.dtype, origin)
    is_images = is_image_shape(array.shape[1:])
    divisor = 255 if is_images and array.dtype == np.uint8 else None
    vectors: Vectors
    if is_dask_array(array):
        from .dask_array import DaskVectors

        vectors = DaskVectors(array, divisor=divisor)
        array = vectors.array
    else:
        vectors = ArrayVectors(array, divisor=divisor)
    if not is_images:
        return Dataset(vectors)
    recipe = Recipe(image_shape=tuple(array.shape[1:]), divisor=divisor)
    return Dataset(vectors, thumbnails=ArrayThumbnails(array), recipe=recipe)
