"""The HTTP client: one request in, one response or failure out."""

from collections.abc import Callable
from dataclasses import replace
from time import monotonic, time

from gossamer.fetch.connection import Connection
from gossamer.fetch.cookies import CookieJar
from gossamer.fetch.dialer import check_proxy_login, dial
from gossamer.fetch.parser import Meter, ResponseParser
from gossamer.fetch.pool import AddressSlots, IdlePool
from gossamer.fetch.requests import RequestWriter
from gossamer.fetch.results import Failure, FailureKind, FetchError, Response
from gossamer.fetch.routes import Route, Router
from gossamer.fetch.settings import FetchSettings
from gossamer.fetch.transport import Request, Transport
from gossamer.web.codings import decode_body
from gossamer.web.keys import request_key
from gossamer.web.routes import document_of


class Fetcher(Transport):
    """Belongs to one event loop. `site_of` gives a host name's registered domain, within which cookies stay."""

    cookies: CookieJar

    def __init__(self, settings: FetchSettings, site_of: Callable[[str], str]) -> None:
        self.settings = settings
        self.cookies = CookieJar(site_of)
        self._router = Router(settings)
        self._writer = RequestWriter(settings)
        self._slots = AddressSlots(settings.per_address)
        self._idle = IdlePool()
        self._busy: set[Connection] = set()
        self._meter = Meter()
        self._load_cookies(settings)

    @property
    def waiting(self) -> int:
        return self._slots.waiting

    @property
    def buffered(self) -> int:
        return self._meter.held

    async def send(self, request: Request) -> Response | Failure:
        origin, target = _split(url := document_of(request.url))
        limit = self.settings.max_bytes if request.max_bytes is None else request.max_bytes
        began = monotonic()
        try:
            route = self._router.known(origin, began) or await self._router.find(origin)
        except FetchError as error:
            return Failure(error.kind, error.reason, dns=monotonic() - began)
        dns = monotonic() - began
        server = route.server
        if not self._slots.try_acquire(server):
            await self._slots.wait(server)
        admitted = monotonic()
        deadline = admitted + self.settings.timeout - dns
        sent_at = None
        try:
            connection = self._idle.take(origin) or await self._dial(route, deadline - admitted)
            cookies = "" if request.anonymous else self.cookies.header(route.hostname, origin + target)
            message, archived = self._writer.write(request, route, target, cookies)
            parser = ResponseParser(limit, request.want_body, self._meter)
            started, sent_at = time(), monotonic()
            if request.on_sent:
                request.on_sent(sent_at)
            await self._exchange(route, connection, message, parser, deadline - sent_at)
        except FetchError as error:
            now = monotonic()
            connected = sent_at or now
            return Failure(error.kind, error.reason, sent_at, dns, connected - admitted, now - connected)
        finally:
            self._slots.release(server)
        response = _response(url, parser, archived, limit)
        if request.method != "GET":
            response.key = request_key(request.method, url, request.archived_body)
        if not request.anonymous:
            self.cookies.receive(route.hostname, origin + target, response)
        response.address = "" if route.proxy else connection.address
        response.started, response.sent_at = started, connection.sent_at
        response.dns, response.connect, response.download = dns, sent_at - admitted, monotonic() - sent_at
        return response

    async def _dial(self, route: Route, seconds: float) -> Connection:
        connection = await dial(route, self.settings, seconds)
        if route.tls and self.on_certificate:
            from gossamer.fetch.certificates import expiry

            if expires_at := expiry(connection):
                self.on_certificate(route.origin, expires_at)
        return connection

    async def reachable(self, url: str) -> bool:
        try:
            route = await self._router.find(_split(url)[0])
            connection = await dial(replace(route, tls=False), self.settings, self.settings.timeout)
        except FetchError:
            return False
        connection.close()
        return True

    def reconfigure(self, settings: FetchSettings) -> None:
        """Apply to later requests. Cookies, and what the guard has learnt, are kept."""
        if settings == self.settings:
            return
        if settings.credentials.cookies_file != self.settings.credentials.cookies_file:
            self._load_cookies(settings)
        self.settings = settings
        self._router.configure(settings)
        self._writer = RequestWriter(settings)
        self._slots.cap = settings.per_address
        self._retire_connections()

    def close(self) -> None:
        self._retire_connections()
        for connection in list(self._busy):
            connection.close()

    def _retire_connections(self) -> None:
        self._idle.close()
        for connection in self._busy:
            connection.open = False

    def _load_cookies(self, settings: FetchSettings) -> None:
        if settings.credentials.cookies_file:
            from gossamer.fetch.cookie_file import read_cookie_file

            self.cookies.load(read_cookie_file(settings.credentials.cookies_file))

    async def _exchange(
        self, route: Route, connection: Connection, request: bytes, parser: ResponseParser, seconds: float
    ) -> None:
        self._busy.add(connection)
        try:
            await connection.exchange(request, parser, seconds)
        except FetchError as error:
            if error.kind is FailureKind.DISCONNECT and parser.untouched and connection.exchanges == 2:
                route.keeps_alive = False  # it closes after each response without saying so
            raise
        finally:
            self._busy.remove(connection)
            self._meter.held -= parser.size
            if parser.done and parser.reusable and connection.open and route.keeps_alive:
                self._idle.put(route.origin, connection)
            else:
                connection.close()
        if route.proxy is not None and not route.tls:
            check_proxy_login(parser.status)


def _split(url: str) -> tuple[str, str]:
    slash = url.find("/", 8)
    return (url[:slash], url[slash:]) if slash > 0 else (url, "/")


def _response(url: str, parser: ResponseParser, request: bytes, limit: int) -> Response:
    headers, payload = parser.headers, b"".join(parser.pieces)
    response = Response(url, parser.status, headers, parser.head, payload, payload, request)
    response.truncated, response.problem, response.body_skipped = parser.truncated, parser.problem, parser.skipped
    if "location" in headers:
        response.location = headers["location"].encode("latin-1")
    if "content-encoding" in headers:
        response.body, cut, problem, response.undecodable = decode_body(payload, headers["content-encoding"], limit)
        if cut:
            response.truncated, response.problem = "length", f"the decoded body is longer than {limit:,} bytes"
        elif problem and not parser.truncated:
            response.truncated, response.problem = None if response.undecodable else "unspecified", problem
    return response
