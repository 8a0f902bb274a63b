"""What refreshes have asked again, and what they are still to ask."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import astuple

from gossamer.reasons import Reason, load
from gossamer.store.database import columns, first, upsert
from gossamer.store.rows import Revisit, Share, UrlRow
from gossamer.store.tables import ShardTables
from gossamer.store.writer import ShardWriter


class Visit(Struct, gc=False):
    """How one round's request for a known URL ended. An answer that is the same as before leaves nothing else."""

    url: int
    round: int
    at: float
    result: str  # a `Revisit`
    status: int | None = None
    reason: Reason | None = None  # why the earlier answer was kept
    conditions: str | None = None  # as JSON, if the same body came with other validators
    steady: bool = False  # a second look gave the same
    edited: bool = False  # `diff` lists it

    def __post_init__(self) -> None:
        if isinstance(self.reason, str):  # as SQLite gives it
            self.reason = load(self.reason)

    @property
    def is_answered(self) -> bool:
        return self.result in (Revisit.SAME, Revisit.NEW)


_VISITS = f"SELECT {columns(Visit)} FROM visits"


def visits_of(shard: ShardTables, url_id: int, limit: int = -1) -> list[Visit]:
    """The latest first."""
    query = f"{_VISITS} WHERE url = ? ORDER BY round DESC LIMIT ?"
    return [Visit(*row) for row in shard.db.execute(query, (url_id, limit))] if shard.round > 1 else []


def met_in(shard: ShardTables, url_id: int) -> int:
    """The round in which a URL was first met."""
    query = "SELECT round FROM past WHERE name = 'urls' AND key = ? AND row IS NULL"
    return int((shard.round > 1 and first(shard.db, query, url_id)) or 1)


def visits_in_round(shard: ShardTables, *results: Revisit) -> Iterator[Visit]:
    """Of the shard's latest round. They are read one by one, so the caller may write meanwhile."""
    query = (
        f"{_VISITS} WHERE url > ? AND round = ? AND result IN ({', '.join('?' * len(results))}) ORDER BY url LIMIT 1"
    )
    after = 0
    while shard.round > 1 and (row := shard.db.execute(query, (after, shard.round, *results)).fetchone()):
        yield Visit(*row)
        after = row[0]


def latest_conditions(shard: ShardTables, url_id: int, since: float) -> str | None:
    query = "SELECT conditions FROM visits WHERE url = ? AND at > ? AND conditions NOT NULL ORDER BY round DESC LIMIT 1"
    found: str | None = first(shard.db, query, url_id, since)
    return found


def is_dated(shard: ShardTables, url_id: int) -> bool:
    """Whether a sitemap or feed has given the URL a new date since it was last asked for."""
    return shard.round > 1 and bool(first(shard.db, "SELECT dated FROM due WHERE url = ?", url_id))


class VisitLog:
    """Writes the two tables, and keeps the tally's count of this round in step with them."""

    def __init__(self, store: ShardWriter) -> None:
        self._store, self._db = store, store.db

    def head(self, host: int, count: int) -> list[tuple[int, float]]:
        query = "SELECT url, priority FROM due WHERE host = ? AND priority NOT NULL ORDER BY priority DESC, url LIMIT ?"
        return self._db.execute(query, (host, count)).fetchall()

    def state_of(self, url_id: int) -> str | None:
        if first(self._db, "SELECT priority FROM due WHERE url = ?", url_id):
            return Revisit.DUE
        query = "SELECT result FROM visits WHERE url = ? AND round = ?"
        result: str | None = first(self._db, query, url_id, self._store.round)
        return result

    def start_round(self) -> None:
        self._db.execute("UPDATE due SET priority = NULL, changed = ? WHERE priority", (self._store.commit_number,))
        self._store.tally.revisits = {}

    def count(self, url: str, old: str | None, new: str | None) -> None:
        shares = self._store.tally.revisits
        if old and (share := shares.get(old)):
            share.count, share.example = share.count - 1, "" if share.example == url else share.example
            if not share.count:
                del shares[old]
        if new:
            share = shares.setdefault(new, Share())
            share.count, share.example = share.count + 1, url

    def set_due(self, row: UrlRow, priority: float | None, *, is_answered: bool = False) -> None:
        query = (
            "INSERT INTO due VALUES (?1, ?2, ?3, 0, ?5) "
            "ON CONFLICT DO UPDATE SET priority = ?3, dated = dated AND NOT ?4, changed = ?5"
        )
        self._db.execute(query, (row.id, row.host, priority, is_answered, self._store.commit_number))

    def mark_dated(self, url_id: int, priority: float) -> None:
        query = "UPDATE due SET dated = 1, priority = max(priority, ?), changed = ? WHERE url = ?"
        self._db.execute(query, (priority, self._store.commit_number, url_id))

    def record(self, row: UrlRow, visit: Visit) -> None:
        self.count(row.url, self.state_of(row.id), visit.result)
        self.set_due(row, None, is_answered=visit.is_answered)
        self._db.execute(upsert("visits", Visit), (*astuple(visit), self._store.commit_number))

    def mark_edited(self, url_id: int) -> None:
        query = "UPDATE visits SET edited = 1, changed = ? WHERE url = ? AND round = ?"
        self._db.execute(query, (self._store.commit_number, url_id, self._store.round))
