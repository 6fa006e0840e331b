"""Finished work, kept in one SQLite file, which a killed or concurrent run cannot corrupt."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from filelock import FileLock

from ssac.core.errors import SsacError
from ssac.core.files import cache_dir

FORMAT_VERSION = 1


def key_of(*parts: Any) -> bytes:
    return hashlib.sha256(repr(parts).encode()).digest()[:16]


class Cache:
    """Values are JSON or pictures, so reading them runs no code. With `fresh`, nothing old is read."""

    def __init__(self, fresh: bool = False) -> None:
        self.path = cache_dir() / f"work-{FORMAT_VERSION}.sqlite"
        self.fresh = fresh
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for its turn when it changes the journal mode.
        with self._explained(), FileLock(self.path.with_suffix(".lock")):
            self._db = sqlite3.connect(self.path, timeout=120)
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = NORMAL")
            self._db.execute("CREATE TABLE IF NOT EXISTS work (key BLOB PRIMARY KEY, value BLOB NOT NULL)")

    def get(self, key: bytes) -> Any:
        """The value, or None."""
        if self.fresh:
            return None
        with self._explained():
            row = self._db.execute("SELECT value FROM work WHERE key = ?", (key,)).fetchone()
        return row and (row[0] if isinstance(row[0], bytes) else json.loads(row[0]))

    def put(self, values: Mapping[bytes, Any]) -> None:
        rows = [(key, value if isinstance(value, bytes) else json.dumps(value)) for key, value in values.items()]
        with self._explained(), self._db:
            self._db.executemany("INSERT OR REPLACE INTO work VALUES (?, ?)", rows)

    def remember(self, key: bytes, compute: Callable[[], Any]) -> Any:
        if (value := self.get(key)) is None:
            self.put({key: (value := compute())})
        return value

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise SsacError(
                f"{self.path}: {error}. Free some disk space, or point SSAC_CACHE at a writable local folder."
            ) from None
        except sqlite3.DatabaseError as error:
            raise SsacError(f"{self.path}: {error}. It is only a cache: delete it.") from None
