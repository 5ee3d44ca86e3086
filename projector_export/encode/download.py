"""The child that fetches a model from Hugging Face: the only code here that uses the network."""

import io
from collections.abc import Sequence
from typing import Any

from huggingface_hub import HfApi, constants, errors, hf_hub_download, snapshot_download
from tqdm import tqdm

from ..core.errors import InputError
from ..core.vectors import Array
from .child import Message, Parent
from .models import is_model_file


def main() -> None:
    parent = Parent()

    class Relay(tqdm):
        """Hands a file's progress to the parent, which has the terminal."""

        def __init__(self, **options: Any) -> None:
            super().__init__(file=io.StringIO(), disable=True)

        def update(self, n: float | None = 1) -> None:
            parent.progress({"bytes": n})

    def fetch(name: str, revision: str | None, files: list[str] | None) -> dict[str, Any]:
        info = HfApi().model_info(name, revision=revision, files_metadata=True, timeout=30)
        sizes = {file.rfilename: file.size or 0 for file in info.siblings or []}
        # The weights go last, so that a folder that has them is whole.
        files = files or sorted(filter(is_model_file, sizes), key=lambda file: ("safetensors" in file, sizes[file]))
        parent.progress({"total": sum(sizes[file] for file in files)})
        for file in files:
            path = hf_hub_download(name, file, revision=revision, tqdm_class=Relay)
        return {"folder": path[: -len(file)], "files": files} if files else {"folder": "", "files": []}

    def answer(request: dict[str, Any], _: Sequence[Array]) -> Message:
        try:
            return fetch(**request), ()
        except Exception as error:
            try:
                # Another program may have fetched it, or it was copied to a machine that has no network.
                folder = snapshot_download(
                    request["name"],
                    revision=request["revision"],
                    allow_patterns=request["files"] or "*.safetensors",
                    local_files_only=True,
                )
            except Exception:
                raise InputError(_explained(request["name"], error)) from error
            return {"folder": folder, "problem": _explained(request["name"], error)}, ()

    parent.serve(answer)


def _explained(name: str, error: Exception) -> str:
    if isinstance(error, errors.GatedRepoError):
        return f"The model {name} is gated. Accept its terms on its Hugging Face page, and run `hf auth login`."
    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
        return (
            f"There is no folder {name}, and Hugging Face offers no model of that name. Check the spelling: a name "
            "looks like sentence-transformers/all-mpnet-base-v2. For a private model, run `hf auth login`."
        )
    if "Consistency check failed" in str(error):
        return f"The download of {name} broke off. Try again: the files that arrived whole are kept."
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError | TimeoutError):
        return (
            f"Cannot keep the model {name} in {constants.HF_HUB_CACHE}: {error.strerror}. "
            "Set HF_HOME to a writable folder that has room."
        )
    cause = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else f"status {status}" if status else str(error)[:100]
    return (
        f"The model {name} is not on this machine yet, and {constants.ENDPOINT} cannot be reached ({cause}). "
        f"Connect once to download it, or copy {constants.HF_HUB_CACHE} from a machine that has it."
    )
