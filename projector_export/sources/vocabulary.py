"""A tokenizer's vocabulary as the labels of a token table."""

import re
from pathlib import Path
from typing import Any

from ..core.columns import Columns, objects
from ..core.messages import count_error
from ..core.progress import log
from .files import reading

# Models round their tables up for speed, by a few percent at most.
_PADDING_MULTIPLE = 4
_MAX_PADDING_SHARE = 0.05

# Byte-level BPE writes a visible Latin-1 byte as itself, and the others, in order, as U+0100 onwards.
_VISIBLE_BYTES = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_BYTE_OF = {chr(byte): byte for byte in _VISIBLE_BYTES} | {
    chr(0x100 + i): byte for i, byte in enumerate(sorted(set(range(0x100)) - set(_VISIBLE_BYTES)))
}


def is_vocabulary_file(path: Path) -> bool:
    return bool(re.search("vocab|tokenizer", path.name.lower()))


def token_ids(document: Any, path: Path) -> dict[int, str] | None:
    """The token of each id, if `document` is a tokenizer.json or a map from token to id."""
    if not isinstance(document, dict) or not document:
        return None
    if isinstance(document.get("model"), dict) and "vocab" in document["model"]:
        with reading(path, "a tokenizer"):
            vocab = document["model"]["vocab"]
            # Unigram lists [token, score] in order of id.
            pairs = vocab.items() if isinstance(vocab, dict) else ((entry[0], i) for i, entry in enumerate(vocab))
            added = [(entry["content"], entry["id"]) for entry in document.get("added_tokens") or []]
            return {int(index): str(token) for token, index in [*pairs, *added]}
    if all(type(index) is int for index in document.values()):
        tokens = {index: token for token, index in document.items()}
        return tokens if len(tokens) == len(document) else None
    return None


def token_labels(tokens: dict[int, str], rows: int, path: Path) -> Columns:
    size = max(tokens, default=-1) + 1
    is_padded = rows % _PADDING_MULTIPLE == 0 and 0 < rows - size <= _MAX_PADDING_SHARE * rows
    if (size != rows and not is_padded) or min(tokens) < 0:
        raise count_error(rows, size, f"tokens in {path}", "Use this model's tokenizer.json, and check --key.")
    if len(tokens) < rows:
        log.info("%s has no token for %s rows, which are labelled <unused N>.", path, f"{rows - len(tokens):,}")
    spelled = [tokens.get(row, f"<unused {row}>") for row in range(rows)]
    readable = _readable(spelled)
    return {"label": objects(readable)} | ({} if readable == spelled else {"token": objects(spelled)})


def _readable(tokens: list[str]) -> list[str]:
    """`Ġking` and `▁king` become `king`. The `king` that ends `walking` then becomes `##king`, as in BERT.

    Punctuation keeps its leading space, since there the bare token is the usual one.
    """
    if _uses_marker(tokens, "Ġ"):
        texts = [_decoded_bytes(token) for token in tokens]
    elif _uses_marker(tokens, "▁"):
        texts = [token.replace("▁", " ") for token in tokens]
    else:
        return tokens
    words = {text: text[1:] for text in texts if text.startswith(" ") and text[1:2].isalnum()}
    taken = set(words.values())
    return [words.get(text) or (f"##{text}" if text in taken else text) for text in texts]


def _uses_marker(tokens: list[str], marker: str) -> bool:
    # Multilingual word lists hold a few tokens that really start with these characters.
    return sum(token.startswith(marker) for token in tokens) > len(tokens) / 20


def _decoded_bytes(token: str) -> str:
    if not _BYTE_OF.keys() >= set(token):
        return token
    return bytes(map(_BYTE_OF.__getitem__, token)).decode(errors="backslashreplace")
