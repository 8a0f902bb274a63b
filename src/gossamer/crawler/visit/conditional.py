"""A recrawl is an ordinary crawl that asks an earlier crawl's archive before it downloads anything."""

import dataclasses
import sqlite3
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from gossamer.crawler.visit.recording import Unchanged, describe, record
from gossamer.crawler.visit.stored import epoch_of, stored_response
from gossamer.errors import GossamerError
from gossamer.fetch.results import Failure, Response
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.rows import Capture, Outcome, Purpose, UrlRow
from gossamer.store.warc.records import (
    HTTP_REQUEST,
    decode_record,
    digest_label,
    encode_record,
    new_record_id,
    warc_date,
)
from gossamer.store.writer import ShardWriter

if TYPE_CHECKING:
    from gossamer.crawler.shard.workshop import Workshop

NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_DATES_KEPT = 200_000


class EarlierCrawl:
    """Whatever it cannot supply, be it absent, cut or damaged, is simply downloaded again."""

    def __init__(self, shop: "Workshop") -> None:
        self._shop, home = shop, shop.store.folder
        self._folder = CrawlFolder(home.path / (home.manifest.previous or ""))
        self._shards: dict[int, ShardReader] = {}
        self._modified: dict[str, float] = {}  # by the sitemaps read in this run
        self._warned = False

    async def fetch(
        self, row: UrlRow, want_body: Callable[[int, str], bool], max_bytes: int | None
    ) -> Response | Failure:
        earlier = self._response(row.url)
        known = earlier.headers if earlier else {}
        conditions = {ask: known[name] for name, ask in _CONDITIONS.items() if _can_be_sent(known.get(name, ""))}
        result: Response | Failure
        # Sitemaps are often stale, so their word is taken only where the server cannot be asked.
        if earlier and not conditions and self._modified.get(row.url, earlier.started) < earlier.started:
            result = Unchanged(**_parts(earlier), confirmation=None)
        else:
            fetcher = self._shop.fetcher
            result = await fetcher.fetch(row.url, want_body=want_body, headers=conditions, max_bytes=max_bytes)
            if earlier and conditions and isinstance(result, Response) and result.status == 304:
                timing = {name: getattr(result, name) for name in ("sent_at", "dns", "connect", "download")}
                result = Unchanged(**_parts(earlier) | timing, confirmation=result)
        if row.purpose & Purpose.LIST and isinstance(result, Response) and result.status == 200:
            self._note_dates(result)
        return result

    def _response(self, url: str) -> Response | None:
        try:
            number = self._folder.layout.shard_of(url)
            if number not in self._shards:
                self._shards[number] = ShardReader(self._folder, number, snapshot=False)
            shard = self._shards[number]
            row = shard.find(url)
            if not (row and row.capture and row.outcome == Outcome.FETCHED):
                return None
            capture = shard.capture(row.capture)
            if capture.kind == "conversion":
                capture = shard.capture(capture.id - 1)  # the response that it was rendered from
            if capture.status != 200 or capture.warc is None or capture.truncated:
                return None
            return stored_response(shard, capture)
        except (GossamerError, OSError, sqlite3.DatabaseError) as error:
            if not self._warned:
                self._shop.log("notice", f"What the earlier crawl cannot supply is downloaded again: {error}")
            self._warned = True
            return None

    def _note_dates(self, response: Response) -> None:
        from gossamer.web.sitemaps import read_sitemap

        listing = read_sitemap(response.body, response.url, response.headers.get("content-type", ""))
        for url, lastmod in listing.pages if listing.kind == "sitemap" else ():
            if lastmod and len(self._modified) < _DATES_KEPT:
                latest = _end_of(lastmod)
                self._modified[url] = max(latest, self._modified.get(url, latest))

    def close(self) -> None:
        for shard in self._shards.values():
            shard.close()


def _parts(response: Response) -> dict[str, Any]:
    return {field.name: getattr(response, field.name) for field in dataclasses.fields(Response)}


def _end_of(lastmod: str) -> float:
    """The last moment that a sitemap's date can mean, in any time zone. A bare month or year reads as its first day."""
    if "T" in lastmod:
        return epoch_of(lastmod) + 60
    days = 366 if lastmod.endswith("-01-01") else 31 if lastmod.endswith("-01") else 1
    return epoch_of(lastmod) + (days + 0.5) * 86_400


def _can_be_sent(value: str) -> bool:
    return bool(value) and value.isascii() and value.isprintable()


def record_unchanged(store: ShardWriter, response: Unchanged, capture: Capture) -> bool:
    """Copy the earlier response under its own date, so that this folder needs no other; then note the 304."""
    earlier, answer = Response(**_parts(response)), response.confirmation
    twin = store.same_body(capture.sha1) if capture.sha1 else None
    capture.wire_size = len(answer.head) if answer else 0
    # Replay tools cannot follow a revisit of a revisit, so the copy of a duplicate stands for itself.
    if answer is None or (twin and twin.payload_sha1 == capture.payload_sha1):
        store.tally.requests -= answer is None
        return record(store, earlier, capture)
    copy = replace(describe(earlier, capture.url_id, capture.spec), wire_size=0)
    duplicate = record(store, earlier, copy)
    both = {"WARC-Target-URI": answer.url, "WARC-Date": warc_date(answer.started)}
    fields = {
        "WARC-Type": "revisit",
        "WARC-Record-ID": new_record_id(),
        **both,
        "WARC-Profile": NOT_MODIFIED,
        "WARC-Payload-Digest": digest_label(capture.payload_sha1 or b""),
        "WARC-Refers-To": decode_record(store.record_bytes(copy)).fields["WARC-Record-ID"],
        "WARC-Refers-To-Target-URI": copy.url,
        "WARC-Refers-To-Date": warc_date(copy.fetched_at),
    }
    request = {"WARC-Type": "request", "WARC-Record-ID": new_record_id(), **both, "Content-Type": HTTP_REQUEST}
    request["WARC-Concurrent-To"] = fields["WARC-Record-ID"]
    member = encode_record(fields)  # with an empty block, replay tools serve the original's head and not the 304
    capture.kind, capture.original, capture.fetched_at = "revisit", copy.id, answer.started
    capture.warc, capture.offset = store.archive.append(member, encode_record(request, answer.request))
    capture.length = len(member)
    store.add_capture(capture)
    store.tally.bytes += capture.wire_size
    return duplicate
