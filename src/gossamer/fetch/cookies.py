"""Cookies by RFC 6265, kept site by site within fixed bounds."""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from time import time

from gossamer.fetch.resolver import is_localhost
from gossamer.web.messages import parse_date

MAX_COOKIE_BYTES = 4096
MAX_SITE_COOKIES = 180
MAX_SITE_BYTES = 32 * 1024
MAX_JAR_BYTES = 8 * 1024 * 1024

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_OVERHEAD = 600  # about what Python spends on holding a cookie


@dataclass(frozen=True, slots=True)
class Cookie:
    name: str
    value: str = field(repr=False)
    domain: str
    subdomains: bool
    path: str
    secure: bool
    expires: float | None

    @property
    def size(self) -> int:
        return len(self.name) + len(self.value) + len(self.path)

    def goes_to(self, hostname: str, path: str) -> bool:
        if hostname != self.domain and not (self.subdomains and hostname.endswith("." + self.domain)):
            return False
        return path == self.path or path.startswith(self.path if self.path.endswith("/") else self.path + "/")


Shelf = dict[tuple[str, str, str], Cookie]


class CookieJar:
    """The site used longest ago is forgotten first, but never one that the user gave cookies for."""

    def __init__(self, site_of: Callable[[str], str]) -> None:
        self._site_of = site_of
        self._given: dict[str, Shelf] = {}
        self._learnt: OrderedDict[str, Shelf] = OrderedDict()
        self._bytes = 0

    def load(self, cookies: Iterable[Cookie]) -> None:
        for cookie in cookies:
            site = self._site(cookie.domain)
            if site not in self._given:
                self._given[site] = self._learnt.pop(site, {})
                self._bytes -= _weight(self._given[site])
            self._given[site][cookie.name, cookie.domain, cookie.path] = cookie

    def header(self, hostname: str, target: str, tls: bool) -> str:
        """The Cookie field for a request, or nothing."""
        if not (self._learnt or self._given):
            return ""
        site = self._site(hostname)
        if site in self._learnt:
            self._learnt.move_to_end(site)
        shelf = self._given.get(site) or self._learnt.get(site)
        if not shelf:
            return ""
        now, path, secure = time(), target.partition("?")[0], _is_secure(hostname, tls)
        cookies = [
            cookie
            for cookie in shelf.values()
            if cookie.goes_to(hostname, path) and (secure or not cookie.secure) and not _expired(cookie, now)
        ]
        cookies.sort(key=lambda cookie: -len(cookie.path))
        return "; ".join(f"{cookie.name}={cookie.value}" if cookie.name else cookie.value for cookie in cookies)

    def receive(self, lines: Iterable[str], hostname: str, target: str, tls: bool) -> None:
        """Take the Set-Cookie fields of a response."""
        site, now = self._site(hostname), time()
        given = site in self._given
        shelf = self._given[site] if given else self._learnt.setdefault(site, {})
        before = _weight(shelf)
        for line in lines:
            cookie = _parse(line, hostname, target.partition("?")[0], now)
            if cookie is None or (cookie.secure and not _is_secure(hostname, tls)):
                continue
            if f".{hostname}".endswith(f".{cookie.domain}") and len(cookie.domain) >= len(site):  # no public suffix
                shelf[cookie.name, cookie.domain, cookie.path] = cookie
        _trim(shelf, now)
        if not given:
            self._bytes += _weight(shelf) - before
            if not shelf:
                del self._learnt[site]
            while self._bytes > MAX_JAR_BYTES:
                self._bytes -= _weight(self._learnt.popitem(last=False)[1])

    def _site(self, hostname: str) -> str:
        return hostname if ":" in hostname else self._site_of(hostname)


def _is_secure(hostname: str, tls: bool) -> bool:
    return tls or hostname in ("127.0.0.1", "::1") or is_localhost(hostname)


def _expired(cookie: Cookie, now: float) -> bool:
    return cookie.expires is not None and cookie.expires <= now


def _weight(shelf: Shelf) -> int:
    return sum(cookie.size + _OVERHEAD for cookie in shelf.values())


def _trim(shelf: Shelf, now: float) -> None:
    """Drop what has expired, then the newest beyond the bounds: the first cookies of a site hold its session."""
    count = size = 0
    for key, cookie in list(shelf.items()):
        if _expired(cookie, now) or count == MAX_SITE_COOKIES or size + cookie.size > MAX_SITE_BYTES:
            del shelf[key]
        else:
            count, size = count + 1, size + cookie.size


def _parse(line: str, hostname: str, request_path: str, now: float) -> Cookie | None:
    pair, *rest = line.split(";")
    name, equals, value = (part.strip(" \t") for part in pair.partition("="))
    if not equals:
        name, value = "", name
    if not (name or value) or len(name) + len(value) > MAX_COOKIE_BYTES or CONTROL_CHARACTER.search(line):
        return None
    attributes = {key.strip().lower(): text.strip() for key, _, text in (part.partition("=") for part in rest)}
    if re.fullmatch(r"-?[0-9]+", attributes.get("max-age", "")):
        expires: float | None = now + float(attributes["max-age"])
    else:
        expires = parse_date(attributes["expires"]) if "expires" in attributes else None
    domain = attributes.get("domain", "").removeprefix(".").lower()
    path = attributes.get("path", "")
    if not path.startswith("/"):
        path = request_path.rpartition("/")[0] or "/"
    return Cookie(name, value, domain or hostname, bool(domain), path, "secure" in attributes, expires)
