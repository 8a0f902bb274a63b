"""One page in the browser, from its first byte to its settled document."""

import asyncio
from base64 import b64decode
from contextlib import suppress
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

from gossamer.crawler.render.cookies import SharedCookies
from gossamer.crawler.render.interception import Interceptor
from gossamer.crawler.render.page_requests import PageRequests
from gossamer.crawler.render.revealing import Revealer
from gossamer.fetch.cookies import CookieJar
from gossamer.fetch.results import Response
from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, CDPSession

WIDTH, HEIGHT = 1280, 800
MAX_SCREENSHOT_HEIGHT = 16_000


class Order(NamedTuple):
    """A page to render."""

    url: str  # with its route
    page: Response
    requests: PageRequests
    settings: CrawlSettings
    user_agent: str
    cookies: CookieJar | None

    @property
    def needs_pictures(self) -> bool:
        """To show them, or to learn which are asked for."""
        return self.settings.screenshots or self.settings.assets


class Snapshot(NamedTuple):
    html: bytes
    cut: bool
    lacks: list[Reason]
    files: list[str]
    screenshot: bytes | None


@cache
def _script(*names: str) -> str:
    return "\n".join(files(__package__).joinpath(name).read_text(encoding="utf-8") for name in names)


class Tab:
    _session: "CDPSession"
    _world: int  # in which our scripts run, out of the reach of the page's

    def __init__(self, order: Order) -> None:
        self._order, self._settings = order, order.settings
        self._context: BrowserContext | None = None
        self._cookies: SharedCookies | None = None
        self._requests: Interceptor | None = None

    @property
    def fault(self) -> Exception | None:
        """An error of our own, and not the browser's."""
        return self._requests.fault if self._requests else None

    async def run(self, chromium: "Browser") -> Snapshot:
        """Raises TimeoutError if the browser is silent for as long as a request may take."""
        order, limit, patience = self._order, self._settings.max_bytes, max(self._settings.timeout, 10)
        async with asyncio.timeout(patience):
            requests = await self._open(chromium)
        lacks = await Revealer(self._call, requests, self._settings).run()
        if await self._call("asks", "form"):
            order.requests.deny("a form", "a crawl submits none")
        text = await self._call("serialise", order.page.url, requests.destination, limit + 1)
        html = text.encode("utf-8", "replace")
        async with asyncio.timeout(patience):
            await self._share_cookies()
            screenshot = await self._screenshot(lacks) if self._settings.screenshots else None
        return Snapshot(html[:limit], len(html) > limit, lacks, list(requests.files), screenshot)

    async def close(self) -> None:
        if self._requests:
            self._requests.stop()
        if self._context:
            await self._context.close()

    async def _open(self, chromium: "Browser") -> Interceptor:
        order = self._order
        self._context = await chromium.new_context(
            user_agent=order.user_agent,
            viewport={"width": WIDTH, "height": HEIGHT},
            service_workers="block",
            accept_downloads=False,
        )
        await self._context.add_init_script(_script("guard.js"))
        self._cookies = SharedCookies(order.cookies, self._context, order.page.url) if order.cookies else None
        await self._share_cookies()
        page = await self._context.new_page()
        self._session = session = await self._context.new_cdp_session(page)
        self._requests = Interceptor(session, order.page, order.requests, order.settings, self._share_cookies)
        await self._requests.start()
        await page.goto(order.url, wait_until="commit", timeout=0)
        world = await session.send("Page.createIsolatedWorld", {"frameId": self._requests.frame})
        self._world = int(world["executionContextId"])
        script = _script("page.js", "rows.js", "reveal.js")
        await session.send("Runtime.evaluate", {"expression": script, "contextId": self._world})
        return self._requests

    async def _share_cookies(self) -> None:
        if self._cookies:
            with suppress(Exception):  # the browser is gone, as the next call will find
                await self._cookies.exchange()

    async def _call(self, function: str, *arguments: object) -> Any:
        call = {
            "functionDeclaration": f"(...values) => {function}(...values)",
            "arguments": [{"value": value} for value in arguments],
            "executionContextId": self._world,
            "returnByValue": True,
            "awaitPromise": True,
        }
        async with asyncio.timeout(self._settings.timeout):
            answer = await self._session.send("Runtime.callFunctionOn", call)
        if self.fault:
            raise self.fault
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"].get("description"))
        return answer["result"].get("value")

    async def _screenshot(self, lacks: list[Reason]) -> bytes:
        height = await self._call("backToTop")
        if height > MAX_SCREENSHOT_HEIGHT:
            lacks.append(Why.SCREENSHOT_CUT(f"its screenshot shows {MAX_SCREENSHOT_HEIGHT:,} of {height:,} pixels"))
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": min(max(height, HEIGHT), MAX_SCREENSHOT_HEIGHT), "scale": 1}
        taken = await self._session.send("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
        return b64decode(taken["data"])
