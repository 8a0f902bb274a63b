"""A TCP connection to the first of a route's addresses that answers."""

import asyncio
import errno
import os
from itertools import chain, zip_longest

from gossamer.fetch.line import Line
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.fetch.routes import Route, prefer
from gossamer.reasons import Why

_HEAD_START = 0.25  # of each address over the next (RFC 8305)
_MAX_ATTEMPTS = 6
_UNANSWERED = (errno.ENETUNREACH, errno.EHOSTUNREACH, errno.ETIMEDOUT)
_LOCAL_FAULTS = frozenset({errno.ENETDOWN, errno.EMFILE, errno.ENFILE, errno.ENOBUFS})


async def connect(route: Route) -> Line:
    port = route.port if route.proxy is None else route.proxy.port
    try:
        if len(route.addresses) == 1:
            return await _open(route.addresses[0], port)
        line = await _race(in_order(route.addresses), port)
    except OSError as error:
        cause = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else str(error)
        if route.proxy is not None:
            reason = Why.PROXY_UNREACHABLE(f"{route.proxy.hostname}:{port}", cause)
            raise FetchError(FailureKind.PROXY, reason) from error
        # Having no route to an IPv6-only host is normal, and does not mean that the network is down.
        no_route = error.errno == errno.ENETUNREACH and any(":" not in address for address in route.addresses)
        kind = FailureKind.OFFLINE if no_route or error.errno in _LOCAL_FAULTS else FailureKind.CONNECT
        why = Why.NO_ROUTE if error.errno in _LOCAL_FAULTS or error.errno in _UNANSWERED else Why.CONNECTION_REFUSED
        raise FetchError(kind, why(route.host, cause)) from error
    prefer(route, line.address)
    return line


async def _open(address: str, port: int) -> Line:
    _, line = await asyncio.get_running_loop().create_connection(lambda: Line(address), address, port)
    return line


def in_order(addresses: list[str]) -> list[str]:
    """Those worth trying, with IPv6 and IPv4 in turn."""
    same = [address for address in addresses if (":" in address) == (":" in addresses[0])]
    other = [address for address in addresses if address not in same]
    return [address for address in chain.from_iterable(zip_longest(same, other)) if address][:_MAX_ATTEMPTS]


async def _race(addresses: list[str], port: int) -> Line:
    attempts: set[asyncio.Task[Line]] = set()
    errors: list[OSError] = []
    try:
        while addresses or attempts:
            if addresses:
                attempts.add(asyncio.create_task(_open(addresses.pop(0), port)))
            patience = _HEAD_START if addresses else None
            finished, _ = await asyncio.wait(attempts, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
            for attempt in finished:
                attempts.remove(attempt)
                try:
                    return attempt.result()
                except OSError as error:
                    errors.append(error)
    finally:
        for attempt in attempts:
            attempt.cancel()
            attempt.add_done_callback(_close_loser)
    raise min(errors, key=lambda error: error.errno in (errno.ENETUNREACH, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT))


def _close_loser(attempt: asyncio.Task[Line]) -> None:
    if not attempt.cancelled() and attempt.exception() is None:
        attempt.result().close()
