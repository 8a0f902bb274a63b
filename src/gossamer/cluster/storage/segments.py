"""Reading a shard's published files: its rows, its mail and its records."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeVar

import msgspec
from isal import isal_zlib

from gossamer.cluster.storage.contents import Contents, Piece
from gossamer.cluster.storage.files import REPAIR, MissingFile, SharedStorage
from gossamer.cluster.storage.shard_log import ShardLog
from gossamer.errors import GossamerError
from gossamer.store.changes import TableChanges
from gossamer.store.warc.records import GZIP, InflateError

T = TypeVar("T")

_READ_AHEAD = 1 << 20


def packed(value: object) -> bytes:
    """The form of rows and mail. Several may follow each other."""
    return isal_zlib.compress(msgspec.msgpack.encode(value), 1, GZIP)


def _unpacked(log: ShardLog, file: str, data: bytes, kind: type[T]) -> Iterator[T]:
    try:
        while True:
            member = isal_zlib.decompressobj(GZIP)
            yield msgspec.msgpack.decode(member.decompress(data), type=kind)
            if not (data := member.unused_data):
                return
    except (InflateError, msgspec.DecodeError) as error:
        raise GossamerError(f"{log.storage.url}/{log.path(file)} is damaged: {error}. {REPAIR}") from error


def read_changes(log: ShardLog, file: str) -> list[TableChanges]:
    data = log.storage.need(log.path(file))
    return [table for tables in _unpacked(log, file, data, list[TableChanges]) for table in tables]


def mail_in(log: ShardLog, file: str, data: bytes) -> dict[int, bytes]:
    """The batches in one target's range of a mail file, by sequence."""
    return {number: batch for part in _unpacked(log, file, data, dict[int, bytes]) for number, batch in part.items()}


def read_mail(log: ShardLog, target: int, sequence: int) -> dict[int, bytes]:
    """A batch of mail and some that follow it, by sequence."""

    def read(contents: Contents) -> dict[int, bytes]:
        for mail in contents.mail:
            if (span := mail.ranges.get(target)) and span.last >= sequence:
                batches = mail_in(log, mail.file, log.storage.need(log.path(mail.file), span.start, span.end))
                return {number: batch for number, batch in batches.items() if number >= sequence}
        raise _lacking(log, "mail")

    return log.reading(read)


def _lacking(log: ShardLog, what: str) -> MissingFile:
    return MissingFile(f"Shard {log.shard} of {log.storage.url} lacks some {what}. {REPAIR}")


class SharedArchive:
    """A shard's WARC files, read from the bundles that hold them."""

    def __init__(self, log: ShardLog) -> None:
        self._log = log
        self._window: tuple[int, int, bytes] = (0, 0, b"")
        self._index: tuple[Contents | None, list[tuple[Piece, str, int]]] = (None, [])

    def read(self, warc: int, offset: int, most: int) -> bytes:
        """So many bytes, or fewer if the piece ends."""

        def read(contents: Contents) -> bytes:
            pieces = self._pieces(contents)
            found = bisect_right(pieces, (warc, offset), key=lambda each: (each[0].warc, each[0].end))
            if found == len(pieces) or pieces[found][0].warc != warc:
                raise _lacking(self._log, "of its archive")
            piece, file, position = pieces[found]
            start = position + offset - piece.start
            return self._log.storage.need(self._log.path(file), start, start + min(most, piece.end - offset))

        return self._log.reading(read)

    def _pieces(self, contents: Contents) -> list[tuple[Piece, str, int]]:
        """Each with its file, and its position there."""
        indexed, pieces = self._index
        if indexed is not contents:
            pieces = [(piece, bundle.file, at) for bundle in contents.archive for piece, at in bundle.placed()]
            self._index = contents, pieces
        return pieces

    def record_bytes(self, warc: int, offset: int, length: int) -> bytes:
        """The next records are usually wanted too, so they come along."""
        window_warc, start, data = self._window
        if warc != window_warc or not start <= offset <= start + len(data) - length:
            _, start, data = self._window = warc, offset, self.read(warc, offset, max(length, _READ_AHEAD))
        return data[offset - start : offset - start + length]


@lru_cache(maxsize=64)
def origin_archive(url: str, crawl_id: str, shard: int) -> SharedArchive:
    """Where a replica's records are. The id keeps apart the crawls that one URL may hold in turn."""
    return SharedArchive(ShardLog(SharedStorage(url), shard))
