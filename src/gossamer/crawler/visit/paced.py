"""Requests that no ticket covers wait for the same pace as those of the queue."""

import asyncio
import time
from collections.abc import Callable
from weakref import WeakValueDictionary

from gossamer.crawler.visit.outcomes import failure_of
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.fetch.transport import Request, Send
from gossamer.frontier.hosts import HostBoard
from gossamer.frontier.retries import LONGEST_RETRY_AFTER
from gossamer.reasons import Why
from gossamer.web.urls import host_of


class Paced:
    """Wraps a transport."""

    def __init__(self, inner: Send, hosts: HostBoard) -> None:
        self._inner, self._hosts = inner, hosts
        self._slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def send(self, request: Request, objection: Callable[[], str | None] = lambda: None) -> Response | Failure:
        """`objection` is asked at the last moment."""
        hosts, name = self._hosts, host_of(request.url)
        async with self._slots.setdefault(name, asyncio.Semaphore(hosts.pace_of(name).parallel)):
            while 0 < (wait := hosts.pace_of(name).next_at - time.monotonic()) <= LONGEST_RETRY_AFTER:
                await asyncio.sleep(wait)
            if refusal := (f"its host asks for a pause of {wait:.0f} s" if wait > 0 else objection()):
                return Failure(FailureKind.REFUSED, Why.FILTERED(refusal))
            delay = hosts.pace_of(name).delay
            hosts.pause(name, time.monotonic() + delay)
            result = await self._inner(request)
            failure = failure_of(result)
            hosts.pause(name, max((result.sent_at or 0.0) + delay, time.monotonic() + (failure.wait if failure else 0)))
        return result
