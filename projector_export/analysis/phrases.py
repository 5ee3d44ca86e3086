"""The words and short phrases of some texts: the candidates for a topic's name."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..core.classes import Classes
from ..core.columns import objects
from ..core.vectors import Array

_LONGEST_PHRASE = 3
_LONGEST_WORD = 24
# Chinese and Japanese have no spaces, so each character counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Python's \w leaves out the marks that Hebrew, Arabic, Thai and the Indic scripts write their vowels with.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0eff])"
# Addresses, markup and punctuation are tokens too, so that no phrase runs across them.
_TOKEN = re.compile(rf"https?://\S+|</?[a-z][^<>]{{0,200}}>|&\w+;|{_LETTER}+(?:'{_LETTER}+)?|[^\s-]|--")
_WORD = re.compile(rf"[{_UNSPACED}]|(?=.*[^\W\d]){_LETTER}{{2,{_LONGEST_WORD}}}(?:'{_LETTER}+)?")
_SPACE_IN_UNSPACED = re.compile(rf"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")
_ENDING = re.compile(r"(?<=\w{3})(?:'s|ies|ied|y|ing|ed|es|e|(?<!s)s)$")

# These can end a phrase ("top up") or start one ("not working"), but say nothing alone.
_PARTICLES = frozenset(["up", "out", "off", "back"])
_NEGATIONS = frozenset(["not", "no"])
# These can stand inside a phrase: "source of funds".
_LINKS = frozenset(["of", "and", "or", "by", "for", "to", "in", "on", "with", "a", "an", "the", "my"])
_FILLERS = frozenset(
    """
    about above actually after again against ago all almost already also although always am among another any anybody
    anymore anyone anything anyway are around as at away be because been before being below between both but came can
    cannot cant come comes could dear did didnt do does doesnt doing done dont down during each either else enough etc
    even ever every everybody everyone everything few from get gets getting give given go goes going gone got gotten
    had has have having he hello her here hers herself hey hi him himself his how however i if im into is isnt it its
    itself ive just keep kind know least less let like ll look looks lot made make makes many may maybe me might mine
    more most much must myself need needed needs neither never nobody none nor nothing now oh ok okay once one only
    onto other others our ours ourselves over own per perhaps please possible put quite rather re really regarding
    regards said same say says see seem seems shall she should since so some somebody someone something sometimes
    still such sure take tell than thank thanks that their theirs them themselves then there these they thing things
    think this those though through thus told too tried try trying under until upon ups us use used using ve very via
    want wanted wants was way we well went were what whatever when where whether which while who whom whose why will
    within without wont would yes yet you your yours yourself
    """.split()  # noqa: SIM905
)
_STOP_WORDS = _PARTICLES | _NEGATIONS | _LINKS | _FILLERS
# A word is a filler in any language if this share of the texts have it, and the groups have it about equally.
_FILLER_SHARE = 0.02
_FILLER_UNEVENNESS = 0.35


class Phrases:
    """Which texts have which phrase. The forms of a word count as one: "transfer", "transfers", "transferred"."""

    def __init__(self, texts: Sequence[str], groups: Array) -> None:
        tokens = [[*_TOKEN.findall(text.replace("’", "'")), "."] for text in texts]
        text_of = np.repeat(np.arange(len(texts)), list(map(len, tokens)))
        spellings = Classes.of(objects(list(chain.from_iterable(tokens))))
        words = [spelling.lower() for spelling in spellings.values]
        stems = Classes.of(objects([word if word in _STOP_WORDS else _stem(word) + "*" for word in words])).codes
        self._spelling, self._spellings = spellings.codes, spellings.values
        self._stem = stems[spellings.codes]

        def among(kind: frozenset[str]) -> Array:
            return np.array([word in kind for word in words])[spellings.codes]

        is_word = np.array([_is_content(word) for word in words])[spellings.codes]
        spread_evenly = is_word & _spread_evenly(self._stem, text_of, groups)[self._stem]
        self._is_content = content = is_word & ~spread_evenly if (is_word > spread_evenly).any() else is_word
        starts, ends = content | among(_NEGATIONS), content | among(_PARTICLES)
        inside = starts | ends | spread_evenly | among(_LINKS)

        places, lengths, numbers = [], [], []
        place, total = np.flatnonzero(starts), 0
        key, counts = self._stem[place], content[place].astype(int)
        for length in range(1, _LONGEST_PHRASE + 1):
            distinct, number = np.unique(key, return_inverse=True)
            last = place + length - 1
            whole = ends[last] & (counts > 0) & (content[last] | content[last - 1])
            places.append(place[whole])
            lengths.append(np.full(whole.sum(), length))
            numbers.append(number[whole] + total)
            total += len(distinct)
            goes_on = inside[last + 1]
            place, after = place[goes_on], last[goes_on] + 1
            key, counts = number[goes_on] * len(words) + self._stem[after], counts[goes_on] + content[after]
        number = np.concatenate(numbers)
        # A text counts once for a phrase, however often it repeats it.
        _, first = np.unique(number * len(texts) + text_of[np.concatenate(places)], return_index=True)
        self._places = np.concatenate(places)[first]
        # For each use, in the order of the phrases: which phrase, in which text.
        _, self._first_use, self.phrase = np.unique(number[first], return_index=True, return_inverse=True)
        self.text = text_of[self._places]
        self.lengths = np.concatenate(lengths)[first][self._first_use]

    def __len__(self) -> int:
        return len(self.lengths)

    def stems(self, phrase: int) -> set[int]:
        start = self._places[self._first_use[phrase]]
        span = slice(start, start + self.lengths[phrase])
        return set(self._stem[span][self._is_content[span]].tolist())

    def wording(self, phrase: int, within: Array) -> str:
        """The commonest form in the texts where `within` is true."""
        uses = slice(*np.searchsorted(self.phrase, [phrase, phrase + 1]))
        starts = self._places[uses][within[self.text[uses]]][:50]
        forms = [
            " ".join(words)
            for words in self._spellings[self._spelling[starts[:, None] + np.arange(self.lengths[phrase])]]
        ]
        folded = [form.lower() for form in forms]
        usual = max(dict.fromkeys(folded), key=folded.count)
        forms = [form for form in forms if form.lower() == usual]
        return _SPACE_IN_UNSPACED.sub("", max(dict.fromkeys(forms), key=forms.count))


def _stem(word: str) -> str:
    """Rough, and only for English. It is never shown."""
    stem = _ENDING.sub("", word.replace("men", "man").replace("children", "child"))
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem


def _is_content(word: str) -> bool:
    head, _, tail = word.partition("'")
    return bool(_WORD.fullmatch(word)) and head not in _STOP_WORDS and tail not in ("t", "ll", "ve", "re", "d", "m")


def _spread_evenly(stem_of: Array, text_of: Array, groups: Array) -> Array:
    """For each stem, whether it is common and yet tells next to nothing about a text's group."""
    stem, text = np.divmod(np.unique(stem_of * len(groups) + text_of), len(groups))
    counts = np.bincount(stem)
    # Long texts have more of every word.
    sizes = np.bincount(groups[text])
    pairs, together = np.unique(stem * len(sizes) + groups[text], return_counts=True)
    stem, group = np.divmod(pairs, len(sizes))
    share = together / counts[stem]
    divergence = np.bincount(stem, share * np.log(share * sizes.sum() / sizes[group]))
    # Between two groups there is less to tell than between forty.
    entropy = -np.sum(sizes / sizes.sum() * np.log(np.maximum(sizes, 1) / sizes.sum()))
    return (counts >= max(_FILLER_SHARE * len(groups), 20)) & (divergence < _FILLER_UNEVENNESS * entropy / 4)
