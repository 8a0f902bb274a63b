"""Cuts what a shard has committed since its last manifest into a segment, and uploads it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from gossamer.bounded import batched
from gossamer.cluster.storage.shard_log import Piece, Segment, ShardLog, ShardManifest, packed
from gossamer.store.changes import TableChanges, changes_since
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader

_ROWS_PER_FILE = 100_000


@dataclass(frozen=True)
class Sealed:
    """A segment that is ready to go. The archive only grows, so its pieces can stay on disk until then."""

    manifest: ShardManifest
    changes: list[bytes]
    mail: bytes
    warcs: dict[int, Path]

    def upload(self, log: ShardLog) -> bool:
        """The files, then the manifest that makes them count. False if the shard has been claimed meanwhile."""
        storage, number = log.storage, self.manifest.number
        for piece in self.manifest.segment.pieces:
            storage.upload(log.piece_name(number, piece), self.warcs[piece.warc], piece.start, piece.end)
        for part, data in enumerate(self.changes):
            storage.write(log.changes_name(number, part), data)
        if self.mail:
            storage.write(log.mail_name(number), self.mail)
        if log.append(self.manifest):
            return True
        storage.delete(log.folder_of(number), tree=True)
        return False


def seal(folder: CrawlFolder, shard: int, last: ShardManifest) -> Sealed:
    with ShardReader(folder, shard) as reader:
        outbox: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
        tables = _without_mail(changes_since(reader.db, last.commit), outbox)
        changes = [packed(file) for file in batched(tables, lambda table: len(table.rows), _ROWS_PER_FILE)]
        mail, ranges = bytearray(), {}
        for target, batches in outbox.items():
            start = len(mail)
            mail += packed(batches)
            ranges[target] = start, len(mail)
        last_warc, last_size = last.archive
        pieces = [
            Piece(warc, last_size if warc == last_warc else 0, size)
            for warc, size in reader.warc_sizes().items()
            if size and (warc, size) > last.archive
        ]
        manifest = replace(
            last,
            number=last.number + 1,
            commit=reader.commit_number,
            tally=reader.committed_tally(),
            adopted=reader.get("adopted", list[str], []),
            sent=reader.mail_cursors("sent"),
            archive=(pieces[-1].warc, pieces[-1].end) if pieces else last.archive,
            segment=Segment(len(changes), pieces, ranges),
        )
    return Sealed(manifest, changes, bytes(mail), {piece.warc: folder.warc_path(shard, piece.warc) for piece in pieces})


def _without_mail(changes: Iterator[TableChanges], outbox: dict[int, dict[int, bytes]]) -> Iterator[TableChanges]:
    """The mail goes to `outbox`, since only its targets will read it."""
    for change in changes:
        if change.table == "outbox":
            for target, sequence, _epoch, messages, _commit in change.rows:
                outbox[target][sequence] = messages
        else:
            yield change
