"""Reads other tools' WARC and ARC files. warcio parses the records; here damage is noticed and stepped over."""

import io
import logging
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from msgspec import Struct
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecordLoader

from gossamer.store.warc.records import GZIP, split_message
from gossamer.store.warc.scan import GZIP_MAGIC, find_next

MAX_BLOCK = 100_000_000
_CHUNK = 1 << 15
_LONGEST_LINE = 1 << 16

logging.getLogger("warcio").addHandler(logging.NullHandler())


class ForeignRecord(Struct):
    fields: dict[str, str]  # with lower-case names
    block: bytes
    cut: bool  # at MAX_BLOCK
    request: bytes = b""

    @property
    def kind(self) -> str:
        return self.fields.get("warc-type", "").lower()

    @property
    def is_post(self) -> bool:
        return self.request.startswith(b"POST ")

    def uri(self, field: str = "warc-target-uri") -> str:
        return self.fields.get(field, "").strip().removeprefix("<").removesuffix(">")

    def http(self) -> tuple[bytes, bytes]:
        return split_message(self.block)


def exchanges(path: Path, on_damage: Callable[[str], None], limit: int = MAX_BLOCK) -> Iterator[ForeignRecord]:
    """Every record but the requests, each of which goes with the answer beside it."""
    held = None
    for record in _records(path, on_damage, limit):
        if held and (held.kind == "request") != (record.kind == "request") and _belong_together(held, record):
            request, answer = (held, record) if held.kind == "request" else (record, held)
            answer.request, held = request.block, None
            yield answer
            continue
        if held and held.kind != "request":
            yield held
        held = record
    if held and held.kind != "request":
        yield held


def _belong_together(one: ForeignRecord, other: ForeignRecord) -> bool:
    ties = [(a.uri("warc-concurrent-to"), b.uri("warc-record-id")) for a, b in ((one, other), (other, one))]
    tied = any(named == actual for named, actual in ties) or not any(named for named, _ in ties)
    return tied and one.uri() == other.uri() and bool({one.kind, other.kind} & {"response", "revisit"})


class _Member(io.RawIOBase):
    """One gzip member, which may hold a record or a whole file. At its end, the file stands just after it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._inflater = file, zlib.decompressobj(GZIP)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        inflater = self._inflater
        while not inflater.eof:
            chunk = inflater.unconsumed_tail or self._file.read(_CHUNK)
            data = inflater.decompress(chunk, len(buffer))
            if inflater.eof:
                self._file.seek(-len(inflater.unused_data), io.SEEK_CUR)
            if data:
                buffer[: len(data)] = data
                return len(data)
            if not chunk and not inflater.eof:
                raise ValueError("the file ends inside a record")
        return 0


def _records(path: Path, on_damage: Callable[[str], None], limit: int) -> Iterator[ForeignRecord]:
    loader, size = ArcWarcRecordLoader(verify_http=False, arc2warc=True), path.stat().st_size
    with path.open("rb") as file:
        start = file.read(len(GZIP_MAGIC))
        zipped = start == GZIP_MAGIC or (path.suffix.lower() == ".gz" and start not in (b"WAR", b"fil"))
        form = "arc" if ".arc" in map(str.lower, path.suffixes) else "warc"
        offset, sound = 0, True
        while offset < size:
            file.seek(offset)
            stream: Any = io.BufferedReader(_Member(file)) if zipped else file
            try:
                line = _next_line(stream)
                while line:
                    offset = offset if zipped else file.tell() - len(line)
                    record = _read(loader, stream, line, form, limit)
                    line = _next_line(stream)  # at the end of a member, this checks its CRC
                    sound = True
                    yield record
                offset = file.tell()
            except (ValueError, EOFError, ArchiveLoadFailed, zlib.error) as error:
                if sound:
                    cause = error if isinstance(error, ValueError | zlib.error) else "no WARC record starts there"
                    on_damage(f"damaged at byte {offset:,}: {cause}")
                offset, sound = find_next(file, GZIP_MAGIC if zipped else b"WARC/1.", offset + 1) or size, False


def _next_line(stream: IO[bytes]) -> bytes:
    while (line := stream.readline(_LONGEST_LINE)) and not line.strip():
        pass
    return line


def _read(loader: Any, stream: Any, line: bytes, form: str, limit: int) -> ForeignRecord:
    try:
        record = loader.parse_record_stream(stream, line, form, no_record_parse=True)
    except (AttributeError, IndexError, TypeError) as error:
        raise ValueError("a record's header cannot be read") from error
    fields = {name.lower(): value for name, value in record.rec_headers.headers}
    if record.length is None:
        raise ValueError("a record does not say its length")
    block = record.raw_stream.read(limit)
    length = len(block)
    while rest := record.raw_stream.read(1 << 20):
        length += len(rest)
    if length < record.length:
        raise ValueError("a record is shorter than it says")
    if form == "warc" and stream.peek(1)[:1] not in (b"", b"\r", b"\n"):
        raise ValueError("a record is not as long as it says")
    return ForeignRecord(fields, block, length > len(block))
