"""The queries of a focused crawl."""

from gossamer.store.database import first
from gossamer.store.tables import ShardTables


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


def best_link(shard: ShardTables) -> float:
    """The best head among the shard's hosts at the last save, seeds apart."""
    return float(first(shard.db, "SELECT coalesce(max(waiting), 0) FROM hosts WHERE waiting < 1"))
