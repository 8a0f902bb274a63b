"""Reads a fetch's result as one of the frontier's kinds of trouble."""

import time

from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.frontier import retries
from gossamer.frontier.retries import RetryableFailure
from gossamer.reasons import Why
from gossamer.web.messages import retry_after

_BY_FAILURE = {
    FailureKind.REFUSED: retries.REFUSED,
    FailureKind.DNS: retries.UNREACHABLE,
    FailureKind.CONNECT: retries.UNREACHABLE,
    FailureKind.PROXY: retries.UNREACHABLE,
    FailureKind.OFFLINE: retries.UNREACHABLE,
    FailureKind.TLS: retries.UNTRUSTED,
    FailureKind.TIMEOUT: retries.BROKEN_OFF,
    FailureKind.DISCONNECT: retries.BROKEN_OFF,
    FailureKind.PROTOCOL: retries.GARBLED,
}


def trouble_with(result: Response | Failure) -> RetryableFailure | None:
    if isinstance(result, Failure):
        return RetryableFailure(_BY_FAILURE[result.kind], result.reason)
    if result.status >= 400:
        asked = result.headers.get("retry-after")
        return retries.status_trouble(result.status, retry_after(asked, time.time()) if asked else None)
    if result.truncated == "disconnect" and result.status < 300 and not result.body_skipped:
        return RetryableFailure(
            retries.BROKEN_OFF, Why.CUT_BODY(result.problem or "the connection closed before the body's end")
        )
    return None


def robots_trouble(response: Response) -> RetryableFailure | None:
    """What is no trouble for a page can be for robots.txt: without its rules, nothing may be fetched."""
    if response.status >= 500:
        return RetryableFailure(retries.SERVER_ERROR, Why.HTTP_STATUS(response.status))
    if response.status < 300 and (response.undecodable or response.truncated == "time"):
        return RetryableFailure(retries.SERVER_ERROR, Why.CUT_BODY(response.problem or "it did not arrive in time"))
    return None
