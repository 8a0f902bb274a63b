"""Asks whether an earlier answer still holds, before anything is downloaded. For a recrawl and for a refresh."""

import re
import sqlite3
from collections.abc import Callable, Mapping
from dataclasses import replace

from gossamer.crawler.visit.answers import onward, without_scripts
from gossamer.crawler.visit.earlier import Earlier, Known
from gossamer.crawler.visit.stored import Unchanged, parts_of
from gossamer.errors import GossamerError
from gossamer.fetch.results import Failure, Response
from gossamer.fetch.transport import Request, Send
from gossamer.page.walls import raw_title
from gossamer.store.rows import Purpose
from gossamer.web.messages import PASSING_REDIRECTS
from gossamer.web.parsing import is_html
from gossamer.web.url_listing import latest_meaning

_MEANINGFUL = ("x-robots-tag", "link", "refresh", "content-language")
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_CODING_IN_TAG = re.compile(r'-(?:gzip|br|zstd|deflate)(?="$)')
_DATES_KEPT = 200_000
_TAG = re.compile(rb"""<(?:(?:a|img|iframe)\b[^<>]{0,300}?\b(?:href|src)=["']?([^"'\s<>]*))?[^<>]*>?""")


class Conditional:
    """Wraps a transport. What the archive cannot supply, be it absent, cut or damaged, is downloaded again."""

    def __init__(self, inner: Send, paced: Send, earlier: Earlier, notice: Callable[[str], None]) -> None:
        self._inner, self._paced, self._earlier, self._notice = inner, paced, earlier, notice
        self._modified: dict[str, float] = {}  # by the sitemaps read in this run
        self._warned = False

    async def send(self, request: Request) -> Response | Failure:
        known = self._known(request.url) if request.purpose and request.method == "GET" else None
        result = await (self._revalidate(request, known) if known else self._inner(request))
        if request.purpose & Purpose.LIST and self._earlier.trusts_sitemaps and _is_whole(result):
            assert isinstance(result, Response)
            self._note_dates(result)
        return result

    async def _revalidate(self, request: Request, known: Known) -> Response | Failure:
        earlier = known.response
        if earlier.status != 200:
            return await self._with_second_look(request, await self._inner(request), earlier)
        conditions = conditions_from(earlier.headers) if known.conditions is None else known.conditions
        # Sitemaps are often stale, so their word is taken only where the server cannot be asked.
        if not conditions and self._modified.get(request.url, earlier.started) < earlier.started:
            return Unchanged(**parts_of(earlier), confirmation=None)
        result = await self._inner(replace(request, headers={**(request.headers or {}), **conditions}))
        if conditions and isinstance(result, Response) and result.status == 304:
            if any(result.headers.get(name) not in (None, earlier.headers.get(name)) for name in _MEANINGFUL):
                return await self._paced(replace(request, on_sent=None))
            timing = {name: getattr(result, name) for name in ("sent_at", "dns", "connect", "download")}
            return Unchanged(**parts_of(earlier) | timing, confirmation=result)
        return await self._with_second_look(request, result, earlier)

    async def _with_second_look(
        self, request: Request, result: Response | Failure, earlier: Response
    ) -> Response | Failure:
        """Only a second request can tell an edit from what differs on every visit. It is kept if it differs."""
        if not (isinstance(result, Response) and request.purpose & Purpose.PAGE and _looks_different(result, earlier)):
            return result
        conditions = conditions_from(result.headers) if result.status == 200 else {}
        if not self._earlier.grants_second_look(request.url, has_validators=bool(conditions)):
            return result
        again = await self._paced(replace(request, headers={**(request.headers or {}), **conditions}, on_sent=None))
        if isinstance(again, Failure) or not (again.status == 304 or _is_the_same_page(again, result)):
            return result
        if not _looks_different(again, result):
            self._earlier.note_steady(request.url)
        elif again.status == 200 and not _looks_different(again, earlier):
            return again  # a cache that lags, or one of two banners: if it is an edit, the next visit finds it
        else:
            result.companions = [again]
        return result

    def _known(self, url: str) -> Known | None:
        try:
            return self._earlier.known(url)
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
                latest = latest_meaning(lastmod)
                self._modified[url] = max(latest, self._modified.get(url, latest))

    def close(self) -> None:
        self._earlier.close()


def conditions_from(known: Mapping[str, str]) -> dict[str, str]:
    """The request headers that ask whether a response still holds."""
    conditions = {ask: known[name] for name, ask in _CONDITIONS.items() if _can_be_sent(known.get(name, ""))}
    if known.get("last-modified") == known.get("date"):  # an edit later in that second would have the same date
        conditions.pop("If-Modified-Since", None)
    # Apache adds the coding to the tag that it sends, and then matches only the tag without it.
    if (tag := conditions.get("If-None-Match")) and (plain := _CODING_IN_TAG.sub("", tag)) != tag:
        conditions["If-None-Match"] = f"{tag}, {plain}"
    return conditions


def means_the_same(headers: Mapping[str, str], others: Mapping[str, str]) -> bool:
    """Whether two responses with the same body are the same page."""
    return all(headers.get(name) == others.get(name) for name in ("content-type", *_MEANINGFUL))


def _can_be_sent(value: str) -> bool:
    return bool(value) and value.isascii() and value.isprintable()


def _is_whole(result: Response | Failure) -> bool:
    return isinstance(result, Response) and result.status == 200 and not (result.truncated or result.undecodable)


def _is_the_same_page(again: Response, page: Response) -> bool:
    """An error in the page's place would make all of it seem to be noise."""
    if again.status != page.status or again.truncated:
        return False
    shorter, longer = sorted((len(again.body), len(page.body)))
    return again.status != 200 or (raw_title(again.body) == raw_title(page.body) and shorter >= 0.7 * longer)


def _looks_different(page: Response, other: Response) -> bool:
    """Roughly: in its words, links and pictures. A nonce in a script or an attribute is not worth a request."""
    if page.status in PASSING_REDIRECTS and other.status == page.status:
        return onward(page) != onward(other)
    if not (_is_whole(page) and _is_whole(other)) or page.body == other.body:
        return False
    if not is_html(page.headers.get("content-type", ""), page.body):
        return False
    shown, other_shown = (_TAG.sub(rb" \1 ", without_scripts(each.body)).split() for each in (page, other))
    return shown != other_shown
