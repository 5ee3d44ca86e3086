"""Raw items that are no table: a list of texts or pictures, a text a line, or a folder of documents."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.columns import Columns, objects
from ..core.dataset import Dataset, Unembedded
from ..core.errors import InputError
from ..core.recipe import Recipe
from .arrays import library_of
from .columns import label_column
from .files import first_bytes, suffix, text_lines
from .idx import is_idx
from .images.files import SUFFIXES as IMAGE_SUFFIXES
from .images.files import FileThumbnails
from .images.folder import file_labels
from .limits import require_loadable
from .request import Request
from .tables.cells import is_list_text, is_number

_TEXT = "text"
_DOCUMENT_SUFFIXES = (".txt", ".md", ".rst", ".text", "")
_SAMPLE_BYTES = 1 << 16
_SAMPLE_ITEMS = 100


def read_raw_list(source: Any) -> Dataset | None:
    """A list, array or series of texts, of pictures' paths or of Pillow images; None for anything else."""
    is_column = len(getattr(source, "shape", ())) == 1 or (library_of(source) == "pyarrow" and hasattr(source, "type"))
    if not (isinstance(source, list | tuple) or is_column) or getattr(getattr(source, "dtype", None), "names", None):
        return None
    head = source[:_SAMPLE_ITEMS].to_pylist() if library_of(source) == "pyarrow" else list(source[:_SAMPLE_ITEMS])
    sample = [item for item in head if item is not None and not isinstance(item, float)]
    if not sample:
        return None
    if all(hasattr(item, "getbands") for item in sample):
        return Dataset(Unembedded(len(source)), thumbnails=FileThumbnails(list(source)))
    if not all(isinstance(item, str | os.PathLike) for item in sample):
        return None
    column = label_column(source)
    if all(suffix(Path(item)) in IMAGE_SUFFIXES for item in sample):
        pictures = FileThumbnails([Path(str(item)).expanduser() for item in column])
        return Dataset(Unembedded(len(column)), labels={"file": column}, thumbnails=pictures)
    if any(isinstance(item, os.PathLike) for item in sample):
        raise InputError("The list holds paths, and not of pictures. Give their folder, or a pattern such as '*.txt'.")
    return None if all(map(is_list_text, sample)) else _text_dataset({_TEXT: column})


def holds_lines(path: Path, request: Request) -> bool:
    """Whether a file is a text a line, and not a table or word vectors, which are saved as .txt too."""
    if (
        not path.is_file()
        or suffix(path) not in _DOCUMENT_SUFFIXES
        or request.text
        or request.header
        or request.vector_columns
    ):
        return False
    lines = [line for line in _start(path).splitlines()[:_SAMPLE_ITEMS] if line.strip()]
    return _is_prose(lines) and sum("\t" in line.strip() for line in lines) < 0.9 * len(lines)


def read_lines(path: Path, request: Request) -> Dataset:
    request.inputs.add([path])
    lines = text_lines(path)
    # An empty line keeps its row, so that labels and line numbers still fit.
    while lines and not lines[-1].strip():
        lines.pop()
    return _text_dataset({_TEXT: objects(lines)})


def documents_among(files: list[Path], others: int) -> list[Path]:
    """A folder's text files, if they outnumber its `others`, which may be pictures with a caption each."""
    documents = [file for file in files if suffix(file) in _DOCUMENT_SUFFIXES]
    if len(documents) <= 2 * others + 1:
        return []
    sample = documents[:: len(documents) // 8 + 1]
    return documents if sum(_is_prose(_start(file).splitlines()) for file in sample) > len(sample) / 2 else []


def read_documents(files: list[Path], origin: Path, request: Request) -> Dataset:
    request.inputs.add(files)
    require_loadable(origin, sum(file.stat().st_size for file in files))
    texts: list[str | None] = []
    for file in files:
        try:
            texts.append("\n".join(text_lines(file)))
        except InputError as error:
            if not request.drop_bad_rows:
                raise InputError(f"{error} To leave such files out, pass --drop-bad-rows.") from error
            request.report(str(error))
            texts.append(None)
    return _text_dataset(file_labels(files) | {_TEXT: objects(texts)}, id_column="file")


def _text_dataset(labels: Columns, id_column: str | None = None) -> Dataset:
    return Dataset(Unembedded(len(labels[_TEXT])), labels=labels, recipe=Recipe(text_column=_TEXT), id_column=id_column)


def _start(path: Path) -> str:
    """Enough to judge by."""
    start = first_bytes(path, _SAMPLE_BYTES)
    return "" if is_idx(start) else start.decode(json.detect_encoding(start), errors="replace")


def _is_prose(lines: Sequence[str]) -> bool:
    words = [word for line in lines for word in re.split(r"[\s,;|\[\]]+", line) if word]
    return bool(words) and "\0" not in "".join(lines) and sum(map(is_number, words)) < 0.4 * len(words)
