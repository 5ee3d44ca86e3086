"""Pairing image files with rows, by name or by number. A folder's listing order is never trusted."""

import re
from pathlib import Path

import numpy as np

from ...dataset import Columns
from ...errors import InputError
from ...progress import log
from ..columns import row_count
from ..messages import count_error, excerpt, listed

# For a name that fits several files.
_AMBIGUOUS = -2
_ABSENT = -1
_FILE_COLUMN = re.compile("id$|idx|index|file|name|image|img|frame|photo", re.IGNORECASE)


def files_for_rows(files: list[Path], folder: Path, labels: Columns, rows: int) -> list[Path]:
    """Each row's file. One that the labels name but the folder lacks fails when it is read."""
    if named := _naming_column(files, labels):
        column, positions = named
        log.info("Images in %s are matched to rows by the names in column %s.", folder, column)
        pairs = zip(positions, labels[column], strict=True)
        return [folder / str(name) if position == _ABSENT else files[position] for position, name in pairs]
    if len(files) != rows:
        raise count_error(rows, len(files), f"images in {folder}", "Or name each row's file in the labels.")
    if (order := _numbered_order(files)) is None:
        raise InputError(
            f"Cannot tell which image in {folder} goes with which vector. Give --labels a column with each "
            "row's file name, or number the files by row: 0.png, 1.png, ..."
        )
    log.info("Images are matched to rows by their numbers: %s.", listed([files[i].name for i in order], 4))
    return [files[position] for position in order]


def labels_for_files(labels: Columns, files: list[Path]) -> Columns:
    """The user's labels, one for each file, in the order of `files`."""
    if named := _naming_column(files, labels):
        column, positions = named
        if unlabelled := sorted(set(range(len(files))) - set(positions)):
            raise InputError(f"Column {column} of the labels does not name {files[unlabelled[0]]}. Add its row.")
        log.info("Labels are matched to images by the names in column %s.", column)
        return {name: values[np.argsort(positions)] for name, values in labels.items()}
    if files != sorted(files, key=str) and _numbered_order(files) != list(range(len(files))):
        raise InputError(
            "Cannot tell which label goes with which image, since the file names sort in more than one way. "
            "Give the labels a column with each row's file name."
        )
    log.info("Labels are matched to images in order of name: %s.", listed([file.name for file in files], 4))
    return labels


def _key(name: object) -> str:
    text = str(name).replace("\\", "/")
    return text.lstrip("0") or "0" if text.isdigit() else text


def _naming_column(files: list[Path], labels: Columns) -> tuple[str, list[int]] | None:
    """The column that names the files, and the position in `files` for each of its rows."""
    index: dict[str, int] = {}
    for position, file in enumerate(files):
        tails = ["/".join(file.parts[start:]) for start in range(len(file.parts))]
        for key in {*tails, *(_key(tail.removesuffix(file.suffix)) for tail in tails)}:
            index[key] = _AMBIGUOUS if key in index else position

    def find(name: object) -> int:
        parts = _key(name).split("/")
        # The table may hold longer paths, from where the files were when it was written.
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        return next((index[tail] for tail in tails if tail in index), _ABSENT)

    matches = {}
    for column, values in labels.items():
        # Ranks and small classes would match numbered files by chance.
        if values.dtype != object and not _FILE_COLUMN.search(column):
            continue
        positions = list(map(find, values))
        found = [position for position in positions if position >= 0]
        has_endings = any(str(value).endswith(files[0].suffix) for value in values[:100])
        # Classes 0 to 9 also look like the names of 0.png to 9.png, but they repeat.
        if len(found) > row_count(labels) / 2 and (has_endings or len(set(found)) == len(found)):
            matches[column] = (has_endings, positions)
    best = max((has_endings for has_endings, _ in matches.values()), default=False)
    columns = {column: positions for column, (has_endings, positions) in matches.items() if has_endings == best}
    if len(set(map(tuple, columns.values()))) > 1:
        raise InputError(
            f"The columns {listed(list(columns))} all look like the images' names, but they disagree. "
            "Add a column with the whole file names, endings included."
        )
    for column, positions in columns.items():
        if _AMBIGUOUS in positions:
            name = excerpt(labels[column][positions.index(_AMBIGUOUS)])
            raise InputError(f"{name} in column {column} fits several images. Give its folder and ending too.")
        return column, positions
    return None


def _numbered_order(files: list[Path]) -> list[int] | None:
    """The files' positions in order of number, if their names differ only by counting up from 0 or 1."""
    matches = [re.fullmatch(r"(.*?)([0-9]{1,18})([^0-9]*)", file.stem) for file in files]
    numbers = [int(match[2]) for match in matches if match]
    if len(numbers) < len(files) or len({(match[1], match[3]) for match in matches if match}) > 1:
        return None
    first = min(numbers)
    is_count = first <= 1 and sorted(numbers) == list(range(first, first + len(files)))
    return np.argsort(numbers).tolist() if is_count else None
