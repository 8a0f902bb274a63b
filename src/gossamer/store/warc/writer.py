"""A shard's WARC files, written in step with its database."""

import os
import sqlite3
import time
from collections.abc import Mapping
from typing import BinaryIO

from gossamer import __version__
from gossamer.errors import GossamerError
from gossamer.moving import remove
from gossamer.store.folder import CrawlFolder, sync_directory
from gossamer.store.rows import Capture
from gossamer.store.warc.records import (
    HTTP_REQUEST,
    PROTOCOL_FIELD,
    digest_label,
    encode_record,
    new_record_id,
    warc_date,
)
from gossamer.web.keys import warc_fields

ROTATE_AT = 1_000_000_000


def warcinfo(filename: str, spec_id: str) -> bytes:
    fields = {
        "WARC-Type": "warcinfo",
        "WARC-Record-ID": new_record_id(),
        "WARC-Date": warc_date(time.time()),
        "WARC-Filename": filename,
        "Content-Type": "application/warc-fields",
    }
    info = f"software: gossamer/{__version__}\r\nformat: WARC File Format 1.1\r\nisPartOf: {spec_id}\r\n"
    return encode_record(fields, info.encode())


class ArchiveWriter:
    """Appends records. Bytes past the size in the `warcs` table were never committed, and are cut off on opening."""

    def __init__(self, folder: CrawlFolder, shard: int, db: sqlite3.Connection) -> None:
        self._folder, self._shard, self._db = folder, shard, db
        self._file: BinaryIO | None = None
        self._unsaved: dict[int, int] = {}
        self._spec_id = ""
        self._described = False
        self.rotate_at = folder.manifest.warc_size or ROTATE_AT
        last: tuple[int, int] = db.execute("SELECT id, size FROM warcs ORDER BY id DESC").fetchone() or (0, 0)
        self._number, self._size = last
        self._cut_back()

    def _cut_back(self) -> None:
        path = self._folder.warc_path(self._shard, self._number)
        for later in self._folder.shard_path(self._shard).glob("*.warc.gz"):
            if later.name > path.name:
                remove(later)
        size = path.stat().st_size if path.exists() else 0
        if size > self._size:
            os.truncate(path, self._size)
        elif size < self._size:
            raise GossamerError(f"{path} has lost its end. `gossamer verify --repair` queues its pages again.")

    def use_spec(self, spec_id: str) -> None:
        """Name the spec in a warcinfo record, ahead of the next capture."""
        self._spec_id, self._described = spec_id, False

    def write(self, capture: Capture, fields: Mapping[str, str], *block: bytes, request: bytes = b"") -> None:
        """Append a capture's record, and after it the request's if that is known. The capture learns its place."""
        own, digest = new_record_id(), digest_label(capture.payload_sha1 or b"")
        both = {**warc_fields(capture.url), "WARC-Date": warc_date(capture.fetched_at)}
        about = {"WARC-Type": capture.kind, "WARC-Record-ID": own, **both, "WARC-Payload-Digest": digest, **fields}
        members = [encode_record(about, *block)]
        if request:
            about = {"WARC-Type": "request", "WARC-Record-ID": new_record_id(), **both, "WARC-Concurrent-To": own}
            if PROTOCOL_FIELD in fields:
                about[PROTOCOL_FIELD] = fields[PROTOCOL_FIELD]
            members.append(encode_record(about | {"Content-Type": HTTP_REQUEST}, request))
        capture.warc, capture.offset = self._append(members)
        capture.length = len(members[0])

    def _append(self, members: list[bytes]) -> tuple[int, int]:
        if self._number == 0 or self._size >= self.rotate_at:
            self.rotate()
            self._number, self._size = self._number + 1, 0
        if self._file is None:
            self._file = self._folder.warc_path(self._shard, self._number).open("ab", buffering=1 << 20)
            sync_directory(self._folder.shard_path(self._shard))
        if not self._described or self._size == 0:
            name = self._folder.warc_path(self._shard, self._number).name
            self._size += self._file.write(warcinfo(name, self._spec_id))
            self._described = True
        offset = self._size
        for member in members:
            self._size += self._file.write(member)
        self._unsaved[self._number] = self._size
        return self._number, offset

    def rotate(self) -> None:
        """Seal the current file: the next record starts a new one."""
        self._make_durable()
        self.close()
        self._size = max(self._size, self.rotate_at)

    def flush(self) -> None:
        """Let this process read back what it has written."""
        if self._file:
            self._file.flush()

    def _make_durable(self) -> None:
        if self._file and self._unsaved:
            self._file.flush()
            os.fsync(self._file.fileno())

    def prepare_commit(self, commit: int) -> None:
        self._make_durable()
        sizes = [(number, size, commit) for number, size in self._unsaved.items()]
        self._db.executemany("INSERT OR REPLACE INTO warcs VALUES (?, ?, ?)", sizes)
        self._unsaved.clear()

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()
