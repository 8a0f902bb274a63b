"""Hands the links between the parts of a merged crawl to their owners, as the shards of one crawl would have."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from gossamer.frontier.frontier import Frontier
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader, ShardReader
from gossamer.store.rows import Outcome
from gossamer.store.writer import ShardWriter

_COMMIT_EVERY = 50_000  # URLs


def join_shards(folder: CrawlFolder) -> None:
    """Nothing is fetched: a page that only another part links to is left queued, and depths are put right."""
    for number in range(folder.shards):
        with _opened(folder, number) as (store, frontier):
            for step, _ in enumerate(frontier.url_table.rejudge((Outcome.OUT_OF_SCOPE,)), 1):
                if step % _COMMIT_EVERY == 0:
                    _commit(store, frontier)
    while unread := _unread_mail(folder):
        for target, sources in unread.items():
            with _opened(folder, target) as (store, frontier):
                for source in sources:
                    _receive(store, frontier, source)


@contextmanager
def _opened(folder: CrawlFolder, number: int) -> Iterator[tuple[ShardWriter, Frontier]]:
    with closing(ShardWriter(folder, number)) as store:
        frontier = Frontier(store, "merge", time.monotonic(), time.time())
        frontier.configure(folder.spec(), folder.spec_count, "", [])
        yield store, frontier
        _commit(store, frontier)


def _commit(store: ShardWriter, frontier: Frontier) -> None:
    frontier.hosts.save()
    store.put("adopted", frontier.url_table.adopted)
    store.commit()


def _unread_mail(folder: CrawlFolder) -> dict[int, list[int]]:
    """For each shard that has any, the senders."""
    unread: dict[int, list[int]] = {}
    with CrawlReader(folder) as reader:
        received = [shard.get("received", dict[int, int], {}) for shard in reader.shards]
        for shard in reader.shards:
            for target, last in shard.get("sent", dict[int, int], {}).items():
                if received[target].get(shard.number, 0) < last:
                    unread.setdefault(target, []).append(shard.number)
    return unread


def _receive(store: ShardWriter, frontier: Frontier, source: int) -> None:
    received = store.get("received", dict[int, int], {})
    with closing(ShardReader(store.folder, source)) as sender:
        for sequence in range(received.get(source, 0) + 1, sender.get("sent", dict[int, int], {})[store.number] + 1):
            for message in sender.mail(store.number, sequence):
                frontier.url_table.receive(message)
            received[source] = sequence
            store.put("received", received)
            _commit(store, frontier)
