"""The one writer of a shard. Everything between two commits is one transaction."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import msgspec
from msgspec.structs import astuple, replace

from gossamer.errors import GossamerError
from gossamer.lock import FileLock
from gossamer.reasons import Why
from gossamer.store import database
from gossamer.store.database import first, upsert
from gossamer.store.fates import Fate, fate_of, renew_examples
from gossamer.store.folder import CrawlFolder
from gossamer.store.rows import Capture, HostRow, Message, RobotsRow, Share, UrlRow
from gossamer.store.tables import CAPTURES, URLS, ShardTables, pack_ids
from gossamer.store.warc.writer import ArchiveWriter

_INSERT_URL = upsert("urls", UrlRow).replace(" OR REPLACE", "")
_UPDATE_URL = f"UPDATE urls SET {' = ?, '.join(UrlRow.__struct_fields__[2:])} = ?, changed = ? WHERE id = ?"
_SAVE_CAPTURE = upsert("captures", Capture)
_STORED_GET = "kind = 'response' AND status = 200 AND warc IS NOT NULL AND NOT instr(url, '#')"
_SAME_BODY = f"{CAPTURES} WHERE sha1 = ? AND {_STORED_GET} LIMIT 1"
_MESSAGES_PER_BATCH = 5000
_URLS_AT_HAND = 2000


class ShardWriter(ShardTables):
    def __init__(self, folder: CrawlFolder, number: int, cache_kb: int = 32_000) -> None:
        with ExitStack() as opened:
            lock = FileLock(folder.shard_path(number) / "writer.lock")
            if not lock.acquire(patience=10):
                raise GossamerError(f"{folder.shard_path(number)} still has another writer. Stop that process first.")
            opened.callback(lock.release)
            super().__init__(folder, number, database.open_for_writing(folder.database_path(number), cache_kb))
            opened.callback(self.db.close)
            self.archive = ArchiveWriter(folder, number, self.db)
            self.commit_number = self.last_commit + 1
            self.epoch = self.get("epoch", int, 0) + 1
            self.tally = self.tally_with_fates()
            self.sent = self.mail_cursors("sent")
            self._outbox: defaultdict[int, list[Message]] = defaultdict(list)
            self._last_url, self._last_capture, self._last_host = (
                first(self.db, f"SELECT coalesce(max(id), 0) FROM {table}") for table in ("urls", "captures", "hosts")
            )
            self._changes_at_commit = 0
            self._urls_at_hand: dict[int, UrlRow] = {}  # as the table has them
            self.db.execute("BEGIN IMMEDIATE")
            if self.round > 1:
                self._keep_past()
            self.put("epoch", self.epoch)
            self._opened = opened.pop_all()

    def _keep_past(self) -> None:
        from gossamer.store.past import keep_past

        keep_past(self.db, self.round, lambda: self.commit_number)

    def begin_round(self, number: int) -> None:
        self.round = number
        self._keep_past()
        self.put("round", number)

    def put(self, key: str, value: Any) -> None:
        encoded = msgspec.json.encode(value)
        self.db.execute("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", (key, encoded, self.commit_number))

    def url(self, url_id: int) -> UrlRow:
        return replace(self._stored_url(url_id))

    def _stored_url(self, url_id: int) -> UrlRow:
        """A visit asks for its row three times."""
        if (row := self._urls_at_hand.get(url_id)) is None:
            if len(self._urls_at_hand) >= _URLS_AT_HAND:
                self._urls_at_hand.clear()
            row = self._urls_at_hand[url_id] = super().url(url_id)
        return row

    def add_url(self, row: UrlRow) -> None:
        self.admit_url(row)
        self.insert_urls([row])

    def admit_url(self, row: UrlRow) -> None:
        """Number and count a new row, which must then be inserted before anything looks for it."""
        row.id = self._last_url = self._last_url + 1
        self._count(row, fate_of(row))

    def insert_urls(self, admitted: list[UrlRow]) -> None:
        """Empties the list."""
        if admitted:
            self.db.executemany(_INSERT_URL, [(*astuple(row), self.commit_number) for row in admitted])
            admitted.clear()

    def unknown(self, urls: list[str]) -> set[str]:
        """Those that have no row, in one query."""
        query = "SELECT url FROM json_each(?) CROSS JOIN urls ON url = value"
        known = self.db.execute(query, (msgspec.json.encode(urls).decode(),)).fetchall() if urls else ()
        return set(urls).difference([url for (url,) in known])

    def update_url(self, row: UrlRow) -> None:
        stored = self._stored_url(row.id)
        del self._urls_at_hand[row.id]
        self.db.execute(_UPDATE_URL, (*astuple(row)[2:], self.commit_number, row.id))
        if (fate := fate_of(row)) != (former := fate_of(stored)):
            self.tally.outcomes[stored.outcome] -= 1
            share = self.tally.fates[former]
            share.count, share.example = share.count - 1, "" if share.example == row.url else share.example
            self._count(row, fate)

    def _count(self, row: UrlRow, fate: str) -> None:
        outcomes, fates = self.tally.outcomes, self.tally.fates
        outcomes[row.outcome] = outcomes.get(row.outcome, 0) + 1
        share = fates.get(fate) or fates.setdefault(fate, Share())
        share.count += 1
        if not share.example or row.outcome == "queued":  # where the newest is the last to move on
            share.example = row.url

    def set_priorities(self, spec: int, priorities: list[tuple[float, int]]) -> None:
        query = f"UPDATE urls SET priority = ?, spec = {spec:d}, changed = {self.commit_number:d} WHERE id = ?"
        self.db.executemany(query, priorities)
        for _, url_id in priorities:
            self._urls_at_hand.pop(url_id, None)

    def add_capture(self, capture: Capture) -> None:
        capture.id = self._last_capture = self._last_capture + 1
        self.save_capture(capture)
        self.tally.pages += capture.page

    def save_capture(self, capture: Capture) -> None:
        self.db.execute(_SAVE_CAPTURE, (*astuple(capture), self.commit_number))

    def retire_page(self, capture_id: int) -> bool:
        """Note that a capture no longer stands for its URL; say whether it was a page."""
        of_document = "UPDATE captures SET title = NULL, changed = ? WHERE id = ? AND NOT page AND title NOT NULL"
        self.db.execute(of_document, (self.commit_number, capture_id))
        query = "UPDATE captures SET page = 0, changed = ? WHERE id = ? AND page"
        retired = self.db.execute(query, (self.commit_number, capture_id)).rowcount
        self.tally.pages -= retired
        return bool(retired)

    def same_body(self, sha1: bytes) -> Capture | None:
        """An earlier capture whose record holds this body."""
        row = self.db.execute(_SAME_BODY, (sha1,)).fetchone()
        return row and Capture(*row)

    def has_captured(self, origin: str) -> bool:
        query = "SELECT 1 FROM urls WHERE url >= ?1 || '/' AND url < ?1 || '0' AND capture NOT NULL LIMIT 1"
        return bool(first(self.db, query, origin))

    def current_captures(self, origin: str, count: int, *, latest: bool = True) -> Iterator[Capture]:
        """The latest, or else the first, of those that stand for an origin's URLs."""
        query = "SELECT capture FROM urls WHERE url >= ?1 || '/' AND url < ?1 || '0' AND capture NOT NULL ORDER BY 1"
        found = self.db.execute(f"{query} {'DESC' if latest else ''} LIMIT ?2", (origin, count)).fetchall()
        return (self.capture(capture_id) for (capture_id,) in found)

    def redirects_to(self, url: str) -> list[UrlRow]:
        query = f"{URLS} WHERE outcome = 'redirect' AND (SELECT redirect_to FROM captures WHERE id = urls.capture) = ?"
        return [UrlRow(*row) for row in self.db.execute(query, (url,))]

    def blocked_on(self, origin: str) -> list[UrlRow]:
        query = f"{URLS} WHERE url >= ?1 || '/' AND url < ?1 || '0' AND outcome = 'blocked' AND capture IS NULL"
        return [UrlRow(*row) for row in self.db.execute(query, (origin,))]

    def skipped_as(self, why: Why) -> list[UrlRow]:
        if not any(Fate.named(name).why is why for name in self.tally.fates):
            return []
        query = f"{URLS} WHERE outcome = 'skipped' AND json_extract(reason, '$[0]') = ?"
        return [UrlRow(*row) for row in self.db.execute(query, (why.name.lower(),))]

    def targets_deeper_than(self, source: int, depth: int) -> list[UrlRow]:
        """Of a page's links and assets, and the pages that it declares."""
        ids = msgspec.json.encode(self.links(source) + self.assets(source) + self.declared(source)).decode()
        query = f"{URLS} WHERE id IN (SELECT value FROM json_each(?)) AND depth > ?"
        return [UrlRow(*row) for row in self.db.execute(query, (ids, depth))]

    def count_request(self, wire_size: int) -> None:
        self.tally.requests += 1
        self.tally.bytes += wire_size

    def set_links(self, source: int, targets: Sequence[int], assets: Sequence[int] = ()) -> None:
        row = (source, pack_ids(targets), pack_ids(assets), self.commit_number)
        self.db.execute("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?)", row)

    def set_declared(self, source: int, targets: Sequence[int]) -> None:
        row = (source, pack_ids(targets), self.commit_number)
        self.db.execute("INSERT OR REPLACE INTO declared VALUES (?, ?, ?)", row)

    def set_excerpt(self, capture_id: int, version: str, data: bytes) -> None:
        row = (capture_id, version, data, self.commit_number)
        self.db.execute("INSERT OR REPLACE INTO excerpts VALUES (?, ?, ?, ?)", row)

    def clear_links(self, source: int) -> None:
        self.set_links(source, [])
        self.db.execute("UPDATE declared SET targets = x'', changed = ? WHERE source = ?", (self.commit_number, source))

    def add_host(self, name: str) -> HostRow:
        self._last_host += 1
        row = HostRow(self._last_host, name)
        self.save_host(row)
        return row

    def save_host(self, row: HostRow) -> None:
        self.db.execute(upsert("hosts", HostRow), (*astuple(row), self.commit_number))

    def waiting_hosts(self, run: str, count: int) -> list[tuple[str, float]]:
        """Names and priorities of the best hosts with queued URLs, except those that this run gave up on."""
        query = "SELECT name, waiting FROM hosts WHERE waiting IS NOT NULL AND aside IS NOT ? ORDER BY waiting DESC"
        return self.db.execute(f"{query} LIMIT ?", (run, count)).fetchall()

    def save_robots(self, row: RobotsRow) -> None:
        self.db.execute(upsert("robots", RobotsRow), (*astuple(row), self.commit_number))

    def expire_robots(self, *, failed_only: bool) -> None:
        where = "outcome NOT NULL" if failed_only else "1"
        self.db.execute(f"UPDATE robots SET fetched_at = 0, changed = ? WHERE {where}", (self.commit_number,))

    def send(self, target: int, message: Message) -> None:
        self._outbox[target].append(message)

    @property
    def has_mail(self) -> bool:
        return bool(self._outbox)

    @property
    def has_changes(self) -> bool:
        return self.db.total_changes != self._changes_at_commit or self.has_mail

    def record_bytes(self, capture: Capture) -> bytes:
        self.archive.flush()
        return super().record_bytes(capture)

    def commit(self) -> None:
        """Make the archive durable, then everything that refers to it."""
        self.archive.prepare_commit(self.commit_number)
        self.db.executemany("INSERT INTO outbox VALUES (?, ?, ?, ?, ?)", self._sealed_mail())
        self.put("sent", self.sent)
        renew_examples(self.db, self.tally.fates)
        self.put("tally", self.tally)
        self.put("commit", self.commit_number)
        self.db.execute("COMMIT")
        self.folder.committed(self.number)
        self.commit_number += 1
        self._changes_at_commit = self.db.total_changes
        self.db.execute("BEGIN IMMEDIATE")

    def _sealed_mail(self) -> Iterator[tuple[int, int, int, bytes, int]]:
        while self._outbox:
            target, messages = self._outbox.popitem()
            for start in range(0, len(messages), _MESSAGES_PER_BATCH):
                self.sent[target] = self.sent.get(target, 0) + 1
                batch = msgspec.msgpack.encode(messages[start : start + _MESSAGES_PER_BATCH])
                yield target, self.sent[target], self.epoch, batch, self.commit_number

    def close(self) -> None:
        """Drop whatever is uncommitted."""
        with suppress(OSError):  # only uncommitted bytes can still be in the buffer
            self.archive.close()
        self._opened.close()
