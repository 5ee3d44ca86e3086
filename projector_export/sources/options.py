"""How to read a source. `--help` imports this module, so it imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.errors import InputError
from ..core.options import option


def yes_or_no(text: str) -> bool:
    if text.lower() not in ("yes", "no"):
        raise InputError(f"Expected yes or no, not {text!r}.")
    return text.lower() == "yes"


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    text: str | None = option(
        None,
        "the column of text to embed, or beside vectors to name topics by (default: the one that is prose)",
        metavar="COLUMN",
    )
    model: str | None = option(
        None,
        "a text or image model's name on Hugging Face, its folder, or pixels "
        "(default: all-MiniLM-L6-v2 for text, dinov2-small for photographs)",
        metavar="NAME",
    )
    key: str | None = option(None, "the array or tensor to use, in a file that holds several", metavar="NAME")
    vector_columns: str | Sequence[str] | None = option(
        None, "a table's columns that hold the vectors: names, 'dim*' or first:last", metavar="A,B"
    )
    label_columns: str | Sequence[str] | None = option(
        None, "a table's columns to keep out of the vectors", metavar="A,B"
    )
    id_column: str | None = option(
        None,
        "the column that identifies items: a name, SOURCE_NAME=OTHER_NAME, or row to pair by position "
        "(default: one named like id, or one that the files share)",
        metavar="NAME",
    )
    header: bool | None = option(
        None, "whether a text table starts with column names", parse=yes_or_no, metavar="yes|no"
    )
    labels_header: bool | None = option(
        None, "whether the labels file starts with column names", parse=yes_or_no, metavar="yes|no"
    )
    drop_bad_rows: bool = option(False, "leave out and report bad rows instead of stopping at them")
