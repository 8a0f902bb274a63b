"""What each kind of failure costs the URL and its host."""

from typing import NamedTuple

from gossamer.reasons import Reason, Why
from gossamer.store.rows import Outcome

# A host that asks for a longer wait than this is left for a later run rather than hold up the crawl.
LONGEST_RETRY_AFTER = 120.0
LONGEST_CRAWL_DELAY = 300.0


class Policy(NamedTuple):
    outcome: str  # when the attempts run out
    retry: bool
    slowdown: float  # the most that a run of these raises the host's delay to
    patience: int | None  # so many in a row, and the host is set aside with its queue intact
    blames_host: bool = False  # says nothing about the URL, so it uses up none of its attempts


UNREACHABLE = Policy(Outcome.NETWORK_ERROR, retry=True, slowdown=30, patience=6, blames_host=True)
UNTRUSTED = Policy(Outcome.NETWORK_ERROR, retry=False, slowdown=2, patience=3, blames_host=True)
REFUSED = Policy(Outcome.REFUSED, retry=False, slowdown=0, patience=None)
BROKEN_OFF = Policy(Outcome.NETWORK_ERROR, retry=True, slowdown=2, patience=12)
GARBLED = Policy(Outcome.NETWORK_ERROR, retry=False, slowdown=0, patience=None)
SERVER_ERROR = Policy(Outcome.HTTP_ERROR, retry=True, slowdown=1, patience=None)
OVERLOADED = Policy(Outcome.HTTP_ERROR, retry=True, slowdown=30, patience=8)
TURNED_AWAY = Policy(Outcome.HTTP_ERROR, retry=False, slowdown=4, patience=3)

BY_STATUS = {
    408: SERVER_ERROR,
    429: OVERLOADED,
    500: SERVER_ERROR,
    502: SERVER_ERROR,
    503: OVERLOADED,
    504: SERVER_ERROR,
}


class RetryableFailure(NamedTuple):
    policy: Policy
    reason: Reason
    wait: float = 0.0  # what Retry-After asked for
    local: bool = False  # this machine's network is down, so the host is not at fault either


def status_failure(status: int, retry_after: float | None) -> RetryableFailure | None:
    policy = BY_STATUS.get(status)
    if policy is None:
        return None
    reason = Why.RATE_LIMITED() if status == 429 else Why.HTTP_STATUS(status)
    if retry_after and retry_after > LONGEST_RETRY_AFTER:
        return RetryableFailure(TURNED_AWAY, Why.LONG_RETRY_AFTER(reason, round(retry_after)))
    return RetryableFailure(policy, reason, retry_after or 0.0)
