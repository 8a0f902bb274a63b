"""Checks one shard's database and archive against each other. It only reads."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha1
from pathlib import Path

from msgspec import Struct

from gossamer.errors import GossamerError
from gossamer.store.database import first
from gossamer.store.fates import count_fates
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.rows import Capture, Share
from gossamer.store.tables import CAPTURES, ShardTables, unpack_ids
from gossamer.store.warc.records import WarcRecord, digest_label, warc_date
from gossamer.store.warc.scan import Damage, SoundRecord, scan
from gossamer.web.codings import decode_body
from gossamer.web.keys import key_in
from gossamer.web.messages import parse_head

_CONTRADICTIONS = {
    "URL(s) are answered but have no capture": """
        SELECT count(*) FROM urls u LEFT JOIN captures c ON c.id = u.capture AND c.url_id = u.id
        WHERE c.id IS NULL AND (u.capture IS NOT NULL OR u.outcome IN ('fetched', 'redirect'))""",
    "page(s) are not their URL's current capture, or have no record": """
        SELECT count(*) FROM captures c LEFT JOIN urls u ON u.id = c.url_id AND u.capture = c.id
        WHERE c.page AND (u.id IS NULL OR c.warc IS NULL)""",
    "capture(s) name an unknown file or original": """
        SELECT count(*) FROM captures c LEFT JOIN captures o ON o.id = c.original
        WHERE c.warc IS NOT NULL AND (c.warc NOT IN (SELECT id FROM warcs)
          OR (c.original IS NOT NULL AND (o.warc IS NULL OR o.payload_sha1 IS NOT c.payload_sha1)))""",
    "queued URL(s) are in no host's queue": """
        SELECT count(*) FROM urls u LEFT JOIN hosts h ON h.id = u.host WHERE u.outcome = 'queued' AND h.id IS NULL""",
}


class Finding(Struct):
    kind: str  # database, missing, truncated, altered, surplus, moved or lost
    file: str  # within the crawl folder
    offset: int | None
    url: str | None
    detail: str


def warc_files(folder: CrawlFolder, shard: int) -> dict[int, Path]:
    """The archive files that are on disk, by number."""
    paths = sorted(folder.shard_path(shard).glob(f"{shard:03}-{'[0-9]' * 5}.warc.gz"))
    return {int(path.name.removesuffix(".warc.gz")[-5:]): path for path in paths}


def pair_up(shard: ShardTables, warc: int, size: int) -> Iterator[tuple[SoundRecord | Damage | None, Capture | None]]:
    """What a file holds, each record with its capture; then the captures that have no record.

    They are paired by what they are and not by where, so records that have shifted are still found.
    """
    waiting: defaultdict[tuple[str | None, ...], list[Capture]] = defaultdict(list)
    for row in shard.db.execute(f"{CAPTURES} WHERE warc = ? ORDER BY offset DESC", (warc,)):
        capture = Capture(*row)
        digest = digest_label(capture.payload_sha1 or b"")
        waiting[capture.url, capture.kind, warc_date(capture.fetched_at), digest].append(capture)
    for piece in scan(shard.folder.warc_path(shard.number, warc), size):
        fields = piece.record.fields if isinstance(piece, SoundRecord) else {}
        alike = waiting.get((key_in(fields), *map(fields.get, ("WARC-Type", "WARC-Date", "WARC-Payload-Digest"))))
        matches = alike and isinstance(piece, SoundRecord) and _describes(alike[-1], piece.record)
        yield piece, alike.pop() if alike and matches else None
    yield from ((None, capture) for captures in waiting.values() for capture in captures)


def _describes(capture: Capture, record: WarcRecord) -> bool:
    head, body = record.http()
    parsed = parse_head(head) if head else None
    if parsed and parsed.status != capture.status:
        return False
    if capture.original is not None:
        return True
    if parsed and capture.sha1 != capture.payload_sha1:
        body = decode_body(body, parsed.headers.get("content-encoding", ""), capture.size or 0).body
    return sha1(body).digest() == capture.sha1


def is_warcinfo(piece: SoundRecord | Damage | None) -> bool:
    return isinstance(piece, SoundRecord) and piece.record.fields.get("WARC-Type") == "warcinfo"


class Inspection:
    """`at_rest` says that the last run closed its files, so that no byte may lie beyond the committed ones."""

    def __init__(self, folder: CrawlFolder, shard: int, *, at_rest: bool) -> None:
        self.folder, self.shard = folder, shard
        self.findings: list[Finding] = []
        self.records = self.captures = self.uncommitted = 0
        self.lost: dict[int, int] = {}  # capture, and its file
        self.to_rewrite: dict[int, int] = {}  # file, and how much of it to search for sound records
        self.needs_rebuilding = False
        self._at_rest = at_rest
        try:
            with ShardReader(folder, shard) as reader:
                for fault in _database_faults(reader):
                    self._condemn(fault)
                if not self.needs_rebuilding:
                    self._check_archive(reader)
        except (sqlite3.DatabaseError, GossamerError, ValueError) as error:
            cause = error.__cause__ or error
            passing = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN")
            if isinstance(cause, OSError) or (
                getattr(cause, "sqlite_errorname", "").startswith(passing) and folder.database_path(shard).exists()
            ):
                raise
            self._condemn(f"it cannot be read: {cause}")

    def _condemn(self, detail: str) -> None:
        self.needs_rebuilding = True
        self._find("database", self.folder.database_path(self.shard), detail)

    def _find(self, kind: str, path: Path, detail: str, offset: int | None = None, url: str | None = None) -> None:
        self.findings.append(Finding(kind, path.relative_to(self.folder.path).as_posix(), offset, url, detail))

    def _check_archive(self, reader: ShardReader) -> None:
        committed, on_disk = reader.warc_sizes(), warc_files(self.folder, self.shard)
        for warc in sorted({*committed, *on_disk}):
            path, size = self.folder.warc_path(self.shard, warc), committed.get(warc, 0)
            actual, known = path.stat().st_size if warc in on_disk else 0, len(self.findings)
            if size and warc not in on_disk:
                self._find("missing", path, f"the file is gone; it held {size:,} bytes")
            elif actual < size:
                self._find("truncated", path, f"it has {actual:,} of its {size:,} bytes", actual)
            elif actual > size and (self._at_rest or warc < max(committed, default=0)):
                self._find("surplus", path, f"{actual - size:,} bytes that the database does not know", size)
            else:
                self.uncommitted += actual - size
            extent = actual if len(self.findings) > known else size
            self._check_file(reader, warc, path, extent)
            if len(self.findings) > known:
                self.to_rewrite[warc] = extent
        self._lose_dependants(reader)

    def _check_file(self, reader: ShardReader, warc: int, path: Path, size: int) -> None:
        moved = 0
        for piece, capture in pair_up(reader, warc, size):
            if isinstance(piece, Damage):
                self._find("altered", path, f"{piece.end - piece.offset:,} bytes: {piece.cause}", piece.offset)
            elif piece and capture:
                self.records += 1 + (piece.end > piece.offset + piece.length)
                self.captures += 1
                moved += (piece.offset, piece.length) != (capture.offset, capture.length)
            elif capture:
                self._lose(capture, "its record is damaged or gone")
            elif is_warcinfo(piece):
                self.records += 1
            elif piece:
                url = piece.record.fields.get("WARC-Target-URI")
                self._find("altered", path, "a record that matches no capture", piece.offset, url)
        if moved:
            self._find("moved", path, f"{moved:,} sound record(s) are not where the database says")

    def _lose(self, capture: Capture, detail: str) -> None:
        assert capture.warc is not None
        self.lost[capture.id] = capture.warc
        self._find("lost", self.folder.warc_path(self.shard, capture.warc), detail, capture.offset, capture.url)

    def _lose_dependants(self, reader: ShardReader) -> None:
        sizes = reader.warc_sizes()
        for capture in reader.captures() if self.lost else ():
            basis = reader.rendered_from(capture).id if capture.kind == "conversion" else capture.original
            if basis in self.lost and capture.warc and capture.id not in self.lost:
                self._lose(capture, f"the record that this {capture.kind} refers to is lost")
                self.to_rewrite.setdefault(capture.warc, sizes[capture.warc])


def _database_faults(shard: ShardReader) -> Iterator[str]:
    db = shard.db
    if (verdict := first(db, "PRAGMA integrity_check(1)")) != "ok":
        yield " ".join(verdict.split())
        return
    for fault, query in _CONTRADICTIONS.items():
        if count := first(db, query):
            yield f"{count:,} {fault}"
    tally = shard.committed_tally()
    outcomes = dict(db.execute("SELECT outcome, count(*) FROM urls GROUP BY 1"))
    pages = first(db, "SELECT count(*) FROM captures WHERE page")
    if pages != tally.pages or outcomes != {outcome: count for outcome, count in tally.outcomes.items() if count}:
        yield "its rows do not add up to its totals"
    elif tally.fates and _counts(tally.fates) != _counts(count_fates(db)):
        yield "its rows do not add up to its account of gaps"
    last = first(db, "SELECT coalesce(max(id), 0) FROM urls")
    if any(
        max(unpack_ids(ids), default=0) > last for row in db.execute("SELECT targets, assets FROM links") for ids in row
    ):
        yield "a page links to a URL that has no row"


def _counts(fates: dict[str, Share]) -> dict[str, int]:
    return {fate: share.count for fate, share in fates.items()}
