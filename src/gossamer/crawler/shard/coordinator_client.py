"""A shard's side of the conversation with its coordinator."""

import time

from gossamer.crawler.activity import Activity
from gossamer.crawler.causes import holds_on
from gossamer.crawler.permits import Permits
from gossamer.crawler.process import busy_seconds
from gossamer.crawler.protocol import Link, Orders, Report
from gossamer.crawler.shard.state import ShardState
from gossamer.crawler.wakeup import Wakeup
from gossamer.frontier.ranking import NON_PAGE_PRIORITY

REPORT_EVERY = 0.1
_MAIL_SECONDS = 1.0  # at a stretch


class CoordinatorClient:
    def __init__(self, state: ShardState, activity: Activity, link: Link, orders: Orders) -> None:
        self._state, self._activity, self._link = state, activity, link
        self.orders = orders
        self.permits = Permits()
        self.report_due = Wakeup()
        self._received = state.store.mail_cursors("received")
        self._cpu_at_start = busy_seconds()

    def is_halted(self) -> bool:
        return self.orders.paused or time.monotonic() > self.orders.expires

    async def read_mail(self) -> None:
        store, deadline = self._state.store, time.monotonic() + _MAIL_SECONDS
        for source, last in self.orders.mail.items():
            while (sequence := self._received.get(source, 0) + 1) <= last and time.monotonic() < deadline:
                for message in await self._link.mail(source, store.number, sequence):
                    self._state.frontier.receive(message)
                self._received[source] = sequence
                store.put("received", self._received)

    async def report(self, *, busy: bool, expects_more: bool) -> None:
        state, store, hosts = self._state, self._state.store, self._state.frontier.hosts
        permits, activity, best = self.permits, self._activity, hosts.best_priority()
        wanted = permits.rebalance(has_queue=hosts.has_work)
        known = set(state.adopted) if state.committed_adoptions else ()
        state.committed_adoptions = [url for url in state.committed_adoptions if url not in known]
        activity.times.cpu = busy_seconds() - self._cpu_at_start
        report = Report(
            shard=store.number,
            spec=state.spec_number,
            adoptions=len(state.adopted),
            adopted=state.committed_adoptions,
            tally=store.tally,
            permits_held=store.tally.pages + permits.in_use + permits.spare,
            permits_wanted=wanted,
            idle=not (busy or store.has_changes or best >= NON_PAGE_PRIORITY),
            has_queue=hosts.has_work,
            expects_more=expects_more,
            quiet_for=activity.quiet_for,
            harvest=state.focus.harvest.whole if state.focus else None,
            harvests=state.focus.harvest.each if state.focus else {},
            sent=dict(store.sent),
            received=dict(self._received),
            best=best if best < NON_PAGE_PRIORITY else hosts.best_priority(below=NON_PAGE_PRIORITY),
            bests=state.focus.bests if state.focus and best else [],
            holds=holds_on(hosts),
            times=activity.times,
            latest=activity.latest,
            events=activity.take_events(),
        )
        self.orders = await self._link.exchange(report)
