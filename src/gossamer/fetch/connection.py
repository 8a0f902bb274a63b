"""One socket, carrying one exchange at a time."""

import asyncio
import re
import socket
import struct
import sys
from contextlib import suppress
from time import monotonic
from typing import cast

from gossamer.fetch.parser import ResponseParser
from gossamer.fetch.results import FailureKind, FetchError
from gossamer.reasons import Why

_DRAIN_SECONDS = 0.25
_NOTICEABLE = 0.02  # the kernel counts in ticks of up to 10 ms
_FIRST_FRAME = re.compile(rb"\0..[\x04\x07]\0{5}", re.DOTALL)  # of HTTP/2: SETTINGS or GOAWAY
_SINCE_LAST_SENT = struct.Struct("44xI")  # tcpi_last_data_sent, in ms


class Connection(asyncio.Protocol):
    transport: asyncio.Transport
    _finished: asyncio.Future[None]
    _timer: asyncio.TimerHandle

    def __init__(self, address: str, protocol: str = "") -> None:
        self.address = address
        self.protocol = protocol  # h2 or h2c if its transport is a stream of HTTP/2
        self.met_http2 = False  # the server sent a frame where an answer was due
        self.open = True
        self.exchanges = 0
        self.sent_at = 0.0  # when the latest request left, for the last time if it was lost on the way
        self._loop = asyncio.get_running_loop()
        self._parser: ResponseParser | None = None

    def exchange(self, request: bytes, parser: ResponseParser, seconds: float) -> asyncio.Future[None]:
        """Send the request. The future ends when the parser is done, or raises if no head came."""
        if not self.open:
            raise FetchError(FailureKind.DISCONNECT, Why.DISCONNECTED("before the request"))
        self.exchanges += 1
        self._parser = parser
        self._finished = self._loop.create_future()
        self._timer = self._loop.call_later(seconds, self._expire)
        self.transport.write(request)
        self.sent_at = monotonic()
        return self._finished

    def close(self) -> None:
        if self._parser is not None:
            self._finish(FetchError(FailureKind.DISCONNECT, Why.OTHER("the request was abandoned")))
        self.open = False
        self.transport.abort()  # nothing is left to send, and an orderly TLS shutdown could hold the socket for long

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        parser = self._parser
        if self.exchanges <= 1 and (parser.untouched if parser else not self.exchanges) and _FIRST_FRAME.match(data):
            self.met_http2, parser = True, None
            if self._parser is not None:
                self._finish(FetchError(FailureKind.PROTOCOL, Why.GARBLED("the answer is not HTTP/1.1")))
        if parser is None:  # unasked-for bytes would be taken for the next response
            self.close()
            return
        if parser.untouched and (now := monotonic()) > self.sent_at + _NOTICEABLE:
            self._note_resending(now)
        was_draining = parser.skipped
        try:
            parser.feed(data)
        except Exception as error:  # also from the caller's `want_body`, which should reach the caller
            self._finish(error)
            return
        if parser.done:
            self._finish()
        elif parser.skipped and not was_draining:
            self._timer.cancel()
            self._timer = self._loop.call_later(_DRAIN_SECONDS, self._expire)

    def _note_resending(self, now: float) -> None:
        """A request that had to be sent again arrives late, and the next must not follow on its heels."""
        if sys.platform == "linux" and (sock := self.transport.get_extra_info("socket")):
            with suppress(OSError):
                info = sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _SINCE_LAST_SENT.size)
                if (left_at := now - _SINCE_LAST_SENT.unpack(info)[0] / 1000) > self.sent_at + _NOTICEABLE:
                    self.sent_at = left_at

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.open = False
        if self._parser is not None:
            try:
                self._parser.end(clean=exc is None)
            except FetchError as error:
                self._finish(exc if isinstance(exc, FetchError) else error)
            else:
                self._finish()

    def _expire(self) -> None:
        if self._parser is not None and self._parser.status:
            self._parser.cut("time", "the body did not end within the time limit")
            self._finish()
        else:
            self._finish(FetchError(FailureKind.TIMEOUT, Why.TIMEOUT()))

    def _finish(self, error: Exception | None = None) -> None:
        self._parser = None
        self._timer.cancel()
        if self._finished.done():
            return
        if error is None:
            self._finished.set_result(None)
        else:
            self._finished.set_exception(error)
