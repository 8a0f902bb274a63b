"""A shard's side of the conversation with its coordinator."""

import time
from collections.abc import Callable
from functools import partial

from gossamer.crawler.process import busy_seconds
from gossamer.crawler.protocol import Link, Orders, Report
from gossamer.crawler.shard.chores import SpecCatchUp
from gossamer.crawler.shard.permits import Permits
from gossamer.crawler.shard.tasks import ShardTasks
from gossamer.crawler.shard.workshop import Workshop
from gossamer.crawler.wakeup import Wakeup
from gossamer.frontier.ranking import NON_PAGE_PRIORITY
from gossamer.spec.model import CrawlSpec

REPORT_EVERY = 0.1
_MAIL_SECONDS = 1.0  # at a stretch


class CoordinatorClient:
    def __init__(self, shop: Workshop, link: Link, orders: Orders, crew: ShardTasks, chores: SpecCatchUp) -> None:
        self._shop, self._link, self._crew, self._chores = shop, link, crew, chores
        self.orders = orders
        self.permits = Permits()
        self.report_due = Wakeup()
        self._received = shop.store.get("received", dict[int, int], {})
        self._cpu_at_start = busy_seconds()
        self._take_up_spec()

    def is_halted(self) -> bool:
        return self.orders.paused or time.monotonic() > self.orders.expires

    async def keep_reporting(self, wake: Callable[[], None]) -> None:
        while not self.orders.stop:
            self._obey(self.orders)
            await self._read_mail(self.orders)
            wake()
            await self.report_due.wait(REPORT_EVERY)
            await self.report()

    async def report(self) -> None:
        self.orders = await self._link.exchange(self._standing())

    def _obey(self, orders: Orders) -> None:
        shop = self._shop
        self.permits.receive(orders.permits)
        shop.adopted += orders.adopted
        for url in orders.adopted:
            shop.url_table.rules.scope.adopt(url)
        if orders.spec != shop.spec_number:
            shop.configure(orders.spec, CrawlSpec.from_json(orders.spec_json or ""), shop.adopted)
            self._take_up_spec()

    def _take_up_spec(self) -> None:
        shop, part = self._shop, self._shop.store.folder.manifest.part or (1, 1)
        self.permits.limited = shop.settings.max_pages is not None
        self._crew.stop_services()
        if shop.spec.api_crawl_spec.keywords and shop.settings.api_sources and (shop.store.number, part[0]) == (0, 1):
            from gossamer.crawler.shard.api_crawler import crawl_apis

            self._crew.start(partial(crawl_apis, shop, self.is_halted), self._crew.services)

    async def _read_mail(self, orders: Orders) -> None:
        store, deadline = self._shop.store, time.monotonic() + _MAIL_SECONDS
        for source, last in orders.mail.items():
            while (sequence := self._received.get(source, 0) + 1) <= last and time.monotonic() < deadline:
                for message in await self._link.mail(source, store.number, sequence):
                    self._shop.url_table.receive(message)
                self._received[source] = sequence
                store.put("received", self._received)

    def _standing(self) -> Report:
        shop, store, permits, hosts = self._shop, self._shop.store, self.permits, self._shop.frontier.hosts
        best, wanted = hosts.best_priority(), permits.rebalance(has_queue=hosts.has_work)
        known = set(shop.adopted) if shop.committed_adoptions else ()
        shop.committed_adoptions = [url for url in shop.committed_adoptions if url not in known]
        shop.times.cpu = busy_seconds() - self._cpu_at_start
        events, shop.events = shop.events, []
        return Report(
            shard=store.number,
            spec=shop.spec_number,
            adoptions=len(shop.adopted),
            adopted=shop.committed_adoptions,
            tally=store.tally,
            permits_held=store.tally.pages + permits.in_use + permits.spare,
            permits_wanted=wanted,
            idle=not (self._crew.visits or self._chores.behind or store.has_changes or best >= NON_PAGE_PRIORITY),
            has_queue=hosts.has_work,
            expects_more=bool(self._crew.services),
            harvest=shop.steering.harvest if shop.steering else None,
            sent=dict(store.sent),
            received=dict(self._received),
            best=best if best < NON_PAGE_PRIORITY else hosts.best_priority(below=NON_PAGE_PRIORITY),
            times=shop.times,
            latest=shop.latest,
            events=events,
        )
