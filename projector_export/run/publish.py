"""Put a new version of a run in place in one step, and never touch what is not ours."""

import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from ..core.errors import InputError
from . import folder
from .store import DAMAGE, read_manifest


def require_writable(place: Path) -> None:
    nearest = next(path for path in (place, *place.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is not a folder. Choose another --logdir or --name.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest} is read-only. Choose another --logdir, or change its permissions.")


def require_publishable(run: Path) -> None:
    """Refuse a folder that is not ours, or that cannot be written."""
    require_writable(run)
    if not run.exists():
        return
    # Listed first: a concurrent export adds the state file, but never takes it away.
    names = {child.name for child in run.iterdir()}
    if version := folder.current_version(run):
        try:
            read_manifest(run, version)
        except InputError:
            raise  # A newer release's run holds files that we would not know to clear.
        except DAMAGE:
            pass  # A damaged run is mended by replacing it.
    elif names and (not names & {folder.WORKSPACE, folder.EVENTS} or _names_a_training(run)):
        raise InputError(f"{run} exists and is not a run of ours, so it was left alone. Choose another --name.")


def _names_a_training(run: Path) -> bool:
    """Whether the state file leads to someone else's checkpoint. One that is emptied or garbled leads nowhere."""
    with suppress(FileNotFoundError):
        named = re.findall(r'model_checkpoint_paths?:\s*"(.+)"', (run / folder.STATE).read_text("latin-1"))
        return not all(prefix.endswith(f"/{folder.CHECKPOINT}") for prefix in named)
    return False


def publish(run: Path, write_version: Callable[[Path], str], write_events: Callable[[Path], None]) -> str:
    """Have the callbacks write into a hidden folder, then switch to it. Returns the version's name."""
    require_publishable(run)
    workspace = run / folder.WORKSPACE
    staging = workspace / "staging"
    try:
        workspace.mkdir(parents=True, exist_ok=True)
        with FileLock(workspace / "lock"):
            shutil.rmtree(staging, ignore_errors=True)
            try:
                (staging / "data").mkdir(parents=True)
                version = write_version(staging / "data")
                write_events(staging / "events")
                _switch(run, staging, version)
            finally:
                shutil.rmtree(staging, ignore_errors=True)
                _clear_other_versions(run)
    except OSError as error:
        raise InputError(
            f"Could not write {run}: {error.strerror or error}. Any earlier run there is unchanged. "
            "Free some space, or choose another --logdir."
        ) from error
    return version


def _switch(run: Path, staging: Path, version: str) -> None:
    """TensorBoard reads two files, the config and the state, and only one can change at a time.

    So the config first describes both versions. Replacing the state file is then the one step that
    moves both TensorBoard and `load` from the old version to the new.
    """
    config = (staging / "data" / folder.EMBEDDINGS).read_bytes()
    old, old_config = folder.current_version(run), b""
    if old and old != version:
        with suppress(FileNotFoundError):
            old_config = (run / old / folder.EMBEDDINGS).read_bytes()
    (staging / "both").write_bytes(old_config + config)
    (staging / "state").write_bytes(folder.findable_state_text(run, version).encode())
    (staging / "config").write_bytes(config)
    for file in staging.rglob("*"):
        if file.is_file():
            with file.open("rb+") as stream:
                os.fsync(stream.fileno())

    # File by file, since the same content may be there already, beside files of the user's.
    (run / version).mkdir(exist_ok=True)
    for file in list((staging / "data").iterdir()):
        file.replace(run / version / file.name)
    (staging / "both").replace(run / folder.CONFIG)
    (staging / "state").replace(run / folder.STATE)
    if not (run / folder.EVENTS).exists():
        (staging / "events").replace(run / folder.EVENTS)
    (staging / "config").replace(run / folder.CONFIG)


def _clear_other_versions(run: Path) -> None:
    """Remove our files by name, so that whatever a user put beside them stays."""
    current = folder.current_version(run)
    for version in list(run.iterdir()):
        if version.name != current and re.fullmatch(folder.VERSION_PATTERN, version.name) and not version.is_symlink():
            with suppress(OSError):
                for name in folder.VERSION_FILES:
                    (version / name).unlink(missing_ok=True)
                version.rmdir()
