"""Wording that several errors and reports share."""

from collections.abc import Sequence

from .errors import InputError


class EmptySourceError(InputError):
    """An error in a source by itself, but usual in one shard of many."""


def empty_error(origin: object, cause: str) -> InputError:
    return EmptySourceError(f"There are no vectors in {origin}: {cause}. Check how it was made.")


def listed(items: Sequence[object], most: int = 8) -> str:
    if len(items) <= most:
        return ", ".join(map(str, items))
    return f"{', '.join(map(str, items[: most - 1]))}, ..., {items[-1]} ({len(items):,} in all)"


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
