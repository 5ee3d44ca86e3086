"""Sentences that were typed twice. A slip of the finger can move an embedding farther than a change of meaning."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.columns import from_arrow, to_arrow_or_text
from ..core.vectors import Array

_LEAST_WORDS = 3
# A slip moves the vector of a longer text so little that the vectors show the copy.
_MOST_CHARACTERS = 500
# More sentences than this that differ in one word are a form with a blank in it.
_MOST_VARIANTS = 8


def retyped_pairs(texts: Array) -> Array:
    """Two rows of positions: texts that differ only in case, spaces and punctuation, or by one misspelt word."""
    given = to_arrow_or_text(texts).fill_null("")
    usable = pc.less_equal(pc.utf8_length(given), _MOST_CHARACTERS)
    lower = pc.utf8_lower(pc.if_else(usable, given, ""))
    # Punctuation before a digit may be a sign or a decimal point, and symbols carry meaning.
    marked = pc.replace_substring_regex(lower, r"[-.,:/](\d)", "\0\\1")
    plain = pc.utf8_trim_whitespace(pc.replace_substring_regex(marked, r"\p{P}+", ""))
    words = pc.utf8_split_whitespace(plain)
    letters = pc.binary_join(words, pa.scalar("", plain.type))
    codes = from_arrow(pc.dictionary_encode(letters).indices)
    first = np.unique(codes, return_index=True)[1][codes]
    is_first, has_letters = first == np.arange(len(texts)), from_arrow(pc.utf8_length(letters)) > 0
    repeats = np.flatnonzero(~is_first & has_letters)
    return np.c_[np.stack([repeats, first[repeats]]), _misspelt_pairs(words, is_first)]


def _misspelt_pairs(sentences: pa.Array, wanted: Array) -> Array:
    lengths = from_arrow(pc.list_value_length(sentences))
    coded = pc.dictionary_encode(sentences.flatten())
    words, owner = from_arrow(coded.indices), np.repeat(np.arange(len(lengths)), lengths)
    starts = np.cumsum(lengths) - lengths
    # A sentence's hash is a sum over its words, so taking one term away gives the hash of the rest.
    random = np.random.default_rng(0)
    of_word, of_place = (
        random.integers(2**64, size=n, dtype=np.uint64) for n in (len(coded.dictionary), lengths.max())
    )
    terms = of_word[words] * (of_place | 1)[np.arange(len(words)) - starts[owner]]
    usable = np.flatnonzero((wanted & (lengths >= _LEAST_WORDS))[owner])
    rest = np.add.reduceat(terms, starts)[owner[usable]] - terms[usable]
    order = np.argsort(rest)
    rest, usable = rest[order], usable[order]
    runs = np.cumsum(np.r_[False, rest[1:] != rest[:-1]][: len(rest)])
    sizes = np.bincount(runs)[runs]
    runs, usable = (values[(sizes > 1) & (sizes <= _MOST_VARIANTS)] for values in (runs, usable))
    alike = [(gap, np.flatnonzero(runs[gap:] == runs[:-gap])) for gap in range(1, _MOST_VARIANTS)]
    pairs = np.concatenate([usable[np.stack([at, at + gap])] for gap, at in alike], axis=1)

    # "Can" and "cant" are both words. A misspelling is rare, by itself or beside its word.
    rarer, commoner = np.sort(np.bincount(words)[words[pairs]], axis=0)
    pairs = pairs[:, (rarer == 1) | ((rarer <= 5) & (commoner >= 20 * rarer))]
    spellings = coded.dictionary.to_pylist()
    return owner[pairs[:, np.array([_is_slip(spellings[a], spellings[b]) for a, b in words[pairs].T.tolist()], bool)]]


def _is_slip(first: str, second: str) -> bool:
    """One letter is added, changed, or swapped with the next."""
    if not (first + second).isalpha() or len(first + second) < 4:
        return False
    same = next((n for n, letter in enumerate(first) if second[n : n + 1] != letter), len(first))
    a, b = first[same:], second[same:]
    return a[1:] == b or a == b[1:] or a[1:] == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
