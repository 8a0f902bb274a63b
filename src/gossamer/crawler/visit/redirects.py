"""Requests outside the link graph, whose redirects are followed on the spot: robots.txt above all."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from gossamer.crawler.visit.outcomes import failure_of, redirect_target
from gossamer.fetch.results import Failure, Response
from gossamer.fetch.transport import Request, Send
from gossamer.frontier import retries
from gossamer.frontier.retries import RetryableFailure
from gossamer.reasons import Why
from gossamer.web.robots import MAX_ROBOTS_BYTES
from gossamer.web.urls import InvalidUrl

_ROBOTS_REDIRECTS = 9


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
