"""Vectors kept on disk by the hash of their text. Whatever goes wrong here costs only time."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from ssac.core.files import cache_dir

FORMAT_VERSION = 1
MAX_BYTES = 2**30
_KEYS_A_QUERY = 500
_STORED = np.dtype("<f2")

# Without syncing, a kill is still safe. A power cut may damage the file, which SQLite or the checksums then notice.
_SETUP = """
PRAGMA page_size = 16384;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS vectors (key BLOB NOT NULL UNIQUE, checksum INTEGER NOT NULL, value BLOB NOT NULL);
"""
_BYTES_USED = """
SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_DELETE_OLDEST = "DELETE FROM vectors WHERE rowid IN (SELECT rowid FROM vectors ORDER BY rowid LIMIT 100)"


class VectorCache:
    """One model's float16 vectors, in an SQLite file that all models share. Beyond `MAX_BYTES`, the oldest go."""

    def __init__(self, model: str) -> None:
        self.path = cache_dir() / "vectors" / f"vectors-{FORMAT_VERSION}.sqlite"
        self._model = hashlib.sha256(model.encode()).digest()
        self._db: sqlite3.Connection | None = None
        self._connect()

    def get(self, texts: Sequence[str]) -> Iterator[tuple[str, np.ndarray]]:
        """Those of the distinct texts that are kept, each with its vectors."""
        for start in range(0, len(texts), _KEYS_A_QUERY):
            wanted = {self._key(text): text for text in texts[start : start + _KEYS_A_QUERY]}
            query = f"SELECT key, checksum, value FROM vectors WHERE key IN ({','.join('?' * len(wanted))})"
            rows = []
            with self._tolerant():
                rows = self._db.execute(query, list(wanted)).fetchall() if self._db else []
            for key, checksum, value in rows:
                if key in wanted and isinstance(value, bytes) and checksum == _checksum(key, value):
                    yield wanted.pop(key), np.frombuffer(value, _STORED)

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        if not self._db:
            return
        values = {self._key(text): vector.astype(_STORED).tobytes() for text, vector in vectors.items()}
        rows = [(key, _checksum(key, value), value) for key, value in values.items()]
        with self._tolerant(), self._db as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
            while db.execute(_BYTES_USED).fetchone()[0] > MAX_BYTES and db.execute(_DELETE_OLDEST).rowcount:
                pass

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(self._model + text.encode()).digest()[:16]

    def _connect(self, replace_damaged: bool = True) -> None:
        with self._tolerant(replace_damaged):
            # Vectors give away much of their text, so only the user may enter the folder.
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._db = sqlite3.connect(self.path, timeout=10)
            self._db.executescript(_SETUP)

    @contextmanager
    def _tolerant(self, replace_damaged: bool = True) -> Iterator[None]:
        """Go on without a file that is full, locked or unwritable, and start a damaged one afresh."""
        try:
            yield
        except (OSError, sqlite3.OperationalError):
            self.close()
        except (sqlite3.DatabaseError, UnicodeDecodeError):  # The second, if SQLite's message quotes the damage.
            self.close()
            if replace_damaged:
                with suppress(OSError):
                    self.path.unlink()
                self._connect(replace_damaged=False)


def _checksum(key: bytes, value: bytes) -> int:
    """SQLite does not notice damage within a value."""
    return zlib.crc32(value, zlib.crc32(key))
