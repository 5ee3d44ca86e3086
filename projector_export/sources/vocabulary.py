"""A tokenizer's vocabulary as the labels of a token table."""

import json
import re
from contextlib import suppress
from pathlib import Path

from ..core.columns import Columns, objects
from ..core.messages import count_error
from ..core.progress import log
from .files import reading, suffix, utf8_bytes
from .weights import safetensors_tensors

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


def json_vocabulary(path: Path, rows: int | None) -> Columns | None:
    """The labels of `rows` rows, if the file is a tokenizer.json or a map from token to id."""
    if rows is None or suffix(path) != ".json":
        return None
    with reading(path, "a vocabulary"):
        try:
            document = json.loads(utf8_bytes(path))
        except json.JSONDecodeError:
            return None
        if not isinstance(document, dict) or not document:
            return None
        if isinstance(document.get("model"), dict) and "vocab" in document["model"]:
            vocab = document["model"]["vocab"]
            # Unigram lists [token, score] in order of id.
            pairs = vocab.items() if isinstance(vocab, dict) else ((entry[0], i) for i, entry in enumerate(vocab))
            added = [(entry["content"], entry["id"]) for entry in document.get("added_tokens") or []]
            tokens = {int(index): str(token) for token, index in [*pairs, *added]}
        elif all(type(index) is int for index in document.values()) and len(set(document.values())) == len(document):
            tokens = {index: token for token, index in document.items()}
        else:
            return None
        spelled = fitted_tokens(tokens, rows, path)
    readable = _readable(spelled)
    return {"label": objects(readable)} | ({} if readable == spelled else {"token": objects(spelled)})


def fitted_tokens(tokens: dict[int, str], rows: int, path: Path) -> list[str]:
    """A token for each row. The counts may differ a little, where the table is padded or is this tokenizer's own."""
    size = max(tokens, default=-1) + 1
    is_near = abs(rows - size) <= _MAX_PADDING_SHARE * rows
    is_padded = rows > size and rows % _PADDING_MULTIPLE == 0
    if min(tokens, default=-1) < 0 or not (size == rows or (is_near and (is_padded or _has_model_of(rows, path)))):
        raise count_error(rows, size, f"tokens in {path}", "Use the tokenizer in this model's folder, and check --key.")
    if len(tokens) < rows:
        log.info("%s has no token for %s rows, which are labelled <unused N>.", path, f"{rows - len(tokens):,}")
    if size > rows:
        log.info("The table has no row for the last %s tokens of %s.", f"{size - rows:,}", path)
    return [tokens.get(row, f"<unused {row}>") for row in range(rows)]


def _has_model_of(rows: int, path: Path) -> bool:
    """Whether the model beside a vocabulary has a table of this many rows."""
    with suppress(OSError, ValueError, AttributeError):
        config = json.loads((path.parent / "config.json").read_bytes())
        if config.get("text_config", config).get("vocab_size") == rows:
            return True
    tensors = (tensor for file in path.parent.glob("*.safetensors") for tensor in safetensors_tensors(file).values())
    return any(len(tensor.shape) == 2 and tensor.shape[0] == rows for tensor in tensors)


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
