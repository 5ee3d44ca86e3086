"""Download a file once, and trust it only while its checksum holds."""

import hashlib
import tempfile
from pathlib import Path

from ..core.errors import InputError
from ..core.progress import log, progress_bar

TIMEOUT_SECONDS = 30
# Ten times the largest file that we fetch, so that a server cannot fill the memory.
MAX_DOWNLOAD_BYTES = 1 << 28
_OFFLINE_REMEDY = "The source mnist-5k is bundled and needs no network."


def fetch(url: str, path: Path, sha256: str) -> None:
    """See to it that `path` holds the file. Only a whole and verified download is ever written."""
    try:
        if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
            return
        content = _download(url)
        if hashlib.sha256(content).hexdigest() != sha256:
            raise InputError(
                f"The download of {url} was cut short or altered: its checksum is wrong. Try again. " + _OFFLINE_REMEDY
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            partial = Path(folder, path.name)
            partial.write_bytes(content)
            partial.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot keep the download at {path}: {error.strerror}. Set KERAS_HOME to a writable folder."
        ) from error


def _download(url: str) -> bytearray:
    from http.client import HTTPException
    from urllib.request import urlopen

    log.info("Downloading %s", url)
    content = bytearray()
    try:
        with (
            urlopen(url, timeout=TIMEOUT_SECONDS) as response,
            progress_bar("Downloading", response.length, unit="B") as bar,
        ):
            while len(content) < MAX_DOWNLOAD_BYTES and (part := response.read(1 << 18)):
                content += part
                bar.update(len(part))
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise InputError(f"Cannot download {url} ({cause}). You may be offline. {_OFFLINE_REMEDY}") from error
    return content
