"""The cookie jar: site by site, within fixed bounds."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from time import time

from gossamer.fetch.cookie import Cookie, may_be_session, parse_cookie
from gossamer.fetch.cookie_budget import HEADER_BYTES, HEADER_COOKIES, VITAL_HEADER_BYTES, Held, within
from gossamer.fetch.cookie_language import LanguageGuard
from gossamer.fetch.resolver import is_localhost
from gossamer.fetch.results import Response
from gossamer.web.urls import target_of

MAX_SITE_COOKIES = 180
MAX_SITE_BYTES = 32 * 1024
MAX_JAR_BYTES = 8 * 1024 * 1024

_OVERHEAD = 700  # about what Python spends on holding a cookie

Shelf = dict[tuple[str, str, str], Held]


class CookieJar:
    """The site used longest ago is forgotten first, but never one that the user gave cookies for."""

    def __init__(self, site_of: Callable[[str], str]) -> None:
        self._site_of = site_of
        self._given: dict[str, Shelf] = {}
        self._learnt: OrderedDict[str, Shelf] = OrderedDict()
        self._bytes = self._responses = 0
        self._languages = LanguageGuard()
        self._changed: set[str] = set()
        self.logged_in: set[str] = set()  # the sites of a form login, where no request is made outside the session

    def load(self, cookies: Iterable[Cookie]) -> None:
        for cookie in cookies:
            site = self.site(cookie.domain)
            if site not in self._given:
                self._given[site] = self._learnt.pop(site, {})
                self._bytes -= _weight(self._given[site])
            self._given[site][cookie.name, cookie.domain, cookie.path] = Held(cookie, given=True)

    def header(self, hostname: str, url: str) -> str:
        """The Cookie field for a request, or nothing."""
        if not (self._learnt or self._given):
            return ""
        site = self.site(hostname)
        if site in self._learnt:
            self._learnt.move_to_end(site)
        shelf = self._given.get(site) or self._learnt.get(site)
        if not shelf:
            return ""
        now, path, secure = time(), _path_of(url), _is_secure(hostname, url)
        fitting = [
            held
            for held in shelf.values()
            if held.cookie.goes_to(hostname, path)
            and (secure or not held.cookie.secure)
            and not held.cookie.has_expired(now)
        ]
        if self._sets_apart(hostname, url):
            fitting = [
                held for held in fitting if held.given or not may_be_session(held.cookie.name, held.cookie.value)
            ]
        cookies = [held.cookie for held in within(fitting, HEADER_BYTES, VITAL_HEADER_BYTES, HEADER_COOKIES)]
        cookies.sort(key=lambda cookie: -len(cookie.path))
        return "; ".join(f"{cookie.name}={cookie.value}" if cookie.name else cookie.value for cookie in cookies)

    def receive(self, hostname: str, url: str, response: Response) -> None:
        """Take the Set-Cookie fields of a response."""
        headers, languages = response.headers, self._languages
        is_apart = ("set-cookie" in headers or response.status >= 400) and self._sets_apart(hostname, url)
        is_redirect = 300 <= response.status < 400 and "location" in headers
        is_gate = is_redirect and languages.is_gate(url, headers["location"])
        if "set-cookie" in headers and (is_gate or not is_apart):
            parsed = (parse_cookie(line, hostname, _path_of(url), time()) for line in headers["set-cookie"].split("\n"))
            cookies = [
                cookie
                for cookie in parsed
                if cookie
                and (not cookie.secure or _is_secure(hostname, url))
                and (is_gate or not languages.refuses(hostname, url, cookie.name, cookie.value))
            ]
            self._keep(hostname, cookies, by_redirect=is_redirect)
        languages.note(hostname, url, response.status, headers, response.body, is_apart)

    def for_scripts(self, hostname: str) -> list[Cookie]:
        """The cookies of a host's site that a page may see."""
        return [held.cookie for held in self._shelf(hostname).values() if not held.cookie.http_only]

    def set_by_script(self, hostname: str, url: str, cookies: Iterable[Cookie]) -> None:
        hidden = {key for key, held in self._shelf(hostname).items() if held.cookie.http_only}
        allowed = [
            cookie
            for cookie in cookies
            if (cookie.name, cookie.domain, cookie.path) not in hidden
            and not self._languages.refuses(hostname, url, cookie.name, cookie.value)
        ]
        self._keep(hostname, allowed, by_redirect=False)

    def held(self, site: str) -> list[Held]:
        return list((self._given.get(site) or self._learnt.get(site) or {}).values())

    def is_given(self, site: str) -> bool:
        return site in self._given

    def forget(self, site: str) -> None:
        """All but what the user gave."""
        self._bytes -= _weight(self._learnt.pop(site, {}))
        if site in self._given:
            self._given[site] = {key: held for key, held in self._given[site].items() if held.given}

    def restore(self, site: str, cookies: list[Held]) -> int:
        """Put an earlier run's back, as older than all that is here. Returns the bytes now held."""
        if cookies:
            self._learnt[site] = {(held.cookie.name, held.cookie.domain, held.cookie.path): held for held in cookies}
            self._learnt.move_to_end(site, last=False)
            self._bytes += _weight(self._learnt[site])
            self._responses = max(self._responses, *(held.response for held in cookies))
        return self._bytes

    def take_changed(self) -> set[str]:
        """The sites that have set cookies since the last call."""
        changed, self._changed = self._changed, set()
        return changed

    def _sets_apart(self, hostname: str, url: str) -> bool:
        return self._languages.sets_apart(hostname, url) and self.site(hostname) not in self.logged_in

    def _shelf(self, hostname: str) -> Shelf:
        site = self.site(hostname)
        return self._given.get(site) or self._learnt.get(site) or {}

    def _keep(self, hostname: str, cookies: list[Cookie], *, by_redirect: bool) -> None:
        site, now = self.site(hostname), time()
        given = site in self._given
        shelf = self._given[site] if given else self._learnt.setdefault(site, {})
        before = _weight(shelf)
        is_first = not any(
            not held.given and f".{hostname}".endswith(f".{held.cookie.domain}") for held in shelf.values()
        )
        self._responses += 1
        for cookie in cookies:
            if f".{hostname}".endswith(f".{cookie.domain}") and len(cookie.domain) >= len(site):  # no public suffix
                held = shelf.setdefault((cookie.name, cookie.domain, cookie.path), Held(cookie, first=is_first))
                held.growths += len(cookie.value) > len(held.cookie.value)
                held.growths *= len(cookie.value) >= len(held.cookie.value)
                held.cookie, held.response = cookie, self._responses
                held.by_redirect |= by_redirect
        alive = [held for held in shelf.values() if not held.cookie.has_expired(now)]
        shelf.clear()
        for held in within(alive, MAX_SITE_BYTES, MAX_SITE_BYTES, MAX_SITE_COOKIES):
            shelf[held.cookie.name, held.cookie.domain, held.cookie.path] = held
        if not given:
            self._changed.add(site)
            self._bytes += _weight(shelf) - before
            if not shelf:
                del self._learnt[site]
            while self._bytes > MAX_JAR_BYTES:
                self._bytes -= _weight(self._learnt.popitem(last=False)[1])

    def site(self, hostname: str) -> str:
        return hostname if ":" in hostname else self._site_of(hostname)


def _path_of(url: str) -> str:
    return target_of(url).partition("?")[0]


def _is_secure(hostname: str, url: str) -> bool:
    return url.startswith("https:") or hostname in ("127.0.0.1", "::1") or is_localhost(hostname)


def _weight(shelf: Shelf) -> int:
    return sum(held.cookie.size + _OVERHEAD for held in shelf.values())
