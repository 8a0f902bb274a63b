"""A local copy of one shard's state, rebuilt from its manifests. The archive stays in shared storage."""

import os
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

import msgspec

from gossamer.bounded import submit_ahead
from gossamer.cluster.storage.shard_log import ShardLog, ShardManifest, origin_log
from gossamer.store import database
from gossamer.store.changes import TableChanges, apply_changes
from gossamer.store.folder import CrawlFolder
from gossamer.store.tables import ShardTables

_DOWNLOADS = 8


class ReplicaFolder(CrawlFolder):
    """Reads from shared storage the records that it does not hold."""

    def read_archive(self, shard: int, warc: int, offset: int, length: int) -> bytes:
        path, origin = self.warc_path(shard, warc), self.manifest.replica_of
        if not origin or (path.exists() and path.stat().st_size >= offset + length):
            return super().read_archive(shard, warc, offset, length)
        return origin_log(origin, self.manifest.id, shard).record_bytes(warc, offset, length)


class Replica:
    """Its own notes are rows of commit 0, which are never published."""

    def __init__(self, folder: CrawlFolder, log: ShardLog) -> None:
        self._folder, self._log, self._shard = folder, log, log.shard
        if not (path := folder.database_path(log.shard)).exists():
            database.create(draft := path.with_suffix(".draft" + os.urandom(4).hex()))
            draft.replace(path)

    @contextmanager
    def _opened(self) -> Iterator[ShardTables]:
        with closing(database.open_for_writing(self._folder.database_path(self._shard))) as db:
            yield ShardTables(self._folder, self._shard, db)

    @property
    def position(self) -> int:
        """The last manifest that it includes."""
        with self._opened() as tables:
            return tables.get("manifest", int, 0)

    def note(self, **values: Any) -> None:
        with self._opened() as tables:
            apply_changes(tables.db, [_notes(**values)])

    def catch_up(self, last: int) -> None:
        numbers = range(self.position + 1, last + 1)
        if numbers:
            with self._opened() as tables:
                apply_changes(tables.db, self._changes(numbers))

    def _changes(self, numbers: range) -> Iterator[TableChanges]:
        log = self._log
        with ThreadPoolExecutor(_DOWNLOADS) as threads:
            for _, download in submit_ahead(threads, lambda n: list(log.changes(log.need(n))), numbers, _DOWNLOADS):
                yield from download.result()
        yield _notes(manifest=numbers[-1])

    def prepare_for_writing(self, claim: ShardManifest) -> None:
        """Have the writer start a new WARC file, so that it needs none of the earlier ones."""
        with self._opened() as tables:
            next_warc = TableChanges("warcs", [(claim.archive[0] + 1, 0, 0)])
            apply_changes(tables.db, [next_warc, _notes(epoch=claim.epoch - 1)])

    def rest_hosts(self, now: float) -> None:
        """The former holder may have asked any waiting host until now, and not lived to publish that."""
        with self._opened() as tables:
            query = "UPDATE hosts SET paused_until = max(paused_until, ? + delay) WHERE waiting IS NOT NULL"
            tables.db.execute(query, (now,))

    def drop_archive(self) -> None:
        for path in self._folder.shard_path(self._shard).glob("*.warc.gz"):
            path.unlink()

    def download_archive(self) -> None:
        """Put the pieces together as the WARC files of an ordinary crawl folder."""
        for number in range(1, self.position + 1):
            for piece in self._log.need(number).segment.pieces:
                path = self._folder.warc_path(self._shard, piece.warc)
                if not path.exists() or path.stat().st_size < piece.end:
                    path.touch()
                    os.truncate(path, piece.start)  # a download may have been cut off
                    self._log.storage.append_to(path, self._log.piece_name(number, piece))

    def download_mail(self, received: dict[int, int]) -> None:
        """Put back in the outbox the batches that their targets have not read."""
        with self._opened() as tables:
            for target, last in tables.mail_cursors("sent").items():
                sequence, number = received.get(target, 0), 0
                while sequence < last:
                    number, batches = self._log.mail(target, sequence + 1, number)
                    _store_mail(tables.db, target, batches)
                    sequence = max(batches)


def _store_mail(db: sqlite3.Connection, target: int, batches: dict[int, bytes]) -> None:
    apply_changes(db, [TableChanges("outbox", [(target, sequence, 0, data, 0) for sequence, data in batches.items()])])


def _notes(**values: Any) -> TableChanges:
    return TableChanges("state", [(key, msgspec.json.encode(value), 0) for key, value in values.items()])
