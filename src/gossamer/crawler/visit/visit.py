"""One ticket's way down the request path: request, transport, reader, effects, apply."""

import asyncio
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from gossamer.crawler.activity import Activity
from gossamer.crawler.callback import CallbackError, OnPage, RequestFilter
from gossamer.crawler.visit.apply import EffectWriter
from gossamer.crawler.visit.crash_marker import CrashMarker
from gossamer.crawler.visit.documents import DocumentQueue, document_in
from gossamer.crawler.visit.outage import OutageWatch
from gossamer.crawler.visit.outcomes import failure_of, outcome_of
from gossamer.crawler.visit.readers import Effects, ResponseReader, wants_body
from gossamer.crawler.visit.recording import describe
from gossamer.crawler.visit.side_requests import fetch_robots, take_turn
from gossamer.crawler.visit.walls import WallWatch
from gossamer.crawler.visit.witness import Witness
from gossamer.errors import GossamerError
from gossamer.fetch.results import Failure, FailureKind, Rendering, Response
from gossamer.fetch.transport import Request, Send
from gossamer.frontier.frontier import Frontier, Ticket
from gossamer.frontier.retries import UNREACHABLE, WALLED, RetryableFailure
from gossamer.reasons import Reason, Why
from gossamer.store.rows import GIVEN_UP, Found, Outcome, Purpose
from gossamer.web.url_listing import MAX_SITEMAP_BYTES
from gossamer.web.urls import host_of, origin_of


class Scraper(Protocol):
    """In a scraper's run, it takes the reader's place."""

    def request_for(self, ticket: Ticket, plain: Request) -> Request: ...

    async def take_in(self, ticket: Ticket, response: Response, failure: RetryableFailure | None) -> bool: ...

    async def catch_up(self, ticket: Ticket) -> None:
        """Wait until the host's earlier answers are stored, so that a wall can take them back."""


class _Unexpected(Exception):
    """A fault of ours at a point where nothing is half written, so that the crawl can go on."""


