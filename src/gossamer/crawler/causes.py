"""Why a site gives no pages, in the few kinds that each call for something different from the user."""

import time
from typing import Literal

from msgspec import Struct

from gossamer.frontier.hosts import HostBoard
from gossamer.page.wall_signs import Wall
from gossamer.reasons import Reason, Why

Cause = Literal[
    "robots", "crawl_delay", "forbidden", "login", "wall", "not_found", "rate_limit", "server_error", "dns", "tls",
    "unreachable", "timeout", "private", "redirects", "other",
]  # fmt: skip
MOST_HOLDS = 10

_KINDS: dict[Cause, tuple[Why, ...]] = {
    "robots": (Why.ROBOTS_RULE,),
    "crawl_delay": (Why.CRAWL_DELAY,),
    "login": (Why.NEEDS_LOGIN, Why.LOGIN_UNAVAILABLE),
    "wall": (Why.WALL,),
    "rate_limit": (Why.RATE_LIMITED,),
    "dns": (Why.UNKNOWN_HOST, Why.DNS_TIMEOUT, Why.NO_NAME_SERVER),
    "tls": (Why.TLS, Why.NO_INTERMEDIATE),
    "unreachable": (
        Why.CONNECTION_REFUSED,
        Why.NO_ROUTE,
        Why.CONNECT_TIMEOUT,
        Why.DISCONNECTED,
        Why.CUT_BODY,
        Why.BROKEN_STREAM,
    ),
    "timeout": (Why.TIMEOUT, Why.BODY_TIMEOUT),
    "private": (Why.PRIVATE_ADDRESS,),
    "redirects": (Why.REDIRECT_LOOP, Why.MAX_REDIRECTS, Why.NO_LOCATION, Why.INVALID_LOCATION, Why.LOCATION_TOO_LONG),
}
_BY_KIND = {why: cause for cause, kinds in _KINDS.items() for why in kinds}
_BY_STATUS: dict[int, Cause] = {401: "login", 403: "forbidden", 451: "forbidden", 404: "not_found", 410: "not_found"}


def cause_of(reason: Reason | None) -> Cause:
    match reason:
        case Reason(Why.ROBOTS_UNAVAILABLE | Why.LONG_RETRY_AFTER | Why.RETRYING, (Reason() as inner, *_)):
            return cause_of(inner)
        case Reason(Why.HTTP_STATUS, (int(status),)):
            return "server_error" if status >= 500 else _BY_STATUS.get(status, "other")
        case Reason(Why.WALL, (Wall.LOGIN,)):
            return "login"
    return _BY_KIND.get(reason.kind, "other") if reason else "other"


class Hold(Struct, kw_only=True):
    """A host whose queue stands still through no choice of the user's. The times are seconds since 1970."""

    host: str
    cause: Cause
    reason: str
    since: float
    failures: int  # requests in a row
    asked_until: float | None  # by Retry-After
    next_try: float | None  # None if the run has given the host up


def holds_on(hosts: HostBoard) -> list[Hold]:
    """A single failure is nothing to tell of, unless the host asked for a wait."""
    holds, offset = [], time.time() - time.monotonic()
    for name, trouble in hosts.troubles.items():
        next_try = None if trouble.is_set_aside else hosts.next_request_at(name)
        if trouble.is_set_aside or (next_try is not None and (trouble.failures > 1 or trouble.asked_until)):
            hold = Hold(
                host=name,
                cause=cause_of(trouble.reason),
                reason=str(trouble.reason),
                since=round(trouble.since + offset, 1),
                failures=trouble.failures,
                asked_until=round(trouble.asked_until + offset, 1) if trouble.asked_until else None,
                next_try=next_try and round(next_try + offset, 1),
            )
            holds.append(hold)
            if len(holds) == MOST_HOLDS:
                break
    return holds
