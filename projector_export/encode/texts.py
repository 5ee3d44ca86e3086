"""Texts become vectors."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..core.errors import InputError
from ..core.messages import excerpt
from ..core.progress import log, progress_bar
from ..core.recipe import Recipe
from ..core.threads import CORES
from ..core.vectors import Array
from .cache import Entry, VectorCache, content_key
from .embedded import Embedded
from .loaded import loaded
from .models import ModelFiles, is_default_text_model, text_files
from .onnx_text import OnnxText
from .reading import MAX_TOKENS, Piece, Read
from .torch_models import TorchText

MAX_TEXTS = 2_000_000
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# What is embedded between two writes to the cache: about a second's work for the default model.
_CHARACTERS_PER_STEP = 48_000 * CORES
_CAUSES = {Read.EMPTY: "empty", Read.UNREADABLE: "in a script that the model cannot read"}
_NO_VECTOR = np.empty(0, np.float32)


def embed_texts(
    texts: Sequence[str | None], model: str | None = None, *, query: bool = False, earlier: Recipe | None = None
) -> Embedded:
    """A `query` gets the model's prompt for questions, is not cached, and leaves the model loaded for the next.

    The model must be the one that an `earlier` run used.
    """
    if len(texts) > MAX_TEXTS:
        raise InputError(f"There are {len(texts):,} texts, and at most {MAX_TEXTS:,} are embedded. Export a sample.")
    # A lone surrogate is no character, and the tokenizer refuses it.
    contents = [(text or "").strip().encode(errors="replace") for text in texts]
    if not any(contents):
        raise InputError("The query is empty. Give some words." if query else "Every text is empty. Check the source.")
    files = text_files(model)
    files.require_as_in(earlier)

    keys = [content_key(content) for content in contents]
    distinct = dict(zip(keys, contents, strict=True))
    cache = VectorCache(files.fingerprint)
    entries = {} if query else cache.get(list(distinct))
    cached = sum(key in entries for key in keys)
    entries[content_key(b"")] = _NO_VECTOR, Read.EMPTY
    new = {key: content.decode() for key, content in distinct.items() if key not in entries}
    if not query:
        log.info("Embedding %s texts with %s%s", f"{len(texts):,}", files.name, f" ({cached:,} cached)" * bool(cached))
    if new:
        kind: Callable[[ModelFiles], OnnxText | TorchText] = OnnxText if is_default_text_model(model) else TorchText
        with (
            loaded(kind, files, keep=query) as encoder,
            progress_bar("Embedding", len(new), unit=" texts") as bar,
        ):
            for step in _steps(new):
                embedded = dict(zip(step, _embed(encoder, [new[key] for key in step], query), strict=True))
                if not query:
                    cache.put(embedded)
                entries |= embedded
                bar.update(len(step))
    return _gathered([entries[key] for key in keys], texts, files, query)


def _steps(texts: dict[bytes, str]) -> Iterator[list[bytes]]:
    """Texts of like length go together, so that they fill batches of one length."""
    step, size = [], 0
    for key in sorted(texts, key=lambda key: len(texts[key])):
        step.append(key)
        size += min(len(texts[key]), 4 * MAX_TOKENS)
        if size >= _CHARACTERS_PER_STEP:
            yield step
            step, size = [], 0
    if step:
        yield step


def _embed(encoder: OnnxText | TorchText, texts: list[str], query: bool) -> list[Entry]:
    readings = encoder.reader.read(texts)
    pieces = [piece for _, pieces in readings for piece in pieces]
    vectors = iter(encoder.embed(pieces, query) if pieces else ())
    return [(_joined(pieces, vectors), read) for read, pieces in readings]


def _joined(pieces: list[Piece], vectors: Iterator[Array]) -> Array:
    if len(pieces) < 2:
        return next(vectors) if pieces else _NO_VECTOR
    parts = np.array([next(vectors) for _ in pieces])
    mean = parts.mean(axis=0)
    # A mean is shorter than its parts, which would set long texts apart.
    return mean * (np.linalg.norm(parts, axis=1).mean() / (np.linalg.norm(mean) or 1))


def _gathered(entries: list[Entry], texts: Sequence[str | None], files: ModelFiles, query: bool) -> Embedded:
    reads = np.array([read for _, read in entries])
    counts = np.bincount(reads, minlength=len(Read))
    embedded = counts[: Read.EMPTY].sum()
    if counts[Read.UNREADABLE] > embedded:
        which = "the query" if query else f"{counts[Read.UNREADABLE]:,} of the {len(texts):,} texts"
        example = excerpt(texts[int(np.argmax(reads == Read.UNREADABLE))])
        raise InputError(
            f"The model {files.name} cannot read the script of {which}: {example}. "
            f"Export with a model that can, such as --model {MULTILINGUAL_MODEL}."
        )
    if not embedded:
        raise InputError(f"{'The query holds' if query else 'The texts hold'} only invisible characters. Give words.")
    if long := counts[Read.IN_PIECES] + counts[Read.BEGINNING_ONLY]:
        log.info(
            "%s longer than the model reads at once: each was cut into pieces, whose vectors were averaged.%s",
            "1 text is" if long == 1 else f"{long:,} texts are",
            f" Of {counts[Read.BEGINNING_ONLY]:,}, only the first {MAX_TOKENS:,} tokens were read."
            * bool(counts[Read.BEGINNING_ONLY]),
        )
    vectors = np.zeros((len(entries), max(len(vector) for vector, _ in entries)), np.float32)
    for row, (vector, _) in enumerate(entries):
        vectors[row, : len(vector)] = vector
    similarity = files.settings("config_sentence_transformers.json").get("similarity_fn_name")
    return Embedded(
        vectors=vectors,
        model=files.name,
        fingerprint=files.fingerprint,
        metric="euclidean" if similarity in ("euclidean", "manhattan") else "cosine",
        skipped={cause: np.flatnonzero(reads == read) for read, cause in _CAUSES.items() if counts[read]},
    )