@dataclass(frozen=True)
class Visitor:
    frontier: Frontier
    send: Send
    reader: ResponseReader
    writer: EffectWriter
    outage: OutageWatch
    witness: Witness
    walls: WallWatch
    documents: DocumentQueue
    marker: CrashMarker
    activity: Activity
    on_page: OnPage | None
    wake: Callable[[], None]  # when a host may be asked again
    scraper: Scraper | None = None

    async def visit(self, ticket: Ticket) -> bool:
        """Says whether a page came of it."""
        url = ticket.row.url
        try:
            if ticket.robots_first:
                await self._learn_robots(ticket)
            elif self.marker.is_guilty(url):
                self._give_up(ticket, Why.CRASHED())
            elif isinstance(self.on_page, RequestFilter) and (refusal := self.on_page.refuses(url)):
                self._give_up(ticket, Why.FILTERED(refusal))
            else:
                return await self._visit(ticket)
        except _Unexpected as error:
            trace = "".join(traceback.format_exception(error.__cause__))
            self.activity.log("critical", f"Unexpected error on {url}\n{trace}")
            self._give_up(ticket, Why.UNEXPECTED(f"({type(error.__cause__).__name__}); see critical.log"))
        return False

    async def _visit(self, ticket: Ticket) -> bool:
        request = self._request(ticket)
        if self.scraper:
            request = self.scraper.request_for(ticket, request)
        result, failure = await self._ask(ticket, request)
        if isinstance(result, Response) and request.url != ticket.row.url:
            result.key = ticket.row.url
        answer, wall = _exchange_of(result), None
        if ticket.is_revisit and isinstance(result, Response) and self.writer.confirm_if_same(ticket.row, result):
            self.frontier.answered(ticket, answer.download)
            return False
        if isinstance(answer, Response):
            wall, keeps_out = await self.walls.judge(ticket, answer)
            if wall and keeps_out:
                self.activity.log("info", f"{request.url}: {Why.WALL(wall.value)}")
                if self.scraper:
                    await self.scraper.catch_up(ticket)
                self.walls.keep_out(ticket, answer, wall)
                return False
        if not failure:
            self.frontier.answered(ticket, answer.download)
        elif failure.policy.may_be_outage and self.frontier.doubts_host(ticket):
            await self.witness.find_out_if_down(ticket)
        if failure and self.frontier.failed(ticket, failure, time.monotonic()):
            if isinstance(result, Response) and not ticket.is_revisit:
                self.writer.archive(result, ticket.row.id)
        elif isinstance(result, Response):
            return self._for_members(ticket, result) if wall else await self._take_in(ticket, request, result, failure)
        elif failure:
            self.frontier.settle(self.frontier.row_of(ticket), failure.policy.outcome, failure.reason)
        return False

    def _request(self, ticket: Ticket) -> Request:
        row, settings = ticket.row, self.frontier.settings
        return Request(
            row.url,
            handler=self.on_page,
            purpose=row.purpose,
            last_try=row.attempts >= settings.retries,
            max_bytes=max(MAX_SITEMAP_BYTES, settings.max_bytes) if row.purpose & Purpose.LIST else None,
            want_body=partial(wants_body, row, settings),
        )

    def _sent(self, ticket: Ticket, now: float) -> None:
        if self.frontier.sent(ticket, now):
            self.wake()

    async def _ask(self, ticket: Ticket, request: Request) -> tuple[Response | Failure, RetryableFailure | None]:
        request.on_sent = partial(self._sent, ticket)
        request.wait_turn = partial(take_turn, self.frontier.hosts, ticket.host.row.name)
        try:
            result = await self.send(request)
        except GossamerError:  # such as a browser that cannot start, which no other URL would get past
            raise
        except Exception as error:
            raise _Unexpected from error
        exchange = _exchange_of(result)
        url, times, ticket.sent_at = request.url, self.activity.times, exchange.sent_at
        times.dns += exchange.dns
        times.connecting += exchange.connect
        times.download += exchange.download
        failure = failure_of(exchange)
        if isinstance(exchange, Response):
            self.outage.answered(origin_of(url))
            self.activity.answered(exchange.status, url, self.frontier.settings)
        elif failure and failure.policy is UNREACHABLE:
            no_route = exchange.kind in (FailureKind.OFFLINE, FailureKind.PROXY)
            failure = failure._replace(local=await self.outage.was_down(origin_of(url), no_route=no_route))
        if failure:
            self.activity.log("info", f"{url}: {failure.reason}")
        return result, failure

    async def _learn_robots(self, ticket: Ticket) -> None:
        """Nothing of the origin can be fetched meanwhile, so redirects are followed here, across hosts too."""
        failure = None

        async def send(request: Request) -> Response | Failure:
            nonlocal failure
            if ticket.sent_at and host_of(request.url) == ticket.host.row.name:
                await asyncio.sleep(ticket.host.pace.delay)
            result, failure = await self._ask(ticket, request)
            if isinstance(result, Response) and (wall := self.walls.before_robots(result)):
                failure = RetryableFailure(WALLED, Why.WALL(wall.value))
                return Failure(FailureKind.REFUSED, failure.reason)
            if isinstance(result, Response):
                self.writer.archive(result)
            if not failure:
                self.frontier.answered(ticket, result.download)
            return result

        file = await fetch_robots(send, origin_of(ticket.row.url))
        if isinstance(file, RetryableFailure):
            self.frontier.failed(ticket, failure or file, time.monotonic())  # ours knows whether the fault is local
        else:
            self.frontier.learn_robots(ticket, time.monotonic(), file.status, file.body)

    async def _take_in(
        self, ticket: Ticket, request: Request, response: Response, failure: RetryableFailure | None
    ) -> bool:
        if self.scraper:
            return await self.scraper.take_in(ticket, response, failure)
        source = document_in(response, request.purpose, self.frontier.settings)
        document = await self.documents.convert(source) if source else None
        started, row = time.perf_counter(), self.frontier.row_of(ticket)
        row.purpose = request.purpose
        self.marker.reading(row.url)
        try:
            effects = self.reader.read(row, response, failure, request.handler, document)
        except CallbackError:
            raise
        except Exception as error:
            self.marker.done()
            raise _Unexpected from error
        read = time.perf_counter()
        self.writer.apply(row, effects)
        self.marker.done()
        if effects.outcome == Outcome.HTTP_ERROR and not failure and row.found & ~Found.ON_THE_OFF_CHANCE:
            self.activity.log("info", f"{row.url}: {effects.reason}")
        self.activity.times.parsing += read - started
        self.activity.times.storage += time.perf_counter() - read
        return effects.capture.page

    def _for_members(self, ticket: Ticket, response: Response) -> bool:
        """A redirect to the login is kept as one, and a login form in a page's place is no page."""
        row = self.frontier.row_of(ticket)
        outcome, _, target = outcome_of(response, None)
        outcome = Outcome.BLOCKED if outcome == Outcome.FETCHED else outcome
        capture = describe(response, row.id, self.frontier.url_table.spec)
        self.writer.apply(row, Effects(response, capture, outcome, Why.NEEDS_LOGIN(), target))
        return False

    def _give_up(self, ticket: Ticket, reason: Reason) -> None:
        row = self.frontier.row_of(ticket)
        row.attempts = GIVEN_UP
        self.frontier.settle(row, Outcome.SKIPPED, reason)


def _exchange_of(result: Response | Failure) -> Response | Failure:
    """What the server itself gave."""
    return result.original if isinstance(result, Rendering) else result
