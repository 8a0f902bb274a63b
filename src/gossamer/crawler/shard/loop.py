"""The loop of one shard. It is the same in the caller's process, in a worker and on a cluster."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, closing
from functools import partial
from pathlib import Path

from gossamer.crawler.activity import Activity
from gossamer.crawler.callback import CallbackError, OnPage
from gossamer.crawler.fetch_settings import fetch_settings
from gossamer.crawler.process import busy_seconds
from gossamer.crawler.protocol import Job, Link, Report
from gossamer.crawler.shard.catch_up import SpecCatchUp
from gossamer.crawler.shard.coordinator_client import REPORT_EVERY, CoordinatorClient
from gossamer.crawler.shard.network import Network
from gossamer.crawler.shard.state import ShardState
from gossamer.crawler.shard.tasks import ShardTasks
from gossamer.crawler.visit.crash_marker import CrashMarker
from gossamer.crawler.visit.documents import DocumentQueue
from gossamer.crawler.visit.outage import OutageWatch
from gossamer.crawler.visit.visit import Visitor
from gossamer.crawler.visit.walls import WallWatch
from gossamer.crawler.visit.witness import Witness
from gossamer.crawler.wakeup import Wakeup
from gossamer.fetch.client import Fetcher
from gossamer.fetch.transport import OpenTransport
from gossamer.frontier.frontier import Ticket
from gossamer.frontier.ranking import NON_PAGE_PRIORITY
from gossamer.spec.model import CrawlSpec
from gossamer.store.certificates import note_certificate
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder
from gossamer.store.writer import ShardWriter

COMMIT_EVERY = 1.0
COMMIT_MAIL_EVERY = 0.25
GRACE = 3.0  # for requests in flight when the crawl stops
_SLICE = 0.02
_BUFFERED_BYTES = 48_000_000
_CACHE_KB = 24_000


async def run_shard(
    job: Job,
    folder: CrawlFolder,
    number: int,
    link: Link,
    on_page: OnPage | None = None,
    transport: OpenTransport = Fetcher,
    open_marker: Callable[[Path], CrashMarker] = CrashMarker,
) -> None:
    """Crawl until the coordinator says stop. On any error the uncommitted batch is dropped, as in a kill."""
    with storage_errors(folder.path):
        async with AsyncExitStack() as opened:
            store = opened.enter_context(ShardWriter(folder, number, _CACHE_KB // job.shards_per_worker))
            activity = Activity(store.tally)
            greeting = Report(shard=number, tally=store.tally, permits_held=store.tally.pages, times=activity.times)
            orders = await link.exchange(greeting)
            spec = CrawlSpec.from_json(orders.spec_json or "")
            state = ShardState(store, job.run, activity.notice, max(2000, 4 * job.concurrency), orders.clock)
            marker = opened.enter_context(closing(open_marker(folder.shard_path(number) / "reading.mark")))
            settings = fetch_settings(spec, job)
            wire = transport(settings, folder.layout.domain_of)
            wire.on_certificate = partial(note_certificate, store)
            network = Network(wire, settings, store, state.frontier, marker, activity)
            opened.push_async_callback(network.close)
            client = CoordinatorClient(state, activity, link, orders)
            try:
                await Shard(job, state, network, client, marker, activity, on_page).run(spec)
            except (OSError, sqlite3.OperationalError, CallbackError):
                marker.done()  # the page being read is not to blame
                raise


class Shard:
    def __init__(
        self,
        job: Job,
        state: ShardState,
        network: Network,
        client: CoordinatorClient,
        marker: CrashMarker,
        activity: Activity,
        on_page: OnPage | None,
    ) -> None:
        self._job, self._state, self._network, self._client, self._activity = job, state, network, client, activity
        self._frontier, self._hosts, self._permits = state.frontier, state.frontier.hosts, client.permits
        self._wakeup = Wakeup()
        self._tasks, self._catch_up = ShardTasks(self._wakeup.set), SpecCatchUp(state, job, marker)
        outage = OutageWatch(network.transport.reachable, activity.notice)
        witness = Witness(state.store, state.frontier, network.paced.send)
        self._documents = DocumentQueue()
        self._scraper = None
        if job.scrape:
            from gossamer.crawler.scraping.scraper import Scraper

            parts = (state.store, state.frontier, state.reader, state.writer)
            self._scraper = Scraper(job.scrape, on_page, *parts, activity, self._wakeup.set)
        self._visitor = Visitor(
            state.frontier,
            network.send,
            state.reader,
            state.writer,
            outage,
            witness,
            WallWatch(state.store, state.frontier, witness, network.has_login),
            self._documents,
            marker,
            activity,
            on_page,
            self._wakeup.set,
            self._scraper,
        )
        self._committed_at = self._ticked_at = time.monotonic()
        self._held_by = ""  # what kept the last dispatch from starting more
        self._waits_for = "delay"

    async def run(self, spec: CrawlSpec) -> None:
        tasks = self._tasks
        self._use_spec(self._client.orders.spec, spec)
        tasks.start(self._keep_reporting, tasks.others)
        try:
            await self._wakeup.wait(REPORT_EVERY)  # for the first orders, without whose adoptions the scope is wrong
            tasks.raise_failure()
            while not self._client.orders.stop:
                now = time.monotonic()
                self._account_for_time(now)
                self._catch_up.work(now)
                self._dispatch(now)
                if self._has_only_gains_left():
                    self._pass_on_gains(_SLICE)
                self._commit_if_due(now)
                await self._wakeup.wait(self._time_to_spare(now))
                tasks.raise_failure()
            if tasks.visits:
                await asyncio.wait(tasks.visits, timeout=GRACE)
        finally:
            await tasks.cancel()
            self._documents.close()
        tasks.raise_failure()
        self._pass_on_gains(GRACE / 3)
        self._commit()
        await self._report()

    async def _keep_reporting(self) -> None:
        client = self._client
        while not (orders := client.orders).stop:
            self._permits.receive(orders.permits)
            self._state.adopt(orders.adopted)
            if orders.spec != self._state.spec_number:
                self._use_spec(orders.spec, CrawlSpec.from_json(orders.spec_json or ""))
            await client.read_mail()
            self._wakeup.set()
            await client.report_due.wait(REPORT_EVERY)
            await self._report()

    async def _report(self) -> None:
        busy = bool(self._tasks.visits or self._catch_up.behind or self._frontier.url_table.has_gains)
        busy = busy or bool(self._scraper and self._scraper.is_busy)
        await self._client.report(busy=busy, expects_more=bool(self._tasks.services))

    def _use_spec(self, number: int, spec: CrawlSpec) -> None:
        state, part = self._state, self._state.store.folder.manifest.part or (1, 1)
        state.configure(number, spec)
        self._network.configure(fetch_settings(spec, self._job))
        self._permits.limited = spec.crawl_settings.max_pages is not None
        self._tasks.stop_services()
        if spec.api_crawl_spec.keywords and spec.crawl_settings.api_sources and (state.store.number, part[0]) == (0, 1):
            from gossamer.crawler.shard.api_crawler import crawl_apis

            search = partial(crawl_apis, state, self._job, self._network.send, self._activity)
            self._tasks.start(partial(search, self._client.is_halted), self._tasks.services)

    def _dispatch(self, now: float) -> None:
        if self._client.is_halted() or self._catch_up.under_way or (self._scraper and self._scraper.is_broken):
            self._held_by = "orders"
            return
        if scraper := self._scraper:
            for call in scraper.ready():
                self._tasks.start(partial(scraper.run_stored, call), self._tasks.visits)
        permits, floor, room = self._permits, self._floor(), self._room()
        while room and (ticket := self._frontier.take(now, floor if permits.available else NON_PAGE_PRIORITY)):
            room -= 1
            if ticket.may_be_page:
                permits.take()
            self._tasks.start(partial(self._visit, ticket), self._tasks.visits)
        best = self._hosts.best(now)
        starved = bool(best and not permits.available and (best.row.waiting or 0.0) >= floor)
        if starved and not permits.starved:
            self._client.report_due.set()
        permits.starved = starved
        # A host that is ready but outranked waits for a better one's delay, which may be another shard's.
        resting = bool(not starved and self._frontier.settings.delay) if best else self._hosts.next_wake is not None
        self._held_by = "concurrency" if not room else "politeness" if resting else ""
        if resting:
            self._waits_for = self._hosts.reason_to_wait(now)

    async def _visit(self, ticket: Ticket) -> None:
        was_page = False
        try:
            was_page = await self._visitor.visit(ticket)
        finally:
            self._frontier.release(ticket)
            if ticket.may_be_page:
                self._permits.settle(was_page=was_page)

    def _has_only_gains_left(self) -> bool:
        is_dry = not self._tasks.visits and (not self._hosts.has_work or not self._permits.available)
        return is_dry and self._frontier.url_table.has_gains

    def _pass_on_gains(self, seconds: float) -> None:
        urls, deadline = self._frontier.url_table, time.monotonic() + seconds
        while urls.has_gains and time.monotonic() < deadline:
            urls.pass_on_a_gain()

    def _room(self) -> int:
        """Requests that wait for a crowded address get some room of their own, so that they stall no other host."""
        transport, limit = self._network.transport, self._job.concurrency
        room = max(0, limit + min(transport.waiting, limit) - len(self._tasks.visits))
        return room if room and transport.buffered + self._documents.waiting_bytes < _BUFFERED_BYTES else 0

    def _floor(self) -> float:
        """Under a page budget, a host with only poor links waits."""
        focus, orders = self._state.focus, self._client.orders
        return focus.floor(orders.best, orders.bests) if focus and self._permits.limited else 0.0

    def _time_to_spare(self, now: float) -> float:
        if self._catch_up.under_way or self._catch_up.replaying or self._has_only_gains_left():
            return 0.0
        if self._held_by in ("orders", "concurrency"):
            return REPORT_EVERY
        best = self._hosts.best(now)
        if best and (best.row.waiting or 0.0) >= (self._floor() if self._permits.available else NON_PAGE_PRIORITY):
            return 0.0
        wake = self._hosts.next_wake
        return REPORT_EVERY if wake is None else min(REPORT_EVERY, wake - time.monotonic())

    def _commit_if_due(self, now: float) -> None:
        """About once a second, and sooner when other shards or the crawl's end wait for it."""
        store, hosts, age = self._state.store, self._hosts, now - self._committed_at
        quiet = not (self._tasks.visits or self._catch_up.under_way or self._has_only_gains_left())
        if quiet and age > REPORT_EVERY:
            hosts.refill(now)
        ran_dry = quiet and (not hosts.has_work or (self._permits.starved and age > REPORT_EVERY))
        if (ran_dry or age >= (COMMIT_MAIL_EVERY if store.has_mail else COMMIT_EVERY)) and store.has_changes:
            self._commit()
            self._committed_at = now
            hosts.refill(now)
            self._client.report_due.set()

    def _commit(self) -> None:
        times, started, cpu = self._activity.times, time.perf_counter(), busy_seconds()
        self._network.save()
        self._state.commit()
        took = time.perf_counter() - started
        times.storage += took
        times.disk += max(0.0, took - (busy_seconds() - cpu))

    def _account_for_time(self, now: float) -> None:
        times, passed, self._ticked_at = self._activity.times, now - self._ticked_at, now
        if self._held_by == "politeness":
            times.politeness += passed
            times.waits[self._waits_for] = times.waits.get(self._waits_for, 0.0) + passed
        elif self._held_by == "concurrency":
            times.saturated += passed
        if self._network.is_rendering:
            times.rendering += passed
        if self._documents.waiting_bytes:
            times.documents += passed
        if not self._client.is_halted() and (self._hosts.has_work or self._catch_up.under_way):
            times.active += passed
