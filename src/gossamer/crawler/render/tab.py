"""One page in the browser, from its first byte to its settled document.

Requests are intercepted through the DevTools protocol, because Playwright's routes neither see the hops of a redirect
nor leave the same-origin policy in force.
"""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from importlib.resources import files
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from gossamer.fetch.results import Response
from gossamer.fetch.settings import FetchSettings
from gossamer.web.urls import InvalidUrl, normalise

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, CDPSession

QUIET_SECONDS = 0.4  # with no request and no change, after which a page has settled
PATIENT_SECONDS = 3.0  # the same for a page that is still blank, or never stops changing
TIMEOUTS_PER_PAGE = 4  # a page and all that it loads, politeness included, get this many times --timeout

_TICK = 0.1
_LOADED_TYPES = frozenset({"Script", "Stylesheet", "XHR", "Fetch", "Other"})  # the rest adds no text or links
_OUR_HEADERS = ("user-agent", "accept-encoding", "cookie", "host", "connection", "content-length", "sec-", "upgrade")
_SPENT_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "set-cookie", "content-disposition")
_NO_PEER_CONNECTIONS = "delete globalThis.RTCPeerConnection; delete globalThis.webkitRTCPeerConnection;"

Loader = Callable[[str, Mapping[str, str]], Awaitable[Response | str]]
"""Takes a normalised URL and the page's headers; gives the response, or why there is none."""


class Snapshot(NamedTuple):
    html: bytes
    cut: bool
    settled: bool
    denied: list[str]
    """For each request that was not answered, its URL and why."""


class Tab:
    _session: "CDPSession"

    def __init__(self, page: Response, load: Loader, settings: FetchSettings) -> None:
        self.fault: Exception | None = None  # raised by the loader, so not the browser's
        self._page, self._load, self._settings = page, load, settings
        self._context: BrowserContext | None = None
        self._answering: set[asyncio.Task[None]] = set()
        self._active_at = 0.0
        self._frame: str | None = None
        self._destination: str | None = None
        self._denied: dict[str, None] = {}

    async def run(self, chromium: "Browser") -> Snapshot:
        """Raises TimeoutError if the browser is silent for as long as a request may take."""
        async with asyncio.timeout(max(self._settings.timeout, 10)):
            world = await self._open(chromium)
        settled = await self._settle(world)
        limit = self._settings.max_bytes
        text = await self._call(world, "serialise", self._page.url, self._destination, limit + 1)
        html = text.encode("utf-8", "replace")
        return Snapshot(html[:limit], len(html) > limit, settled, list(self._denied))

    async def close(self) -> None:
        self._frame = ""  # answer nothing more
        for task in self._answering:
            task.cancel()
        if self._context:
            await self._context.close()

    async def _open(self, chromium: "Browser") -> int:
        """Start the page; give a context in which our script runs out of the reach of the page's."""
        self._context = await chromium.new_context(
            user_agent=self._settings.user_agent,
            viewport={"width": 1280, "height": 4000},  # tall, for content that loads when it is scrolled to
            service_workers="block",
            accept_downloads=False,
        )
        await self._context.add_init_script(_NO_PEER_CONNECTIONS)
        page = await self._context.new_page()
        self._session = await self._context.new_cdp_session(page)
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable")
        await page.goto(self._page.url, wait_until="commit", timeout=0)
        world = await self._session.send("Page.createIsolatedWorld", {"frameId": self._frame})
        script = files(__package__).joinpath("page.js").read_text(encoding="utf-8")
        await self._session.send("Runtime.evaluate", {"expression": script, "contextId": world["executionContextId"]})
        return int(world["executionContextId"])

    async def _call(self, world: int, function: str, *arguments: object) -> Any:
        call = {
            "functionDeclaration": f"(...values) => {function}(...values)",
            "arguments": [{"value": value} for value in arguments],
            "executionContextId": world,
            "returnByValue": True,
        }
        async with asyncio.timeout(self._settings.timeout):
            answer = await self._session.send("Runtime.callFunctionOn", call)
        return answer["result"]["value"]

    async def _settle(self, world: int) -> bool:
        deadline = monotonic() + TIMEOUTS_PER_PAGE * self._settings.timeout
        before, changed_at = None, 0.0
        while monotonic() < deadline:
            state = await self._call(world, "measure")
            if self.fault:
                raise self.fault
            now = monotonic()
            if state != before:
                before, changed_at = state, now
            idle = 0.0 if self._answering else now - self._active_at
            promising = self._destination or (state["loaded"] and not state["blank"])
            if idle > PATIENT_SECONDS or (promising and min(idle, now - changed_at) > QUIET_SECONDS):
                return True
            await asyncio.sleep(_TICK)
        return False

    def _on_request(self, event: dict[str, Any]) -> None:
        if self._frame != "":
            task = asyncio.create_task(self._answer(event))
            self._answering.add(task)
            task.add_done_callback(self._answering.discard)

    async def _answer(self, event: dict[str, Any]) -> None:
        try:
            reply = await self._reply_to(event)
        except Exception as error:
            self.fault, reply = error, None
        command = "Fetch.fulfillRequest" if reply else "Fetch.failRequest"
        with suppress(Exception):  # the page has withdrawn the request, or is gone
            await self._session.send(command, {"requestId": event["requestId"], **(reply or {"errorReason": "Failed"})})

    async def _reply_to(self, event: dict[str, Any]) -> dict[str, Any] | None:
        request, kind = event["request"], event["resourceType"]
        headers = {name.lower(): value for name, value in request["headers"].items()}
        if kind == "Document" and self._frame is None:
            self._frame, self._active_at = event["frameId"], monotonic()
            return _reply(200, self._page.headers, self._page.body)
        try:
            url = normalise(request["url"])
        except InvalidUrl:
            return None
        if kind == "Document":  # a frame or a move to another page: both are links, which the crawl follows itself
            if event["frameId"] == self._frame and request["method"] == "GET" and url != self._page.url:
                self._destination = self._destination or url
            return _reply(204, {})
        if request["method"] == "OPTIONS" and "access-control-request-method" in headers:
            return _reply(204, _preflight(headers))
        if kind not in _LOADED_TYPES or headers.get("accept", "").startswith("image/"):  # the icon counts as "Other"
            return None
        if request["method"] != "GET":
            self._deny(url, f"a crawl sends no {request['method']}")
            return None
        result = await self._load(url, {name: headers[name] for name in headers if not name.startswith(_OUR_HEADERS)})
        if isinstance(result, str):
            self._deny(url, result)
            return None
        self._active_at = monotonic()
        return _reply(result.status, result.headers, result.body)

    def _deny(self, url: str, why: str) -> None:
        if len(self._denied) < 1000:
            self._denied[f"{url} ({why})"] = None


def _reply(status: int, headers: Mapping[str, str], body: bytes = b"") -> dict[str, Any]:
    fields = [f"{name}: {value}" for name, value in headers.items() if name not in _SPENT_HEADERS]
    block = "\0".join(field for field in fields if "\0" not in field and "\r" not in field)
    return {
        "responseCode": status,
        "responsePhrase": "-",  # Chromium wants one for every status that it does not know
        "binaryResponseHeaders": b64encode(block.encode("latin-1", "replace")).decode(),
        "body": b64encode(body).decode(),
    }


def _preflight(headers: Mapping[str, str]) -> dict[str, str]:
    """Let the GET be tried. Its real response still decides whether the page may read it."""
    return {
        "access-control-allow-origin": headers.get("origin", "null"),
        "access-control-allow-credentials": "true",
        "access-control-allow-headers": headers.get("access-control-request-headers", ""),
    }
