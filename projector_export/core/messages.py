"""Wording that several errors and reports share."""

from collections.abc import Sequence

from .errors import InputError

_LONGEST_LINE = 1500
_LONGEST_ITEM = 80
# An escape code becomes its picture, ␛.
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if code != 10} | dict.fromkeys(range(127, 160), 0xFFFD)


class EmptySourceError(InputError):
    """An error in a source by itself, but usual in one shard of many."""


class NoSuchColumnError(InputError):
    """A column that was asked for by name."""

    column = ""


def plain(message: str) -> str:
    """Safe to print, whatever names and cells it quotes: no escape codes, no stray bytes, and no endless lines."""
    lines = message.encode(errors="backslashreplace").decode().translate(_CONTROL_PICTURES).split("\n")
    return "\n".join(_clipped(line, _LONGEST_LINE) for line in lines)


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}...{text[-most // 2 :]}"


def empty_error(origin: object, cause: str) -> InputError:
    return EmptySourceError(f"There are no vectors in {origin}: {cause}. Check how it was made.")


def listed(items: Sequence[object], most: int = 8) -> str:
    shown = items if len(items) <= most else [*items[: most - 1], "...", items[-1]]
    text = ", ".join(plain(_clipped(str(item), _LONGEST_ITEM)).replace("\n", "␊") for item in shown)
    return text if len(items) <= most else f"{text} ({len(items):,} in all)"


def excerpt(text: object) -> str:
    text = str(text)
    return repr(text if len(text) <= 40 else text[:40] + "...")


def count_error(vectors: int, count: int, what: str, remedy: str = "") -> InputError:
    return InputError(
        f"There are {vectors:,} vectors but {count:,} {what}. Give one for each vector. {remedy}".rstrip()
    )


def cut_short_error(path: object, promised: int, held: int, unit: str) -> InputError:
    return InputError(
        f"The header of {path} promises {promised:,} {unit}, but the file holds {held:,}. Save or copy it again."
    )


def pickle_error(path: object) -> InputError:
    return InputError(
        f"{path} holds a pickle, which is never loaded because it can run any code. Save plain numbers or "
        "strings as .npy, Parquet or safetensors, or load it yourself and pass the array to export()."
    )
