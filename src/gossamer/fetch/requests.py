"""Write a request twice: as it is sent, and as it may be archived."""

import re
from base64 import b64encode
from collections.abc import Iterable

from gossamer.fetch.cookie import CONTROL_CHARACTER
from gossamer.fetch.routes import Route
from gossamer.fetch.settings import FetchSettings
from gossamer.fetch.transport import Request
from gossamer.web.codings import ACCEPT_ENCODING

is_secret = re.compile("auth|cookie|token|key|secret|session|[cx]srf", re.IGNORECASE).search  # by a header's name

Fields = Iterable[tuple[str, str]]


class RequestWriter:
    def __init__(self, settings: FetchSettings) -> None:
        self._usual = [
            ("User-Agent", _as_typed(settings.user_agent)),
            ("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"),
            ("Accept-Encoding", ACCEPT_ENCODING),
        ]
        if settings.accept_language:
            self._usual.append(("Accept-Language", _as_typed(settings.accept_language)))
        self._usual_lines = _lines(self._usual)
        credentials = settings.credentials
        self._secret = [(name, _as_typed(value)) for name, value in credentials.headers]
        if credentials.auth is not None:
            login = b64encode(_as_typed(credentials.auth).encode("latin-1")).decode()
            self._secret = [*_without(self._secret, [("Authorization", "")]), ("Authorization", f"Basic {login}")]
        self._trusted = credentials.origins if self._secret else frozenset()

    def write(self, request: Request, route: Route, target: str, cookies: str) -> tuple[bytes, bytes]:
        method, extra = request.method, request.headers
        if method != "GET" or request.body:
            extra = {**(extra or {}), "Content-Length": str(len(request.body))}
        if " " in target:  # a normalised URL has none, but a request line must never be split
            target = target.replace(" ", "%20")
        start = f"{method} {target} HTTP/1.1\r\n".encode()
        trusted = route.origin in self._trusted and not request.anonymous
        if not (trusted or extra or cookies or route.is_forwarded):
            head = b"%bHost: %b\r\n%b\r\n" % (start, route.host.encode(), self._usual_lines)
            return head, head
        secret = self._secret if trusted else []
        if cookies:
            given = [value for name, value in secret if name.lower() == "cookie"]
            secret = [*_without(secret, [("Cookie", "")]), ("Cookie", _merge_cookies(given, cookies))]
        added = [(name, value) for name, value in (extra or {}).items() if not CONTROL_CHARACTER.search(name + value)]
        added_secret = [field for field in added if is_secret(field[0])]
        secret = [*_without(secret, added_secret), *added_secret]
        public = _lines(_without([("Host", route.host), *_without(self._usual, added), *added], secret))
        archived = start + public + b"\r\n" + request.archived_body
        if route.proxy and route.is_forwarded:
            start = f"{method} {route.origin}{target} HTTP/1.1\r\n".encode()
            public += route.proxy.login
        return start + public + _lines(secret) + b"\r\n" + request.body, archived


def _as_typed(value: str) -> str:
    """The user's text goes out as UTF-8; every other value is Latin-1, standing for a server's own bytes."""
    return value.encode("utf-8", "surrogateescape").decode("latin-1")


def _lines(fields: Fields) -> bytes:
    return "".join(f"{name}: {value}\r\n" for name, value in fields).encode("latin-1", "replace")


def _without(fields: Fields, replacements: Fields) -> list[tuple[str, str]]:
    replaced = {name.lower() for name, _ in replacements}
    return [(name, value) for name, value in fields if name.lower() not in replaced]


def _merge_cookies(given: list[str], from_jar: str) -> str:
    """A cookie that the server has renewed replaces the one that the user gave in a header."""
    renewed = {pair.partition("=")[0] for pair in from_jar.split("; ")}
    pairs = (pair.strip() for value in given for pair in value.split(";"))
    return "; ".join([*(pair for pair in pairs if pair and pair.partition("=")[0] not in renewed), from_jar])
