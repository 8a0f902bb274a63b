"""The queries of a focused crawl."""

from gossamer.store.database import first
from gossamer.store.tables import ShardTables


def last_capture(shard: ShardTables) -> int:
    return int(first(shard.db, "SELECT coalesce(max(id), 0) FROM captures"))
