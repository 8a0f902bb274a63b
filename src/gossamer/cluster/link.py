"""A shard's link on a cluster. The coordinator hears of mail, adoptions and idleness only once they are published."""

import asyncio
import time
from collections.abc import Awaitable, Callable

import msgspec
from msgspec.structs import replace

from gossamer.cluster.messages import Reply
from gossamer.cluster.publisher import Publisher
from gossamer.cluster.storage.folder import SharedFolder
from gossamer.cluster.storage.segments import read_mail
from gossamer.crawler.protocol import Event, Orders, Report
from gossamer.spec.model import CrawlSpec
from gossamer.store.folder import CrawlFolder, write_atomically
from gossamer.store.rows import Message

_ROUTINE_EVERY = 0.5  # a report with no news that others wait for costs the scheduler as much as any other
_WORTH_A_TURN = 3.0  # seconds until the next search, for which a shard gives its thread to one that waits


class ClusterLink:
    def __init__(
        self,
        shared: SharedFolder,
        folder: CrawlFolder,
        publisher: Publisher,
        ask: Callable[[Report], Awaitable[Reply | None]],
        seconds: float,
    ) -> None:
        """`ask` gives None if the coordinator is gone. The slice lasts `seconds`."""
        self._shared, self._folder, self._publisher, self._ask = shared, folder, publisher, ask
        self._lease = publisher.lease
        self._seconds, self._started = seconds, max(time.monotonic(), self._lease.starts)
        self._requests_before = self._lease.manifest.tally.requests
        self._reply: Reply | None = None
        self._told: object = None
        self._told_at = 0.0
        self._events: list[Event] = []
        self._ending = self._expects_more = False
        self._quiet_for = 0.0
        self._inbox: dict[int, dict[int, bytes]] = {}

    async def exchange(self, report: Report) -> Orders:
        """The first waits until no earlier holder can be fetching. The shard then lets each host rest, as any does."""
        while (early := self._lease.starts - time.monotonic()) > 0:
            if (orders := await self._exchange(report)).stop:
                return orders
            self._told = None
            await asyncio.sleep(min(early, _ROUTINE_EVERY))
        return await self._exchange(report)

    async def _exchange(self, report: Report) -> Orders:
        self._events += report.events
        self._report = report
        if not self._ending:  # the last report comes after the services have been stopped
            self._expects_more, self._quiet_for = report.expects_more, report.quiet_for
        news = self._published(report)
        if report.idle and not news.idle and (not report.has_queue or self._is_starved(report)):
            self._publisher.hurry()
        gist = (news.idle and not news.has_queue, news.sent, news.spec, news.adopted, news.adoptions)
        is_routine = gist == self._told and not news.permits_wanted
        if self._reply and (self._ending or (is_routine and time.monotonic() < self._told_at + _ROUTINE_EVERY)):
            return self._within_lease(replace(self._reply.orders, permits=0, adopted=[]))
        self._told, self._told_at, self._events = gist, time.monotonic(), []
        reply = await self._ask(news)
        if reply is None:
            if self._reply is None:
                raise ConnectionError("The coordinator does not answer.")
            reply = Reply(replace(self._reply.orders, stop=True))
        self._reply, orders = reply, reply.orders
        if orders.spec_json:
            self._use_spec(orders.spec, orders.spec_json)
        has_mail = any(last > report.received.get(source, 0) for source, last in orders.mail.items())
        could_fetch = news.has_queue and not self._is_starved(news)
        is_searching = news.expects_more and news.quiet_for < _WORTH_A_TURN
        has_nothing = news.idle and not (could_fetch or is_searching or has_mail or orders.spec_json)
        # Catching up with a new spec starts afresh in each slice, so it is never cut short twice.
        has_begun = report.idle or report.tally.requests > self._requests_before
        is_over = has_begun and time.monotonic() > self._started + self._seconds
        self._ending = orders.stop or is_over or (reply.make_way and has_nothing)
        return self._within_lease(orders)

    def _is_starved(self, report: Report) -> bool:
        """Whether it was refused the permits that it wants: the page limit may have been reached."""
        return bool(report.permits_wanted and self._reply and not self._reply.orders.permits)

    def _published(self, report: Report) -> Report:
        manifest = self._lease.manifest
        return replace(
            report,
            sent=manifest.sent,
            adopted=[url for url in report.adopted if url in manifest.adopted],
            idle=report.idle and not self._publisher.is_behind,
            expects_more=self._expects_more,
            quiet_for=self._quiet_for,
            events=self._events,
        )

    def _within_lease(self, orders: Orders) -> Orders:
        return replace(orders, stop=self._ending, expires=self._lease.expires)

    def _use_spec(self, number: int, text: str) -> None:
        write_atomically(self._folder.spec_path(number), text.encode(), durable=False)
        # A shard that starts lets each host rest once, so a shorter slice would never get to ask it.
        settings = CrawlSpec.from_json(text).crawl_settings
        longest = max([settings.delay, *(host.delay or 0.0 for host in settings.hosts)])
        self._seconds = max(self._seconds, 4 * longest)

    def last_report(self) -> Report:
        """Call once the shard has stopped and all is published. A shard that is not running holds no permits."""
        report = self._published(self._report)
        return replace(report, permits_held=report.tally.pages, permits_wanted=0)

    async def mail(self, source: int, target: int, sequence: int) -> list[Message]:
        batches = self._inbox.get(source, {})
        if sequence not in batches:
            log = self._shared.logs[source]
            batches = self._inbox[source] = await asyncio.to_thread(read_mail, log, target, sequence)
        return msgspec.msgpack.decode(batches.pop(sequence), type=list[Message])
