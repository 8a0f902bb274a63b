"""Walks one of the crawl's own WARC files, and finds its footing again after damage."""

from collections.abc import Iterator
from hashlib import sha1
from pathlib import Path
from typing import IO, NamedTuple

from isal import isal_zlib

from gossamer.store.warc.records import GZIP, InflateError, WarcRecord, decode_record, digest_label

GZIP_MAGIC = b"\x1f\x8b\x08"
_CHUNK = 1 << 15
_WITH_REQUEST = ("response", "revisit")


class SoundRecord(NamedTuple):
    """A response stands or falls with what follows it, which is its request if it has one."""

    offset: int
    length: int
    end: int
    record: WarcRecord


class Damage(NamedTuple):
    offset: int
    end: int
    cause: str


def scan(path: Path, size: int) -> Iterator[SoundRecord | Damage]:
    """Every byte of the first `size`, in order, as part of a record or of a damaged stretch."""
    if not size:
        return
    with path.open("rb") as file:
        offset, damage = 0, None
        while offset < size:
            try:
                stored = _stored_at(file, offset, size)
            except ValueError as error:
                following = min(size, find_next(file, GZIP_MAGIC, offset + 1) or size)
                damage = (damage or Damage(offset, 0, str(error)))._replace(end=following)
                offset = following
                continue
            if damage:
                yield damage
            yield stored
            offset, damage = stored.end, None
        if damage:
            yield damage


def find_next(file: IO[bytes], mark: bytes, start: int) -> int | None:
    while True:
        file.seek(start)
        chunk = file.read(_CHUNK)
        if (found := chunk.find(mark)) >= 0:
            return start + found
        if len(chunk) < _CHUNK:
            return None
        start += _CHUNK - len(mark)


def _stored_at(file: IO[bytes], offset: int, size: int) -> SoundRecord:
    record, length = _record_at(file, offset, size)
    kind, end = record.fields.get("WARC-Type"), offset + length
    if kind == "request":
        raise ValueError("a request has lost its response")
    if kind in _WITH_REQUEST and end < size:
        following, request_length = _record_at(file, end, size)
        if following.fields.get("WARC-Concurrent-To") == record.fields.get("WARC-Record-ID"):
            end += request_length
    return SoundRecord(offset, length, end, record)


def _record_at(file: IO[bytes], offset: int, size: int) -> tuple[WarcRecord, int]:
    file.seek(offset)
    member = next_member(file)
    if offset + len(member) > size:
        raise ValueError("a record runs past the committed end")
    record = decode_record(member)
    fields = record.fields
    if fields.get("WARC-Block-Digest") != digest_label(sha1(record.block).digest()):
        raise ValueError("a record does not match its block digest")
    holds_payload = fields.get("WARC-Type") in ("response", "conversion", "resource")
    if holds_payload and fields.get("WARC-Payload-Digest") != digest_label(sha1(record.http()[1]).digest()):
        raise ValueError("a record does not match its payload digest")
    return record, len(member)


def next_member(file: IO[bytes]) -> bytes:
    """The gzip member at the file's position. Raises ValueError if there is none, or it is cut or altered."""
    inflater, start, chunks = isal_zlib.decompressobj(GZIP), file.tell(), []
    while not inflater.eof:
        if not (chunk := file.read(_CHUNK)):
            raise ValueError("it ends inside a record")
        try:
            inflater.decompress(chunk)
        except InflateError as error:
            raise ValueError(f"gzip cannot read it: {error}") from error
        chunks.append(chunk)
    data = b"".join(chunks)
    member = data[: len(data) - len(inflater.unused_data)]
    file.seek(start + len(member))
    return member
