"""One request, from its ticket to its outcome."""

import asyncio
import time
import traceback
from collections.abc import Callable

from gossamer.crawler.callback import CallbackError, RequestFilter
from gossamer.crawler.shard.workshop import Workshop
from gossamer.crawler.visit.contents import Contents, queue_contents, read_contents, survey
from gossamer.crawler.visit.failures import robots_trouble, trouble_with
from gossamer.crawler.visit.recording import describe, record
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.frontier.frontier import Ticket
from gossamer.frontier.retries import UNREACHABLE, RetryableFailure
from gossamer.reasons import Reason, Why
from gossamer.store.rows import GIVEN_UP, Capture, Found, Outcome, Purpose, UrlRow
from gossamer.web.html import is_html
from gossamer.web.robots import MAX_ROBOTS_BYTES
from gossamer.web.urls import MAX_URL_LENGTH, InvalidUrl, host_of, location_url, origin_of

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_ROBOTS_REDIRECTS = 10
_SITEMAP_BYTES = 52_428_800


class _Unexpected(Exception):
    """A fault of ours at a point where nothing is half written, so that the crawl can go on."""


class Visit:
    def __init__(self, shop: Workshop, ticket: Ticket, wake: Callable[[], None]) -> None:
        self._shop, self._ticket, self._wake = shop, ticket, wake
        self.sent_at: float | None = None
        self.was_page = False

    async def run(self) -> None:
        try:
            await self._request()
        except _Unexpected as error:
            trace = "".join(traceback.format_exception(error.__cause__))
            self._shop.log("critical", f"Unexpected error on {self._ticket.row.url}\n{trace}")
            self._set_aside(Why.UNEXPECTED(f"({type(error.__cause__).__name__}); see critical.log"))

    async def _request(self) -> None:
        shop, row = self._shop, self._ticket.row
        if self._ticket.robots_first:
            return await self._learn_robots()
        if shop.suspects.is_guilty(row.url):
            return self._set_aside(Why.CRASHED())
        if isinstance(shop.on_page, RequestFilter) and (refusal := shop.on_page.refuses(row.url)):
            return self._set_aside(Why.FILTERED(refusal))
        limit = max(_SITEMAP_BYTES, shop.settings.max_bytes) if row.purpose & Purpose.LIST else None
        result, trouble = await self._fetch(row.url, limit)
        if trouble and shop.frontier.failed(self._ticket, trouble, time.monotonic()):
            if isinstance(result, Response):
                record(shop.store, result, describe(result, row.id, shop.spec_number))
        elif isinstance(result, Response):
            self._take_in(await shop.renderer.render(self._ticket, result) if shop.renderer else result, trouble)
        elif trouble:
            shop.url_table.settle(shop.store.url(row.id), trouble.policy.outcome, trouble.reason)
        return None

    def _wants_body(self, status: int, content_type: str) -> bool:
        purpose = self._ticket.row.purpose
        if purpose & Purpose.STORE or self._ticket.robots_first:
            return True
        if self._ticket.row.found & Found.ASSET and content_type.lower().startswith("text/css"):
            return self._shop.settings.check_assets  # a stylesheet names further assets
        return bool(purpose & Purpose.PAGE) and (status >= 300 or is_html(content_type))

    def _sent(self, now: float) -> None:
        if self._shop.frontier.sent(self._ticket, now):
            self._wake()

    async def _fetch(self, url: str, limit: int | None) -> tuple[Response | Failure, RetryableFailure | None]:
        shop = self._shop
        try:
            if shop.earlier and not self._ticket.robots_first:
                result = await shop.earlier.fetch(self._ticket.row, self._wants_body, limit)
            else:
                result = await shop.fetcher.fetch(url, want_body=self._wants_body, max_bytes=limit, on_sent=self._sent)
        except Exception as error:
            raise _Unexpected from error
        self.sent_at = result.sent_at
        shop.times.dns += result.dns
        shop.times.connecting += result.connect
        shop.times.download += result.download
        trouble = trouble_with(result)
        if isinstance(result, Response):
            shop.outage.answered(origin_of(url))
            shop.latest = f"{result.status} {url}"
        elif trouble and trouble.policy is UNREACHABLE:
            no_route = result.kind in (FailureKind.OFFLINE, FailureKind.PROXY)
            local = await shop.outage.was_down(origin_of(url), no_route=no_route)
            trouble = trouble._replace(local=local)
        if trouble:
            shop.log("info", f"{url}: {trouble.reason}")
        else:
            shop.frontier.answered(self._ticket, result.download)
        return result, trouble

    async def _learn_robots(self) -> None:
        """Follows redirects here and now, across hosts too, since nothing of the origin can be fetched meanwhile."""
        shop, ticket = self._shop, self._ticket
        url = f"{origin_of(ticket.row.url)}/robots.txt"
        for _ in range(_ROBOTS_REDIRECTS):
            result, trouble = await self._fetch(url, MAX_ROBOTS_BYTES)
            if isinstance(result, Response):
                record(shop.store, result, describe(result, None, shop.spec_number))
                trouble = trouble or robots_trouble(result)
            if trouble:
                shop.frontier.failed(ticket, trouble, time.monotonic())
                return
            assert isinstance(result, Response)
            try:
                target = _redirect_target(result)
            except InvalidUrl:
                target = None
            if target is None:
                break
            if host_of(target) == ticket.host.row.name:
                await asyncio.sleep(ticket.host.pace.delay)
            url = target
        assert isinstance(result, Response)
        body = result.body if 200 <= result.status < 300 else b""
        shop.frontier.learn_robots(ticket, time.monotonic(), result.status, body)

    def _take_in(self, response: Response, trouble: RetryableFailure | None) -> None:
        """Read first and write after, so that a fault in the reading leaves nothing half done."""
        shop, started = self._shop, time.perf_counter()
        row = shop.store.url(self._ticket.row.id)  # it may have been found again while in flight
        row.purpose = self._ticket.row.purpose
        capture = describe(response, row.id, shop.spec_number)
        shop.suspects.reading(row.url)
        try:
            usable = 200 <= response.status < 300 and not response.undecodable and not response.body_skipped
            contents = read_contents(shop, row, capture, response.headers, response.body) if usable else None
        except CallbackError:
            raise
        except Exception as error:
            shop.suspects.done()
            raise _Unexpected from error
        read = time.perf_counter()
        self._store(row, response, capture, contents, trouble)
        shop.suspects.done()
        shop.times.parsing += read - started
        shop.times.storage += time.perf_counter() - read

    def _store(
        self,
        row: UrlRow,
        response: Response,
        capture: Capture,
        contents: Contents | None,
        trouble: RetryableFailure | None,
    ) -> None:
        shop, host = self._shop, self._ticket.host
        outcome, reason, target = outcome_of(response, trouble)
        capture.redirect_to = target and shop.url_table.rules.clean(target)
        if row.capture:
            host.row.pages -= shop.store.retire_page(row.capture)
        duplicate = record(shop.store, response, capture)
        row.capture, self.was_page = capture.id, capture.page
        host.row.pages += capture.page
        shop.url_table.settle(row, outcome, reason or fault_of(capture))
        if outcome == Outcome.HTTP_ERROR and not trouble and row.found & ~Found.ON_THE_OFF_CHANCE:
            shop.log("info", f"{row.url}: {reason}")
        if outcome == Outcome.HTTP_ERROR and row.found & Found.SEED and shop.settings.reads_listings:
            survey(shop, origin_of(row.url))  # a site without a home page may still have sitemaps
        if capture.redirect_to:
            shop.url_table.follow_redirect(row, capture.redirect_to)
            shop.url_table.revisit(row, capture.redirect_to, set_cookie="set-cookie" in response.headers)
        if contents:
            fresh = queue_contents(shop, row, contents)
            if contents.reading:
                host.traps.observe(row.url, response.body, contents.reading, duplicate, fresh)
        if outcome == Outcome.FETCHED and not capture.page and shop.url_table.needs_refetch(row):
            shop.url_table.requeue(shop.store.url(row.id))

    def _set_aside(self, reason: Reason) -> None:
        row = self._shop.store.url(self._ticket.row.id)
        row.attempts = GIVEN_UP
        self._shop.url_table.settle(row, Outcome.SKIPPED, reason)


