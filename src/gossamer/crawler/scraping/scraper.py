"""Gives each answer to the handlers that asked for it, and commits what they yield together with it."""

import asyncio
import pickle
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gossamer.crawler.activity import Activity
from gossamer.crawler.protocol import ScrapeJob
from gossamer.crawler.scraping.breaker import HandlerBreaker
from gossamer.crawler.scraping.calling import Caller, Fault, Output
from gossamer.crawler.scraping.handlers import Handlers, plain_name
from gossamer.crawler.scraping.pages import describe_page, page_from
from gossamer.crawler.visit.apply import EffectWriter
from gossamer.crawler.visit.readers import ResponseReader
from gossamer.crawler.visit.stored import stored_response
from gossamer.errors import GossamerError
from gossamer.fetch.results import Response
from gossamer.fetch.transport import Request
from gossamer.frontier.frontier import Frontier, Ticket
from gossamer.frontier.retries import RetryableFailure
from gossamer.page.page import Page
from gossamer.reasons import Why
from gossamer.store.calls import DONE, FAILED, CallRow
from gossamer.store.reader import MAX_REDIRECTS
from gossamer.store.rows import Outcome, Purpose, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.keys import parse_key, redirected_key

_AT_ONCE = 32  # calls on stored answers
Results = list[tuple[CallRow, Output | Fault]]


