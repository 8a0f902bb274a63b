"""One connection to a synthetic web. It runs on an event loop, since a broad crawl opens thousands."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

from gossamer.testing.faults import Wire
from gossamer.testing.messages import Request, for_method, read_head


@dataclass(eq=False)
class Connection(asyncio.Protocol):
    number: int
    answer: Callable[[Request], Wire]
    latency: float
    live: set[asyncio.Transport]
    _received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self.live.add(self._transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.live.discard(self._transport)

    def data_received(self, data: bytes) -> None:
        *heads, self._received = (self._received + data).split(b"\r\n\r\n")
        for head in heads:
            request = read_head(head + b"\r\n\r\n", self.number)
            if self.latency:
                asyncio.get_running_loop().call_later(self.latency, self._send, request, self.answer(request))
            else:
                self._send(request, self.answer(request))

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
            asyncio.get_running_loop().call_later(wire.pause, self._repeat, wire)
