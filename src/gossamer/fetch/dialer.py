"""Open a connection along a route: TCP, a proxy's tunnel, TLS."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from ssl import SSLContext

from gossamer.fetch import tcp, tls
from gossamer.fetch.connection import Connection
from gossamer.fetch.line import Line
from gossamer.fetch.parser import ResponseParser
from gossamer.fetch.proxies import Proxy
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.fetch.routes import Route
from gossamer.fetch.settings import FetchSettings
from gossamer.fetch.tls_layer import Sessions, TlsLayer
from gossamer.reasons import Why


class _NotResumed(FetchError):
    """The handshake failed, perhaps only because it offered an earlier session."""


class Dialer:
    def __init__(self, settings: FetchSettings) -> None:
        self._settings = settings
        self._sessions = Sessions()

    def forget_sessions(self) -> None:
        self._sessions.clear()

    async def dial(self, route: Route, deadline: float, http2: bool = False) -> Line:
        """With `http2`, the TLS handshake offers that too."""
        settings = self._settings
        context = tls.client_context(settings.ca_file, settings.insecure, http2) if route.tls else None
        try:
            try:
                return await self._dial(route, deadline, context)
            except _NotResumed:
                return await self._dial(route, deadline, context)
        except FetchError as error:
            if error.kind is not FailureKind.TLS:
                raise
            from gossamer.fetch.certificates import has_unknown_issuer, lacks_only_intermediate

            again = partial(self._dial, route, deadline)
            if has_unknown_issuer(error.__cause__) and await lacks_only_intermediate(again, bool(settings.ca_file)):
                raise FetchError(FailureKind.TLS, Why.NO_INTERMEDIATE()) from error
            raise

    @asynccontextmanager
    async def until(self, deadline: float, route: Route) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout_at(deadline):
                yield
        except TimeoutError:
            through = "" if route.proxy is None else " through the proxy"
            raise FetchError(FailureKind.CONNECT, Why.CONNECT_TIMEOUT(route.host + through)) from None

    async def _dial(self, route: Route, deadline: float, context: SSLContext | None) -> Line:
        proxy = route.proxy
        async with self.until(deadline, route):
            line = await (_through_socks(route, proxy) if proxy and proxy.socks else tcp.connect(route))
            try:
                if proxy and not proxy.socks:
                    line = await self._enter_proxy(line, route, proxy)
                return await self._start_tls(line, context, route.hostname, route.port) if context else line
            except BaseException:
                line.close()
                raise

    async def _enter_proxy(self, line: Line, route: Route, proxy: Proxy) -> Line:
        settings = self._settings
        # The body of a refusal is of no use, and a success has none.
        answer = ResponseParser(0, lambda status, content_type: False)
        try:
            if proxy.tls:
                context = tls.client_context(settings.ca_file, settings.insecure, False)
                line = await self._start_tls(line, context, proxy.hostname, proxy.port)
            if not route.tls:
                return line
            target = route.host if route.host.endswith(f":{route.port}") else f"{route.host}:{route.port}"
            request = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nUser-Agent: {settings.user_agent}\r\n"
            line.hand_over(connection := Connection(line.address))
            await connection.exchange(request.encode() + proxy.login + b"\r\n", answer, settings.timeout)
        except FetchError as error:
            raise FetchError(FailureKind.PROXY, Why.PROXY_FAILED(error.reason)) from error
        check_proxy_login(answer.status)
        if not 200 <= answer.status < 300:  # about this host, not about the proxy
            raise FetchError(FailureKind.CONNECT, Why.PROXY_DECLINED(route.host, answer.status))
        if not connection.open:
            raise FetchError(FailureKind.CONNECT, Why.TLS(tls.describe(ConnectionResetError())))
        return line  # which has heard nothing since, and can be handed over again

    async def _start_tls(self, line: Line, context: SSLContext, hostname: str, port: int) -> Line:
        secure = Line(line.address)
        try:
            layer = TlsLayer(secure, (context, hostname.rstrip("."), port), self._sessions)
        except (ValueError, OSError) as error:
            raise FetchError(FailureKind.TLS, Why.TLS(f"{hostname} is not a valid name for TLS")) from error
        try:
            line.hand_over(layer)
            await layer.handshake
        except OSError as error:
            kind = FailureKind.CONNECT if isinstance(error, ConnectionError) else FailureKind.TLS
            raise (_NotResumed if layer.resumes else FetchError)(kind, Why.TLS(tls.describe(error))) from error
        return secure


async def _through_socks(route: Route, proxy: Proxy) -> Line:
    from gossamer.fetch.socks import open_tunnel

    targets = tcp.in_order(route.targets)
    while True:
        line = await tcp.connect(route)
        try:
            await open_tunnel(line, proxy, targets.pop(0), route.port)
            return line
        except BaseException as error:
            line.close()
            if not (targets and isinstance(error, FetchError) and error.kind is FailureKind.CONNECT):
                raise


def check_proxy_login(status: int) -> None:
    if status == 407:
        raise FetchError(FailureKind.PROXY, Why.PROXY_LOGIN())
