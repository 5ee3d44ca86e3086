"""Writing a file that the user named."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from ..core.errors import InputError


@contextmanager
def replacing(file: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """A path to write to, which takes the place of `file` once it is whole."""
    if file.suffix.lower() not in suffixes:
        raise InputError(f"Cannot tell the format of {file}. End its name in {' or '.join(suffixes)}.")
    partial = file.with_name(f".{uuid4().hex}{file.suffix.lower()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Could not write {file}: {error.strerror or error}. Choose another place with -o.") from error
