"""The queries of a focused crawl."""

from gossamer.store.database import first
from gossamer.store.rows import UNLINKED, Found, Purpose
from gossamer.store.tables import ShardTables
from gossamer.store.writer import ShardWriter


def last_capture(shard: ShardTables) -> int:
    return int(first(shard.db, "SELECT coalesce(max(id), 0) FROM captures"))


def latest_scores(shard: ShardTables, after: int, count: int) -> list[tuple[str, str]]:
    """URLs and score parts of the latest scored pages after a capture."""
    query = "SELECT url, score_parts FROM captures WHERE id > ? AND page AND score_parts NOT NULL ORDER BY id DESC"
    return shard.db.execute(f"{query} LIMIT ?", (after, count)).fetchall()


def titles(shard: ShardTables, after: int, last: int, count: int) -> list[tuple[int, str]]:
    """Capture ids and titles of the latest pages in a range."""
    query = "SELECT id, title FROM captures WHERE id > ? AND id <= ? AND page AND title NOT NULL ORDER BY id DESC"
    return shard.db.execute(f"{query} LIMIT ?", (after, last, count)).fetchall()


def queued_links(shard: ShardTables, after: int, count: int) -> list[tuple[int, str, int, bytes | None, int | None]]:
    """Id, URL, depth, evidence and host of queued URLs after an id. The host is None unless it is an ordinary link."""
    ordinary = f"attempts = 0 AND purpose & {Purpose.PAGE} AND NOT found & {Found.SEED | Found.POSTED}"
    query = f"SELECT id, url, depth % {UNLINKED}, evidence, CASE WHEN {ordinary} THEN host END FROM urls NOT INDEXED"
    return shard.db.execute(
        f"{query} WHERE id > ? AND outcome = 'queued' ORDER BY id LIMIT ?", (after, count)
    ).fetchall()


def set_priorities(shard: ShardWriter, spec: int, priorities: list[tuple[float, int]]) -> None:
    query = f"UPDATE urls SET priority = ?, spec = {spec:d}, changed = {shard.commit_number:d} WHERE id = ?"
    shard.db.executemany(query, priorities)


def best_link(shard: ShardTables) -> float:
    """The best head among the shard's hosts at the last save, seeds apart."""
    return float(first(shard.db, "SELECT coalesce(max(waiting), 0) FROM hosts WHERE waiting < 1"))
