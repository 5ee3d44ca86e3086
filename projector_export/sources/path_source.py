"""A path as a Dataset: a file, a folder or a pattern."""

import re
from dataclasses import replace
from pathlib import Path

from ..core.dataset import Dataset
from ..core.errors import InputError
from . import weights
from .files import WILDCARD, files_in, files_matching, reading, stem, suffix
from .formats import SUFFIXES as DATA_SUFFIXES
from .formats import read_file
from .images.files import SUFFIXES as IMAGE_SUFFIXES
from .images.folder import read_image_folder
from .listing import are_snapshots, current_files, snapshots_error
from .named import NAMES
from .projector_folder import is_projector_folder, read_projector_folder
from .request import Request
from .shards import read_shards
from .texts import documents_among, holds_lines, read_documents, read_lines

_MODEL_FILE = re.compile(r"(?i)model|weights|adapter")


def read_path(path: Path, request: Request) -> Dataset:
    with reading(path, "a path"):
        is_folder, exists, prefix = path.is_dir(), path.exists(), weights.checkpoint_prefix(path)
    name = path.resolve().name if is_folder else stem(path)
    if is_folder and is_projector_folder(path):
        dataset = read_projector_folder(path, request)
    elif prefix:
        dataset = weights.weights_dataset(weights.checkpoint_tensors(prefix, request), path, request)
    elif is_folder:
        dataset = _read_files(files_in(path), path, request)
    elif exists and holds_lines(path, request):
        dataset = read_lines(path, request)
    elif exists:
        dataset = read_file(path, request)
    elif WILDCARD.search(str(path)):
        dataset = _read_files(files_matching(path), path, request, all_wanted=True)
        name = Path(WILDCARD.split(str(path.absolute()))[0]).name.rstrip("-_.")
    else:
        raise InputError(f"There is no file or folder at {path}. The named sources are {', '.join(NAMES)}.")
    return replace(dataset, name=name)


def _read_files(files: list[Path], origin: Path, request: Request, *, all_wanted: bool = False) -> Dataset:
    images = [file for file in files if suffix(file) in IMAGE_SUFFIXES]
    data = [file for file in files if suffix(file) in DATA_SUFFIXES]
    if documents := documents_among(files, len(images) + sum(suffix(file) != ".txt" for file in data)):
        return read_documents(documents, origin, request)
    # Notes and settings lie beside data of any kind, and annotations beside each image.
    data = [file for file in data if suffix(file) not in (".json", ".txt")] or ([] if images else data)
    if len(images) > len(data):
        if len(images) < len(files):
            request.report(f"Passed over {len(files) - len(images):,} files in {origin} that are not images.")
        return read_image_folder(images, origin, request)
    data = current_files(files if all_wanted else data, origin, request)
    if not data:
        raise InputError(
            f"{origin} holds no images and no files of vectors that are known by their endings. Name the file itself."
        )
    readers = [DATA_SUFFIXES[suffix(file)].tensors for file in data if suffix(file) in DATA_SUFFIXES]
    if len(data) > 1 and len(readers) == len(data) and all(readers):
        request.inputs.add(data)
        # A large model is split by tensor, where shards of vectors and checkpoints repeat the same names.
        parts = [read(file) for read, file in zip(readers, data, strict=True) if read]
        tensors = {name: tensor for part in parts for name, tensor in part.items()}
        if len(tensors) == sum(map(len, parts)):
            return weights.weights_dataset(tensors, origin, request)
        if any(_MODEL_FILE.search(file.name) for file in data) or any(map(weights.is_layer_name, tensors)):
            raise snapshots_error(data, origin)
    if not all_wanted and are_snapshots(data):
        raise snapshots_error(data, origin, f", or join them with a pattern such as '**/*{suffix(data[0])}'")
    return read_shards(data, origin, request)
