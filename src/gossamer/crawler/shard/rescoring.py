"""The quick way to a new spec that changes only what is preferred: queued URLs stay queued, in a new order."""

from collections.abc import Iterator

from gossamer.frontier.frontier import Frontier
from gossamer.frontier.hosts import Host
from gossamer.store.rows import UNLINKED, Found, Outcome, Purpose
from gossamer.store.tables import ShardTables
from gossamer.store.writer import ShardWriter
from gossamer.web.urls import host_of

_BATCH = 500


def _queued_links(shard: ShardTables, after: int, count: int) -> list[tuple[int, str, int, bytes | None, int | None]]:
    """Id, URL, depth, evidence and host of queued URLs after an id. The host is None unless it is an ordinary link."""
    ordinary = f"attempts = 0 AND purpose & {Purpose.PAGE} AND NOT found & {Found.SEED | Found.POSTED}"
    query = f"SELECT id, url, depth % {UNLINKED}, evidence, CASE WHEN {ordinary} THEN host END FROM urls NOT INDEXED"
    return shard.db.execute(
        f"{query} WHERE id > ? AND outcome = 'queued' ORDER BY id LIMIT ?", (after, count)
    ).fetchall()


def rescore(store: ShardWriter, frontier: Frontier) -> Iterator[None]:
    """Rank the queue again, a batch at a step."""
    url_table, hosts = frontier.url_table, frontier.hosts
    after = 0
    while rows := _queued_links(store, after, _BATCH):
        after, priorities, unusual = rows[-1][0], [], []
        loaded: dict[int, Host] = {}
        for url_id, url, depth, evidence, host_id in rows:
            priority = None if host_id is None else url_table.ranker.priority(url, depth, evidence)
            if host_id is None or priority is None:
                unusual.append(url_id)
                continue
            host = loaded.get(host_id) or loaded.setdefault(host_id, hosts.get(host_of(url)))
            if host.traps.is_stale(url):
                unusual.append(url_id)
            else:
                priorities.append((priority, url_id))
                hosts.offer(host, priority)
        store.set_priorities(url_table.spec, priorities)
        for row in map(store.url, unusual):
            url_table.requeue(row, row.reason)
        if hosts.crowded:
            hosts.save()
        yield
    yield from url_table.rejudge((Outcome.SKIPPED, Outcome.BLOCKED, Outcome.REFUSED))
