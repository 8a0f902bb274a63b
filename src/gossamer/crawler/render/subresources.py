"""The requests of pages that run in the browser. The crawl makes them itself, under its own rules."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable, Mapping
from weakref import WeakValueDictionary

from gossamer.bounded import BoundedDict
from gossamer.crawler.visit.side_requests import Paced, fetch_robots
from gossamer.fetch.results import Failure, Response
from gossamer.fetch.transport import Request, Send
from gossamer.frontier.frontier import Frontier
from gossamer.frontier.origins import FAILURE_LIFETIME, Origin
from gossamer.frontier.retries import RetryableFailure
from gossamer.frontier.rules import Verdict
from gossamer.reasons import Why
from gossamer.store.rows import Outcome
from gossamer.web.patterns import UrlPattern
from gossamer.web.robots import RobotsRules
from gossamer.web.urls import host_of, hostname_of, origin_of

MAX_PAGE_REQUESTS = 200
MAX_PAGE_BYTES = 50_000_000
MAX_CACHE_BYTES = 32_000_000

_MAX_ORIGINS = 256


class Subresources:
    """What the pages of one shard share under one spec: the rules for what they load, and the scripts and styles."""

    def __init__(self, frontier: Frontier, user_agent: str) -> None:
        self._frontier, self._user_agent = frontier, user_agent
        self._exclude = [UrlPattern(text) for text in frontier.settings.exclude]
        self._origins: BoundedDict[str, Origin] = BoundedDict(_MAX_ORIGINS)  # those that the frontier does not know
        self._asking_robots: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._cache: OrderedDict[tuple[str, str], Response] = OrderedDict()
        self._cached_bytes = 0

    async def objection(self, url: str, send: Send) -> str | None:
        frontier, origin = self._frontier, origin_of(url)
        if forbidden := frontier.url_table.rules.scope.forbids(url):
            return str(forbidden)
        if pattern := next((pattern for pattern in self._exclude if pattern.matches(url)), None):
            return f"matches --exclude {pattern.text}"
        if frontier.settings.ignore_robots:
            return None
        known = frontier.origins.fresh(origin, time.time()) or await self._robots(origin, send)
        frontier.hosts.pace_of(host_of(url)).crawl_delay = (known.rules and known.rules.crawl_delay) or 0.0
        verdict = known.verdict(url)
        return verdict and str(verdict.reason)

    async def _robots(self, origin: str, send: Send) -> Origin:
        async with self._asking_robots.setdefault(origin, asyncio.Lock()):
            known = self._origins.get(origin)
            if known is None or abs(time.time() - known.fetched_at) > FAILURE_LIFETIME:
                file = await fetch_robots(send, origin)
                if isinstance(file, RetryableFailure):
                    answered = file.policy.outcome == Outcome.HTTP_ERROR
                    reason = Why.ROBOTS_UNAVAILABLE(file.reason) if answered else file.reason
                    known = Origin(None, Verdict(Outcome.BLOCKED, reason), time.time())
                else:
                    known = Origin(RobotsRules(file.body, self._user_agent, f"{origin}/robots.txt"), None, time.time())
            self._origins[origin] = known
        return known

    def cached(self, origin: str, url: str) -> Response | None:
        """Kept by the page's origin, since CORS headers and credentials depend on it."""
        if (origin, url) in self._cache:
            self._cache.move_to_end((origin, url))
        return self._cache.get((origin, url))

    def keep(self, origin: str, response: Response) -> None:
        kind = response.headers.get("content-type", "").lower()
        static = "script" in kind or "css" in kind or "wasm" in kind
        if static and response.status == 200 and (origin, response.url) not in self._cache:
            self._cache[origin, response.url] = response
            self._cached_bytes += _weight(response)
            while self._cached_bytes > MAX_CACHE_BYTES:
                self._cached_bytes -= _weight(self._cache.popitem(last=False)[1])


def _weight(response: Response) -> int:
    return len(response.body) + len(response.payload) + 4 * len(response.head) + 1000


class PageRequests:
    """Answers one page's requests, and keeps the `responses` for the archive."""

    def __init__(self, page: str, paced: Paced, shared: Subresources, site_of: Callable[[str], str]) -> None:
        self._page, self._paced, self._shared, self._site_of = page, paced, shared, site_of
        self.responses: list[Response] = []
        self._requests = self._bytes = 0

    async def load(self, url: str, headers: Mapping[str, str]) -> Response | str:
        origin = origin_of(self._page)
        self._requests += 1
        if self._requests > MAX_PAGE_REQUESTS:
            return f"over {MAX_PAGE_REQUESTS} requests for one page"
        if objection := await self._shared.objection(url, self._send):
            return objection
        result = self._shared.cached(origin, url) or await self._send(Request(url, headers=headers), self._over_budget)
        if isinstance(result, Failure):
            return str(result.reason)
        if result.truncated or result.undecodable:
            return result.problem or "incomplete"
        self._shared.keep(origin, result)
        return result

    def _over_budget(self) -> str | None:
        return f"over {MAX_PAGE_BYTES:,} bytes for one page" if self._bytes > MAX_PAGE_BYTES else None

    async def _send(self, request: Request, objection: Callable[[], str | None] = lambda: None) -> Response | Failure:
        # Otherwise any page could have us fetch, and so read, what the user's login opens on another site.
        request.anonymous = self._site_of(hostname_of(request.url)) != self._site_of(hostname_of(self._page))
        result = await self._paced.send(request, objection)
        if isinstance(result, Response):
            self._bytes += max(len(result.body), len(result.payload))
            self.responses.append(result)
        return result
