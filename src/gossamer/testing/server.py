"""A scripted server on a raw socket, with a thread for each connection."""

import ipaddress
import itertools
import socket
import ssl
import struct
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self, TypeAlias

from gossamer.testing.messages import Request, Response, for_method, read_head

NOT_FOUND = Response(404, body="<!doctype html><title>Not found</title><p>There is no such page.")


@dataclass(kw_only=True)
class LiveRequest(Request):
    """A request that is being answered: a route's function can write to its socket, wait, or reset it."""

    _socket: socket.socket = field(repr=False)
    _stopping: threading.Event = field(repr=False)
    keep_alive: bool = False  # set it to keep the connection after a raw answer

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def stall(self, seconds: float | None = None) -> None:
        """Say nothing for a while, or for ever. When the server stops, the route's function ends here."""
        if self._stopping.wait(seconds):
            raise ConnectionAbortedError

    def reset(self) -> None:
        """End the route's function, and the connection with a TCP reset."""
        linger = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        raise ConnectionResetError


Route: TypeAlias = str | bytes | Response | Callable[[LiveRequest], str | bytes | Response | Iterable[bytes] | None]


def listen(address: str, port: int = 0) -> socket.socket:
    if not ipaddress.ip_address(address).is_loopback:
        raise ValueError(f"test servers listen on loopback only, and {address} is not a loopback address")
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    return socket.create_server((address, port), family=family, backlog=4096)


def _next_head(lines: Iterable[bytes]) -> bytes:
    head = b""
    for line in lines:
        head += line
        if not line.strip():
            return head
    return b""


class Server:
    """Answers each raw request target with its route, while the `with` block lasts.

    A route is HTML (str), a `Response`, raw bytes, or a function of the request that returns one of these, yields raw
    bytes, or returns None. The connection is closed after anything but HTML or a `Response`. An exception in a
    function is raised again when the block ends. `routes` can be changed at any time.
    """

    def __init__(
        self,
        routes: Mapping[str, Route] | None = None,
        *,
        fallback: Route = NOT_FOUND,
        address: str = "127.0.0.1",
        port: int = 0,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.routes = dict(routes or {})
        self.fallback = fallback
        self.requests: list[Request] = []
        self._listener = listen(address, port)
        self.address = address
        self.port: int = self._listener.getsockname()[1]
        self.host = f"[{address}]:{self.port}" if ":" in address else f"{address}:{self.port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        self._tls = tls
        self._stopping = threading.Event()
        self._open: dict[int, socket.socket] = {}
        self._errors: list[Exception] = []
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def url(self, target: str = "/") -> str:
        return self.origin + target

    @property
    def targets(self) -> list[str]:
        """The raw targets requested so far, in order of arrival."""
        return [request.target for request in self.requests]

    @property
    def open_connections(self) -> int:
        return len(self._open)

    def __enter__(self) -> Self:
        self._acceptor.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._stopping.is_set():
            return
        self._stopping.set()
        # Closing a socket does not wake a thread that waits in accept().
        with suppress(OSError), socket.create_connection((self.address, self.port), timeout=5):
            self._acceptor.join()
        self._listener.close()
        for connection in list(self._open.values()):
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)
        if self._errors:
            raise self._errors[0]

    def _accept(self) -> None:
        for number in itertools.count():
            try:
                connection, _ = self._listener.accept()
            except ConnectionError:
                continue
            if self._stopping.is_set():
                connection.close()
                return
            self._open[number] = connection
            threading.Thread(target=self._converse, args=(connection, number), daemon=True).start()

    def _converse(self, connection: socket.socket, number: int) -> None:
        try:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._tls:
                connection = self._open[number] = self._tls.wrap_socket(connection, server_side=True)
            with connection.makefile("rb") as stream:
                while (head := _next_head(stream)) and not self._stopping.is_set():
                    request = LiveRequest(**vars(read_head(head, number)), _socket=connection, _stopping=self._stopping)
                    request.body = stream.read(int(request.headers.get("content-length", 0)))
                    self.requests.append(request)
                    if not self._answer(request):
                        break
        except OSError:
            pass  # the client left, or the route ended the connection
        except Exception as error:
            self._errors.append(error)
        finally:
            del self._open[number]
            connection.close()

    def _answer(self, request: LiveRequest) -> bool:
        """Send the route's answer, and say whether the connection stays open."""
        route = self.routes.get(request.target, self.fallback)
        answer = route(request) if callable(route) else route
        if isinstance(answer, str):
            answer = Response(body=answer)
        if isinstance(answer, Response):
            data = answer.to_bytes()
            request.send(for_method(request.method, data))
            head = data[: data.index(b"\r\n\r\n")].lower()
            framed = b"\ncontent-length:" in head or b"\ntransfer-encoding:" in head or answer.status in (204, 304)
            return framed and b"\nconnection: close" not in head and request.headers.get("connection") != "close"
        for piece in [answer] if isinstance(answer, bytes) else answer or ():
            request.send(piece)
        return request.keep_alive
