"""A shard's history in shared storage: numbered manifests, each made by exclusive create and never changed.

Only whoever wrote the last manifest may write a segment for the next. A claim is a manifest too, so it takes the
very name that the former holder would need, and nothing more can be published under the old epoch.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

import msgspec
from isal import isal_zlib
from msgspec import Struct

from gossamer.cluster.storage.files import SharedStorage
from gossamer.errors import GossamerError
from gossamer.store.changes import TableChanges
from gossamer.store.rows import Tally
from gossamer.store.warc.records import GZIP, InflateError

_READ_AHEAD = 1 << 20


def packed(value: object) -> bytes:
    """The form of a segment's changes and mail."""
    return isal_zlib.compress(msgspec.msgpack.encode(value), 1, GZIP)


def _inflated(data: bytes) -> bytes:
    return isal_zlib.decompress(data, GZIP)


class Piece(Struct, frozen=True):
    """Whole records: a range of one of the shard's WARC files."""

    warc: int
    start: int
    end: int


class Segment(Struct, frozen=True):
    """The files that came with one manifest."""

    changes: int = 0  # how many
    pieces: list[Piece] = []
    mail: dict[int, tuple[int, int]] = {}  # each target's range of the mail file


class ShardManifest(Struct, frozen=True, kw_only=True):
    """All but `segment` describes the whole shard, so the last manifest says how things stand."""

    number: int = 0
    epoch: int = 0
    holder: str = ""
    turn: tuple[int, int] = (0, 0)  # the holder's run, and its slice in that run
    lease: float = 0.0  # for how many seconds after a claim an earlier holder may still be fetching
    commit: int = 0
    tally: Tally = msgspec.field(default_factory=Tally)
    adopted: list[str] = []
    sent: dict[int, int] = {}
    archive: tuple[int, int] = (0, 0)  # the last WARC file, and its size
    segment: Segment = Segment()


class ShardLog:
    def __init__(self, storage: SharedStorage, shard: int) -> None:
        self.storage, self.shard = storage, shard
        self._known = lru_cache(maxsize=256)(self._read)  # a miss raises, so it is not remembered
        self._window: tuple[int, int, bytes] = (0, 0, b"")

    def _name(self, number: int) -> str:
        return f"shards/{self.shard:03}/manifests/{number:08}.json"

    def folder_of(self, number: int) -> str:
        return f"shards/{self.shard:03}/segments/{number:08}"

    def changes_name(self, number: int, part: int) -> str:
        return f"{self.folder_of(number)}/changes-{part}.msgpack.gz"

    def mail_name(self, number: int) -> str:
        return f"{self.folder_of(number)}/mail.bin"

    def piece_name(self, number: int, piece: Piece) -> str:
        return f"{self.folder_of(number)}/{self.shard:03}-{piece.warc:05}-{number:08}.warc.gz"

    def _read(self, number: int) -> ShardManifest:
        data = self.storage.read(self._name(number))
        if data is None:
            raise KeyError(number)
        try:
            return msgspec.json.decode(data, type=ShardManifest)
        except msgspec.DecodeError as error:
            raise GossamerError(f"{self.storage.url}/{self._name(number)} is damaged: {error}.") from error

    def get(self, number: int) -> ShardManifest | None:
        try:
            return self._known(number) if number else ShardManifest()
        except KeyError:
            return None

    def need(self, number: int) -> ShardManifest:
        if manifest := self.get(number):
            return manifest
        raise GossamerError(f"{self.storage.url}/{self._name(number)} is missing. If this is a copy, copy it again.")

    def append(self, manifest: ShardManifest) -> bool:
        return self.storage.create(self._name(manifest.number), msgspec.json.encode(manifest))

    def _search(self, after: int, reached: Callable[[ShardManifest], bool]) -> int:
        """The first number that has reached something, or is unused. Nothing is listed, and few files are read."""

        def is_past(number: int) -> bool:
            return (manifest := self.get(number)) is None or reached(manifest)

        low, step = after, 1
        while not is_past(low + step):
            low, step = low + step, step * 2
        high = low + step
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if is_past(middle) else (middle, high)
        return high

    def last(self, known: int = 0) -> ShardManifest:
        return self.need(self._search(known, lambda manifest: False) - 1)

    def changes(self, manifest: ShardManifest) -> Iterator[TableChanges]:
        for part in range(manifest.segment.changes):
            name = self.changes_name(manifest.number, part)
            try:
                yield from msgspec.msgpack.decode(_inflated(self.storage.need(name)), type=list[TableChanges])
            except (InflateError, msgspec.DecodeError) as error:
                raise GossamerError(f"{self.storage.url}/{name} is damaged: {error}.") from error

    def mail(self, target: int, sequence: int, after: int = 0) -> tuple[int, dict[int, bytes]]:
        """The manifest that published a batch of mail, and all its batches for that target, by sequence."""
        manifest = self.need(self._search(after, lambda manifest: manifest.sent.get(target, 0) >= sequence))
        data = self.storage.need(self.mail_name(manifest.number), *manifest.segment.mail[target])
        return manifest.number, msgspec.msgpack.decode(_inflated(data), type=dict[int, bytes])

    def record_bytes(self, warc: int, offset: int, length: int) -> bytes:
        """A record from the archive. The next ones are usually wanted too, so they come along."""
        window_warc, start, data = self._window
        if warc != window_warc or not start <= offset <= start + len(data) - length:
            manifest = self.need(self._search(0, lambda manifest: manifest.archive > (warc, offset)))
            piece = next(piece for piece in manifest.segment.pieces if piece.warc == warc)
            start, end = offset, min(piece.end, offset + max(length, _READ_AHEAD))
            data = self.storage.need(self.piece_name(manifest.number, piece), start - piece.start, end - piece.start)
            self._window = warc, start, data
        return data[offset - start : offset - start + length]


@lru_cache(maxsize=64)
def origin_log(url: str, crawl_id: str, shard: int) -> ShardLog:
    """Where a replica's records are. The id keeps apart the crawls that one URL may hold in turn."""
    return ShardLog(SharedStorage(url), shard)
