"""Look-ups in one shard, the same for its writer and its readers."""

import sqlite3
import struct
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, Self, TypeVar

import msgspec

from gossamer.errors import GossamerError
from gossamer.store import migrations
from gossamer.store.database import columns, first
from gossamer.store.fates import count_fates
from gossamer.store.folder import CrawlFolder
from gossamer.store.rows import Capture, HostRow, Message, RobotsRow, Tally, UrlRow
from gossamer.web.keys import screenshot_key
from gossamer.web.routes import document_of

T = TypeVar("T")

URLS = f"SELECT {columns(UrlRow)} FROM urls"
CAPTURES = f"SELECT {columns(Capture)} FROM captures"
HOSTS = f"SELECT {columns(HostRow)} FROM hosts"
_URL_BY_TEXT = f"{URLS} WHERE url = ?"
_URL_BY_ID = f"{URLS} WHERE id = ?"
_BATCH = 1000


def pack_ids(ids: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(ids)}I", *ids)


def unpack_ids(packed: bytes | None) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed) // 4}I", packed) if packed else ()


class Closing:
    """Closes itself at the end of a `with` block."""

    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class ShardTables(Closing):
    def __init__(self, folder: CrawlFolder, number: int, db: sqlite3.Connection) -> None:
        self.folder, self.number, self.db = folder, number, db

    def detach(self) -> None:
        """Go on reading from a temporary copy: while a snapshot stays open, the writer's log can only grow."""
        copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)  # on disk, and gone with it
        self.db.backup(copy)
        self.db.close()
        self.db = copy
        migrations.read_as_is(copy)

    def get(self, key: str, kind: type[T], default: T) -> T:
        """A value from the shard's small key-value state."""
        value = first(self.db, "SELECT value FROM state WHERE key = ?", key)
        return default if value is None else msgspec.json.decode(value, type=kind)

    @property
    def last_commit(self) -> int:
        return self.get("commit", int, 0)

    @cached_property
    def round(self) -> int:
        """The latest that this shard has begun."""
        return self.get("round", int, 1)

    def mail_cursors(self, direction: Literal["sent", "received"]) -> dict[int, int]:
        """The last batch to or from each other shard."""
        return self.get(direction, dict[int, int], {})

    def committed_tally(self) -> Tally:
        return self.get("tally", Tally, Tally())

    def tally_with_fates(self) -> Tally:
        """Those of format 1 are counted now."""
        tally = self.committed_tally()
        tally.fates = tally.fates or count_fates(self.db)
        return tally

    def find(self, url: str) -> UrlRow | None:
        row = self.db.execute(_URL_BY_TEXT, (url,)).fetchone()
        return row and UrlRow(*row)

    def url(self, url_id: int) -> UrlRow:
        return UrlRow(*self.db.execute(_URL_BY_ID, (url_id,)).fetchone())

    def urls(self, outcomes: Sequence[str] = ()) -> Iterator[UrlRow]:
        """Rows in the order they were found. They are read in batches, so the caller may write meanwhile."""
        where = f"outcome IN ({', '.join('?' * len(outcomes))})" if outcomes else "1"
        return (UrlRow(*row) for row in self._in_batches(URLS, where, outcomes))

    def capture(self, capture_id: int) -> Capture:
        return Capture(*self.db.execute(f"{CAPTURES} WHERE id = ?", (capture_id,)).fetchone())

    def rendered_from(self, rendering: Capture) -> Capture:
        """The response that the browser was given: the URL's last capture before the rendering."""
        query = f"{CAPTURES} WHERE id < ? AND url = ? ORDER BY id DESC LIMIT 1"
        return Capture(*self.db.execute(query, (rendering.id, document_of(rendering.url))).fetchone())

    def screenshot_of(self, page: Capture) -> Capture | None:
        """It is stored straight after its rendering."""
        query = f"SELECT * FROM ({CAPTURES} WHERE id > ? ORDER BY id LIMIT 1) WHERE url = ? AND warc NOT NULL"
        row = self.db.execute(query, (page.id, screenshot_key(page.url))).fetchone()
        return row and Capture(*row)

    def second_look(self, capture: Capture) -> Capture | None:
        """What the same request gave a moment later, if that differed. It is stored just ahead of the capture."""
        row = self.db.execute(f"{CAPTURES} WHERE id < ? ORDER BY id DESC LIMIT 1", (capture.id,)).fetchone()
        other = Capture(*row) if row else None
        is_one = other and (other.url, other.url_id) == (capture.url, None) and other.fetched_at > capture.fetched_at
        return other if is_one else None

    def captures(self, *, pages_only: bool = False, after: int = 0) -> Iterator[Capture]:
        """Captures in the order they were made, from the one after id `after`."""
        return (Capture(*row) for row in self._in_batches(CAPTURES, "page" if pages_only else "1", (), after))

    def _in_batches(self, select: str, where: str, parameters: Sequence[Any], after: int = 0) -> Iterator[Any]:
        query = f"{select} WHERE id > ? AND {where} ORDER BY id LIMIT {_BATCH}"
        while rows := self.db.execute(query, (after, *parameters)).fetchall():
            yield from rows
            after = rows[-1][0]

    def links(self, source: int) -> tuple[int, ...]:
        """Ids of a page's distinct links, in document order."""
        return unpack_ids(first(self.db, "SELECT targets FROM links WHERE source = ?", source))

    def declared(self, source: int) -> tuple[int, ...]:
        """Ids of the pages that it names without linking to them."""
        return unpack_ids(first(self.db, "SELECT targets FROM declared WHERE source = ?", source))

    def excerpt(self, capture_id: int, version: str) -> bytes | None:
        data: bytes | None = first(
            self.db, "SELECT data FROM excerpts WHERE capture = ? AND version = ?", capture_id, version
        )
        return data

    def assets(self, source: int) -> tuple[int, ...]:
        """Ids of what a page or stylesheet embeds, if the spec asked for assets."""
        return unpack_ids(first(self.db, "SELECT assets FROM links WHERE source = ?", source))

    def sources_of(self, target: int) -> Iterator[int]:
        """Ids of the pages here that link to or embed a URL."""
        query = "SELECT source, targets, assets FROM links WHERE instr(targets, ?1) OR instr(assets, ?1)"
        for source, targets, assets in self.db.execute(query, (pack_ids([target]),)):
            if target in unpack_ids(targets) or target in unpack_ids(assets):  # instr also matches across two ids
                yield source

    def host(self, name: str) -> HostRow | None:
        row = self.db.execute(f"{HOSTS} WHERE name = ?", (name,)).fetchone()
        return row and HostRow(*row)

    def hosts(self) -> Iterator[HostRow]:
        return (HostRow(*row) for row in self._in_batches(HOSTS, "1", ()))

    def queue_head(self, host: int, count: int) -> list[tuple[int, float]]:
        """Ids and priorities of a host's next URLs: best first, then oldest first."""
        query = "SELECT id, priority FROM urls WHERE host = ? AND outcome = 'queued' ORDER BY priority DESC, id LIMIT ?"
        return self.db.execute(query, (host, count)).fetchall()

    def queue_length(self, host: int) -> int:
        return int(first(self.db, "SELECT count(*) FROM urls WHERE host = ? AND outcome = 'queued'", host))

    def requests_waiting(self, host: int) -> int:
        """Its queue, and what this round has yet to ask for again."""
        due = "SELECT count(*) FROM due WHERE host = ? AND priority NOT NULL"
        return self.queue_length(host) + (first(self.db, due, host) if self.round > 1 else 0)

    def robots(self, origin: str) -> RobotsRow | None:
        row = self.db.execute(f"SELECT {columns(RobotsRow)} FROM robots WHERE origin = ?", (origin,)).fetchone()
        return row and RobotsRow(*row)

    def mail(self, target: int, sequence: int) -> list[Message]:
        """One batch of this shard's messages to another."""
        query = "SELECT messages FROM outbox WHERE target = ? AND sequence = ?"
        return msgspec.msgpack.decode(first(self.db, query, target, sequence), type=list[Message])

    def warc_sizes(self) -> dict[int, int]:
        """The committed size of each WARC file."""
        return dict(self.db.execute("SELECT id, size FROM warcs ORDER BY id"))

    def record_bytes(self, capture: Capture) -> bytes:
        """The gzip member that holds a capture's own record."""
        assert capture.warc is not None
        return self.folder.read_archive(self.number, capture.warc, capture.offset, capture.length)

    def http(self, capture: Capture) -> tuple[bytes, bytes]:
        """The stored HTTP head and payload, still content-encoded."""
        from gossamer.store.warc.records import decode_record

        try:
            head, payload = decode_record(self.record_bytes(capture)).http()
        except FileNotFoundError as error:
            remedy = "Put it back, or have its pages fetched again with `gossamer verify --repair`"
            raise GossamerError(f"The archive file {error.filename} is absent. {remedy}.") from error
        except ValueError as error:
            raise GossamerError(
                f"The archived copy of {capture.url} is damaged ({error}). Run `gossamer verify --repair`."
            ) from error
        if capture.original is None:
            return head, payload
        original_head, payload = self.http(self.capture(capture.original))
        return head or original_head, payload

    def response(self, capture: Capture) -> tuple[dict[str, str], bytes]:
        """A capture's headers, and its body after content decoding. Both are empty if the URL was only checked."""
        from gossamer.web.codings import decode_body
        from gossamer.web.messages import parse_head

        if capture.warc is None:
            return {}, b""
        head, payload = self.http(capture)
        headers = parse_head(head).headers if head else {}
        if capture.sha1 == capture.payload_sha1:
            return headers, payload
        return headers, decode_body(payload, headers.get("content-encoding", ""), capture.size or 0).body

    def body(self, capture: Capture) -> bytes:
        return self.response(capture)[1]

    def close(self) -> None:
        self.db.close()
