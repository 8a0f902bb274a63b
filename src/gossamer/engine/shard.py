"""The loop of one shard. It is the same in the caller's process, in a worker and on a cluster."""

import asyncio
import sqlite3
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from gossamer.engine.callback import CallbackError, OnPage
from gossamer.engine.catching_up import catch_up
from gossamer.engine.permits import Permits
from gossamer.engine.process import busy_seconds
from gossamer.engine.protocol import Job, Link, Orders, Report, Times
from gossamer.engine.visit import Visit
from gossamer.engine.wakeup import Wakeup
from gossamer.engine.workshop import Workshop
from gossamer.frontier.frontier import Ticket
from gossamer.frontier.ranking import ERRAND
from gossamer.spec.model import CrawlSpec
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder
from gossamer.store.writer import ShardWriter

COMMIT_EVERY = 1.0
COMMIT_MAIL_EVERY = 0.25
REPORT_EVERY = 0.1
GRACE = 3.0  # for requests in flight when the crawl stops
_CHORE_SLICE = 0.02
_BUFFERED_BYTES = 48_000_000
_CACHE_KB = 24_000


async def run_shard(job: Job, number: int, link: Link, on_page: OnPage | None = None) -> None:
    """Crawl until the coordinator says stop. On any error the uncommitted batch is dropped, as in a kill."""
    folder = CrawlFolder(job.folder)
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
        self._shop, self._link, self._orders = shop, link, orders
        self._hosts = shop.frontier.hosts
        self._permits = Permits()
        self._wakeup, self._report_due = Wakeup(), Wakeup()
        self._visits: set[asyncio.Task[None]] = set()
        self._services: set[asyncio.Task[None]] = set()
        self._reporting: set[asyncio.Task[None]] = set()
        self._failure: BaseException | None = None
        self._chore: Iterator[None] | None = None  # long work on the store, done a slice at a time
        self._adopted: list[str] = []
        self._caught_up_with = (0, 0)  # a spec number, and a count of adoptions
        self._catch_up_after = 0.0
        self._received = shop.store.get("received", dict[int, int], {})
        self._announced: list[str] = list(shop.ledger.adopted)
        self._committed_at = self._ticked_at = time.monotonic()
        self._cpu_at_start = busy_seconds()
        self._state = ""

    async def run(self) -> None:
        self._start(self._keep_reporting, self._reporting)
        try:
            while not self._orders.stop:
                now = time.monotonic()
                self._do_chores(now)
                self._dispatch(now)
                self._commit_if_due(now)
                await self._wakeup.wait(self._next_wake(now))
                self._raise_failure()
            if self._visits:
                await asyncio.wait(self._visits, timeout=GRACE)
        finally:
            await _cancel({*self._reporting, *self._visits, *self._services})
        self._raise_failure()
        self._commit(time.monotonic())
        await self._link.exchange(self._report())

    def _dispatch(self, now: float) -> None:
        shop, permits = self._shop, self._permits
        self._account_for_time(now)
        if self._is_halted() or self._chore:
            return
        floor = self._floor()
        while self._has_room() and (ticket := shop.frontier.take(now, floor if permits.available else ERRAND)):
            if ticket.may_be_page:
                permits.take()
            self._start(partial(self._visit, ticket), self._visits)
        best = self._hosts.best(now)
        starved = bool(best and not permits.available and (best.row.waiting or 0.0) >= floor)
        if starved and not permits.starved:
            self._report_due.set()
        permits.starved = starved
        resting = not best and self._hosts.next_wake is not None
        self._state = "saturated" if not self._has_room() else "politeness" if resting else ""

    async def _visit(self, ticket: Ticket) -> None:
        visit = Visit(self._shop, ticket, self._wakeup.set)
        try:
            await visit.run()
        finally:
            self._shop.frontier.release(ticket, visit.sent_at)
            if ticket.may_be_page:
                self._permits.settle(was_page=visit.was_page)

    def _is_halted(self) -> bool:
        return self._orders.paused or time.monotonic() > self._orders.expires

    def _has_room(self) -> bool:
        """Requests that wait for a crowded address get some room of their own, so that they stall no other host."""
        fetcher, limit = self._shop.fetcher, self._shop.job.concurrency
        return len(self._visits) - min(fetcher.waiting, limit) < limit and fetcher.buffered < _BUFFERED_BYTES

    def _floor(self) -> float:
        """Under a page budget, a host with only poor links waits."""
        steering = self._shop.steering
        return steering.floor(self._orders.best) if steering and self._permits.limited else 0.0

    def _next_wake(self, now: float) -> float:
        if self._chore or self._is_replaying():
            return 0.0
        if self._is_halted() or not self._has_room():
            return REPORT_EVERY
        best = self._hosts.best(now)
        if best and (best.row.waiting or 0.0) >= (self._floor() if self._permits.available else ERRAND):
            return 0.0
        wake = self._hosts.next_wake
        return REPORT_EVERY if wake is None else min(REPORT_EVERY, wake - time.monotonic())

    def _do_chores(self, now: float) -> None:
        wanted = (self._shop.spec_number, len(self._adopted))
        new_spec = wanted[0] != self._caught_up_with[0]
        if new_spec or (wanted != self._caught_up_with and not self._chore and now >= self._catch_up_after):
            self._chore, self._caught_up_with = catch_up(self._shop, wanted[1]), wanted
            self._permits.limited = self._shop.settings.max_pages is not None
            self._catch_up_after = now
            if new_spec:
                self._restart_services()
        if self._chore:
            if not any(time.monotonic() > now + _CHORE_SLICE for _ in self._chore):
                self._chore = None
                self._hosts.refill(now)
            # Many seeds may redirect: judging again for them takes at most a tenth of the time.
            self._catch_up_after += 10 * (time.monotonic() - now)
        elif self._is_replaying() and self._shop.steering:
            self._shop.steering.replay(self._shop.ledger.add_evidence, _CHORE_SLICE)

    def _is_replaying(self) -> bool:
        return bool(self._shop.steering and self._shop.steering.replaying and self._hosts.has_work)

    def _restart_services(self) -> None:
        for service in self._services:
            service.cancel()
        shop, part = self._shop, self._shop.store.folder.manifest.get("part") or [1]
        if shop.spec.api_crawl_spec.keywords and shop.settings.api_sources and (shop.store.number, part[0]) == (0, 1):
            from gossamer.engine.api_crawler import crawl_apis

            self._start(partial(crawl_apis, shop, self._is_halted), self._services)

    def _commit_if_due(self, now: float) -> None:
        store, age = self._shop.store, now - self._committed_at
        if not self._visits and not self._chore and age > REPORT_EVERY:
            self._hosts.refill(now)
        ran_dry = not self._visits and not self._chore and (not self._hosts.has_work or self._permits.starved)
        due = age >= (COMMIT_MAIL_EVERY if store.has_mail else COMMIT_EVERY)
        if (due or (ran_dry and (age > REPORT_EVERY or not self._hosts.has_work))) and store.has_changes:
            self._commit(now)
            self._hosts.refill(now)
            self._report_due.set()

    def _commit(self, now: float) -> None:
        self._shop.store.put("received", self._received)
        self._shop.commit()
        self._announced = list(self._shop.ledger.adopted)
        self._committed_at = now

    def _account_for_time(self, now: float) -> None:
        times, passed = self._shop.times, now - self._ticked_at
        self._ticked_at = now
        times.politeness += passed * (self._state == "politeness")
        times.rendering += passed * bool(self._shop.renderer and self._shop.renderer.running)
        times.saturated += passed * (self._state == "saturated")
        times.active += passed * (not self._is_halted() and (self._hosts.has_work or bool(self._chore)))
        self._state = ""

    async def _keep_reporting(self) -> None:
        while not self._orders.stop:
            await self._obey(self._orders)
            self._wakeup.set()
            await self._report_due.wait(REPORT_EVERY)
            self._orders = await self._link.exchange(self._report())

    async def _obey(self, orders: Orders) -> None:
        shop = self._shop
        self._permits.spare += orders.permits
        self._permits.starved &= not orders.permits
        self._adopted += orders.adopted
        for url in orders.adopted:
            shop.ledger.rules.scope.adopt(url)
        if orders.spec != shop.spec_number:
            shop.configure(orders.spec, CrawlSpec.from_json(orders.spec_json or ""), self._adopted)
        deadline = time.monotonic() + COMMIT_EVERY
        for source, last in orders.mail.items():
            while (sequence := self._received.get(source, 0) + 1) <= last and time.monotonic() < deadline:
                for message in await self._link.mail(source, shop.store.number, sequence):
                    shop.ledger.receive(message)
                self._received[source] = sequence
                shop.store.put("received", self._received)

    def _report(self) -> Report:
        shop, permits = self._shop, self._permits
        has_queue, best = self._hosts.has_work, self._hosts.best_priority()
        wanted = permits.rebalance(has_queue=has_queue)
        behind = self._caught_up_with != (shop.spec_number, len(self._adopted))
        busy = self._visits or self._chore or behind or shop.store.has_changes or best >= ERRAND
        known = set(self._adopted) if self._announced else ()
        self._announced = [url for url in self._announced if url not in known]
        shop.times.cpu = busy_seconds() - self._cpu_at_start
        events, shop.events = shop.events, []
        return Report(
            shard=shop.store.number,
            spec=shop.spec_number,
            adoptions=len(self._adopted),
            adopted=self._announced,
            tally=shop.store.tally,
            permits_held=shop.store.tally.pages + permits.in_use + permits.spare,
            permits_wanted=wanted,
            idle=not busy,
            has_queue=has_queue,
            expects_more=bool(self._services),
            harvest=shop.steering.harvest if shop.steering else None,
            sent=dict(shop.store.sent),
            received=dict(self._received),
            best=best if best < ERRAND else self._hosts.best_priority(below=ERRAND),
            times=shop.times,
            latest=shop.latest,
            events=events,
        )

    def _start(self, work: Callable[[], Awaitable[None]], group: set[asyncio.Task[None]]) -> None:
        async def guarded() -> None:
            try:
                await work()
            except Exception as error:
                # At once, so that nothing more is written after what may be half a page.
                self._failure = error
                for other in (*self._visits, *self._services, *self._reporting):
                    other.cancel()
            finally:
                group.discard(task)
                self._wakeup.set()

        task = asyncio.create_task(guarded())
        group.add(task)

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure


async def _cancel(tasks: set[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
