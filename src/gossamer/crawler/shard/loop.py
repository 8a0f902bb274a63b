"""The loop of one shard. It is the same in the caller's process, in a worker and on a cluster."""

import asyncio
import sqlite3
import time
from functools import partial

from gossamer.crawler.callback import CallbackError, OnPage
from gossamer.crawler.protocol import Job, Link, Orders, Report, Times
from gossamer.crawler.shard.chores import SpecCatchUp
from gossamer.crawler.shard.coordinator_client import REPORT_EVERY, CoordinatorClient
from gossamer.crawler.shard.tasks import ShardTasks
from gossamer.crawler.shard.workshop import Workshop
from gossamer.crawler.visit.visit import Visit
from gossamer.crawler.wakeup import Wakeup
from gossamer.frontier.frontier import Ticket
from gossamer.frontier.ranking import NON_PAGE_PRIORITY
from gossamer.spec.model import CrawlSpec
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder
from gossamer.store.writer import ShardWriter

COMMIT_EVERY = 1.0
COMMIT_MAIL_EVERY = 0.25
GRACE = 3.0  # for requests in flight when the crawl stops
_BUFFERED_BYTES = 48_000_000
_CACHE_KB = 24_000


async def run_shard(job: Job, folder: CrawlFolder, number: int, link: Link, on_page: OnPage | None = None) -> None:
    """Crawl until the coordinator says stop. On any error the uncommitted batch is dropped, as in a kill."""
    with storage_errors(folder.path):
        store = ShardWriter(folder, number, _CACHE_KB // job.shards_per_worker)
        try:
            greeting = Report(shard=number, tally=store.tally, permits_held=store.tally.pages, times=Times())
            orders = await link.exchange(greeting)
            shop = Workshop(job, store, orders.spec, CrawlSpec.from_json(orders.spec_json or ""), on_page)
            try:
                await Shard(shop, link, orders).run()
            except (OSError, sqlite3.OperationalError, CallbackError):
                shop.suspects.done()  # the page being read is not to blame
                raise
            finally:
                shop.close()
                if shop.renderer:
                    await shop.renderer.close()
        finally:
            store.close()


class Shard:
    def __init__(self, shop: Workshop, link: Link, orders: Orders) -> None:
        self._shop, self._hosts = shop, shop.frontier.hosts
        self._wakeup = Wakeup()
        self._crew, self._chores = ShardTasks(self._wakeup.set), SpecCatchUp(shop)
        self._liaison = CoordinatorClient(shop, link, orders, self._crew, self._chores)
        self._permits = self._liaison.permits
        self._committed_at = self._ticked_at = time.monotonic()
        self._held_by = ""  # what kept the last dispatch from starting more

    async def run(self) -> None:
        crew, liaison = self._crew, self._liaison
        crew.start(partial(liaison.keep_reporting, self._wakeup.set), crew.others)
        try:
            await self._wakeup.wait(REPORT_EVERY)  # for the first orders, without whose adoptions the scope is wrong
            crew.raise_failure()
            while not liaison.orders.stop:
                now = time.monotonic()
                self._account_for_time(now)
                self._chores.work(now)
                self._dispatch(now)
                self._commit_if_due(now)
                await self._wakeup.wait(self._time_to_spare(now))
                crew.raise_failure()
            if crew.visits:
                await asyncio.wait(crew.visits, timeout=GRACE)
        finally:
            await crew.disband()
        crew.raise_failure()
        self._shop.commit()
        await liaison.report()

    def _dispatch(self, now: float) -> None:
        if self._liaison.is_halted() or self._chores.catching_up:
            self._held_by = "orders"
            return
        permits, floor, room = self._permits, self._floor(), self._room()
        while room and (ticket := self._shop.frontier.take(now, floor if permits.available else NON_PAGE_PRIORITY)):
            room -= 1
            if ticket.may_be_page:
                permits.take()
            self._crew.start(partial(self._visit, ticket), self._crew.visits)
        best = self._hosts.best(now)
        starved = bool(best and not permits.available and (best.row.waiting or 0.0) >= floor)
        if starved and not permits.starved:
            self._liaison.report_due.set()
        permits.starved = starved
        # A host that is ready but outranked waits for a better one's delay, which may be another shard's.
        resting = bool(not starved and self._shop.settings.delay) if best else self._hosts.next_wake is not None
        self._held_by = "concurrency" if not room else "politeness" if resting else ""

    async def _visit(self, ticket: Ticket) -> None:
        visit = Visit(self._shop, ticket, self._wakeup.set)
        try:
            await visit.run()
        finally:
            self._shop.frontier.release(ticket, visit.sent_at)
            if ticket.may_be_page:
                self._permits.settle(was_page=visit.was_page)

    def _room(self) -> int:
        """Requests that wait for a crowded address get some room of their own, so that they stall no other host."""
        fetcher, limit = self._shop.fetcher, self._shop.job.concurrency
        room = max(0, limit + min(fetcher.waiting, limit) - len(self._crew.visits))
        return room if room and fetcher.buffered < _BUFFERED_BYTES else 0

    def _floor(self) -> float:
        """Under a page budget, a host with only poor links waits."""
        steering = self._shop.steering
        return steering.floor(self._liaison.orders.best) if steering and self._permits.limited else 0.0

    def _time_to_spare(self, now: float) -> float:
        if self._chores.catching_up or self._chores.replaying:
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
        store, hosts, age = self._shop.store, self._hosts, now - self._committed_at
        quiet = not self._crew.visits and not self._chores.catching_up
        if quiet and age > REPORT_EVERY:
            hosts.refill(now)
        ran_dry = quiet and (not hosts.has_work or (self._permits.starved and age > REPORT_EVERY))
        if (ran_dry or age >= (COMMIT_MAIL_EVERY if store.has_mail else COMMIT_EVERY)) and store.has_changes:
            self._shop.commit()
            self._committed_at = now
            hosts.refill(now)
            self._liaison.report_due.set()

    def _account_for_time(self, now: float) -> None:
        shop, passed, self._ticked_at = self._shop, now - self._ticked_at, now
        if self._held_by == "politeness":
            shop.times.politeness += passed
        elif self._held_by == "concurrency":
            shop.times.saturated += passed
        if shop.renderer and shop.renderer.running:
            shop.times.rendering += passed
        if not self._liaison.is_halted() and (self._hosts.has_work or self._chores.catching_up):
            shop.times.active += passed
