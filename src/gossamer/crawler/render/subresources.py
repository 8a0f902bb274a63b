"""What pages that run in the browser may load, and what they have loaded before."""

import asyncio
import time
from collections import OrderedDict
from weakref import WeakValueDictionary

from gossamer.bounded import BoundedDict
from gossamer.crawler.visit.side_requests import fetch_robots
from gossamer.fetch.results import Response
from gossamer.fetch.transport import Send
from gossamer.frontier.frontier import Frontier
from gossamer.frontier.origins import FAILURE_LIFETIME, Origin
from gossamer.frontier.retries import RetryableFailure
from gossamer.frontier.rules import Verdict
from gossamer.reasons import Why
from gossamer.store.rows import Outcome
from gossamer.web.patterns import UrlPattern
from gossamer.web.robots import RobotsRules
from gossamer.web.urls import host_of, origin_of

MAX_CACHE_BYTES = 32_000_000

_MAX_ORIGINS = 256


class Subresources:
    """What the pages of one shard share under one spec: the rules for what they load, and the static files."""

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
        static = any(word in kind for word in ("script", "css", "wasm", "image/", "font"))
        if static and response.status == 200 and not response.key and (origin, response.url) not in self._cache:
            self._cache[origin, response.url] = response
            self._cached_bytes += _weight(response)
            while self._cached_bytes > MAX_CACHE_BYTES:
                self._cached_bytes -= _weight(self._cache.popitem(last=False)[1])


def _weight(response: Response) -> int:
    return len(response.body) + len(response.payload) + 4 * len(response.head) + 1000
