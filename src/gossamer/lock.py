"""A lock that ends with its process, on every platform: an exclusive transaction on an empty SQLite file."""

import sqlite3
from pathlib import Path


class FileLock:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None

    def acquire(self, patience: float) -> bool:
        """Take the lock, waiting up to `patience` seconds for its holder to go."""
        db = sqlite3.connect(self._path, isolation_level=None, timeout=patience, check_same_thread=False)
        if not _succeeds(db, "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE"):
            db.close()
            return False
        self._db = db
        return True

    def release(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def is_held(self) -> bool:
        """Whether anyone holds the lock. Asking neither takes it nor needs the right to write."""
        if not self._path.exists():
            return False
        db = sqlite3.connect(f"{self._path.absolute().as_uri()}?mode=ro", uri=True, timeout=0)
        try:
            return not _succeeds(db, "SELECT count(*) FROM sqlite_master")
        finally:
            db.close()


def _succeeds(db: sqlite3.Connection, script: str) -> bool:
    try:
        db.executescript(script)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
