"""Puts the shards of a crawl's parts side by side, and hands the links between them to their owners."""

import shutil
from collections.abc import Mapping
from contextlib import closing

import msgspec
from msgspec.structs import replace

from gossamer.archive.rebuild import shard_at_rest
from gossamer.crawler.shard.state import ShardState
from gossamer.errors import GossamerError
from gossamer.store import database, migrations
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader, ShardReader
from gossamer.store.rows import Outcome
from gossamer.store.tables import ShardTables

_COMMIT_EVERY = 50_000  # URLs


def copy_shard(source: ShardReader, folder: CrawlFolder, first: int, specs: Mapping[int, int]) -> None:
    """Its crawl's shards are renumbered from `first`, and its specs as the mapping says."""
    number = first + source.number
    for warc, size in source.warc_sizes().items():
        original, copy = source.folder.warc_path(source.number, warc), folder.warc_path(number, warc)
        if not original.exists() or original.stat().st_size < size:
            raise GossamerError(f"{original} has lost its end. `gossamer verify --repair` queues its pages again.")
        shutil.copyfile(original, copy)
        with copy.open("r+b") as file:
            file.truncate(size)
    with closing(database.open_for_writing(folder.database_path(number))) as db:
        source.db.backup(db)
        migrations.upgrade(db)
        tables = ShardTables(folder, number, db)
        state = {
            key: {first + shard: last for shard, last in tables.get(key, dict[int, int], {}).items()}
            for key in ("sent", "received")
        }
        applied = specs.get(tables.get("spec", int, 0), 0)
        renumbered = " ".join(f"WHEN {old:d} THEN {new:d}" for old, new in specs.items() if old != new)
        with db:
            db.execute("BEGIN IMMEDIATE")
            # In two steps, so that no new number meets an old one on the way.
            db.execute("UPDATE outbox SET target = -1 - target")
            db.execute("UPDATE outbox SET target = ? - 1 - target", (first,))
            for table in ("past", "visits", "due"):  # the joined crawl begins again at round 1
                db.execute(f"DELETE FROM {table}")
            tally = replace(tables.committed_tally(), revisits={}, budget=None)
            for key, value in {**state, "spec": applied, "round": 1, "tally": tally}.items():
                db.execute("INSERT OR REPLACE INTO state VALUES (?, ?, 0)", (key, msgspec.json.encode(value)))
            for table in ("urls", "captures", "posts") if renumbered else ():
                db.execute(f"UPDATE {table} SET spec = CASE spec {renumbered} ELSE spec END")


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
