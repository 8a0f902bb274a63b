"""A recrawl is an ordinary crawl that asks an earlier crawl's archive before it downloads anything."""

import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import replace

from gossamer.crawler.visit.stored import Unchanged, epoch_of, parts_of, stored_response
from gossamer.errors import GossamerError
from gossamer.fetch.results import Failure, Response
from gossamer.fetch.transport import Request, Send
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.rows import Outcome, Purpose

_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_DATES_KEPT = 200_000


class Conditional:
    """Wraps a transport. What the earlier crawl cannot supply, be it absent, cut or damaged, is downloaded again."""

    def __init__(self, inner: Send, earlier: CrawlFolder, notice: Callable[[str], None]) -> None:
        self._inner, self._folder, self._notice = inner, earlier, notice
        self._shards: dict[int, ShardReader] = {}
        self._modified: dict[str, float] = {}  # by the sitemaps read in this run
        self._warned = False

    async def send(self, request: Request) -> Response | Failure:
        earlier = self._response(request.url) if request.purpose and request.method == "GET" else None
        result = await (self._revalidate(request, earlier) if earlier else self._inner(request))
        if request.purpose & Purpose.LIST and isinstance(result, Response) and result.status == 200:
            self._note_dates(result)
        return result

    async def _revalidate(self, request: Request, earlier: Response) -> Response | Failure:
        conditions = conditions_from(earlier.headers)
        # Sitemaps are often stale, so their word is taken only where the server cannot be asked.
        if not conditions and self._modified.get(request.url, earlier.started) < earlier.started:
            return Unchanged(**parts_of(earlier), confirmation=None)
        result = await self._inner(replace(request, headers={**(request.headers or {}), **conditions}))
        if conditions and isinstance(result, Response) and result.status == 304:
            timing = {name: getattr(result, name) for name in ("sent_at", "dns", "connect", "download")}
            return Unchanged(**parts_of(earlier) | timing, confirmation=result)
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
                capture = shard.rendered_from(capture)
            if capture.status != 200 or capture.warc is None or capture.truncated:
                return None
            return stored_response(shard, capture)
        except (GossamerError, OSError, sqlite3.DatabaseError) as error:
            if not self._warned:
                self._notice(f"What the earlier crawl cannot supply is downloaded again: {error}")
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


def conditions_from(known: Mapping[str, str]) -> dict[str, str]:
    """The request headers that ask whether a response still holds."""
    return {ask: known[name] for name, ask in _CONDITIONS.items() if _can_be_sent(known.get(name, ""))}


def _end_of(lastmod: str) -> float:
    """The last moment that a sitemap's date can mean, in any time zone. A bare month or year reads as its first day."""
    if "T" in lastmod:
        return epoch_of(lastmod) + 60
    days = 366 if lastmod.endswith("-01-01") else 31 if lastmod.endswith("-01") else 1
    return epoch_of(lastmod) + (days + 0.5) * 86_400


def _can_be_sent(value: str) -> bool:
    return bool(value) and value.isascii() and value.isprintable()
