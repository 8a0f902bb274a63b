"""Answers all that a tab asks for.

This goes through the DevTools protocol, because Playwright's routes neither see the hops of a redirect nor leave the
same-origin policy in force.
"""

import asyncio
from base64 import b64decode, b64encode
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from gossamer.crawler.render.page_requests import PageRequests
from gossamer.fetch.results import Response
from gossamer.fetch.transport import Request
from gossamer.spec.settings import CrawlSettings
from gossamer.web.html import MAX_LINKS
from gossamer.web.routes import with_route
from gossamer.web.urls import InvalidUrl, normalise

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

_FOR_CONTENT = frozenset({"Script", "Stylesheet", "XHR", "Fetch", "Other"})
_FOR_LOOKS = frozenset({"Image", "Font", "Document"})  # they add no text or links, so only a screenshot needs them
_FILES = frozenset({"Image", "Font", "Media", "TextTrack"})
_OUR_HEADERS = ("user-agent", "accept-encoding", "cookie", "host", "connection", "content-length", "sec-", "upgrade")
_SPENT_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "set-cookie", "content-disposition")
_BLANK_PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg"/>'

Reply = dict[str, Any]
Question = tuple[str, int]


class Interceptor:
    def __init__(
        self,
        session: "CDPSession",
        page: Response,
        requests: PageRequests,
        settings: CrawlSettings,
        share_cookies: Callable[[], Awaitable[None]],
    ) -> None:
        self._session, self._page, self._requests, self._settings = session, page, requests, settings
        self._share_cookies = share_cookies
        self._answering: dict[asyncio.Task[None], Question] = {}
        self._answers: dict[Question, int] = {}  # a hash of the latest to each
        self._polls: set[Question] = set()  # those that got the same answer again, and are not waited for
        self.frame: str | None = None  # the page's own; empty once nothing more is to be answered
        self.active_at = 0.0
        self.was_clicked = False
        self.destination: str | None = None  # where the page tried to go by itself
        self.files: dict[str, None] = {}
        self.fault: Exception | None = None  # raised by our own code, so not the browser's

    @property
    def is_busy(self) -> bool:
        return not self._polls.issuperset(self._answering.values())

    async def start(self) -> None:
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable")

    def stop(self) -> None:
        self.frame = ""
        for task in self._answering:
            task.cancel()

    def _on_request(self, event: dict[str, Any]) -> None:
        if self.frame != "":
            task = asyncio.create_task(self._answer(event))
            self._answering[task] = _question_in(event["request"])
            task.add_done_callback(self._answering.pop)

    async def _answer(self, event: dict[str, Any]) -> None:
        try:
            reply = await self._reply_to(event)
        except Exception as error:
            self.fault, reply = error, None
        command = "Fetch.fulfillRequest" if reply else "Fetch.failRequest"
        with suppress(Exception):  # the page has withdrawn the request, or is gone
            await self._session.send(command, {"requestId": event["requestId"], **(reply or {"errorReason": "Failed"})})

    async def _reply_to(self, event: dict[str, Any]) -> Reply | None:
        request, kind = event["request"], event["resourceType"]
        method, headers = request["method"], {name.lower(): value for name, value in request["headers"].items()}
        if kind == "Document" and self.frame is None:
            self.frame, self.active_at = event["frameId"], monotonic()
            return _reply(200, self._page.headers, self._page.body)
        try:
            url = normalise(request["url"])
        except InvalidUrl:
            return None
        if kind == "Document" and (event["frameId"] == self.frame or method != "GET" or not self._settings.screenshots):
            # A frame or a move to another page: both are links, which the crawl follows itself.
            if event["frameId"] == self.frame and method == "GET" and url != self._page.url and not self.was_clicked:
                self.destination = self.destination or with_route(url, request.get("urlFragment", ""))
            return _reply(204, {})
        if method == "OPTIONS" and "access-control-request-method" in headers:
            return _reply(204, _preflight(headers))
        if kind == "Other" and headers.get("accept", "").startswith("image/"):  # the icon
            return None
        if kind in _FILES and len(self.files) < MAX_LINKS:
            self.files[url] = None
        if kind not in _FOR_CONTENT and not (kind in _FOR_LOOKS and self._settings.screenshots):
            # A picture that failed would have the page show something else in its place.
            return _reply(200, {"content-type": "image/svg+xml"}, _BLANK_PICTURE) if kind == "Image" else None
        own = {name: value for name, value in headers.items() if not name.startswith(_OUR_HEADERS)}
        return await self._load(Request(url, method, _body_of(request), own), request, kind in _FOR_CONTENT)

    async def _load(self, ours: Request, theirs: dict[str, Any], is_content: bool) -> Reply | None:
        if theirs.get("hasPostData") and not ours.body:
            self._requests.deny(ours.url, "it uploads a file or a stream")
            return None
        if is_content:
            await self._share_cookies()
        response = await self._requests.load(ours, is_content)
        if response is None:
            return None
        if "set-cookie" in response.headers:
            await self._share_cookies()
        question, answer = _question_in(theirs), hash(response.body)
        if self._answers.get(question) == answer:
            self._polls.add(question)
        else:
            self._polls.discard(question)
            self._answers[question], self.active_at = answer, monotonic()
        return _reply(response.status, response.headers, response.body)


def _question_in(request: dict[str, Any]) -> Question:
    return request["url"], hash(request.get("postData"))


def _body_of(request: dict[str, Any]) -> bytes:
    """Empty unless the browser gave all of it."""
    parts = [part.get("bytes") for part in request.get("postDataEntries", ())]
    return b"" if None in parts else b"".join(map(b64decode, parts))


def _reply(status: int, headers: Mapping[str, str], body: bytes = b"") -> Reply:
    fields = [f"{name}: {value}" for name, value in headers.items() if name not in _SPENT_HEADERS]
    block = "\0".join(field for field in fields if "\0" not in field and "\r" not in field)
    return {
        "responseCode": status,
        "responsePhrase": "-",  # Chromium wants one for every status that it does not know
        "binaryResponseHeaders": b64encode(block.encode("latin-1", "replace")).decode(),
        "body": b64encode(body).decode(),
    }


def _preflight(headers: Mapping[str, str]) -> dict[str, str]:
    """Let the request be tried. Its real response still decides whether the page may read it."""
    return {
        "access-control-allow-origin": headers.get("origin", "null"),
        "access-control-allow-credentials": "true",
        "access-control-allow-headers": headers.get("access-control-request-headers", ""),
    }
