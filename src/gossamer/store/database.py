"""A shard's SQLite file: its schema, and connections for its one writer and its many readers."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from gossamer.errors import OUT_OF_MEMORY, GossamerError, is_out_of_memory
from gossamer.store import migrations

# Every row names the commit that last wrote it (`changed`) and none is ever deleted,
# so the rows with `changed > n` are exactly the changes since commit n. A row of `past` may go, but stays true.
SCHEMA = f"""
CREATE TABLE state (key TEXT PRIMARY KEY, value BLOB, changed INTEGER NOT NULL);
CREATE TABLE warcs (id INTEGER PRIMARY KEY, size INTEGER NOT NULL, changed INTEGER NOT NULL);

CREATE TABLE urls (
  id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, found INTEGER, depth INTEGER, outcome TEXT, reason TEXT,
  purpose INTEGER, priority REAL, host INTEGER, parent INTEGER, hops INTEGER, attempts INTEGER, capture INTEGER,
  spec INTEGER, evidence BLOB, changed INTEGER NOT NULL);
CREATE INDEX queue ON urls (host, priority DESC) WHERE outcome = 'queued';
CREATE INDEX urls_changed ON urls (changed);

CREATE TABLE captures (
  id INTEGER PRIMARY KEY, url TEXT NOT NULL, url_id INTEGER, fetched_at REAL, status INTEGER, content_type TEXT,
  spec INTEGER, kind TEXT, page INTEGER, size INTEGER, wire_size INTEGER, sha1 BLOB, payload_sha1 BLOB, elapsed REAL,
  truncated TEXT, problem TEXT, redirect_to TEXT, title TEXT, noindex INTEGER, nofollow INTEGER, score REAL,
  score_parts TEXT, warc INTEGER, offset INTEGER, length INTEGER, original INTEGER, changed INTEGER NOT NULL);
CREATE INDEX captures_sha1 ON captures (sha1);
CREATE INDEX captures_changed ON captures (changed);

CREATE TABLE links (source INTEGER PRIMARY KEY, targets BLOB, assets BLOB, changed INTEGER NOT NULL);
CREATE INDEX links_changed ON links (changed);

CREATE TABLE hosts (
  id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, pages INTEGER, errors INTEGER, failures INTEGER,
  answered INTEGER, delay REAL, paused_until REAL, waiting REAL, aside TEXT, note TEXT, traps BLOB,
  changed INTEGER NOT NULL);
CREATE INDEX hosts_waiting ON hosts (waiting DESC) WHERE waiting IS NOT NULL;
CREATE INDEX hosts_changed ON hosts (changed);

CREATE TABLE robots (
  origin TEXT PRIMARY KEY, host INTEGER, fetched_at REAL, status INTEGER, body BLOB, outcome TEXT, reason TEXT,
  changed INTEGER NOT NULL);
CREATE INDEX robots_changed ON robots (changed);

CREATE TABLE posts (
  key TEXT PRIMARY KEY, source TEXT, keyword TEXT, url TEXT, text TEXT, links TEXT, author TEXT, language TEXT,
  created_at REAL, found_at REAL, spec INTEGER, changed INTEGER NOT NULL);
CREATE INDEX posts_changed ON posts (changed);

CREATE TABLE outbox (
  target INTEGER, sequence INTEGER, epoch INTEGER, messages BLOB, changed INTEGER NOT NULL,
  PRIMARY KEY (target, sequence));
CREATE INDEX outbox_changed ON outbox (changed);
{migrations.SHAPES}{migrations.DECLARED}{migrations.COOKIES}{migrations.ROUNDS}{migrations.CALLS}
{migrations.EXCERPTS}"""


def columns(row_type: type[Struct], prefix: str = "") -> str:
    return ", ".join(prefix + name for name in row_type.__struct_fields__)


def upsert(table: str, row_type: type[Struct]) -> str:
    """The statement that writes a whole row, followed by its commit number."""
    return f"INSERT OR REPLACE INTO {table} VALUES ({'?, ' * len(row_type.__struct_fields__)}?)"


def create(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version = {migrations.FORMAT}; COMMIT;")
        db.execute("PRAGMA journal_mode = WAL")


def open_for_writing(path: Path, cache_kb: int = 32_000) -> sqlite3.Connection:
    with _opening(path, "mode=rw") as db:
        # FULL, because other shards act on a commit as soon as they can read it.
        db.executescript(
            f"PRAGMA synchronous = FULL; PRAGMA cache_size = -{cache_kb};"
            "PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864;"
        )
        migrations.upgrade(db)
    return db


def open_for_reading(path: Path) -> sqlite3.Connection:
    if os.access(path.parent, os.W_OK) and os.access(path, os.W_OK):
        mode = "mode=rw"  # lets the last connection remove the -wal and -shm files that it caused
    else:
        mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with _opening(path, mode) as db:
        migrations.read_as_is(db)
        db.execute("PRAGMA query_only = ON")
    return db


@contextmanager
def _opening(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    """A damaged file is closed at once, or on Windows no repair could replace it."""
    db = _connect(path, mode)
    try:
        yield db
    except BaseException:
        db.close()
        raise


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{mode}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, timeout=10, check_same_thread=False)


def first(db: sqlite3.Connection, query: str, *parameters: Any) -> Any:
    """The first column of a query's first row, or None."""
    row = db.execute(query, parameters).fetchone()
    return row and row[0]


_REMEDIES = {
    "SQLITE_FULL": "the disk is full. Free some space and run the same command again; nothing committed is lost",
    "SQLITE_IOERR": "the disk failed or is full. Fix that and run the same command again; nothing committed is lost",
    "SQLITE_READONLY": "the folder is read-only. Make it writable, or copy it to a place that is",
    "SQLITE_CANTOPEN": "a state file is missing or cannot be opened. Check the folder's files and permissions",
}
_DAMAGED = "a state database is damaged. `gossamer verify --repair` rebuilds it from the archive"


@contextmanager
def storage_errors(folder: Path) -> Iterator[None]:
    """Turn faults of the disk and the database into errors that name a remedy."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        remedy = _DAMAGED if code in ("SQLITE_CORRUPT", "SQLITE_NOTADB") else _REMEDIES.get(code)
        remedy = OUT_OF_MEMORY if is_out_of_memory(error) else remedy
        if remedy is None:
            raise
        raise GossamerError(f"{folder}: {remedy} ({error}).") from error
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GossamerError(
            f"{error.filename or folder}: {error.strerror or error}. "
            "Fix that and run the same command again; nothing committed is lost."
        ) from error
