"""A weight matrix from safetensors, a Keras or HDF5 file, or a TensorFlow checkpoint."""

import io
import json
import math
import re
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.messages import cut_short_error
from ..core.vectors import Array, ArrayVectors, StreamedVectors
from .arrays import array_dataset, require_matrix, to_numpy
from .file_array import FileArray
from .files import reading
from .limits import MAX_HEADER_BYTES, require_loadable
from .request import Request
from .stored import Stored, choose_matrix

_TOKEN_TABLE = re.compile(r"wte|embed_|_embed|embedding[/._]|/embeddings|^shared\.|lm_head", re.IGNORECASE)
_SAFETENSORS_TYPES = {
    "BOOL": "bool",
    "BF16": "bfloat16",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}


def weights_dataset(tensors: dict[str, Stored], origin: Path, request: Request) -> Dataset:
    name = choose_matrix(tensors, origin, request)
    request.report(f"Vectors from {origin}: {name} {tensors[name].shape}.")
    with reading(origin, "weights"):
        values = tensors[name].load()
        # A language model's table in bfloat16 is gigabytes once widened, so that is done a block at a time.
        if len(values.shape) == 2:
            require_matrix(values.shape, tensors[name].dtype, origin)
            stored = ArrayVectors(values)
            dataset = Dataset(StreamedVectors(stored.shape, lambda: map(to_numpy, stored.pieces())))
        else:
            dataset = array_dataset(to_numpy(values), origin)
    return replace(dataset, metric="cosine") if _TOKEN_TABLE.search(name) else dataset


def _stored(shape: Any, dtype: Any, load: Any) -> Stored:
    # bfloat16 and float8 are listed as the float32 that they will become.
    return Stored(tuple(map(int, shape)), to_numpy(np.empty(0, dtype)).dtype, load)


def safetensors_tensors(path: Path) -> dict[str, Stored]:
    """The format is a length, a JSON header of that length, then the values, which stay in the file."""
    import ml_dtypes  # noqa: F401 (teaches NumPy the names of the small floats)

    tensors = {}
    with reading(path, "safetensors"), path.open("rb") as file:
        size, length = path.stat().st_size, int.from_bytes(file.read(8), "little")
        if length > size - 8:
            raise cut_short_error(path, length + 8, size, "bytes")
        if length > MAX_HEADER_BYTES:
            raise ValueError(f"its header is past the limit of {MAX_HEADER_BYTES:,} bytes")
        for name, entry in json.loads(file.read(length)).items():
            if name == "__metadata__" or entry["dtype"] not in _SAFETENSORS_TYPES:
                continue
            dtype, shape = np.dtype(_SAFETENSORS_TYPES[entry["dtype"]]), tuple(entry["shape"])
            start, end = (8 + length + offset for offset in entry["data_offsets"])
            if end > size:
                raise cut_short_error(path, end, size, "bytes")
            if start < 8 + length or end - start != math.prod(map(int, shape)) * dtype.itemsize:
                raise ValueError(f"the shape of {name} does not fit its place in the file")
            tensors[name] = _stored(shape, dtype, partial(FileArray, path, start, shape, dtype))
    return tensors


def keras_tensors(path: Path) -> dict[str, Stored]:
    """Only the weights are read. Building the model could run code that the file carries."""
    with reading(path, "a Keras model"), zipfile.ZipFile(path) as archive:
        member = archive.getinfo("model.weights.h5")
        require_loadable(path, member.file_size, path.stat().st_size)
        return hdf5_tensors(path, io.BytesIO(archive.read(member)))


def hdf5_tensors(path: Path, content: io.BytesIO | None = None) -> dict[str, Stored]:
    import h5py

    tensors = {}

    def load(place: str) -> Array:
        with h5py.File(content or path, "r") as file:
            require_loadable(path, file[place].nbytes, path.stat().st_size)
            return file[place][()]

    def visit(place: str, node: Any) -> None:
        if not isinstance(node, h5py.Dataset) or node.shape is None or place.startswith("optimizer"):
            return
        # These two kinds take their values from other files.
        if node.external or node.is_virtual:
            return
        # Keras files a layer under its class, and keeps the name that the user gave it in an attribute.
        layer = node.parent.attrs.get("name")
        name = f"{layer}:{place}" if isinstance(layer, str) else place
        tensors[name] = _stored(node.shape, node.dtype, partial(load, place))

    with reading(path, "HDF5"), h5py.File(content or path, "r") as file:
        file.visititems(visit)
    return tensors


def checkpoint_prefix(path: Path) -> Path | None:
    """What TensorFlow opens, if `path` is a checkpoint's folder, prefix or file, or a SavedModel."""
    if (path / "checkpoint").is_file():
        return path
    prefixes = (path / "variables" / "variables", Path(re.sub(r"\.(index|data-\d+-of-\d+)$", "", str(path))))
    return next((prefix for prefix in prefixes if Path(f"{prefix}.index").is_file()), None)


def checkpoint_tensors(prefix: Path) -> dict[str, Stored]:
    import tensorflow as tf

    with reading(prefix, "a TensorFlow checkpoint"):
        reader = tf.train.load_checkpoint(str(prefix))
        types = reader.get_variable_to_dtype_map()

        def load(name: str, shape: list[int]) -> Array:
            require_loadable(prefix, math.prod(shape) * types[name].size)
            return reader.get_tensor(name)

        return {
            plain_variable_name(name): _stored(shape, types[name].as_numpy_dtype, partial(load, name, shape))
            for name, shape in sorted(reader.get_variable_to_shape_map().items())
            if (types[name].is_floating or types[name].is_integer) and ".OPTIMIZER_SLOT" not in name
        }


def plain_variable_name(name: str) -> str:
    return name.removesuffix("/.ATTRIBUTES/VARIABLE_VALUE")
