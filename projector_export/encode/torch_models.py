"""Any other model, as this process sees it: a child that PyTorch runs in."""

import os
from collections.abc import Sequence
from typing import Any

from ..core.errors import InputError
from ..core.vectors import Array
from .child import Child
from .models import TEXT_MODEL, ModelFiles
from .reading import Piece, Reader


class _InChild:
    def __init__(self, kind: str, files: ModelFiles) -> None:
        # The files are here already, so the process that sees the data has no use for the network.
        variables: dict[str, str | None] = {"HF_HUB_OFFLINE": "1", "TOKENIZERS_PARALLELISM": "false"}
        # The command hides the GPUs from TensorFlow, and notes which the user had allowed.
        if (gpus := os.environ.get("PROJECTOR_EXPORT_GPUS")) is not None:
            variables["CUDA_VISIBLE_DEVICES"] = None if gpus == "all" else gpus
        self.child = Child("torch_worker", **variables)
        self.facts: dict[str, Any] = self.child.ask({"load": kind, "folder": str(files.folder), "name": files.name})[0]

    @property
    def alive(self) -> bool:
        return self.child.alive

    def close(self) -> None:
        self.child.close()


class TorchText(_InChild):
    def __init__(self, files: ModelFiles) -> None:
        from tokenizers import Tokenizer

        if not any(files.folder.glob("**/tokenizer*.json")) and not (files.folder / "vocab.txt").exists():
            raise InputError(
                f"{files.name} is not a model for texts: it has no tokenizer. Choose one such as {TEXT_MODEL}."
            )
        super().__init__("texts", files)
        self.reader = Reader(Tokenizer.from_str(self.facts.pop("tokenizer")), **self.facts)

    def embed(self, pieces: Sequence[Piece], query: bool) -> Array:
        request = {"texts": [piece.text for piece in pieces], "lengths": [len(piece.tokens) for piece in pieces]}
        return self.child.ask({**request, "query": query})[1][0]


class TorchPictures(_InChild):
    def __init__(self, files: ModelFiles) -> None:
        super().__init__("pictures", files)

    def embed(self, pictures: Sequence[Array]) -> Array:
        """The pictures are 8-bit RGB, of any sizes."""
        return self.child.ask({}, pictures)[1][0]
