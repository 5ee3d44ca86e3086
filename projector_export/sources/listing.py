"""Which of the data files in a folder are the data: jobs, tables and trainers leave others beside them."""

import json
import re
from pathlib import Path
from urllib.parse import unquote

from ..core.errors import InputError
from ..core.messages import listed
from .files import WILDCARD, common_depth, reading, text_lines
from .request import Request

_DELTA_LOG = "_delta_log"
_OTHER_TABLES = {".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}
_SPLITS = (
    r"([^/]+)-[0-9]{5}-of-[0-9]{5}",
    r"(?i)(?<![a-z])(train|training|test|testing|validation|valid|val|dev|eval)(?![a-z])",
)
_SNAPSHOT = re.compile(r"(?i)(?<![a-z])(checkpoint|ckpt|epoch|step|iter|iteration)[-_= ]?([0-9]+)")


def current_files(files: list[Path], origin: Path, request: Request) -> list[Path]:
    """Without a job's scratch folders, and without the files that a Delta table has removed."""
    named = next((i for i, part in enumerate(origin.parts) if WILDCARD.search(part)), len(origin.parts))
    named = len(origin.parts) if origin.exists() else named
    # Hadoop's rule, by which `_temporary` is no data and `_year=2024` is.
    files = [file for file in files if not any(re.fullmatch("_[^=]*", part) for part in file.parts[named:-1])]
    tables = {file: file.resolve() for file in files if file.suffix == ".parquet"}
    for folder in sorted({parent for file in tables.values() for parent in file.parents}):
        for mark, kind in _OTHER_TABLES.items():
            if any(folder.glob(mark)):
                raise _table_error(folder, f"{kind} table")
        if (folder / _DELTA_LOG).is_dir():
            live = _delta_files(folder)
            files = [
                file
                for file in files
                if file not in tables or folder not in tables[file].parents or tables[file] in live
            ]
            if missing := [file for file in live if not file.is_file()]:
                raise InputError(f"The Delta table {folder} lacks its file {min(missing)}. Copy it again, whole.")
            request.report(f"{folder} is a Delta table, so only the files of its latest version are read.")
    return files


def _delta_files(folder: Path) -> set[Path]:
    """Replay the log, if it is all there and each file stands for all its rows under their own names."""
    commits = sorted((folder / _DELTA_LOG).glob("[0-9]" * 20 + ".json"))
    live: dict[str, bool] = {}
    is_plain = bool(commits) and int(commits[-1].stem) == len(commits) - 1
    for commit in commits:
        with reading(commit, "a Delta log"):
            actions = [json.loads(line) for line in text_lines(commit) if line.strip()]
            for action in sorted(actions, key=lambda action: "add" in action):
                if "remove" in action:
                    live.pop(action["remove"]["path"], None)
                if "add" in action:
                    live[action["add"]["path"]] = not action["add"].get("deletionVector")
                settings = action.get("metaData", {}).get("configuration") or {}
                is_plain &= settings.get("delta.columnMapping.mode", "none") == "none"
    if not (is_plain and all(live.values())):
        raise _table_error(folder, "Delta table with a compacted log, deleted rows or renamed columns")
    return {(folder / unquote(path)).resolve() for path in live}


def _table_error(folder: Path, kind: str) -> InputError:
    return InputError(
        f"{folder} holds a {kind}, whose files also hold rows that are no longer in it. "
        "Read it with its own library, and pass the data frame to export() or save it as plain Parquet."
    )


def are_snapshots(files: list[Path]) -> bool:
    """Whether the names say that these are the same items at several stages of training."""
    root = common_depth(files)
    return len({tuple(_SNAPSHOT.findall("/".join(file.parts[root:]))) for file in files}) > 1


def snapshots_error(files: list[Path], origin: Path, remedy: str = "") -> InputError:
    root = common_depth(files)
    names = listed(["/".join(file.parts[root:]) for file in files], 12)
    return InputError(f"{origin} holds several checkpoints or models, not shards of one: {names}. Name one{remedy}.")


def splits_of(files: list[Path]) -> list[str] | None:
    """Each file's split, if there are several: `train-00000-of-00002.parquet`, `test/0.parquet` or `dev.csv`."""
    root = common_depth(files)
    for pattern in _SPLITS:
        names = [found[1] for file in files if (found := re.search(pattern, "/".join(file.parts[root:])))]
        if len(names) == len(files) and len(set(names)) > 1:
            return names
    return None
