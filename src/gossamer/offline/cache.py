"""What analyses have worked out from a crawl. All of it can be deleted, and is outside the format promise."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gossamer.moving import remove
from gossamer.offline.seal import NO_OTHER_THREAD, Seal
from gossamer.store.database import first, storage_errors
from gossamer.store.folder import CrawlFolder

_PATIENCE = 3600  # seconds to wait for another process that is building the same table
_LAYOUT = 2
_NEW_IDENTITY = "INSERT OR IGNORE INTO notes VALUES ('identity', hex(randomblob(8)))"


def derived_folder(crawl: CrawlFolder) -> Path:
    """The crawl's `derived` folder, or one in the user's cache if that cannot be written."""
    if crawl.is_earlier:
        own = derived_folder(crawl.latest) / f"round-{crawl.round}"
        with storage_errors(own):
            own.mkdir(exist_ok=True)
        return own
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


def is_damage(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT"))


def _open(path: Path, schema: str) -> sqlite3.Connection:
    """In autocommit mode. A damaged file is started afresh."""
    with NO_OTHER_THREAD, storage_errors(path.parent):
        try:
            if not Seal(path).is_broken():
                return _connect(path, schema)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
        _discard(path)
        return _connect(path, schema)


def _discard(path: Path) -> None:
    for suffix in ("-sum", "", "-wal", "-shm"):
        remove(Path(f"{path}{suffix}"))


def _connect(path: Path | str, schema: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, timeout=_PATIENCE, check_same_thread=False)
    try:
        # Only a new file is written to, so that opening never waits for a process that is building a table.
        if first(db, "PRAGMA user_version") < _LAYOUT:
            db.execute("PRAGMA page_size = 16384")
            _use_wal(db)
            db.executescript(f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {_LAYOUT}; COMMIT;")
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


def identity_of(path: Path) -> str | None:
    """A derived file's identity, whatever its kind. None if it is absent or damaged."""
    with NO_OTHER_THREAD, suppress(sqlite3.DatabaseError):
        if not Seal(path).is_broken():
            with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True)) as db:
                return str(first(db, "SELECT value FROM notes WHERE key = 'identity'"))
    return None


class DerivedFile:
    """A derived database with a few named notes on what it was made from."""

    SCHEMA = ""

    def __init__(self, path: Path | None) -> None:
        """Without a path, the file is temporary."""
        schema = f"CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value); {_NEW_IDENTITY}; {self.SCHEMA}"
        self.path, self.db = path, _open(path, schema) if path else _connect("", schema)
        self._folder = path.parent if path else Path(tempfile.gettempdir())

    @property
    def identity(self) -> str | None:
        """When it changes, whatever was built on this file must be built again."""
        return self.note("identity")

    def renew_identity(self) -> None:
        self.set_note("identity", os.urandom(8).hex())

    def forget_notes(self) -> None:
        self.db.execute("DELETE FROM notes")
        self.renew_identity()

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

    def discard_if_damaged(self) -> bool:
        """For damage that no seal could show, as in a file whose writer was killed."""
        try:
            damaged = first(self.db, "PRAGMA integrity_check(1)") != "ok"
        except sqlite3.DatabaseError as error:
            damaged = is_damage(error)
        if damaged and self.path:
            self.db.close()
            _discard(self.path)
        return bool(damaged)

    def close(self) -> None:
        with NO_OTHER_THREAD:
            if self.path and self.db.total_changes:
                Seal(self.path).remove()
            self.db.close()
            if self.path:
                Seal(self.path).renew()
