"""Hands the links between the parts of a merged crawl to their owners, as the shards of one crawl would have."""

from gossamer.archive.replay import shard_at_rest
from gossamer.crawler.shard.state import ShardState
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader, ShardReader
from gossamer.store.rows import Outcome

_COMMIT_EVERY = 50_000  # URLs


def join_shards(folder: CrawlFolder) -> None:
    """Nothing is fetched: a page that only another part links to is left queued, and depths are put right."""
    for number in range(folder.shards):
        with shard_at_rest(folder, number, focused=False) as state:
            for step, _ in enumerate(state.frontier.url_table.rejudge((Outcome.OUT_OF_SCOPE,)), 1):
                if step % _COMMIT_EVERY == 0:
                    state.commit()
    while unread := _unread_mail(folder):
        for target, sources in unread.items():
            with shard_at_rest(folder, target, focused=False) as state:
                for source in sources:
                    _receive(state, source)


def _unread_mail(folder: CrawlFolder) -> dict[int, list[int]]:
    """For each shard that has any, the senders."""
    unread: dict[int, list[int]] = {}
    with CrawlReader(folder) as reader:
        received = [shard.mail_cursors("received") for shard in reader.shards]
        for shard in reader.shards:
            for target, last in shard.mail_cursors("sent").items():
                if received[target].get(shard.number, 0) < last:
                    unread.setdefault(target, []).append(shard.number)
    return unread


def _receive(state: ShardState, source: int) -> None:
    store = state.store
    received = store.mail_cursors("received")
    with ShardReader(store.folder, source) as sender:
        for sequence in range(received.get(source, 0) + 1, sender.mail_cursors("sent")[store.number] + 1):
            for message in sender.mail(store.number, sequence):
                state.frontier.url_table.receive(message)
            received[source] = sequence
            store.put("received", received)
            state.commit()
