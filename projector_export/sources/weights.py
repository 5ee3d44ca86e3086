"""A weight matrix from safetensors, a Keras or HDF5 file, or a TensorFlow checkpoint."""

import glob
import io
import math
import re
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.vectors import Array, ArrayVectors, StreamedVectors
from .arrays import array_dataset, require_matrix, to_numpy
from .file_array import FileArray
from .files import reading
from .limits import require_loadable
from .request import Request
from .stored import Stored, choose_matrix

_TOKEN_TABLE = re.compile(r"wte|embed_|_embed|embedding[/._]|/embeddings|^shared\.|lm_head", re.IGNORECASE)
_SCALES = re.compile(r"(weight[._])?(scales?(_inv)?|qzeros|absmax|SCB)$")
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
    if _is_quantised(name, tensors):
        _refuse(origin, name, "is quantised")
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
    """The library checks that the tensors fill the end of the file without a gap. Their values stay there."""
    import ml_dtypes  # noqa: F401 (teaches NumPy the names of the small floats)
    from safetensors import safe_open

    tensors = {}
    with reading(path, "safetensors"), safe_open(path, "numpy", backend="pread") as file:
        start = path.stat().st_size
        for name in reversed(file.offset_keys()):
            shape, kind = tuple(file.get_slice(name).get_shape()), file.get_slice(name).get_dtype()
            start -= math.prod(shape) * int(next(iter(re.findall("[0-9]+", kind)), 8)) // 8
            if kind in _SAFETENSORS_TYPES:
                dtype = np.dtype(_SAFETENSORS_TYPES[kind])
                tensors[name] = _stored(shape, dtype, partial(FileArray, path, start, shape, dtype))
            else:
                tensors[name] = _stored(shape, np.float32, partial(_refuse, path, name, f"has the type {kind}"))
    return tensors


def _refuse(origin: Path, name: str, fault: str) -> NoReturn:
    raise InputError(
        f"{name} in {origin} {fault}, so its values are not the vectors as they stand. "
        "Give the model in float32, float16 or bfloat16."
    )


def is_layer_name(name: str) -> bool:
    """As PyTorch, Keras and MLX name a layer's weights."""
    return bool(re.search(r"(weight|kernel|_packed|_blocks|vars/[0-9]+)(:0)?$", name))


def _is_quantised(name: str, tensors: dict[str, Stored]) -> bool:
    """Whole numbers named as a layer's weights, or any tensor stored beside its scales."""
    leaf = name.rpartition(".")[2]
    layer = name.removesuffix(leaf)
    scales = [other for other in tensors if other.startswith(layer) and _SCALES.match(other, len(layer))]
    if tensors[name].dtype.kind == "f":
        # One scale for a whole float8 tensor changes no picture.
        return leaf == "weight" and any(s.startswith(name) and math.prod(tensors[s].shape) > 1 for s in scales)
    return bool(scales) or is_layer_name(name)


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
            return file[place][()].view(_hdf5_type(file[place]))

    def visit(place: str, node: Any) -> None:
        if not isinstance(node, h5py.Dataset) or node.shape is None or place.startswith("optimizer"):
            return
        # These two kinds take their values from other files.
        if node.external or node.is_virtual:
            return
        # Keras files a layer under its class, and keeps the name that the user gave it in an attribute.
        layer = node.parent.attrs.get("name")
        name = f"{layer}:{place}" if isinstance(layer, str) else place
        tensors[name] = _stored(node.shape, _hdf5_type(node), partial(load, place))

    with reading(path, "HDF5"), h5py.File(content or path, "r") as file:
        file.visititems(visit)
    return tensors


def _hdf5_type(node: Any) -> np.dtype[Any]:
    """HDF5 has no bfloat16, so Keras stores bare bytes and names their type."""
    import ml_dtypes

    return np.dtype(ml_dtypes.bfloat16) if node.attrs.get("dtype") == "bfloat16" else node.dtype


def checkpoint_prefix(path: Path) -> Path | None:
    """What TensorFlow opens, if `path` is a checkpoint's folder, prefix or file, or a SavedModel."""
    if (path / "checkpoint").is_file():
        return path
    prefixes = (path / "variables" / "variables", Path(re.sub(r"\.(index|data-\d+-of-\d+)$", "", str(path))))
    return next((prefix for prefix in prefixes if Path(f"{prefix}.index").is_file()), None)


def checkpoint_tensors(prefix: Path, request: Request) -> dict[str, Stored]:
    import tensorflow as tf

    with reading(prefix, "a TensorFlow checkpoint"):
        if prefix.is_dir():
            # The state file may hold a path from where the script ran.
            written = Path(tf.train.get_checkpoint_state(str(prefix)).model_checkpoint_path)
            prefix = written if Path(f"{written}.index").is_file() else prefix / written.name
        request.inputs.add(prefix.parent.glob(f"{glob.escape(prefix.name)}.*"))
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
