"""Requests that no ticket covers: robots.txt, API calls, and what a page loads."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from gossamer.crawler.visit.outcomes import failure_of, redirect_target
from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.fetch.transport import Request, Send
from gossamer.frontier import retries
from gossamer.frontier.hosts import HostBoard
from gossamer.frontier.retries import LONGEST_RETRY_AFTER, RetryableFailure
from gossamer.reasons import Why
from gossamer.web.robots import MAX_ROBOTS_BYTES
from gossamer.web.urls import InvalidUrl, host_of

_ROBOTS_REDIRECTS = 9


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
            request.wait_turn = partial(take_turn, hosts, name)
            result = await self._inner(request)
            failure = failure_of(result)
            hosts.pace_of(name).asked_to_wait(time.monotonic() + (failure.wait if failure else 0))
            hosts.pause(name, (result.sent_at or 0.0) + delay)
        return result


async def take_turn(hosts: HostBoard, name: str) -> None:
    """Book the host's next turn for a request that must be sent again, and wait for it."""
    pace, now = hosts.pace_of(name), time.monotonic()
    turn = max(now, pace.next_at)
    hosts.pause(name, turn + pace.delay)
    await asyncio.sleep(turn - now)


class RobotsFile(NamedTuple):
    status: int
    body: bytes  # empty unless it is to be obeyed
    fetched_at: float


async def follow(ask: Callable[[str], Awaitable[Response | Failure]], url: str, most: int) -> Response | Failure:
    """The last result. It is still a redirect if there were more than `most`, or if its target is invalid."""
    result = await ask(url)
    for _ in range(most):
        try:
            target = redirect_target(result) if isinstance(result, Response) else None
        except InvalidUrl:
            break
        if target is None:
            break
        result = await ask(target)
    return result


async def fetch_robots(send: Send, origin: str) -> RobotsFile | RetryableFailure:
    """What is no failure for a page can be one here: without the rules, nothing may be fetched."""
    result = await follow(
        lambda url: send(Request(url, max_bytes=MAX_ROBOTS_BYTES)), f"{origin}/robots.txt", _ROBOTS_REDIRECTS
    )
    if failure := failure_of(result):
        return failure
    assert isinstance(result, Response)
    if result.status >= 500:
        return RetryableFailure(retries.SERVER_ERROR, Why.HTTP_STATUS(result.status))
    if not 200 <= result.status < 300:
        return RobotsFile(result.status, b"", result.started)
    if result.undecodable or result.truncated == "time":
        return RetryableFailure(retries.SERVER_ERROR, Why.CUT_BODY(result.problem or "it did not arrive in time"))
    return RobotsFile(result.status, result.body[:MAX_ROBOTS_BYTES], result.started)
