"""The client's side of a cluster crawl: asks Dask for a slice whenever a shard has work, and answers the shards.

Dask places the slices, moves those that wait to idle workers, and reruns those that die.
"""

import asyncio
import time
import traceback
from collections.abc import Coroutine
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import msgspec
from distributed import Client
from msgspec.structs import replace

from gossamer import __version__
from gossamer.cluster.connection import scheduler_lost
from gossamer.cluster.messages import (
    Channel,
    Ending,
    Envelope,
    Reply,
    Slice,
    replies_name,
    reports_name,
    through,
)
from gossamer.cluster.status_sync import StatusSync
from gossamer.cluster.storage.files import StorageError
from gossamer.cluster.task import run_slice
from gossamer.cluster.workers import Workers
from gossamer.crawler.protocol import Orders, Report, Times
from gossamer.crawler.run.coordinator import Coordinator
from gossamer.crawler.run.pipes import WorkerFailure
from gossamer.crawler.run.runners import supervise
from gossamer.errors import GossamerError

_POLL = 0.05
_LOOK_EVERY = 0.25
_STARTS_WITHIN = 0.5  # if a thread is free
_SPEAKS_WITHIN = 2.0
_MOST_DEATHS = 5


@dataclass
class _Shard:
    number: int
    turn: tuple[int, int] | None = None  # of the slice that Dask has been asked for
    waiting_since: float | None = None  # until that slice is heard from
    heard_at: float = 0.0
    epoch: int = 0  # the latest that was heard from
    worker: str | None = None
    published: int = 0
    replies: Channel[Reply] | None = None
    times: Times = field(default_factory=Times)
    earlier_times: Times = field(default_factory=Times)

    @property
    def wants_a_thread(self) -> bool:
        """A slice that has fallen silent may have lost its worker, and Dask's rerun needs a thread too."""
        if self.waiting_since:
            return time.monotonic() > self.waiting_since + _STARTS_WITHIN
        return self.turn is not None and time.monotonic() > self.heard_at + _SPEAKS_WITHIN


