"""Cuts what a shard has committed since its last manifest into a segment, and uploads it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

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
    reader = ShardReader(folder, shard)
    try:
        outbox: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
        changes = [packed(tables) for tables in _in_files(changes_since(reader.db, last.commit), outbox)]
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
            sent=reader.get("sent", dict[int, int], {}),
            archive=(pieces[-1].warc, pieces[-1].end) if pieces else last.archive,
            segment=Segment(len(changes), pieces, ranges),
        )
    finally:
        reader.close()
    return Sealed(manifest, changes, bytes(mail), {piece.warc: folder.warc_path(shard, piece.warc) for piece in pieces})


def _in_files(changes: Iterator[TableChanges], outbox: dict[int, dict[int, bytes]]) -> Iterator[list[TableChanges]]:
    """Groups the changes, except the mail: that goes to `outbox`, since only its targets will read it."""
    group, rows = [], 0
    for change in changes:
        if change.table == "outbox":
            for target, sequence, _epoch, messages, _commit in change.rows:
                outbox[target][sequence] = messages
            continue
        group.append(change)
        rows += len(change.rows)
        if rows >= _ROWS_PER_FILE:
            yield group
            group, rows = [], 0
    if group:
        yield group
