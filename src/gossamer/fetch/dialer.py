"""Open a connection along a route: TCP, a proxy's tunnel, TLS."""

import asyncio
import errno
import os
from functools import partial
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from gossamer.fetch.connection import Connection
from gossamer.fetch.parser import ResponseParser
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.fetch.routes import Route, prefer
from gossamer.fetch.settings import FetchSettings
from gossamer.reasons import Why

if TYPE_CHECKING:
    from ssl import SSLContext

_HEAD_START = 0.25  # of each address over the next (RFC 8305)
_MAX_ATTEMPTS = 6
_UNANSWERED = (errno.ENETUNREACH, errno.EHOSTUNREACH, errno.ETIMEDOUT)
_LOCAL_FAULTS = frozenset({errno.ENETDOWN, errno.EMFILE, errno.ENFILE, errno.ENOBUFS})


async def dial(route: Route, settings: FetchSettings, seconds: float) -> Connection:
    deadline = asyncio.get_running_loop().time() + seconds
    try:
        return await _dial(route, settings, deadline)
    except FetchError as error:
        if error.kind is not FailureKind.TLS:
            raise
        from gossamer.fetch.certificates import has_unknown_issuer, lacks_only_intermediate

        again = partial(_dial, route, settings, deadline)
        if has_unknown_issuer(error.__cause__) and await lacks_only_intermediate(again, bool(settings.ca_file)):
            raise FetchError(FailureKind.TLS, Why.NO_INTERMEDIATE()) from error
        raise


async def _dial(
    route: Route, settings: FetchSettings, deadline: float, context: "SSLContext | None" = None
) -> Connection:
    try:
        async with asyncio.timeout_at(deadline):
            connection = await _connect(route)
            try:
                if route.proxy is not None:
                    await _enter_proxy(connection, route, settings)
                if route.tls:
                    await _start_tls(connection, route.hostname, settings, context)
            except BaseException:
                connection.close()
                raise
    except TimeoutError:
        through = "" if route.proxy is None else " through the proxy"
        raise FetchError(FailureKind.CONNECT, Why.CONNECT_TIMEOUT(route.host + through)) from None
    return connection


async def _connect(route: Route) -> Connection:
    port = route.port if route.proxy is None else route.proxy.port
    try:
        if len(route.addresses) == 1:
            return await _open(route.addresses[0], port)
        connection = await _race(_alternate_families(route.addresses)[:_MAX_ATTEMPTS], port)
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
    prefer(route, connection.address)
    return connection


async def _open(address: str, port: int) -> Connection:
    _, connection = await asyncio.get_running_loop().create_connection(lambda: Connection(address), address, port)
    return connection


def _alternate_families(addresses: list[str]) -> list[str]:
    same = [address for address in addresses if (":" in address) == (":" in addresses[0])]
    other = [address for address in addresses if address not in same]
    return [address for address in chain.from_iterable(zip_longest(same, other)) if address]


async def _race(addresses: list[str], port: int) -> Connection:
    attempts: set[asyncio.Task[Connection]] = set()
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


def _close_loser(attempt: asyncio.Task[Connection]) -> None:
    if not attempt.cancelled() and attempt.exception() is None:
        attempt.result().close()


async def _enter_proxy(connection: Connection, route: Route, settings: FetchSettings) -> None:
    assert route.proxy is not None
    # The body of a refusal is of no use, and a success has none.
    answer = ResponseParser(0, lambda status, content_type: False)
    try:
        if route.proxy.tls:
            await _start_tls(connection, route.proxy.hostname, settings)
        if not route.tls:
            return
        target = route.host if route.host.endswith(f":{route.port}") else f"{route.host}:{route.port}"
        request = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nUser-Agent: {settings.user_agent}\r\n"
        await connection.exchange(request.encode() + route.proxy.login + b"\r\n", answer, settings.timeout)
    except FetchError as error:
        raise FetchError(FailureKind.PROXY, Why.PROXY_FAILED(error.reason)) from error
    check_proxy_login(answer.status)
    if not 200 <= answer.status < 300:  # about this host, not about the proxy
        raise FetchError(FailureKind.CONNECT, Why.PROXY_DECLINED(route.host, answer.status))
    connection.exchanges = 0


def check_proxy_login(status: int) -> None:
    if status == 407:
        raise FetchError(FailureKind.PROXY, Why.PROXY_LOGIN())


async def _start_tls(
    connection: Connection, hostname: str, settings: FetchSettings, context: "SSLContext | None" = None
) -> None:
    from gossamer.fetch import tls

    context = context or tls.client_context(settings.ca_file, settings.insecure)
    try:
        if not connection.open:
            raise ConnectionResetError
        transport = await asyncio.get_running_loop().start_tls(
            connection.transport,
            connection,
            context,
            server_hostname=hostname.rstrip("."),
            ssl_handshake_timeout=settings.timeout + 1,  # the caller's deadline comes first
        )
        if transport is None:
            raise ConnectionResetError
    except ValueError as error:  # includes a certificate that does not verify
        cause = tls.describe(error) if isinstance(error, OSError) else f"{hostname} is not a valid name for TLS"
        raise FetchError(FailureKind.TLS, Why.TLS(cause)) from error
    except OSError as error:
        kind = FailureKind.CONNECT if isinstance(error, ConnectionError) else FailureKind.TLS
        raise FetchError(kind, Why.TLS(tls.describe(error))) from error
    connection.transport = transport
