"""The file of corrections: lines of JSON that are only ever added, so that no edit can overwrite another."""

import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..core.errors import InputError
from . import folder

FILE = "corrections.jsonl"
MAX_BYTES = 100_000_000
_LOCK_SECONDS = 30


def revision(run: Path) -> str:
    try:
        status = (run / FILE).stat()
    except OSError:
        return ""
    return f"{status.st_ino:x}-{status.st_size:x}-{status.st_mtime_ns:x}"


def read(run: Path) -> list[dict[str, Any]]:
    """The entries, oldest first. Callers share them, and leave them unchanged."""
    return _entries(run.absolute(), revision(run))


def append(run: Path, entries: list[dict[str, Any]], *, even_if_full: bool = False) -> None:
    """The entries are on disk when this returns."""
    if reason := _unwritable(run) if even_if_full else obstacle(run):
        raise InputError(reason)
    lines = "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries).encode()
    try:
        (run / folder.WORKSPACE).mkdir(exist_ok=True)
        lock = FileLock(run / folder.WORKSPACE / "corrections.lock", timeout=_LOCK_SECONDS)
        with lock, (run / FILE).open("ab+") as file:
            file.seek(max(file.tell() - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        cause = error.strerror or "another program holds its lock"
        raise InputError(f"Could not save to the run {run.name}: {cause}. Earlier corrections are safe.") from error


def obstacle(run: Path) -> str | None:
    if reason := _unwritable(run):
        return reason
    if (run / FILE).exists() and (run / FILE).stat().st_size > MAX_BYTES:
        return (
            f"The run {run.name} holds {MAX_BYTES // 10**6} MB of corrections, which is the limit. "
            "Download its table, and export that as the labels of a run with a new name."
        )
    return None


def damaged_error(run: Path, cause: str) -> InputError:
    return InputError(f"The file {FILE} of the run {run.name} is damaged ({cause}). Mend it, or move it away.")


def _unwritable(run: Path) -> str | None:
    if not folder.current_version(run):
        return f"The run {run.name} has been moved or deleted, so corrections cannot be saved in it."
    if not all(os.access(path, os.W_OK) for path in (run, run / FILE, run / folder.WORKSPACE) if path.exists()):
        return f"The folder of the run {run.name} is read-only, so corrections cannot be saved in it."
    return None


@lru_cache(maxsize=4)
def _entries(run: Path, revision: str) -> list[dict[str, Any]]:
    try:
        content = (run / FILE).read_bytes()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise damaged_error(run, str(error.strerror)) from error
    entries = []
    # What follows the last line end is a write that was killed, and so never acknowledged.
    for number, line in enumerate(content.split(b"\n")[:-1], 1):
        try:
            entries.append({**json.loads(line.strip() or b"{}")})
        except (ValueError, TypeError) as error:
            raise damaged_error(run, f"line {number} is no entry") from error
    return entries
