"""The default text model, all-MiniLM-L6-v2, on ONNX Runtime."""

import os
from collections.abc import Sequence

import numpy as np

from ..core.errors import InputError
from ..core.threads import CORES
from ..core.vectors import Array
from .batches import in_batches
from .models import ModelFiles
from .reading import Piece, Reader

# As sentence-transformers runs this model: 256 tokens, their mean, and unit length.
_LENGTH = 256
_TOKENS_PER_BATCH = 640


class OnnxText:
    alive = True

    def __init__(self, files: ModelFiles) -> None:
        # ONNX Runtime reports its use to its makers unless this is set before it starts.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        # Planning the memory of each new batch shape costs more than it saves.
        options.enable_mem_pattern = False
        try:
            tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
            graph = files.folder / "onnx" / "model.onnx"
            self.session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        except Exception as error:
            raise InputError(
                f"The files of {files.name} are damaged. Delete {files.folder.parents[1]} to fetch them again."
            ) from error
        self.first, self.last, unknown = map(tokenizer.token_to_id, ("[CLS]", "[SEP]", "[UNK]"))
        self.reader = Reader(tokenizer, _LENGTH, 2, unknown)

    def embed(self, pieces: Sequence[Piece], query: bool) -> Array:
        lengths = [len(piece.tokens) for piece in pieces]
        return in_batches(self._run, pieces, lengths, lambda piece: _TOKENS_PER_BATCH // (len(piece.tokens) + 2), CORES)

    def _run(self, pieces: list[Piece]) -> Array:
        ids = np.array([[self.first, *piece.tokens, self.last] for piece in pieces], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        sums = self.session.run(None, inputs)[0].sum(axis=1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def close(self) -> None:
        del self.session
