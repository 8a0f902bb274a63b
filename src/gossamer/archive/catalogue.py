"""Temporary look-ups over a shard's captures, on disk, for making its state from an archive."""

from collections.abc import Iterable, Iterator

from gossamer.store.database import first
from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables

_SCHEMA = (
    "CREATE TEMP TABLE latest (url TEXT PRIMARY KEY, capture INTEGER, fetched_at REAL) WITHOUT ROWID",
    "CREATE TEMP TABLE names (name TEXT PRIMARY KEY, capture INTEGER) WITHOUT ROWID",
    "CREATE TEMP TABLE postponed (item BLOB)",
)
_NOTE_LATEST = """
    INSERT INTO latest VALUES (?, ?, ?) ON CONFLICT DO UPDATE
    SET capture = excluded.capture, fetched_at = excluded.fetched_at WHERE excluded.fetched_at >= fetched_at"""


class Catalogue:
    def __init__(self, shard: ShardTables) -> None:
        self._shard, self._db = shard, shard.db
        for statement in _SCHEMA:
            self._db.execute(statement)

    def add(self, capture: Capture, names: Iterable[str] = ()) -> None:
        """`names` are whatever a revisit record may call it by."""
        self._db.execute(_NOTE_LATEST, (capture.url, capture.id, capture.fetched_at))
        self._db.executemany("INSERT OR IGNORE INTO names VALUES (?, ?)", [(name, capture.id) for name in names])

    def latest(self, url: str) -> Capture | None:
        found = first(self._db, "SELECT capture FROM latest WHERE url = ?", url)
        return self._shard.capture(found) if found else None

    def is_latest(self, capture: Capture) -> bool:
        return bool(first(self._db, "SELECT capture = ? FROM latest WHERE url = ?", capture.id, capture.url))

    def named(self, names: Iterable[str]) -> Capture | None:
        for name in names:
            if found := first(self._db, "SELECT capture FROM names WHERE name = ?", name):
                return self._shard.capture(found)
        return None

    def postpone(self, item: bytes) -> None:
        self._db.execute("INSERT INTO postponed VALUES (?)", (item,))

    def postponed(self) -> Iterator[bytes]:
        for number in range(first(self._db, "SELECT count(*) FROM postponed")):
            yield first(self._db, "SELECT item FROM postponed WHERE rowid = ?", number + 1)