class ClusterRunner:
    def __init__(self, client: Client, coordinator: Coordinator, sync: StatusSync, template: Slice) -> None:
        self._client, self._coordinator, self._sync, self._template = client, coordinator, sync, template
        self._address = client.scheduler.address
        self._shards = [_Shard(number) for number in range(coordinator.folder.shards)]
        self._turns = count(1)
        self._cut_off_at: float | None = None  # when the storage first failed a worker, since any shard published
        self._workers = Workers(client, coordinator.notice, template.timing.patience)

    async def run(self) -> None:
        """Until the coordinator stops the crawl and every running slice has ended."""
        try:
            async with asyncio.TaskGroup() as self._tasks:
                services = [self._start(self._sync.keep_up(self._template.timing.outage)), self._start(self._listen())]
                await asyncio.wait([self._start(self._tend(shard)) for shard in self._shards])
                for service in services:
                    service.cancel()
        except* GossamerError as group:
            self._coordinator.stop("error", "failed", str(group.exceptions[0]))
        except* OSError:
            self._coordinator.stop("error", "failed", scheduler_lost(self._address))

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        return self._tasks.create_task(work)

    async def _tend(self, shard: _Shard) -> None:
        await supervise(self._coordinator, [shard.number], partial(self._slices, shard), _MOST_DEATHS, pause=1.0)

    async def _slices(self, shard: _Shard) -> WorkerFailure | None:
        coordinator = self._coordinator
        while not coordinator.stopping:
            try:
                ending = await self._slice(shard)
            except Exception:  # whatever the task raised, or Dask's word that it keeps killing workers
                self._check_scheduler()
                return WorkerFailure(traceback.format_exc(), expected=False)
            if ending.error:
                return WorkerFailure(ending.error, expected=True)
            if ending.cut_off:
                coordinator.forget(shard.number)
                self._cut_off_at = self._cut_off_at or time.monotonic()
                if time.monotonic() > self._cut_off_at + self._template.timing.outage:
                    return WorkerFailure("The worker at {} gave up. {}".format(*ending.cut_off), expected=True)
                self._workers.shun(*ending.cut_off)
                await asyncio.sleep(_LOOK_EVERY)
            elif ending.last is None:
                coordinator.forget(shard.number)
            else:
                self._pass_on(shard, ending.last)
                asleep = replace(ending.last.report, events=[], latest="")
                due = time.monotonic() + asleep.quiet_for
                while not coordinator.stopping and not self._has_work(asleep, coordinator.exchange(asleep), due):
                    await asyncio.sleep(_LOOK_EVERY)
        return None

    async def _slice(self, shard: _Shard) -> Ending:
        shard.turn, shard.waiting_since = (self._template.turn[0], next(self._turns)), time.monotonic()
        work = replace(self._template, shard=shard.number, turn=shard.turn)
        only = await self._workers.usable()
        future = self._client.submit(
            run_slice,
            __version__,
            msgspec.msgpack.encode(work),
            key=f"gossamer-shard-{work.job.run}-{shard.number}-{shard.turn[1]}",
            priority=-shard.turn[1],  # first come, first served
            workers=only or (shard.worker and [shard.worker]),
            allow_other_workers=bool(shard.worker and not only),
        )
        result = asyncio.ensure_future(through(self._client, future.result))
        try:
            while not result.done() and not self._coordinator.stopping:
                await asyncio.wait([result], timeout=_LOOK_EVERY)
                if only and not result.done() and not set(only) & await self._workers.present():
                    return Ending()  # Dask would wait for them for ever
            if shard.waiting_since is None:
                await asyncio.wait([result], timeout=work.timing.patience)
            if not result.done():
                return Ending()
            if result.cancelled():
                raise ConnectionError("Dask cancelled the task.")
            return msgspec.msgpack.decode(result.result(), type=Ending)
        finally:
            result.cancel()
            future.release()
            shard.turn = shard.waiting_since = None
            self._hang_up(shard)

    def _has_work(self, report: Report, orders: Orders, search_due: float) -> bool:
        if orders.spec_json or orders.adopted or not report.idle:
            return True
        if any(last > report.received.get(source, 0) for source, last in orders.mail.items()):
            return True
        limit = self._coordinator.folder.spec(orders.spec).crawl_settings.max_pages
        may_fetch = not orders.paused and not (limit and self._coordinator.pages >= limit)
        return may_fetch and (report.has_queue or (report.expects_more and time.monotonic() >= search_due))

    def _check_scheduler(self) -> None:
        if self._client.status != "running":
            raise GossamerError(scheduler_lost(self._address))

    async def _listen(self) -> None:
        with closing(await Channel.open(self._client, reports_name(self._template.job), Envelope)) as reports:
            while True:
                self._check_scheduler()
                for envelope in await reports.get_all():
                    self._start(self._answer(envelope))
                await asyncio.sleep(_POLL)

    async def _answer(self, envelope: Envelope) -> None:
        shard, epoch = self._shards[envelope.report.shard], envelope.epoch
        if envelope.turn != shard.turn or epoch < shard.epoch:
            return  # a stale copy, which is about to find that out
        if epoch > shard.epoch and shard.waiting_since is None:
            self._coordinator.notice(f"Shard {shard.number} lost its worker, and continues from what it published.")
            self._hang_up(shard)
        shard.waiting_since, shard.heard_at = None, time.monotonic()
        orders = self._pass_on(shard, envelope)
        if orders.spec > self._sync.folder.specs_shared:  # no published row may name a spec that is not published
            try:
                await asyncio.to_thread(self._sync.folder.upload_specs)
            except StorageError:
                return  # unanswered, the slice comes to an end
        orders.clock = time.time()
        replies = shard.replies
        if replies is None:
            name = replies_name(self._template.job, shard.number, epoch)
            replies = await Channel.open(self._client, name, Reply)
            if epoch != shard.epoch:
                replies.close()
                return
            shard.replies = replies
        make_way = any(other.wants_a_thread for other in self._shards)
        with suppress(KeyError):  # the queue has gone with its slice
            await replies.put(Reply(orders, make_way))

    def _pass_on(self, shard: _Shard, envelope: Envelope) -> Orders:
        if envelope.epoch != shard.epoch:
            shard.epoch, shard.worker, shard.earlier_times = envelope.epoch, envelope.worker, shard.times
            self._coordinator.logs.write("info", f"Shard {shard.number}, epoch {shard.epoch}, is on {shard.worker}")
            self._workers.heard_from(shard.worker, envelope.clock)
        elif envelope.published != shard.published:
            self._cut_off_at = None
        report, shard.published = envelope.report, envelope.published
        shard.times = report.times = shard.earlier_times + report.times
        return self._coordinator.exchange(report)

    def _hang_up(self, shard: _Shard) -> None:
        if shard.replies:
            shard.replies.close()
            shard.replies = None
