"""The HTTP client: one request in, one response or failure out."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from time import monotonic, time

from gossamer.fetch.connection import Connection
from gossamer.fetch.connector import Connector
from gossamer.fetch.cookies import CookieJar
from gossamer.fetch.dialer import check_proxy_login
from gossamer.fetch.line import Line
from gossamer.fetch.parser import Meter, ResponseParser
from gossamer.fetch.pool import AddressSlots
from gossamer.fetch.refusals import may_want_http2
from gossamer.fetch.requests import RequestWriter
from gossamer.fetch.results import Failure, FailureKind, FetchError, Response, Unprocessed
from gossamer.fetch.routes import Route, Router
from gossamer.fetch.settings import FetchSettings
from gossamer.fetch.transport import Request, Transport
from gossamer.web.codings import decode_body
from gossamer.web.keys import request_key
from gossamer.web.routes import document_of

MAX_RESENDS = 3  # of a request that the server turns down unread, or for its version of HTTP


class Fetcher(Transport):
    """Belongs to one event loop. `site_of` gives a host name's registered domain, within which cookies stay."""

    cookies: CookieJar

    def __init__(self, settings: FetchSettings, site_of: Callable[[str], str]) -> None:
        self.settings = settings
        self.cookies = CookieJar(site_of)
        self._router = Router(settings)
        self._writer = RequestWriter(settings)
        self._slots = AddressSlots(settings.per_address)
        self._connector = Connector(settings, self._note_certificate)
        self._meter = Meter()
        self._load_cookies(settings)

    @property
    def waiting(self) -> int:
        return self._slots.waiting

    @property
    def buffered(self) -> int:
        return self._meter.held

    async def send(self, request: Request) -> Response | Failure:
        result, again = await self._attempt(request)
        for _ in range(MAX_RESENDS if again else 0):
            if result.sent_at and request.wait_turn:
                await request.wait_turn()
            result, again = await self._attempt(request)
            if not again:
                break
        return result

    async def _attempt(self, request: Request) -> tuple[Response | Failure, bool]:
        """The result, and whether the request should be sent again."""
        origin, target = _split(url := document_of(request.url))
        limit = self.settings.max_bytes if request.max_bytes is None else request.max_bytes
        began = monotonic()
        try:
            route = self._router.known(origin, began) or await self._router.find(origin)
        except FetchError as error:
            return Failure(error.kind, error.reason, dns=monotonic() - began), False
        dns = monotonic() - began
        server = route.server
        if not self._slots.try_acquire(server):
            await self._slots.wait(server)
        admitted = monotonic()
        deadline = admitted + self.settings.timeout - dns
        sent_at = connection = None
        parser = ResponseParser(limit, request.want_body, self._meter)
        try:
            connection = await self._connector.connect(route, deadline - admitted)
            try:
                cookies = "" if request.anonymous else self.cookies.header(route.hostname, origin + target)
                message, archived = self._writer.write(request, route, target, cookies)
                started, sent_at = time(), monotonic()
                if request.on_sent:
                    request.on_sent(sent_at)
                await connection.exchange(message, parser, deadline - sent_at)
            finally:
                self._meter.held -= parser.size
                self._connector.release(route, connection, parser.done and parser.reusable)
            if route.is_forwarded:
                check_proxy_login(parser.status)
        except FetchError as error:
            now = monotonic()
            connected = sent_at or now
            failure = Failure(error.kind, error.reason, sent_at, dns, connected - admitted, now - connected)
            if error.kind is FailureKind.DISCONNECT and parser.untouched and connection and connection.exchanges == 2:
                route.keeps_alive = False  # it closes after each response without saying so
            return await self._after_failure(request, route, connection, error, failure)
        finally:
            self._slots.release(server)
        response = _response(url, parser, archived, limit)
        if request.method != "GET":
            response.key = request_key(request.method, url, request.archived_body)
        if not request.anonymous:
            self.cookies.receive(route.hostname, origin + target, response)
        response.address, response.protocol = "" if route.proxy else connection.address, connection.protocol
        response.started, response.sent_at = started, connection.sent_at
        response.dns, response.connect, response.download = dns, sent_at - admitted, monotonic() - sent_at
        if response.status >= 400 and may_want_http2(route, connection, response):
            with suppress(FetchError):
                return response, await self._connector.try_http2(route, self.settings.timeout)
        return response, False

    async def _after_failure(
        self, request: Request, route: Route, connection: Connection | None, error: FetchError, failure: Failure
    ) -> tuple[Failure, bool]:
        if isinstance(error, Unprocessed):
            if error.wants_http1:
                route.http2 = False
            return failure, True
        if not may_want_http2(route, connection, error):
            return failure, False
        try:
            speaks_it = await self._connector.try_http2(route, self.settings.timeout)
        except FetchError as deeper:  # such as a bad certificate, which the refusal had hidden
            return (failure if connection else replace(failure, kind=deeper.kind, reason=deeper.reason)), False
        # A server that only hung up may have acted on the request.
        return failure, speaks_it and (request.method == "GET" or connection is None or connection.met_http2)

    def _note_certificate(self, route: Route, line: Line) -> None:
        if self.on_certificate:
            from gossamer.fetch.certificates import expiry

            if expires_at := expiry(line):
                self.on_certificate(route.origin, expires_at)

    async def reachable(self, url: str) -> bool:
        try:
            route = await self._router.find(_split(url)[0])
            deadline = asyncio.get_running_loop().time() + self.settings.timeout
            (await self._connector.dialer.dial(replace(route, tls=False), deadline)).close()
        except FetchError:
            return False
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
        self._connector.reconfigure(settings)

    def close(self) -> None:
        self._connector.close()

    def _load_cookies(self, settings: FetchSettings) -> None:
        if settings.credentials.cookies_file:
            from gossamer.fetch.cookie_file import read_cookie_file

            self.cookies.load(read_cookie_file(settings.credentials.cookies_file))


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
