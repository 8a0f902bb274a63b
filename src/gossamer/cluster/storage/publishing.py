"""Cuts what a shard has committed since its last manifest into files, and uploads them, merged with the latest."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from msgspec.structs import replace

from gossamer.bounded import batched
from gossamer.cluster.storage.contents import (
    ARCHIVE,
    MAIL,
    STATE,
    STATE_AT_REST,
    Bundle,
    Contents,
    Layer,
    MailFile,
    MailRange,
    Piece,
)
from gossamer.cluster.storage.placing import CHUNK
from gossamer.cluster.storage.segments import packed
from gossamer.cluster.storage.shard_log import ShardLog, ShardManifest
from gossamer.store.changes import changes_since, count_since
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader

_ROWS_PER_FILE = 50_000


@dataclass(frozen=True)
class Sealed:
    """A publication that is ready to go. The archive only grows, so its pieces can stay on disk until then."""

    folder: CrawlFolder
    manifest: ShardManifest  # so far with the contents of the one before
    layers_kept: int
    changes: Iterable[tuple[bytes, int]]  # each file after those layers, and its number of rows
    pieces: list[Piece] = field(default_factory=list)
    mail: dict[int, bytes] = field(default_factory=dict)

    def upload(self, log: ShardLog) -> ShardManifest:
        """Returns the manifest that will make the files count."""
        with ThreadPoolExecutor(2) as threads:
            archive, mail = threads.submit(self._upload_archive, log), threads.submit(self._upload_mail, log)
            contents = Contents(self._upload_state(log), archive.result(), mail.result())
        return replace(self.manifest, contents=contents)

    def _upload_state(self, log: ShardLog) -> list[Layer]:
        manifest, files, size = self.manifest, list[str](), 0
        for data, rows in self.changes:
            files.append(f"{manifest.number:08}-changes-{len(files)}.msgpack.gz")
            log.storage.write(log.path(files[-1]), data)
            size += rows
        kept = manifest.contents.state[: self.layers_kept]
        return [*kept, Layer(files, manifest.number, manifest.commit, size)] if files else kept

    def _upload_archive(self, log: ShardLog) -> list[Bundle]:
        bundles = self.manifest.contents.archive
        if not self.pieces:
            return bundles
        new = Bundle(f"{self.manifest.number:08}-{log.shard:03}.warc.gz", self.pieces)
        kept = ARCHIVE.kept(bundles, new.size)
        return [*bundles[:kept], upload_bundle(self.folder, log, new, bundles[kept:])]

    def _upload_mail(self, log: ShardLog) -> list[MailFile]:
        files = self.manifest.contents.mail
        if not self.mail:
            return files
        kept, parts = MAIL.kept(files, sum(map(len, self.mail.values()))), defaultdict(list)
        for old in files[kept:]:
            data = log.storage.need(log.path(old.file), 0, old.size)
            for target, (_, start, end) in old.ranges.items():
                parts[target].append(data[start:end])
        for target, batches in self.mail.items():
            parts[target].append(batches)
        mail, new = bytearray(), MailFile(f"{self.manifest.number:08}-mail.bin", {})
        for target, its_parts in parts.items():
            start = len(mail)
            mail += b"".join(its_parts)
            new.ranges[target] = MailRange(self.manifest.sent[target], start, len(mail))
        log.storage.write(log.path(new.file), bytes(mail))
        return [*files[:kept], new]


def upload_bundle(folder: CrawlFolder, log: ShardLog, new: Bundle, merged: Sequence[Bundle] = ()) -> Bundle:
    """Pieces of the folder's WARC files, after those of the published bundles that it takes in."""
    with tempfile.TemporaryFile(dir=folder.shard_path(log.shard)) as file:
        for bundle in merged:
            file.write(log.storage.need(log.path(bundle.file), 0, bundle.size))
        for piece in new.pieces:
            for offset in range(piece.start, piece.end, CHUNK):
                file.write(folder.read_archive(log.shard, piece.warc, offset, min(CHUNK, piece.end - offset)))
        log.storage.write(log.path(new.file), file)
    joined: dict[int, Piece] = {}
    for piece in (piece for bundle in (*merged, new) for piece in bundle.pieces):
        joined[piece.warc] = replace(joined.get(piece.warc, piece), end=piece.end)
    return Bundle(new.file, list(joined.values()))


def seal(folder: CrawlFolder, shard: int, last: ShardManifest) -> Sealed:
    with ShardReader(folder, shard) as reader:
        layers, new = last.contents.state, count_since(reader.db, last.commit)
        kept = STATE.kept(layers, new) if new else len(layers)
        changes = list(_changes(reader, layers[:kept])) if new else []
        outbox: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
        query = "SELECT target, sequence, messages FROM outbox WHERE changed > ?"
        for target, sequence, messages in reader.db.execute(query, (last.commit,)):
            outbox[target][sequence] = messages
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
        )
    return Sealed(folder, manifest, kept, changes, pieces, {target: packed(mail) for target, mail in outbox.items()})


def compaction(folder: CrawlFolder, shard: int, last: ShardManifest) -> Sealed | None:
    """The merge of large layers, if one is due. The shard must be at rest, with all of it published."""

    def changes() -> Iterator[tuple[bytes, int]]:
        with ShardReader(folder, shard) as reader:
            yield from _changes(reader, layers[:kept])

    layers = last.contents.state
    if len(layers) < 2 or (kept := STATE_AT_REST.kept(layers[:-1], layers[-1].size)) == len(layers) - 1:
        return None
    return Sealed(folder, replace(last, number=last.number + 1), kept, changes())


def _changes(reader: ShardReader, after: list[Layer]) -> Iterator[tuple[bytes, int]]:
    """Mail has files of its own, since only its targets will read it."""
    tables = changes_since(reader.db, after[-1].commit if after else 0, without="outbox")
    for file in batched(tables, lambda table: len(table.rows), _ROWS_PER_FILE):
        yield packed(file), sum(len(table.rows) for table in file)