class Scraper:
    def __init__(
        self,
        job: ScrapeJob,
        given: object,
        store: ShardWriter,
        frontier: Frontier,
        reader: ResponseReader,
        writer: EffectWriter,
        activity: Activity,
        wake: Callable[[], None],
    ) -> None:
        """In the caller's own process the handlers are `given` as they are. Any other gets a copy with its job."""
        self._handlers = given if isinstance(given, Handlers) else pickle.loads(job.handlers)
        self._store, self._frontier, self._reader, self._writer = store, frontier, reader, writer
        self._queue, self._activity = frontier.scrape(job.generation, job.code, offline=job.offline), activity
        self._calls, self._caller, self._breaker = self._queue.table, Caller(self._handlers), HandlerBreaker()
        self._running: set[int] = set()
        self._wake = wake
        self.is_broken = False  # then nothing more starts, though the order to stop has yet to come
        self._awaited: dict[asyncio.Task[Any], str] = {}  # visits whose async handlers are at work, and their hosts

    def request_for(self, ticket: Ticket, plain: Request) -> Request:
        """The first call says how it is asked for. A browser could not ask again for anything but a plain URL."""
        call, (method, url) = ticket.calls[0].call, parse_key(plain.url)
        if url == plain.url:
            return replace(plain, headers=call.headers) if call.headers else plain
        body, headers = call.body, call.headers
        return replace(
            plain, url=url, method=method, body=body, headers=headers, archives_body=True, purpose=Purpose.STORE
        )

    async def take_in(self, ticket: Ticket, response: Response, failure: RetryableFailure | None) -> bool:
        """Says whether a page came of it."""

        def free_host() -> None:
            self._frontier.free_host(ticket)
            self._wake()
            if (visit := asyncio.current_task()) and visit not in self._awaited:
                self._awaited[visit] = ticket.host.row.name
                visit.add_done_callback(self._awaited.pop)

        started, times = time.perf_counter(), self._activity.times
        effects, results = self._reader.read_head(ticket.row, response, failure), Results()
        if effects.outcome == Outcome.FETCHED:
            page = page_from(ticket.row, response, effects.capture)
            results = [(each, await self._caller.call(each.call, page, free_host)) for each in ticket.calls]
            is_barren = not any(isinstance(each, Output) and (each.items or each.requests) for _, each in results)
            describe_page(page, response, effects.capture, self._store.tally if is_barren else None)
        elif effects.redirect_to:
            effects.redirect_to = redirected_key(ticket.row.url, effects.redirect_to, response.status)
        read, row = time.perf_counter(), self._frontier.row_of(ticket)
        self._writer.apply(row, effects)
        for each in ticket.calls if effects.redirect_to else ():
            self._forward(row, each)
        if effects.redirect_to and self._loops(row):
            self._frontier.url_table.settle(self._store.url(row.id), row.outcome, Why.REDIRECT_LOOP())
        self._apply(row, results)
        if row.outcome in (Outcome.FETCHED, Outcome.REDIRECT):
            self._queue.answered(row.id)
        times.parsing += read - started  # with the handlers
        times.storage += time.perf_counter() - read
        return effects.capture.page

    async def catch_up(self, ticket: Ticket) -> None:
        if earlier := [visit for visit, host in self._awaited.items() if host == ticket.host.row.name]:
            await asyncio.wait(earlier)

    def ready(self) -> list[CallRow]:
        """Calls whose answer is in the archive. Each must go to `run_stored`."""
        if not self._queue.may_have_ready or len(self._running) > _AT_ONCE // 2:
            return []
        ready = self._calls.ready(_AT_ONCE)
        self._queue.may_have_ready = bool(ready)
        ready = [each for each in ready if each.id not in self._running]
        self._running.update(each.id for each in ready)
        return ready

    @property
    def is_busy(self) -> bool:
        return self._queue.may_have_ready

    async def run_stored(self, each: CallRow) -> None:
        try:
            row = self._store.url(each.url)
            if row.outcome == Outcome.REDIRECT:
                self._forward(row, each)
            elif (page := self._stored_page(row)) is None:
                self._calls.take_back(row.id)
            else:
                result = await self._caller.call(each.call, page, lambda: None)
                if (now := self._store.url(row.id)).capture == row.capture:
                    self._apply(now, [(each, result)])
        finally:
            self._running.remove(each.id)

    def _stored_page(self, row: UrlRow) -> Page | None:
        """None if the URL is to be fetched again."""
        if row.outcome != Outcome.FETCHED or not row.capture:
            return None
        try:
            response = stored_response(self._store, capture := self._store.capture(row.capture))
        except GossamerError:
            self._frontier.url_table.drop_capture(row)
            self._frontier.url_table.requeue(row, Why.LOST_RECORD())
            return None
        if row.reason and row.reason.kind is Why.HANDLER_FAILED and not self._calls.has_failed(row.id):
            self._frontier.url_table.settle(row, row.outcome, self._reader.read_head(row, response).reason)
        return page_from(row, response, capture)

    def _forward(self, row: UrlRow, each: CallRow) -> None:
        if row.capture and (target := self._store.capture(row.capture).redirect_to):
            self._queue.forward(row, target, each.call)
        self._calls.finish(each.id, DONE, [])

    def _loops(self, start: UrlRow) -> bool:
        """Whether its redirect has closed a circle, in which the calls end with no answer."""
        row: UrlRow | None = start
        for _ in range(MAX_REDIRECTS):
            target = self._store.capture(row.capture).redirect_to if row and row.capture else None
            if not (target and (row := self._store.find(target)) and row.outcome == Outcome.REDIRECT):
                return False
            if row.id == start.id:
                return True
        return False

    def _apply(self, row: UrlRow, results: Results) -> None:
        links: list[int] = []
        for each, result in results:
            if isinstance(result, Fault):
                self._fail(row, each, result)
                continue
            self._breaker.succeeded(each.call.handler)
            self._calls.finish(each.id, DONE, result.items)
            links += self._queue.request(row, result.requests) if result.requests else ()
            for link in result.invalid:
                self._frontier.url_table.discover_invalid(link, row)
        if links:
            self._store.set_links(row.id, list(dict.fromkeys([*self._store.links(row.id), *links])))

    def _fail(self, row: UrlRow, each: CallRow, fault: Fault) -> None:
        self._calls.finish(each.id, FAILED, [])
        row = self._store.url(row.id)
        self._frontier.url_table.settle(row, row.outcome, Why.HANDLER_FAILED(fault.summary))
        name = plain_name(self._handlers.by_name.get(each.call.handler, each.call.handler))
        self._activity.log("handler", f"The handler {name} failed on {row.url}: {fault.summary}\n{fault.traceback}")
        # A page that is known to fail must not stop every later run.
        if not each.failed_before and (count := self._breaker.trips_after(each.call.handler)):
            self.is_broken = True
            self._activity.log("broken", f"The handler {name} failed on {count} pages in a row: {fault.summary}")
