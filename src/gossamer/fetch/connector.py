"""A connection for each request: an idle one, a stream of an HTTP/2 connection, or a new one."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast
from weakref import WeakValueDictionary

from gossamer.fetch.connection import Connection
from gossamer.fetch.dialer import Dialer
from gossamer.fetch.line import Line
from gossamer.fetch.pool import IdlePool
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.fetch.routes import Route
from gossamer.fetch.settings import FetchSettings
from gossamer.reasons import Why

if TYPE_CHECKING:
    from gossamer.fetch.http2.multiplexer import Multiplexer


class Connector:
    """Whatever `connect` gives must be given back to `release`."""

    def __init__(self, settings: FetchSettings, on_handshake: Callable[[Route, Line], None]) -> None:
        self.dialer = Dialer(settings)
        self._prefers_http2, self._on_handshake = settings.http2, on_handshake
        self._idle = IdlePool()
        self._busy: set[Connection] = set()
        self._shared: dict[str, list[Multiplexer]] = {}  # those that have streams
        self._negotiating: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def connect(self, route: Route, seconds: float) -> Connection:
        connection = None
        if route.http2 or (self._prefers_http2 and route.tls and route.http2 is None):
            deadline = asyncio.get_running_loop().time() + seconds
            if shared := await self._multiplexer(route, deadline):
                connection = shared.new_stream()
            seconds = deadline - asyncio.get_running_loop().time()
        connection = connection or cast(Connection | None, self._idle.take(route.origin))
        connection = connection or _http1(await self._dial(route, asyncio.get_running_loop().time() + seconds))
        self._busy.add(connection)
        return connection

    def release(self, route: Route, connection: Connection, reusable: bool) -> None:
        self._busy.remove(connection)
        if reusable and connection.open and route.keeps_alive and not connection.protocol:
            self._idle.put(route.origin, connection)
        else:
            connection.close()

    async def try_http2(self, route: Route, seconds: float) -> bool:
        """Whether the origin speaks it; if so, it is used from now on. No request is sent."""
        shared = await self._multiplexer(route, asyncio.get_running_loop().time() + seconds)
        if shared:
            shared.new_stream().close()  # which leaves an unused connection idle
        return shared is not None

    async def _multiplexer(self, route: Route, deadline: float) -> "Multiplexer | None":
        """One with room for a stream. Requests that come together wait for one handshake, and then share it."""
        lock = self._negotiating.setdefault(route.origin, asyncio.Lock())
        async with self.dialer.until(deadline, route), lock:
            if found := next((shared for shared in self._shared.get(route.origin, ()) if shared.has_room), None):
                return found
            found = cast("Multiplexer | None", self._idle.take(f"h2 {route.origin}"))
            if not found and route.http2 is not False:
                found = await self._negotiate(route, deadline)
            if found:
                route.http2 = True
                self._shared.setdefault(route.origin, []).append(found)
            return found

    async def _negotiate(self, route: Route, deadline: float) -> "Multiplexer | None":
        line = await self._dial(route, deadline, http2=True)
        if route.tls and line.transport.get_extra_info("ssl_object").selected_alpn_protocol() != "h2":
            route.http2 = False
            self._idle.put(route.origin, _http1(line))
            return None
        from gossamer.fetch.http2.multiplexer import Multiplexer

        line.hand_over(shared := Multiplexer(line.address, route.tls, partial(self._rest, route.origin)))
        try:
            if await shared.greeted:
                return shared
        except asyncio.CancelledError:
            shared.close()
            raise
        shared.close()
        if route.http2:
            route.http2 = None  # the server may have changed
            raise FetchError(FailureKind.DISCONNECT, Why.DISCONNECTED("at the start of HTTP/2"))
        route.http2 = False
        return None

    def _rest(self, origin: str, shared: "Multiplexer") -> None:
        self._shared[origin].remove(shared)
        if not self._shared[origin]:
            del self._shared[origin]
        if shared.open:
            self._idle.put(f"h2 {origin}", shared)
        else:
            shared.close()

    async def _dial(self, route: Route, deadline: float, http2: bool = False) -> Line:
        line = await self.dialer.dial(route, deadline, http2)
        if route.tls:
            self._on_handshake(route, line)
        return line

    def reconfigure(self, settings: FetchSettings) -> None:
        """No present connection serves a later request."""
        self.dialer.forget_sessions()
        self.dialer, self._prefers_http2 = Dialer(settings), settings.http2
        self._idle.close()
        for connection in self._busy:
            connection.open = False
        for sharing in self._shared.values():
            for shared in sharing:
                shared.open = False

    def close(self) -> None:
        self.dialer.forget_sessions()
        for connection in list(self._busy):
            connection.close()
        self._idle.close()


def _http1(line: Line) -> Connection:
    line.hand_over(connection := Connection(line.address))
    return connection
