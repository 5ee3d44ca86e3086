"""Pairing image files with rows, by name or by number. A folder's listing order is never trusted."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ...core.columns import Columns
from ...core.errors import InputError
from ...core.ids import ROW, column_called, distinctness, is_id_name, is_text
from ...core.join import Join, Key, Side, join_on
from ...core.messages import count_error, excerpt, listed
from ...core.vectors import Array
from ..files import common_depth, file_ids
from .files import SUFFIXES

# For a name that fits several files.
_AMBIGUOUS = -2
_ABSENT = -1
_FILE_COLUMN = re.compile("idx|index|file|name|image|img|frame|photo", re.IGNORECASE)
_ENDING = re.compile(f"(?:{'|'.join(map(re.escape, SUFFIXES))})$", re.IGNORECASE)
_NAME_THEM = "Add a column with the whole file names, endings included."


def files_for_items(files: list[Path], folder: Path, items: Side, id_column: str | None) -> list[Path]:
    """Each item's file. One that the labels name but the folder lacks fails when it is read."""
    pictures = Side(f"images in {folder}", {}, len(files))
    if named := _naming_column(files, items.columns, id_column):
        joined = join_on(items, pictures, Key(column := named[0], "file", named[1], file_ids(files)))
    elif len(files) != items.size:
        raise count_error(items.size, len(files), pictures.name, "Or name each row's file in the labels.")
    else:
        numbers = np.argsort(_numbered_order(files, "vector"))
        column, joined = "", join_on(items, pictures, Key(ROW, "file number", np.arange(items.size), numbers))
    joined.report()
    lines = enumerate(joined.lines.tolist())
    return [folder / str(items.columns[column][item]) if line < 0 else files[line] for item, line in lines]


def join_to_files(files: list[Path], other: Side, id_column: str | None) -> Join:
    """For a folder of images that is the source, whose items are its files."""
    items = Side("source", {}, len(files))
    if named := _naming_column(files, other.columns, id_column):
        return join_on(items, other, Key("file", named[0], file_ids(files), named[1]))
    if other.size != len(files):
        raise count_error(len(files), other.size, other.name, "Or add a column with each row's file name.")
    numbers = np.argsort(_numbered_order(files, "label"))
    return join_on(items, other, Key("file number", "position", numbers, np.arange(other.size)))


def _key(name: object) -> str:
    text = str(int(name) if isinstance(name, float) and name.is_integer() else name).replace("\\", "/")
    return (text.lstrip("0") or "0") if text.isdigit() else text


def _naming_column(files: list[Path], labels: Columns, id_column: str | None) -> tuple[str, Array] | None:
    """The column that names the files, and its names spelled as `file_ids` spells them."""
    find = _finder(files)
    asked = id_column and column_called(id_column.rpartition("=")[2], labels)
    named: dict[str, list[int]] = {}
    hinted: dict[str, list[int]] = {}
    for column, values in labels.items():
        if not distinctness(values) or (id_column == ROW and not is_text(values)):
            continue
        positions = list(map(find, values.tolist()))
        found = [position for position in positions if position != _ABSENT]
        if column == asked or any(_ENDING.search(str(value)) for value in values[:100]):
            if found:
                named[column] = positions
        # Classes 0 to 9 also look like the names of 0.png to 9.png, but they repeat.
        elif found and (distinctness(values) > 0.75 if is_id_name(column) else _mostly_named(values, found)):
            hinted[column] = positions
    columns = {asked: named[asked]} if asked in named else named or hinted
    if not columns:
        return None
    column, positions = next(iter(columns.items()))
    if len(set(map(tuple, columns.values()))) > 1:
        remedy = "Give one of them as --images." if named else _NAME_THEM
        raise InputError(f"The columns {listed(list(columns))} all name images, but they disagree. {remedy}")
    if not named and labels[column].dtype != object and positions != _count_order(files):
        # Ranks match numbered files by chance, and so do ids that count from 1 where the files count from 0.
        is_offset = _ABSENT in positions and len(files) == len(positions)
        if is_offset or not any(is_id_name(name) or _FILE_COLUMN.search(name) for name in columns):
            raise InputError(f"Cannot tell whether the numbers in column {column} name the images. {_NAME_THEM}")
    _require_one_name_each(files, positions, labels[column].tolist(), column)
    return column, np.append(file_ids(files), np.array([None]))[positions]


def _mostly_named(values: Array, found: list[int]) -> bool:
    return len(found) > len(values) / 2 and distinctness(values) > 0.95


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
