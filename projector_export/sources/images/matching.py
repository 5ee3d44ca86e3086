"""Pairing image files with rows, by name or by number. A folder's listing order is never trusted."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...core.columns import Columns
from ...core.errors import InputError
from ...core.messages import count_error, excerpt, listed
from ...core.progress import log
from ..files import common_depth
from .files import SUFFIXES

# For a name that fits several files.
_AMBIGUOUS = -2
_ABSENT = -1
_FILE_COLUMN = re.compile("id$|idx|index|file|name|image|img|frame|photo", re.IGNORECASE)
_ENDING = re.compile(f"(?:{'|'.join(map(re.escape, SUFFIXES))})$", re.IGNORECASE)
_NAME_THEM = "Add a column with the whole file names, endings included."


def files_for_rows(files: list[Path], folder: Path, labels: Columns, rows: int) -> list[Path]:
    """Each row's file. One that the labels name but the folder lacks fails when it is read."""
    if named := _naming_column(files, labels):
        column, positions = named
        log.info("Images in %s are matched to rows by the names in column %s.", folder, column)
        pairs = zip(positions, labels[column], strict=True)
        return [folder / str(name) if position == _ABSENT else files[position] for position, name in pairs]
    if len(files) != rows:
        raise count_error(rows, len(files), f"images in {folder}", "Or name each row's file in the labels.")
    return [files[position] for position in _numbered_order(files, "vector")]


def labels_for_files(labels: Columns, files: list[Path]) -> Columns:
    """The user's labels, one for each file, in the order of `files`."""
    if named := _naming_column(files, labels):
        column, order = named
        if unlabelled := sorted(set(range(len(files))) - set(order)):
            raise InputError(f"Column {column} of the labels does not name {files[unlabelled[0]]}. Add its row.")
        log.info("Labels are matched to images by the names in column %s.", column)
    else:
        order = _numbered_order(files, "label")
    return {name: values[np.argsort(order)] for name, values in labels.items()}


def _key(name: object) -> str:
    text = str(name).replace("\\", "/")
    return (text.lstrip("0") or "0") if text.isdigit() else text


def _naming_column(files: list[Path], labels: Columns) -> tuple[str, list[int]] | None:
    """The column that names the files, and the position in `files` for each of its rows."""
    find = _finder(files)
    named: dict[str, list[int]] = {}
    hinted: dict[str, list[int]] = {}
    for column, values in labels.items():
        if values.dtype.kind in "bf":
            continue
        positions = list(map(find, values.tolist()))
        found = [position for position in positions if position != _ABSENT]
        if any(_ENDING.search(str(value)) for value in values[:100]):
            if found:
                named[column] = positions
        # Classes 0 to 9 also look like the names of 0.png to 9.png, but they repeat.
        elif len(found) > len(values) / 2 and len(set(values.tolist())) == len(values):
            hinted[column] = positions
    columns = named or hinted
    if not columns:
        return None
    column, positions = next(iter(columns.items()))
    if len(set(map(tuple, columns.values()))) > 1:
        remedy = "Give one of them as --images." if named else _NAME_THEM
        raise InputError(f"The columns {listed(list(columns))} all name images, but they disagree. {remedy}")
    if not named and labels[column].dtype != object and positions != _count_order(files):
        # Ranks match numbered files by chance, and so do ids that count from 1 where the files count from 0.
        is_offset = _ABSENT in positions and len(files) == len(positions)
        if is_offset or not any(map(_FILE_COLUMN.search, columns)):
            raise InputError(f"Cannot tell whether the numbers in column {column} name the images. {_NAME_THEM}")
    _require_one_name_each(files, positions, labels[column].tolist(), column)
    return column, positions


def _finder(files: list[Path]) -> Callable[[object], int]:
    """A function from a name, with or without its folders and ending, to a position in `files`."""
    root = common_depth(files)
    # Every way to write the end of a path, and only those that start at the files' common folder.
    tails: dict[str, int] = {}
    whole: dict[str, int] = {}
    for position, file in enumerate(files):
        parts = file.parts[root:]
        for start in range(len(parts)):
            tail = "/".join(parts[start:])
            for key in {tail, _key(tail.removesuffix(file.suffix))}:
                for index in (tails,) if start else (tails, whole):
                    index[key] = _AMBIGUOUS if key in index else position

    def look_up(key: str) -> int:
        if key in tails:
            return tails[key]
        # The table may hold longer paths, from where the files were when it was written.
        while key and key not in whole:
            key = key.partition("/")[2]
        return whole.get(key, _ABSENT)

    def find(name: object) -> int:
        position = look_up(_key(name))
        # Thumbnails are often saved in another format than the originals that the table names.
        return look_up(_key(_ENDING.sub("", str(name)))) if position == _ABSENT else position

    return find


def _require_one_name_each(files: list[Path], positions: list[int], names: list[object], column: str) -> None:
    first_names: dict[int, object] = {}
    for position, name in zip(positions, names, strict=True):
        if position == _AMBIGUOUS:
            raise InputError(f"{excerpt(name)} in column {column} fits several images. Give its folder and ending too.")
        if position != _ABSENT and first_names.setdefault(position, name) != name:
            raise InputError(
                f"Both {excerpt(first_names[position])} and {excerpt(name)} in column {column} fit {files[position]}. "
                "Give the folder that holds all the images."
            )


def _numbered_order(files: list[Path], item: str) -> list[int]:
    if (order := _count_order(files)) is None:
        raise InputError(
            f"Cannot tell which image goes with which {item}: {listed([file.name for file in files], 4)}. Give "
            "--labels a column with each row's file name, or number the files by row: 0.png, 1.png, ..."
        )
    log.info("Images are matched to rows by their numbers: %s.", listed([files[i].name for i in order], 4))
    return order


def _count_order(files: list[Path]) -> list[int] | None:
    """The files' positions in order of number, if their names differ only by counting up from 0 or 1."""
    matches = [re.fullmatch(r"(.*?)([0-9]{1,18})([^0-9]*)", file.stem) for file in files]
    numbers = [int(match[2]) for match in matches if match]
    if len(numbers) < len(files) or len({(match[1], match[3]) for match in matches if match}) > 1:
        return None
    first = min(numbers)
    is_count = first <= 1 and sorted(numbers) == list(range(first, first + len(files)))
    return np.argsort(numbers).tolist() if is_count else None
