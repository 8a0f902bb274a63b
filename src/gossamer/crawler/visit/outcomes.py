"""What a request's result means: a failure for the frontier to weigh, or the URL's outcome."""

import time

from gossamer.fetch.results import Failure, FailureKind, Response
from gossamer.frontier import retries
from gossamer.frontier.retries import RetryableFailure
from gossamer.reasons import Reason, Why
from gossamer.store.rows import Outcome
from gossamer.web.messages import retry_after
from gossamer.web.urls import MAX_URL_LENGTH, InvalidUrl, location_url

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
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


def failure_of(result: Response | Failure) -> RetryableFailure | None:
    if isinstance(result, Failure):
        return RetryableFailure(_BY_FAILURE[result.kind], result.reason)
    if result.status >= 400:
        asked = result.headers.get("retry-after")
        return retries.status_failure(result.status, retry_after(asked, time.time()) if asked else None)
    if result.truncated in ("disconnect", "time") and result.status < 300 and not result.body_skipped:
        return RetryableFailure(retries.BROKEN_OFF, _why_cut(result))
    return None


def _why_cut(response: Response) -> Reason:
    why = {"length": Why.TOO_LARGE, "time": Why.BODY_TIMEOUT}.get(response.truncated or "", Why.CUT_BODY)
    return why(response.problem or f"incomplete: {response.truncated}")


def redirect_target(response: Response) -> str | None:
    if response.status in _REDIRECTS and response.location and response.location.strip():
        return location_url(response.location, response.url)
    return None


def outcome_of(response: Response, failure: RetryableFailure | None) -> tuple[str, Reason | None, str | None]:
    """The outcome, its reason, and where the response redirects to."""
    status = response.status
    if status < 300:
        if response.undecodable:
            return Outcome.NETWORK_ERROR, failure.reason if failure else Why.UNDECODABLE(response.problem or ""), None
        if response.body_skipped:
            return Outcome.FETCHED, Why.ONLY_CHECKED(), None
        if response.truncated:
            return Outcome.FETCHED if response.body else Outcome.NETWORK_ERROR, _why_cut(response), None
        return Outcome.FETCHED, Why.FAULTY_BODY(response.problem) if response.problem else None, None
    if status >= 400:
        return Outcome.HTTP_ERROR, failure.reason if failure else Why.HTTP_STATUS(status), None
    try:
        target = redirect_target(response)
    except InvalidUrl:
        if len(response.location or b"") > MAX_URL_LENGTH:
            return Outcome.INVALID, Why.LOCATION_TOO_LONG(status), None
        location = (response.location or b"")[:200].decode("ascii", "backslashreplace")
        return Outcome.INVALID, Why.INVALID_LOCATION(status, location), None
    if target is None:
        return Outcome.HTTP_ERROR, Why.NO_LOCATION(status), None
    return Outcome.REDIRECT, Why.HTTP_STATUS(status), target
