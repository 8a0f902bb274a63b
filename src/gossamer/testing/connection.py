"""One connection to a synthetic web. It runs on an event loop, since a broad crawl opens thousands."""

import asyncio
from collections.abc import Callable
from typing import cast

from gossamer.testing.faults import Wire
from gossamer.testing.messages import Request, for_method, read_head


class Connection(asyncio.Protocol):
    def __init__(
        self, number: int, answer: Callable[[Request], Wire], latency: float, live: set[asyncio.Transport]
    ) -> None:
        self._number = number
        self._answer = answer
        self._latency = latency
        self._live = live
        self._received = b""
        self._later = asyncio.get_running_loop().call_later

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._live.add(self._transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._live.discard(self._transport)

    def data_received(self, data: bytes) -> None:
        *heads, self._received = (self._received + data).split(b"\r\n\r\n")
        for head in heads:
            request = read_head(head + b"\r\n\r\n", self._number)
            if self._latency:
                self._later(self._latency, self._send, request, self._answer(request))
            else:
                self._send(request, self._answer(request))

    def _send(self, request: Request, wire: Wire) -> None:
        if self._transport.is_closing():
            return
        self._transport.write(for_method(request.method, wire.data))
        if wire.then == "reset":
            self._transport.abort()
        elif wire.then == "hold":
            self._repeat(wire)
        elif wire.then == "close" or request.headers.get("connection") == "close":
            self._transport.close()

    def _repeat(self, wire: Wire) -> None:
        if wire.repeat and not self._transport.is_closing():
            if not self._transport.get_write_buffer_size():
                self._transport.write(wire.repeat)
            self._later(wire.pause, self._repeat, wire)
