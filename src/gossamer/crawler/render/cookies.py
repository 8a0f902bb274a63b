"""Keeps a tab's cookies in step with the crawl's, which are the ones that are sent."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from time import time
from typing import TYPE_CHECKING, Any

from gossamer.fetch.cookie import CONTROL_CHARACTER, Cookie
from gossamer.fetch.cookie_file import browser_cookie
from gossamer.fetch.cookies import CookieJar
from gossamer.web.urls import hostname_of

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

Held = dict[tuple[str, str, str], Cookie]


class SharedCookies:
    """Only changes cross, since other tabs and requests use the jar meanwhile. HttpOnly cookies never do."""

    def __init__(self, jar: CookieJar, context: "BrowserContext", page: str) -> None:
        self._jar, self._context, self._page = jar, context, page
        self._hostname = hostname_of(page).strip("[]")
        self._in_jar: Held = {}
        self._in_tab: Held = {}
        self._turn = asyncio.Lock()

    async def exchange(self) -> None:
        async with self._turn:
            before, self._in_tab = self._in_tab, await self._read_tab()
            if written := _changes(before, self._in_tab):
                self._jar.set_by_script(self._hostname, self._page, written)
            before, self._in_jar = self._in_jar, _by_name(self._jar.for_scripts(self._hostname))
            if received := _changes(before, self._in_jar):
                for cookie in received:
                    with suppress(Exception):  # the browser refuses some that the jar accepts
                        await self._context.add_cookies([_for_browser(cookie)])
                taken, names = await self._read_tab(), _by_name(received)
                self._in_tab = {key: each for key, each in self._in_tab.items() if key not in names}
                self._in_tab |= {key: each for key, each in taken.items() if key in names}

    async def _read_tab(self) -> Held:
        cookies = map(browser_cookie, await self._context.cookies())
        return _by_name([each for each in cookies if not CONTROL_CHARACTER.search(each.name + each.value)])


def _by_name(cookies: list[Cookie]) -> Held:
    return {(cookie.name, cookie.domain, cookie.path): cookie for cookie in cookies}


def _changes(before: Held, after: Held) -> list[Cookie]:
    """One that has gone is given as expired."""
    changed = [cookie for key, cookie in after.items() if key not in before or before[key].value != cookie.value]
    return changed + [replace(cookie, expires=1.0) for key, cookie in before.items() if key not in after]


def _for_browser(cookie: Cookie) -> Any:
    name, value = (text.encode("latin-1").decode(errors="replace") for text in (cookie.name, cookie.value))
    domain = f"[{cookie.domain}]" if ":" in cookie.domain else "." * cookie.subdomains + cookie.domain
    entry = {"name": name, "value": value, "domain": domain, "path": cookie.path, "secure": cookie.secure}
    return entry | ({"expires": 1} if cookie.has_expired(time()) else {})
