"""How a model reads a text: whole, in pieces, or not at all."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

# No more of a text is read, unless the model takes more at once.
MAX_TOKENS = 8192
# Prose has 4 or 5. This bounds the tokenizer's work on a huge text.
_MAX_CHARACTERS_PER_TOKEN = 16
# A letter outside the Latin blocks, and outside the modifiers and styled forms that stand for Latin letters.
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u036f\u1d00-\u1eff\u2000-\u2bff\ufb00-\ufb06\uff00-\uff5e]")


class Read(IntEnum):
    WHOLE = 0
    IN_PIECES = 1
    BEGINNING_ONLY = 2
    EMPTY = 3
    UNREADABLE = 4


@dataclass(frozen=True)
class Piece:
    text: str
    # Without the special tokens that the model adds.
    tokens: list[int]


class Reader:
    def __init__(self, tokenizer: Any, length: int, reserved: int, unknown: int | None) -> None:
        """The model takes `length` tokens, of which `reserved` go to its prompt and its special tokens."""
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.room = max(length - reserved, 1)
        self.most = max(MAX_TOKENS, self.room)
        self.unknown = unknown

    def read(self, texts: Sequence[str]) -> list[tuple[Read, list[Piece]]]:
        heads = [text[: self.most * _MAX_CHARACTERS_PER_TOKEN] for text in texts]
        encodings = self.tokenizer.encode_batch(heads, add_special_tokens=False)
        return [self._read(*each) for each in zip(texts, heads, encodings, strict=True)]

    def _read(self, text: str, head: str, encoding: Any) -> tuple[Read, list[Piece]]:
        tokens = encoding.ids
        if not tokens:
            return Read.EMPTY, []
        if self._is_mostly_lost(head, tokens, encoding):
            return Read.UNREADABLE, []
        count = min(len(tokens), self.most)
        whole = count == len(tokens) and len(head) == len(text)
        if whole and count <= self.room:
            return Read.WHOLE, [Piece(text, tokens)]
        # Pieces of one size, since a short last one would be a fragment with little meaning.
        cuts = np.linspace(0, count, math.ceil(count / self.room) + 1).round().astype(int).tolist()
        spans = encoding.offsets
        pieces = [Piece(head[spans[start][0] : spans[end - 1][1]], tokens[start:end]) for start, end in pairwise(cuts)]
        return Read.IN_PIECES if whole else Read.BEGINNING_ONLY, pieces

    def _is_mostly_lost(self, text: str, tokens: list[int], encoding: Any) -> bool:
        """Such texts would all get much the same vector, and pass for a topic or for copies."""
        if self.unknown in tokens:
            spans = (span for span, token in zip(encoding.offsets, tokens, strict=True) if token != self.unknown)
            text = " ".join(text[start:end] for start, end in spans)
            # A sentence beside a long key or a row of emoji is still a sentence.
            if sum(map(str.isalnum, text)) <= 3 * tokens.count(self.unknown):
                return True
        if text.isascii() or 2 * len(_NOT_LATIN.findall(text)) <= sum(map(str.isalpha, text)):
            return False
        return self._knows_only_latin

    @cached_property
    def _knows_only_latin(self) -> bool:
        """An English vocabulary can spell Russian or Arabic letter by letter, but has none of their words."""
        size = self.tokenizer.get_vocab_size()
        sample = self.tokenizer.decode_batch([[token] for token in range(0, size, max(size // 3000, 1))])
        letters = np.array([len(_NOT_LATIN.findall(token)) for token in sample])
        # A Chinese vocabulary is single characters too, but mostly those.
        return bool(np.mean(letters > 1) < 0.01 and np.mean(letters > 0) < 0.2)
