"""What a column's name says about it."""

import re

# Each set holds the last word of a name.
_ID_WORDS = frozenset({"id", "ids", "uid", "uuid", "key"})
_LABEL_WORDS = _ID_WORDS | frozenset(
    """idx index row rowid unnamed label labels class classes target category cluster digit
    group fold split prediction pred species""".split()  # noqa: SIM905
)
_TEXT_WORDS = frozenset({"name", "text", "word", "token", "title", "sentence", "file", "filename", "path"})


def is_id_name(name: str) -> bool:
    return _last_word(name) in _ID_WORDS


def is_label_name(name: str) -> bool:
    """Whether a column of this name is no feature, even if it holds numbers."""
    return _last_word(name) in _LABEL_WORDS


def is_usual_name(cell: str) -> bool:
    """Whether a cell reads as a column's name. A label such as `class 3` or `a new id` does not."""
    return (is_label_name(cell) or _last_word(cell) in _TEXT_WORDS) and cell.replace("_", "").isalpha()


def _last_word(name: str) -> str:
    """`id` for `user_id`, `userId` and `ID 2`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return words[-1].lower() if words else ""
