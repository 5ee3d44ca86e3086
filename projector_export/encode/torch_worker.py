"""The child that runs sentence-transformers and transformers models. Nothing else imports PyTorch."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np
import torch
import transformers
from PIL import Image

from ..core.errors import InputError
from ..core.threads import CORES
from ..core.vectors import Array
from .batches import in_batches
from .child import Message, Parent
from .models import own_code_error

_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_WORKERS, _TOKENS_PER_BATCH, _PICTURES_PER_BATCH = (CORES, 640, 4) if _DEVICE == "cpu" else (1, 16384, 32)
# The least cosine between a picture's vectors in bfloat16 and in float32 for the former to be used.
_FAITHFUL = 0.999
_SAFELY: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
_WEIGHTS: dict[str, Any] = {"use_safetensors": True, "dtype": torch.float32}


class Texts:
    def __init__(self, folder: str) -> None:
        from sentence_transformers import SentenceTransformer

        self.model = SentenceTransformer(folder, device=_DEVICE, model_kwargs=dict(_WEIGHTS), **_SAFELY)
        tokenizer = self.model.tokenizer
        backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
        self.facts = {"tokenizer": backend.to_str(), "unknown": getattr(tokenizer, "unk_token_id", None)}
        backend = type(backend).from_str(self.facts["tokenizer"])
        backend.no_padding()
        prompts = [self.model.prompts.get(name) or "" for name in ("query", "document", "passage", "corpus")]
        prompts.append(self.model.prompts.get(self.model.default_prompt_name or "") or "")
        self.facts["reserved"] = max(len(backend.encode(prompt).ids) for prompt in prompts)
        self.facts["length"] = int(min(self.model.max_seq_length or 512, 1 << 15))
        # The first call sets the tokenizer's padding and truncation, which threads cannot do side by side.
        self.embed({"texts": ["a"], "lengths": [1], "query": False}, ())

    def embed(self, request: dict[str, Any], _: Sequence[Array]) -> Array:
        encode: Any = self.model.encode_query if request["query"] else self.model.encode_document

        def run(batch: list[tuple[str, int]]) -> Array:
            return encode([text for text, _ in batch], batch_size=len(batch), show_progress_bar=False)

        pieces = list(zip(request["texts"], request["lengths"], strict=True))
        shapes = request["lengths"] if _DEVICE == "cpu" else [length // 32 for length in request["lengths"]]
        return in_batches(run, pieces, shapes, lambda piece: max(_TOKENS_PER_BATCH // (piece[1] + 2), 1), _WORKERS)


class Pictures:
    def __init__(self, folder: str) -> None:
        self.processor = transformers.AutoImageProcessor.from_pretrained(folder, backend="pil", **_SAFELY)
        model = transformers.AutoModel.from_pretrained(folder, **_WEIGHTS, **_SAFELY)
        # A masked autoencoder would hide most of each picture, at random.
        model.config.mask_ratio = 0.0
        self.model = model.to(_DEVICE).eval()
        self.facts: dict[str, Any] = {}
        self.halved = False
        # Elsewhere bfloat16 is emulated, and slower.
        if _DEVICE == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
            self._try_halving()

    def _try_halving(self) -> None:
        """Products in bfloat16 are 2 to 3 times as fast. A fixed picture shows whether this model bears them."""
        coarse = Image.fromarray(np.random.default_rng(0).integers(256, size=(6, 8, 3), dtype=np.uint8))
        probe = [np.asarray(coarse.resize((320, 240)))]
        exact = self._run(probe)[0]
        self.halved = True
        rounded = self._run(probe)[0]
        self.halved = bool(exact @ rounded >= _FAITHFUL * np.linalg.norm(exact) * np.linalg.norm(rounded))
        for layer in self.model.modules() if self.halved else ():
            if isinstance(layer, torch.nn.Linear | torch.nn.Conv2d):
                layer.to(torch.bfloat16)

    def embed(self, _: dict[str, Any], pictures: Sequence[Array]) -> Array:
        return in_batches(self._run, pictures, [0] * len(pictures), lambda _: _PICTURES_PER_BATCH, _WORKERS)

    def _run(self, pictures: list[Array]) -> Array:
        inputs = self.processor(images=pictures, input_data_format="channels_last", return_tensors="pt").to(_DEVICE)
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=self.halved):
            output = getattr(self.model, "get_image_features", self.model)(**inputs)
            return self._pooled(output).float().cpu().numpy()

    def _pooled(self, output: Any) -> Any:
        if self.model.has_pooler and output.get("pooler_output") is not None:
            return output.pooler_output.flatten(1)
        states = output.last_hidden_state
        if states.ndim == 4:
            return states.mean(dim=(2, 3))
        return states[:, 0] if hasattr(getattr(self.model, "embeddings", None), "cls_token") else states.mean(dim=1)


@contextmanager
def _explaining(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split())
        if "trust_remote_code" in cause:
            raise own_code_error(name) from error
        raise InputError(f"The model {name} cannot embed {kind}: {cause[:300].rstrip('.')}. Choose another.") from error


def _refuse_pickle(*_: object, **__: object) -> NoReturn:
    raise ValueError("some of its weights are in a pickle, which is never loaded because it can run any code")


def _refuse_made_up_weights() -> None:
    """transformers fills the gaps in a checkpoint with random numbers, and sentence-transformers does not ask."""
    base = transformers.PreTrainedModel
    load = base.from_pretrained.__func__

    def checked(*arguments: Any, **options: Any) -> Any:
        model, report = load(*arguments, **options | {"output_loading_info": True})
        missing = report["missing_keys"]
        if lacking := [key for key in missing if "pooler" not in key and "mask_token" not in key]:
            raise ValueError(f"its files lack {len(lacking)} of its weights, such as {min(lacking)}")
        # A classifier's checkpoint has none.
        model.has_pooler = not any("pooler" in key for key in missing)
        return model

    base.from_pretrained = classmethod(checked)


def main() -> None:
    parent = Parent()
    # sentence-transformers falls back on pickles for the modules after the first, whatever it is told.
    torch.load = _refuse_pickle
    torch.set_num_threads(1 if _DEVICE == "cpu" else CORES)
    # On a GPU, convolutions would round their inputs to TF32.
    torch.backends.cudnn.allow_tf32 = False
    model: Any = None
    name = kind = ""

    def answer(request: dict[str, Any], arrays: Sequence[Array]) -> Message:
        nonlocal model, name, kind
        if "load" not in request:
            with _explaining(name, kind):
                vectors = np.asarray(model.embed(request, arrays), np.float32)
                if not np.isfinite(vectors).all():
                    raise ValueError("it gives values that are not finite")
                return None, [vectors]
        name, kind = request["name"], request["load"]
        # The imports make millions of objects and no garbage.
        gc.disable()
        with _explaining(name, kind):
            _refuse_made_up_weights()
            model = {"texts": Texts, "pictures": Pictures}[kind](request["folder"])
        gc.freeze()
        gc.enable()
        return model.facts, ()

    parent.serve(answer)
