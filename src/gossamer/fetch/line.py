"""A connection that is being set up, before it is known which protocol it will carry."""

import asyncio
from typing import cast

_MAX_EARLY_BYTES = 256 * 1024


class Line(asyncio.Protocol):
    """Keeps what arrives until someone reads it or takes the connection over."""

    transport: asyncio.Transport

    def __init__(self, address: str) -> None:
        self.address = address
        self._open = True
        self._early = b""
        self._changed = asyncio.Event()

    def hand_over(self, protocol: asyncio.Protocol) -> None:
        if self._open:
            self.transport.set_protocol(protocol)
        protocol.connection_made(self.transport)
        early, self._early = self._early, b""
        if early:
            protocol.data_received(early)
        if not self._open:
            protocol.connection_lost(None)

    async def read(self, size: int) -> bytes:
        while len(self._early) < size:
            if not self._open:
                raise ConnectionResetError
            self._changed.clear()
            await self._changed.wait()
        data, self._early = self._early[:size], self._early[size:]
        return data

    def write(self, data: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(data)

    def close(self) -> None:
        self.transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._early += data
        self._changed.set()
        if len(self._early) > _MAX_EARLY_BYTES:
            self.close()

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self._open = False
        self._changed.set()
