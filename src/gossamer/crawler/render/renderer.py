"""--render: which pages run in the browser, and what is kept of them."""

import asyncio
import re
import time
from collections.abc import Callable

from gossamer.bounded import BoundedDict
from gossamer.crawler.render.browser import Browser, RenderingFailed
from gossamer.crawler.render.subresources import PageRequests, Subresources
from gossamer.crawler.render.tab import Snapshot
from gossamer.crawler.visit.crash_marker import CrashMarker
from gossamer.crawler.visit.outcomes import failure_of
from gossamer.crawler.visit.side_requests import Paced
from gossamer.fetch.results import Failure, Rendering, Response
from gossamer.fetch.settings import FetchSettings
from gossamer.fetch.transport import Request, Send
from gossamer.frontier.frontier import Frontier
from gossamer.page.walls import wall_at
from gossamer.store.rows import Purpose
from gossamer.web.html import PageReading, is_html, read_page
from gossamer.web.urls import host_of

RENDERED_TYPE = "text/html; charset=utf-8"
FRUITLESS_RENDERINGS = 3
TRY_AGAIN_EVERY = 10

_MAX_SHELLS = 10_000
_SCRIPT = re.compile(rb"<\0?s\0?c\0?r\0?i\0?p\0?t", re.IGNORECASE)  # also in UTF-16
_browsers: dict[asyncio.AbstractEventLoop, tuple[Browser, set["Renderer"]]] = {}  # a worker's shards share one


class RenderHistory:
    """Some sites have small pages that only look like shells. A site's shells are told apart by their scripts."""

    def __init__(self) -> None:
        self._fruitless: BoundedDict[int, int | None] = BoundedDict(_MAX_SHELLS)  # None once a rendering has paid

    def worth_rendering(self, shell: int) -> bool:
        count = self._fruitless.get(shell, 0)
        if count is None or count < FRUITLESS_RENDERINGS or count % TRY_AGAIN_EVERY == 0:
            return True
        self.learn(shell, paid=False)
        return False

    def learn(self, shell: int, *, paid: bool) -> None:
        count = self._fruitless.get(shell, 0)
        self._fruitless[shell] = None if paid or count is None else count + 1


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

    def configure(self, settings: FetchSettings) -> None:
        self._settings, self._shared = settings, Subresources(self._frontier, settings.user_agent)

    async def send(self, request: Request) -> Response | Failure:
        response, mode = await self._inner(request), self._frontier.settings.render
        if mode == "never" or not request.purpose & Purpose.PAGE or isinstance(response, Failure):
            return response
        is_page = (
            response.status < 300 and response.body and is_html(response.headers.get("content-type", ""), response.body)
        )
        if not is_page or (failure_of(response) and not request.last_try):
            return response
        wall = wall_at(response.url, response.status, response.headers, response.body)
        if wall and not self._frontier.url_table.rules.is_no_wall(response.url):
            return response  # a browser might solve its challenge
        if mode == "always":
            return await self._run(response)
        plain = self._read(response) if _SCRIPT.search(response.body) else None
        if plain is None or not plain.empty_shell:
            return response
        shell = _identity(response.url, plain)
        if not self._history.worth_rendering(shell):
            response.problem = response.problem or "not rendered: rendering added nothing to such pages of this site"
            return response
        result = await self._run(response)
        rendered = self._read(result)
        paid = rendered is not None and (rendered.links != plain.links or _text(rendered) != _text(plain))
        self._history.learn(shell, paid=paid)
        return result

    def _read(self, response: Response) -> PageReading | None:
        self._marker.reading(response.url)
        try:
            return read_page(response.body, response.url, response.headers.get("content-type", ""))
        except Exception:
            return None  # the visit reads it again, and reports the fault
        finally:
            self._marker.done()

    async def _run(self, response: Response) -> Response:
        hosts, host = self._frontier.hosts, host_of(response.url)
        hosts.pause(host, response.sent_at + hosts.pace_of(host).delay)
        requests = PageRequests(response.url, self._paced, self._shared, self._site_of)
        response.companions = requests.responses
        self.running += 1
        try:
            snapshot = await self._browser.render(response, requests.load, self._settings)
        except RenderingFailed as failure:
            response.problem = f"not rendered: {failure} twice"
            self._log(f"{response.url}: {response.problem}")
            return response
        finally:
            self.running -= 1
        if snapshot.denied:
            self._log(f"{response.url}: rendered without {', '.join(snapshot.denied[:20])}")
        return _rendering(response, snapshot)


def _identity(url: str, page: PageReading) -> int:
    scripts = list(page.document.iter_elements("script"))
    sources = tuple(source for script in scripts if (source := script.attr("src")))
    return hash((host_of(url), sources or tuple(script.text for script in scripts)))


def _text(page: PageReading) -> str:
    shown = page.document.select("body, body *:not(script, style, noscript, noscript *)")
    return "".join("".join(str(getattr(node, "data", "")) for tag in shown for node in tag.children).split())


def _rendering(response: Response, snapshot: Snapshot) -> Rendering:
    problems = [response.problem] if response.problem else []
    if snapshot.cut:
        problems.append(f"the rendering is longer than {len(snapshot.html):,} bytes")
    if not snapshot.settled:
        problems.append("rendered before it had finished loading")
    if snapshot.denied:
        others = f" and {len(snapshot.denied) - 1} more" if snapshot.denied[1:] else ""
        problems.append(f"rendered without {snapshot.denied[0]}{others}")
    return Rendering(
        response.url,
        response.status,
        {**response.headers, "content-type": RENDERED_TYPE},
        head=b"",
        payload=snapshot.html,
        body=snapshot.html,
        request=b"",
        started=time.time(),
        truncated="length" if snapshot.cut else response.truncated,
        problem="; ".join(problems) or None,
        download=response.dns + response.connect + response.download,
        original=response,
    )
