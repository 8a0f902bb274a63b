"""What analyses have worked out from a crawl. All of it can be deleted, and is outside the format promise."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gossamer.store.database import first, storage_errors
from gossamer.store.folder import CrawlFolder

_PATIENCE = 3600  # seconds to wait for another process that is building the same table
_BATCH = 200
_OF_ORIGIN = "FROM results WHERE url >= ?1 || '/' AND url < ?1 || '0'"  # "0" is the character after "/"


def derived_folder(crawl: CrawlFolder) -> Path:
    """The crawl's `derived` folder, or one in the user's cache if that cannot be written."""
    inside = crawl.path / "derived"
    if os.access(inside if inside.exists() else crawl.path, os.W_OK):
        try:
            inside.mkdir(exist_ok=True)
            return inside
        except OSError:
            pass
    from platformdirs import user_cache_path

    key = hashlib.sha1(f"{crawl.path.resolve()} {crawl.manifest.created}".encode()).hexdigest()
    cached = user_cache_path("gossamer") / "derived" / key[:16]
    with storage_errors(cached):
        cached.mkdir(parents=True, exist_ok=True)
    return cached


def connect(path: Path, schema: str = "") -> sqlite3.Connection:
    """Open a derived database in autocommit mode. One that is not a database any more is started afresh."""
    try:
        return _connect(path, schema)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            with storage_errors(path.parent):
                raise
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    return _connect(path, schema)


def _connect(path: Path | str, schema: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, timeout=_PATIENCE, check_same_thread=False)
    try:
        # Only a new file is written to, so that opening never waits for a process that is building a table.
        if not first(db, "PRAGMA user_version"):
            db.execute("PRAGMA page_size = 16384")
            _use_wal(db)
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = 1; COMMIT;")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA wal_autocheckpoint = 250")
    except BaseException:
        db.close()
        raise
    return db


def _use_wal(db: sqlite3.Connection) -> None:
    try:
        db.execute("PRAGMA journal_mode = WAL")
    except sqlite3.OperationalError as error:
        # SQLite does not wait here, but whoever holds the lock is making the same change.
        if error.sqlite_errorname != "SQLITE_BUSY":
            raise


class DerivedFile:
    """A derived database with a few named notes on what it was made from."""

    SCHEMA = ""

    def __init__(self, path: Path | None) -> None:
        """Without a path, the file is temporary."""
        schema = f"CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value); {self.SCHEMA}"
        self.db = connect(path, schema) if path else _connect("", schema)
        self._folder = path.parent if path else Path(tempfile.gettempdir())

    def note(self, key: str) -> str | None:
        value: str | None = first(self.db, "SELECT value FROM notes WHERE key = ?", key)
        return value

    def set_note(self, key: str, value: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, value))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with storage_errors(self._folder):
            self.db.execute("BEGIN IMMEDIATE")
            try:
                yield
            except BaseException:
                self.db.rollback()
                raise
            self.db.commit()

    def close(self) -> None:
        self.db.close()


class StoredResult(NamedTuple):
    url: str
    fetched_at: float  # tells one capture of the URL from another
    value: bytes | None
    error: str | None


class ResultStore(DerivedFile):
    """One analysis's result for each page."""

    SCHEMA = """
    CREATE TABLE IF NOT EXISTS results (
      number INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL UNIQUE, fetched_at REAL, error TEXT, value BLOB);
    CREATE INDEX IF NOT EXISTS failed ON results (number) WHERE error IS NOT NULL
    """

    def use_version(self, version: str) -> None:
        if self.note("version") != version:
            with self.transaction():
                if self.note("version") != version:
                    self.db.execute("DELETE FROM results")
                    self.db.execute("DELETE FROM notes")
                    self.set_note("version", version)

    def has(self, url: str, fetched_at: float) -> bool:
        return bool(first(self.db, "SELECT fetched_at = ? FROM results WHERE url = ?", fetched_at, url))

    def put(self, results: Iterable[StoredResult]) -> None:
        """A result that another process has stored meanwhile keeps its number, or a reader would meet it twice."""
        with self.transaction():
            new = [result for result in results if not self.has(result.url, result.fetched_at)]
            self.db.executemany("REPLACE INTO results (url, fetched_at, value, error) VALUES (?, ?, ?, ?)", new)

    def drop(self, url: str) -> None:
        self.db.execute("DELETE FROM results WHERE url = ?", (url,))

    def value(self, url: str) -> bytes | None:
        value: bytes | None = first(self.db, "SELECT value FROM results WHERE url = ?", url)
        return value

    def values(self, after: int, origin: str | None) -> Iterator[tuple[int, str, bytes]]:
        if origin is not None:
            for (number,) in self.db.execute(f"SELECT number {_OF_ORIGIN} AND number > ?2 ORDER BY 1", (origin, after)):
                query = "SELECT number, url, value FROM results WHERE number = ? AND error IS NULL"
                yield from self.db.execute(query, (number,)).fetchall()
            return
        query = f"SELECT number, url, value FROM results WHERE number > ? AND error IS NULL ORDER BY 1 LIMIT {_BATCH}"
        while rows := self.db.execute(query, (after,)).fetchall():
            yield from rows
            after = rows[-1][0]

    def count(self) -> int:
        return int(first(self.db, "SELECT count(*) FROM results"))

    def sample(self, origin: str, size: int) -> Iterator[bytes]:
        """At most `size` results, evenly spread over the origin's URLs in alphabetical order."""
        total = first(self.db, f"SELECT count(*) {_OF_ORIGIN}", origin)
        urls = self.db.execute(f"SELECT url {_OF_ORIGIN} ORDER BY url", (origin,))
        chosen = [url for place, (url,) in enumerate(urls) if place * size % max(total, 1) < size]
        return (value for url in chosen if (value := self.value(url)) is not None)

    def forget_failures(self) -> None:
        if first(self.db, "SELECT 1 FROM results WHERE error IS NOT NULL"):
            with self.transaction():
                self.db.execute("DELETE FROM results WHERE error IS NOT NULL")
                self.db.execute("DELETE FROM notes WHERE key != 'version'")

    def failures(self) -> list[tuple[str, str]]:
        return self.db.execute("SELECT url, error FROM results WHERE error IS NOT NULL ORDER BY number").fetchall()
