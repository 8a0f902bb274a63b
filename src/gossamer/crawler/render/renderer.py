"""--render: pages go through the browser on their way from the network."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import replace

from gossamer.crawler.render.browser import Browser, RenderingFailed
from gossamer.crawler.render.choice import sign_of_missing_content
from gossamer.crawler.render.history import RenderHistory
from gossamer.crawler.render.page_requests import PageRequests
from gossamer.crawler.render.script_files import ScriptFiles
from gossamer.crawler.render.subresources import Subresources
from gossamer.crawler.render.tab import Order, Snapshot
from gossamer.crawler.visit.crash_marker import CrashMarker
from gossamer.crawler.visit.outcomes import failure_of
from gossamer.crawler.visit.side_requests import Paced
from gossamer.fetch.cookies import CookieJar
from gossamer.fetch.results import Failure, Rendering, Response
from gossamer.fetch.settings import FetchSettings
from gossamer.fetch.transport import Request, Send
from gossamer.frontier.frontier import Frontier
from gossamer.page.walls import wall_at
from gossamer.reasons import Reason, Why
from gossamer.store.rows import Purpose
from gossamer.web.html import PageReading, read_page
from gossamer.web.parsing import is_html
from gossamer.web.routes import document_of
from gossamer.web.urls import host_of

RENDERED_TYPE = "text/html; charset=utf-8"

_SCRIPT = re.compile(rb"<\0?s\0?c\0?r\0?i\0?p\0?t|onload", re.IGNORECASE)  # also in UTF-16
# A page is in one gap: that of the first of these that it lacks.
_BY_WEIGHT = (
    *(Why.POST_WITHHELD, Why.RENDER_FAILED, Why.TOO_LARGE, Why.RENDER_LIMIT, Why.MAX_SCROLLS, Why.RENDER_TIMEOUT),
    *(Why.NEVER_APPEARED, Why.NOTHING_TO_CLICK, Why.NOT_WORTH_RENDERING, Why.RENDER_DENIED, Why.SCREENSHOT_CUT),
)
_browsers: dict[asyncio.AbstractEventLoop, tuple[Browser, set["Renderer"]]] = {}  # a worker's shards share one


class Renderer:
    """Wraps a transport: a page that needs it comes back as its rendering. What it loads goes through `paced`."""

    def __init__(
        self,
        inner: Send,
        paced: Paced,
        frontier: Frontier,
        site_of: Callable[[str], str],
        marker: CrashMarker,
        log: Callable[[str], None],
    ) -> None:
        self._inner, self._paced, self._frontier, self._site_of = inner, paced, frontier, site_of
        self._marker, self._log = marker, log
        self.running = 0  # pages in the browser or waiting for it
        self._history = RenderHistory()
        self._browser, self._sharers = _browsers.setdefault(asyncio.get_running_loop(), (Browser(), set()))
        self._sharers.add(self)

    async def close(self) -> None:
        self._sharers.discard(self)
        if not self._sharers:
            _browsers.pop(asyncio.get_running_loop(), None)
            await self._browser.close()

    def configure(self, settings: FetchSettings, cookies: CookieJar | None) -> None:
        self._fetching, self._cookies = settings, cookies
        self._shared, self._scripts = Subresources(self._frontier, settings.user_agent), ScriptFiles()

    async def send(self, request: Request) -> Response | Failure:
        url, settings = request.url, self._frontier.settings
        response = await self._inner(replace(request, url=document_of(url)) if "#" in url else request)
        if isinstance(response, Failure) or not self._may_run(request, response):
            return response
        if settings.rendering == "always" or "#" in url:
            return await self._run(url, response)
        plain = self._read(response) if _SCRIPT.search(response.body) else None
        if plain is None or not (sign := await self._sign(response, plain)):
            unclicked = f"--click {', '.join(settings.click)} matched nothing"
            return _lacking(response, [Why.NOTHING_TO_CLICK(unclicked)] if settings.click else [])
        kind = self._history.kind_of(url, plain, sign)
        if not self._history.worth_rendering(kind):
            text = "not rendered: rendering added nothing to such pages of this site"
            return _lacking(response, [Why.NOT_WORTH_RENDERING(text)])
        result = await self._run(url, response)
        if not result.lacks or result.lacks.kind in (Why.RENDER_DENIED, Why.NOTHING_TO_CLICK):
            self._history.learn(kind, plain, self._read(result))
        return result

    async def _sign(self, response: Response, plain: PageReading) -> str | None:
        sign = sign_of_missing_content(plain, self._frontier.settings)
        if not sign or not sign.only_if:
            return sign and sign.name
        holds = await self._scripts.do_any(sign.only_if, plain.document, response.url, self._requests_of(response))
        return sign.name if holds else None

    def _requests_of(self, response: Response) -> PageRequests:
        """They wait for the host's delay after the page, and are archived with it."""
        hosts, host, settings = self._frontier.hosts, host_of(response.url), self._frontier.settings
        hosts.pause(host, response.sent_at + hosts.pace_of(host).delay)
        has_login = self._fetching.credentials.has_login
        requests = PageRequests(response, self._paced, self._shared, self._site_of, settings, has_login)
        requests.responses += response.companions
        response.companions = requests.responses
        return requests

    def _may_run(self, request: Request, response: Response) -> bool:
        if self._frontier.settings.rendering == "never" or not request.purpose & Purpose.PAGE:
            return False
        is_page = (
            response.status < 300 and response.body and is_html(response.headers.get("content-type", ""), response.body)
        )
        if not is_page or (failure_of(response) and not request.last_try):
            return False
        wall = wall_at(response.url, response.status, response.headers, response.body)
        return not wall or self._frontier.url_table.rules.is_no_wall(request.url)  # a browser might solve its challenge

    def _read(self, response: Response) -> PageReading | None:
        self._marker.reading(response.url)
        try:
            return read_page(response.body, response.url, response.headers.get("content-type", ""))
        except Exception:
            return None  # the visit reads it again, and reports the fault
        finally:
            self._marker.done()

    async def _run(self, url: str, response: Response) -> Response:
        requests, settings = self._requests_of(response), self._frontier.settings
        order = Order(url, response, requests, settings, self._fetching.user_agent, self._cookies)
        self.running += 1
        try:
            snapshot = await self._browser.render(order)
        except RenderingFailed as failure:
            self._log(f"{url}: not rendered: {failure} twice")
            return _lacking(response, [Why.RENDER_FAILED(f"not rendered: {failure} twice")])
        finally:
            self.running -= 1
        denied = sorted(requests.without, key=lambda each: _BY_WEIGHT.index(requests.without[each]))
        if denied:
            self._log(f"{url}: rendered without {', '.join(denied[:20])}")
            others = f" and {len(denied) - 1} more" if denied[1:] else ""
            snapshot.lacks.append(requests.without[denied[0]](f"rendered without {denied[0]}{others}"))
        return _lacking(_rendering(url, response, snapshot), snapshot.lacks)


def _lacking(response: Response, lacks: list[Reason]) -> Response:
    if lacks:
        lacks = sorted(lacks, key=lambda reason: _BY_WEIGHT.index(reason.kind))
        response.problem = "; ".join(filter(None, [response.problem, *map(str, lacks)]))
        response.lacks = lacks[0].kind(response.problem)
    return response


def _rendering(url: str, response: Response, snapshot: Snapshot) -> Rendering:
    cut = f"the rendering is longer than {len(snapshot.html):,} bytes" if snapshot.cut else None
    return Rendering(
        url,
        response.status,
        {**response.headers, "content-type": RENDERED_TYPE},
        head=b"",
        payload=snapshot.html,
        body=snapshot.html,
        request=b"",
        started=time.time(),
        truncated="length" if snapshot.cut else response.truncated,
        problem="; ".join(filter(None, [response.problem, cut])) or None,
        download=response.dns + response.connect + response.download,
        original=response,
        screenshot=snapshot.screenshot,
        files=snapshot.files,
    )
