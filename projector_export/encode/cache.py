"""Vectors kept by content and model, so that only what is new is embedded.

Each model has one SQLite file, whose transactions carry it through kills and simultaneous exports. The cache is
only ever a saving: when it cannot be used, the work goes on without it.
"""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from os import environ
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from ..core.progress import log
from ..core.vectors import Array

# Past this, the oldest vectors of a model make room for new ones.
MAX_BYTES = 4 << 30
# Raise this when the same model and input would give another vector.
_VERSION = 1
_KEYS_PER_QUERY = 500
_LOCK_SECONDS = 10
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB, note INTEGER)"

# A vector, and a number that says how the input was read.
Entry = tuple[Array, int]


def cache_folder() -> Path:
    return Path(environ.get("PROJECTOR_EXPORT_CACHE") or user_cache_path("projector-export")).expanduser()


def content_key(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()[:16]


class VectorCache:
    def __init__(self, fingerprint: str) -> None:
        self.path = cache_folder() / "vectors" / f"{fingerprint}-{_VERSION}.sqlite"
        self.warned = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Entry]:
        found: dict[bytes, Entry] = {}
        with self._surviving(), self._transaction() as database:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                query = f"SELECT key, vector, note FROM vectors WHERE key IN ({','.join('?' * len(some))})"
                for key, vector, note in database.execute(query, some):
                    found[key] = np.frombuffer(vector, "<f4"), note
        return found

    def put(self, entries: dict[bytes, Entry]) -> None:
        rows = [(key, vector.astype("<f4").tobytes(), int(note)) for key, (vector, note) in entries.items()]
        if not rows:
            return
        most = MAX_BYTES // (max(len(vector) for _, vector, _ in rows) + 64)
        with self._surviving(), self._transaction() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)
            database.execute("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [most])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        # Much of a text can be recovered from its vector, so other users are kept out.
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, _LOCK_SECONDS)) as database, database:
            # A page of the default size holds two vectors, and a quarter of it stays empty.
            database.execute("PRAGMA page_size = 32768")
            database.execute(_TABLE)
            yield database

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                with suppress(OSError):
                    self.path.unlink()
            elif not self.warned:
                self.warned = True
                log.warning(
                    "Cannot keep the vectors in %s (%s), so the next export will embed them again. "
                    "Make room there, or set PROJECTOR_EXPORT_CACHE to another folder.",
                    self.path.parent,
                    error,
                )
