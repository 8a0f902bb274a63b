"""What each kind of failure costs the URL and its host."""

from typing import NamedTuple

from gossamer.reasons import Reason, Why
from gossamer.store.fates import Fate, fate_of
from gossamer.store.rows import Outcome, UrlRow

# A host that asks for a longer wait than this is left for a later run rather than hold up the crawl.
LONGEST_RETRY_AFTER = 120.0
LONGEST_CRAWL_DELAY = 300.0


class Policy(NamedTuple):
    outcome: str  # when the attempts run out
    retry: bool
    slowdown: float  # the most that a run of these raises the host's delay to
    patience: int | None  # so many in a row, and the host is set aside with its queue intact
    blames_host: bool = False  # says nothing about the URL, so it uses up none of its attempts

    may_be_outage: bool = False  # a page that worked before tells whether the URL is at fault, or its host


UNREACHABLE = Policy(Outcome.NETWORK_ERROR, retry=True, slowdown=30, patience=6, blames_host=True)
UNTRUSTED = Policy(Outcome.NETWORK_ERROR, retry=False, slowdown=2, patience=3, blames_host=True)
REFUSED = Policy(Outcome.REFUSED, retry=False, slowdown=0, patience=None)
BROKEN_OFF = Policy(Outcome.NETWORK_ERROR, retry=True, slowdown=2, patience=12, may_be_outage=True)
GARBLED = Policy(Outcome.NETWORK_ERROR, retry=False, slowdown=0, patience=None)
SERVER_ERROR = Policy(Outcome.HTTP_ERROR, retry=True, slowdown=1, patience=8, may_be_outage=True)
OVERLOADED = SERVER_ERROR._replace(slowdown=30)
RATE_LIMITED = OVERLOADED._replace(may_be_outage=False)
TURNED_AWAY = Policy(Outcome.HTTP_ERROR, retry=False, slowdown=4, patience=3)
WALLED = Policy(Outcome.BLOCKED, retry=True, slowdown=1, patience=None)
OUTAGE = UNREACHABLE._replace(may_be_outage=True)  # what any of these becomes once its host is known to be down

WALLS_IN_A_ROW = 8


def policy_for(status: int) -> Policy | None:
    """None for an answer that asking again would not change."""
    if status in (429, 503):
        return RATE_LIMITED if status == 429 else OVERLOADED
    return SERVER_ERROR if status == 408 or (500 <= status < 600 and status not in (501, 505)) else None


_PASSING = {Why.RATE_LIMITED, Why.LONG_RETRY_AFTER, Why.ROBOTS_UNAVAILABLE, Why.WALL, Why.CUT_BODY, Why.BODY_TIMEOUT}
_PASSING |= {Why.RENDER_FAILED, Why.RENDER_TIMEOUT, Why.NEVER_APPEARED}
_LASTING_NETWORK_ERRORS = {Why.UNKNOWN_HOST, Why.TLS, Why.NO_INTERMEDIATE, Why.GARBLED, Why.UNDECODABLE, Why.MAX_HEAD}


def may_pass(fate: Fate) -> bool:
    """Whether asking again, with nothing changed on our side, might go better."""
    if fate.why is Why.HTTP_STATUS:
        return policy_for(int(fate.detail)) is not None
    return fate.why in _PASSING or (fate.outcome == Outcome.NETWORK_ERROR and fate.why not in _LASTING_NETWORK_ERRORS)


def failure_may_pass(row: UrlRow) -> bool:
    return may_pass(Fate.named(fate_of(row)))


class RetryableFailure(NamedTuple):
    policy: Policy
    reason: Reason
    wait: float = 0.0  # what Retry-After asked for
    local: bool = False  # this machine's network is down, so the host is not at fault either


def status_failure(status: int, retry_after: float | None) -> RetryableFailure | None:
    policy = policy_for(status)
    if policy is None:
        return None
    reason = Why.RATE_LIMITED() if status == 429 else Why.HTTP_STATUS(status)
    if retry_after and retry_after > LONGEST_RETRY_AFTER:
        return RetryableFailure(TURNED_AWAY, Why.LONG_RETRY_AFTER(reason, round(retry_after)))
    return RetryableFailure(policy, reason, retry_after or 0.0)
