"""A local copy of one shard's state, rebuilt from its layers. The archive stays in shared storage."""

import os
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from gossamer.bounded import submit_ahead
from gossamer.cluster.storage.contents import Contents
from gossamer.cluster.storage.placing import CHUNK
from gossamer.cluster.storage.segments import SharedArchive, origin_archive, read_changes, read_mail
from gossamer.cluster.storage.shard_log import AT_ONCE, ShardLog, ShardManifest
from gossamer.moving import move, remove
from gossamer.store import database
from gossamer.store.changes import TableChanges, apply_changes
from gossamer.store.folder import CrawlFolder
from gossamer.store.tables import ShardTables


class ReplicaFolder(CrawlFolder):
    """Reads from shared storage the records that it does not hold."""

    def read_archive(self, shard: int, warc: int, offset: int, length: int) -> bytes:
        path, origin = self.warc_path(shard, warc), self.manifest.replica_of
        if not origin or (path.exists() and path.stat().st_size >= offset + length):
            return super().read_archive(shard, warc, offset, length)
        return origin_archive(origin, self.manifest.id, shard).record_bytes(warc, offset, length)


class Replica:
    """Its own notes are rows of commit 0, which are never published."""

    def __init__(self, folder: CrawlFolder, log: ShardLog) -> None:
        self._folder, self._log, self._shard = folder, log, log.shard
        self._create()

    def _create(self) -> None:
        if not (path := self._folder.database_path(self._shard)).exists():
            database.create(draft := path.with_suffix(".draft" + os.urandom(4).hex()))
            move(draft, path)

    @contextmanager
    def _opened(self) -> Iterator[ShardTables]:
        with closing(database.open_for_writing(self._folder.database_path(self._shard))) as db:
            yield ShardTables(self._folder, self._shard, db)

    def note(self, **values: Any) -> None:
        with self._opened() as tables:
            apply_changes(tables.db, [_notes(**values)])

    def catch_up(self) -> None:
        last = self._log.last()
        with self._opened() as tables:
            position, replaced = tables.get("manifest", int, 0), tables.get("replaced", int, 0)
        if last.number < position or last.replaced != replaced:  # by an older copy of the crawl, or by a repair
            self._start_afresh(last.replaced, is_blank=not position)
        if last.replaced:
            origin_archive.cache_clear()  # records have moved since this process may have read them
        self._log.reading(self._apply, last)

    def _start_afresh(self, replaced: int, *, is_blank: bool) -> None:
        if not is_blank:
            shutil.rmtree(self._folder.path / "derived", ignore_errors=True)  # it knows captures by their ids
            self.drop_archive()
            for suffix in ("-wal", "-shm", ""):
                remove(Path(f"{self._folder.database_path(self._shard)}{suffix}"))
            self._create()
        self.note(replaced=replaced)

    def _apply(self, contents: Contents) -> None:
        """Each layer leaves a state that was published, so a reader who is overtaken by a merge keeps what it has."""
        with self._opened() as tables, ThreadPoolExecutor(AT_ONCE) as threads:
            position = tables.get("manifest", int, 0)
            layers = [layer for layer in contents.state if layer.number > position]
            files = (file for layer in layers for file in layer.files)
            downloads = submit_ahead(threads, partial(read_changes, self._log), files, AT_ONCE)
            for layer in layers:
                changes = (table for _, download in islice(downloads, len(layer.files)) for table in download.result())
                apply_changes(tables.db, chain(changes, [_notes(manifest=layer.number)]))

    def prepare_for_writing(self, claim: ShardManifest) -> None:
        """Have the writer start a new WARC file, so that it needs none of the earlier ones."""
        with self._opened() as tables:
            next_warc = TableChanges("warcs", [(claim.archive[0] + 1, 0, 0)])
            apply_changes(tables.db, [next_warc, _notes(epoch=claim.epoch - 1)])

    def drop_archive(self) -> None:
        for path in self._folder.shard_path(self._shard).glob("*.warc.gz"):
            remove(path)

    def download_archive(self) -> None:
        """Put the pieces together as the WARC files of an ordinary crawl folder."""
        archive = SharedArchive(self._log)
        with self._opened() as tables:
            for warc, size in tables.warc_sizes().items():
                with self._folder.warc_path(self._shard, warc).open("ab") as file:
                    while (held := file.tell()) < size:
                        file.write(archive.read(warc, held, min(CHUNK, size - held)))

    def download_mail(self, received: dict[int, int]) -> None:
        """Put back in the outbox the batches that their targets have not read."""
        with self._opened() as tables:
            for target, last in tables.mail_cursors("sent").items():
                sequence = received.get(target, 0)
                while sequence < last:
                    found = read_mail(self._log, target, sequence + 1)
                    batches = {number: batch for number, batch in found.items() if number <= last}
                    self.store_mail(target, batches)
                    sequence = max(batches)

    def store_mail(self, target: int, batches: dict[int, bytes], commit: int = 0) -> None:
        rows = [(target, sequence, 0, data, commit) for sequence, data in batches.items()]
        with self._opened() as tables:
            apply_changes(tables.db, [TableChanges("outbox", rows)])


def _notes(**values: Any) -> TableChanges:
    return TableChanges("state", [(key, msgspec.json.encode(value), 0) for key, value in values.items()])
