"""TLS between a connection and its protocol.

The event loops' own layers cannot resume a session, and hold a buffer of 256 KiB for each connection.
"""

import asyncio
import ssl
from contextlib import suppress
from typing import Any, cast

from gossamer.bounded import BoundedDict

MAX_SESSIONS = 2048

_RECORD = 16 * 1024  # the most that one record holds
_PORTION = 4 * 1024  # OpenSSL's buffer keeps the size of the most that it was ever given at once

_Peer = tuple[ssl.SSLContext, str, int]


class Sessions:
    """What each server's last handshake left. Copying a session out is costly, so it stays in an open connection."""

    def __init__(self) -> None:
        self._latest: BoundedDict[_Peer, ssl.SSLObject | ssl.SSLSession] = BoundedDict(MAX_SESSIONS)

    def take(self, peer: _Peer) -> ssl.SSLSession | None:
        found = self._latest.pop(peer, None)
        return found.session if isinstance(found, ssl.SSLObject) else found

    def opened(self, peer: _Peer, tls: ssl.SSLObject) -> None:
        self._latest[peer] = tls

    def closed(self, peer: _Peer, tls: ssl.SSLObject) -> None:
        if self._latest.get(peer) is tls and (session := self.take(peer)):
            self._latest[peer] = session

    def clear(self) -> None:
        self._latest.clear()


class TlsLayer(asyncio.Protocol, asyncio.Transport):
    """The protocol of the connection below, and the transport of the protocol above."""

    _below: asyncio.Transport

    def __init__(self, above: asyncio.Protocol, peer: _Peer, sessions: Sessions) -> None:
        context, hostname, _ = peer
        self._above: asyncio.Protocol | None = above  # until the connection ends
        self._peer, self._sessions = peer, sessions
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        session = sessions.take(peer)
        self.resumes = session is not None
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=hostname, session=session)
        self._secure = False
        self.handshake: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        above.connection_made(self)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._below = cast(asyncio.Transport, transport)
        with suppress(ssl.SSLWantReadError):
            self._tls.do_handshake()
        self._flush()

    def data_received(self, data: bytes) -> None:
        view, plain, incoming, read = memoryview(data), [], self._incoming, self._tls.read
        ended, fault = False, None
        for start in range(0, len(data), _PORTION):
            incoming.write(view[start : start + _PORTION])
            try:
                if not self._secure:
                    self._shake_hands()
                while incoming.pending and not ended:
                    plain.append(piece := read(_RECORD))
                    ended = not piece
            except ssl.SSLWantReadError:
                continue
            except ssl.SSLError as error:
                ended, fault = True, error
            if ended:
                break
        self._flush()
        if self._above and (text := b"".join(plain)):
            self._above.data_received(text)
        if ended:
            self.connection_lost(fault)
            self._below.abort()

    def _shake_hands(self) -> None:
        self._tls.do_handshake()
        self._secure = True
        if not self.handshake.done():
            self._sessions.opened(self._peer, self._tls)
            self.handshake.set_result(None)

    def _flush(self) -> None:
        if self._outgoing.pending and not self._below.is_closing():
            self._below.write(self._outgoing.read())

    def eof_received(self) -> None:
        self.connection_lost(None)  # so many servers close without TLS's own farewell that browsers accept it

    def connection_lost(self, exc: Exception | None) -> None:
        above, self._above = self._above, None
        if not self.handshake.done():
            self.handshake.set_exception(exc or ConnectionResetError())
        if above:
            self._sessions.closed(self._peer, self._tls)
            above.connection_lost(exc)

    def set_protocol(self, protocol: asyncio.BaseProtocol) -> None:
        self._above = cast(asyncio.Protocol, protocol)

    def write(self, data: Any) -> None:
        try:
            self._tls.write(data)
        except ssl.SSLError:  # as in the middle of a renegotiation; the protocol above hears of it as a lost connection
            self.abort()
        self._flush()

    def is_closing(self) -> bool:
        return self._above is None or self._below.is_closing()

    def abort(self) -> None:
        self._below.abort()

    def get_extra_info(self, name: str, default: Any = None) -> Any:
        return self._tls if name == "ssl_object" else self._below.get_extra_info(name, default)
