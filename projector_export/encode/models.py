"""From a model's name or folder to its files on this machine, and their fingerprint."""

import hashlib
import json
import os
import re
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any

from ..core.errors import InputError
from ..core.progress import log, progress_bar
from ..core.recipe import Recipe
from .cache import cache_folder, content_key
from .child import Child

TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PICTURE_MODEL = "facebook/dinov2-small"
INSTALL_LINE = "pip install 'projector-export[models]'"

# TEXT_MODEL's weights as an ONNX graph, at a commit that cannot change.
_ONNX_NAME = "Xenova/all-MiniLM-L6-v2"
_ONNX_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_ONNX_FILES = ["tokenizer.json", "onnx/model.onnx"]
# Settings, vocabularies and weights. None of these formats can hold code.
_SUFFIXES = (".json", ".txt", ".model", ".jinja", ".safetensors")
# The model's own files lie at the top, or in a numbered module such as 1_Pooling.
_MODULE_FOLDER = re.compile(r"\d+_\w+|(query|document)_\d+_\w+")


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    fingerprint: str

    def settings(self, file: str) -> Any:
        """One of the model's JSON files; empty if it has none."""
        try:
            return json.loads((self.folder / file).read_bytes())
        except FileNotFoundError:
            return {}
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read {self.folder / file} ({error}). Save or copy the model again.") from error

    def require_as_in(self, earlier: Recipe | None) -> None:
        if earlier is None or self.fingerprint == earlier.model_fingerprint:
            return
        if self.name == earlier.model:
            raise InputError(
                f"The model {self.name} has changed since the run was made with it. Export that run again."
            )
        raise InputError(
            f"The earlier run was embedded by {earlier.model}, so {self.name}'s vectors cannot be compared with its "
            "own. Leave --model out."
        )


def is_model_file(file: str) -> bool:
    path = PurePosixPath(file)
    return path.suffix in _SUFFIXES and all(map(_MODULE_FOLDER.fullmatch, path.parts[:-1]))


def is_default_text_model(model: str | None) -> bool:
    return model is None or (model in (TEXT_MODEL, _ONNX_NAME, "all-MiniLM-L6-v2") and not Path(model).is_dir())


def picture_files(model: str | None) -> ModelFiles:
    return _torch_files(model or PICTURE_MODEL, "Or pass --model pixels, to compare the pictures' pixels instead.")


def text_files(model: str | None) -> ModelFiles:
    if not is_default_text_model(model):
        return _torch_files(str(model), "Or leave --model out, for the default model.")
    folder, files = _from_hub(_ONNX_NAME, _ONNX_REVISION, _ONNX_FILES)
    return ModelFiles(TEXT_MODEL, folder, _fingerprint(folder, files))


def _torch_files(model: str, other_remedy: str) -> ModelFiles:
    """A model that the extra runs. `other_remedy` is what a user can do without it."""
    if not all(map(find_spec, ("torch", "transformers", "sentence_transformers"))):
        raise InputError(f"The model {model} needs PyTorch. Install it with: {INSTALL_LINE}  {other_remedy}")
    folder = Path(os.path.expanduser(model))  # noqa: PTH111 (Path's own raises for an unknown user)
    if model and os.path.isdir(folder):  # noqa: PTH112 (Path's own raises for a name that is too long)
        folder = folder.resolve()
        model, files = str(folder), _files_in(folder)
    elif os.path.lexists(folder) or not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", model):
        raise InputError(f"{model!r} is not a folder. Give --model a model's folder, or its name on Hugging Face.")
    else:
        # As sentence-transformers reads a bare name, but for the few old models that have no owner.
        owner = (
            "sentence-transformers/" if re.match(r"(all|paraphrase|multi-qa|msmarco|distiluse)-[^/]*$", model) else ""
        )
        model = owner + model
        folder, files = _from_hub(model)
    if not any(file.endswith(".safetensors") for file in files):
        raise InputError(
            f"{model} has no weights in a .safetensors file. PyTorch's .bin and .pt files are pickles, which are "
            "never loaded because they can run any code. If you trust the model, load it yourself, save it with "
            "save_pretrained(FOLDER), and pass --model FOLDER."
        )
    found = ModelFiles(model, folder, _fingerprint(folder, files))
    if any("auto_map" in found.settings(file) for file in files if file.endswith("config.json")):
        raise own_code_error(model)
    return found


def own_code_error(model: str) -> InputError:
    return InputError(
        f"The model {model} brings code of its own, which is never run. Choose another model, or embed the data "
        "yourself and export the vectors."
    )


def _files_in(folder: Path) -> list[str]:
    paths = [*folder.glob("*"), *folder.glob("*_*/*")]
    return list(filter(is_model_file, (path.relative_to(folder).as_posix() for path in paths if path.is_file())))


def _from_hub(name: str, revision: str | None = None, files: list[str] | None = None) -> tuple[Path, list[str]]:
    """A receipt shows that a download was whole, and keeps us on that version when the model's page moves on."""
    hub = [os.environ.get(variable) for variable in ("HF_HOME", "HF_HUB_CACHE")]
    receipt = cache_folder() / "models" / f"{content_key(json.dumps([name, revision, hub]).encode()).hex()}.json"
    with suppress(OSError, ValueError, KeyError):
        kept = json.loads(receipt.read_bytes())
        if all(Path(kept["folder"], file).is_file() for file in kept["files"]):
            return Path(kept["folder"]), kept["files"]

    fetched = _download(name, revision, files)
    folder = Path(fetched["folder"])
    if "problem" in fetched:
        files = files or _files_in(folder)
        if not all((folder / file).is_file() for file in files) or not re.search(r"\.(onnx|safetensors)", str(files)):
            raise InputError(fetched["problem"])
        if not revision:
            return folder, files
        fetched = {"folder": str(folder), "files": files}
    if fetched["files"]:
        with suppress(OSError):
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.write_text(json.dumps(fetched))
    return folder, fetched["files"]


def _download(name: str, revision: str | None, files: list[str] | None) -> dict[str, Any]:
    with closing(Child("download")) as child, progress_bar("Downloading", None, unit="B") as bar:

        def show(news: dict[str, int]) -> None:
            if "total" in news:
                bar.total = news["total"]
                log.info("Fetching the model %s from Hugging Face, once", name)
            bar.update(news.get("bytes", 0))

        return child.ask({"name": name, "revision": revision, "files": files}, progress=show)[0]


def _fingerprint(folder: Path, files: list[str]) -> str:
    try:
        stats = {file: (folder / file).stat() for file in sorted(files)}
        digests = {file: _sha256(folder / file, stat.st_size, stat.st_ctime_ns) for file, stat in stats.items()}
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check the model's folder.") from error
    return content_key(json.dumps(digests).encode()).hex()


@cache
def _sha256(path: Path, *version: int) -> str:
    # In Hugging Face's cache a large file is a link to a blob that is named by this very digest.
    blob = path.resolve()
    if blob.parent.name == "blobs" and re.fullmatch("[0-9a-f]{64}", blob.name):
        return blob.name
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