def fault_of(capture: Capture) -> Reason | None:
    if not capture.problem:
        return None
    return (Why.NOT_A_LISTING if capture.problem.endswith("or a feed") else Why.FAULTY_BODY)(capture.problem)


def _redirect_target(response: Response) -> str | None:
    if response.status in _REDIRECTS and response.location and response.location.strip():
        return location_url(response.location, response.url)
    return None


def outcome_of(response: Response, trouble: RetryableFailure | None) -> tuple[str, Reason | None, str | None]:
    """The outcome, its reason, and where the response redirects to."""
    status = response.status
    if status < 300:
        if response.undecodable:
            why = Why.BODY_TIMEOUT if response.truncated == "time" else Why.UNDECODABLE
            return Outcome.NETWORK_ERROR, why(response.problem or ""), None
        if response.body_skipped:
            return Outcome.FETCHED, Why.ONLY_CHECKED(), None
        if response.truncated:
            return Outcome.FETCHED, Why.CUT_BODY(response.problem or f"incomplete: {response.truncated}"), None
        return Outcome.FETCHED, Why.FAULTY_BODY(response.problem) if response.problem else None, None
    if status >= 400:
        return Outcome.HTTP_ERROR, trouble.reason if trouble else Why.HTTP_STATUS(status), None
    try:
        target = _redirect_target(response)
    except InvalidUrl:
        if len(response.location or b"") > MAX_URL_LENGTH:
            return Outcome.INVALID, Why.LOCATION_TOO_LONG(status), None
        location = (response.location or b"")[:200].decode("ascii", "backslashreplace")
        return Outcome.INVALID, Why.INVALID_LOCATION(status, location), None
    if target is None:
        return Outcome.HTTP_ERROR, Why.NO_LOCATION(status), None
    return Outcome.REDIRECT, Why.HTTP_STATUS(status), target
