"""The requests of pages that run in the browser. The crawl makes them itself, under its own rules."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from gossamer.crawler.visit.failures import robots_trouble, trouble_with
from gossamer.fetch.results import Failure, Response
from gossamer.frontier.hosts import Host
from gossamer.frontier.origins import FAILURE_LIFETIME, Origin
from gossamer.frontier.pace import Pace
from gossamer.frontier.retries import LONGEST_RETRY_AFTER
from gossamer.frontier.rules import Verdict
from gossamer.reasons import Why
from gossamer.store.rows import Outcome
from gossamer.web.patterns import UrlPattern
from gossamer.web.robots import MAX_ROBOTS_BYTES, RobotsRules
from gossamer.web.urls import InvalidUrl, host_of, hostname_of, location_url, origin_of

if TYPE_CHECKING:
    from gossamer.crawler.shard.workshop import Workshop

MAX_PAGE_REQUESTS = 200
MAX_PAGE_BYTES = 50_000_000
MAX_CACHE_BYTES = 32_000_000

_MAX_HOSTS = 256
_ROBOTS_REDIRECTS = 6


class SubresourceHost:
    """A host that pages load from."""

    def __init__(self, delay: float, parallel: int) -> None:
        self.pace = Pace(delay, parallel)
        self.slots = asyncio.Semaphore(parallel)
        self.asking_robots = asyncio.Lock()
        self.origins: dict[str, Origin] = {}


class SubresourceHosts:
    """What the pages of one shard share: the hosts that they load from, and the scripts and styles loaded so far."""

    def __init__(self, shop: "Workshop") -> None:
        self._settings = shop.settings
        self.exclude = [UrlPattern(text) for text in shop.settings.exclude]
        self._hosts: OrderedDict[str, SubresourceHost] = OrderedDict()
        self._cache: OrderedDict[tuple[str, str], Response] = OrderedDict()
        self._cached_bytes = 0

    def host(self, url: str) -> SubresourceHost:
        name, settings = host_of(url), self._settings
        if name not in self._hosts:
            own = next((entry for entry in settings.hosts if entry.host in (name, hostname_of(url))), None)
            delay = own.delay if own and own.delay is not None else settings.delay
            self._hosts[name] = SubresourceHost(delay, (own and own.per_host) or settings.per_host)
            if len(self._hosts) > _MAX_HOSTS:
                self._hosts.popitem(last=False)
        self._hosts.move_to_end(name)
        return self._hosts[name]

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
    """Answers one page's requests. The caller archives `responses`, so that only a visit's own task writes."""

    def __init__(self, shop: "Workshop", suppliers: SubresourceHosts, host: Host, page: Response) -> None:
        self._shop, self._suppliers, self._host, self._page = shop, suppliers, host, page
        self.responses: list[Response] = []
        self._requests = self._bytes = 0
        host.pace.pause_until(page.sent_at + host.pace.delay)

    async def load(self, url: str, headers: Mapping[str, str]) -> Response | str:
        shop, origin = self._shop, origin_of(self._page.url)
        self._requests += 1
        if self._requests > MAX_PAGE_REQUESTS:
            return f"over {MAX_PAGE_REQUESTS} requests for one page"
        if objection := await self._objection(url):
            return objection
        result = self._suppliers.cached(origin, url) or await self._fetch(url, headers, shop.settings.max_bytes)
        if isinstance(result, str):
            return result
        if result.truncated or result.undecodable:
            return result.problem or "incomplete"
        self._suppliers.keep(origin, result)
        return result

    async def _objection(self, url: str) -> str | None:
        if forbidden := self._shop.url_table.rules.scope.forbids(url):
            return str(forbidden)
        if pattern := next((pattern for pattern in self._suppliers.exclude if pattern.matches(url)), None):
            return f"matches --exclude {pattern.text}"
        if self._shop.settings.ignore_robots:
            return None
        origin, supplier = origin_of(url), self._suppliers.host(url)
        known = self._shop.frontier.origins.fresh(origin, time.time())
        if known is None:
            async with supplier.asking_robots:
                known = supplier.origins.get(origin)
                if known is None or abs(time.time() - known.fetched_at) > FAILURE_LIFETIME:
                    known = supplier.origins[origin] = await self._read_robots(origin)
        supplier.pace.crawl_delay = (known.rules and known.rules.crawl_delay) or 0.0
        verdict = known.verdict(url)
        return verdict and str(verdict.reason)

    async def _read_robots(self, origin: str) -> Origin:
        url, rules = f"{origin}/robots.txt", None
        for _ in range(_ROBOTS_REDIRECTS):
            result = await self._fetch(url, None, MAX_ROBOTS_BYTES)
            if isinstance(result, str):
                return Origin(None, Verdict(Outcome.BLOCKED, Why.OTHER(result)), time.time())
            if trouble := trouble_with(result) or robots_trouble(result):
                return Origin(None, Verdict(Outcome.BLOCKED, Why.ROBOTS_RULE(trouble.reason)), time.time())
            if result.status < 300:
                rules = RobotsRules(result.body, self._shop.fetcher.settings.user_agent, url)
            if not (300 <= result.status < 400 and result.location):
                break
            try:
                url = location_url(result.location, url)
            except InvalidUrl:
                break
        return Origin(rules, None, time.time())

    async def _fetch(self, url: str, headers: Mapping[str, str] | None, limit: int) -> Response | str:
        shop, supplier = self._shop, self._suppliers.host(url)
        own_host = host_of(url) == self._host.row.name
        pace = self._host.pace if own_host else supplier.pace
        site_of = shop.store.folder.layout.domain_of
        # Otherwise any page could have us fetch, and so read, what the user's login opens on another site.
        anonymous = site_of(hostname_of(url)) != site_of(hostname_of(self._page.url))
        async with supplier.slots:
            while (wait := pace.next_at - time.monotonic()) > 0:
                if wait > LONGEST_RETRY_AFTER:
                    return f"its host asks for a pause of {wait:.0f} s"
                await asyncio.sleep(wait)
            if headers is not None and self._bytes > MAX_PAGE_BYTES:
                return f"over {MAX_PAGE_BYTES:,} bytes for one page"
            self._pause(pace, time.monotonic() + pace.delay)
            result = await shop.fetcher.fetch(url, headers=headers, max_bytes=limit, anonymous=anonymous)
            trouble = trouble_with(result)
            self._pause(pace, (result.sent_at or 0.0) + pace.delay)
            self._pause(pace, time.monotonic() + (trouble.wait if trouble else 0.0))
        if isinstance(result, Failure):
            return str(result.reason)
        self._bytes += max(len(result.body), len(result.payload))
        self.responses.append(result)
        return result

    def _pause(self, pace: Pace, until: float) -> None:
        pace.pause_until(until)
        if pace is self._host.pace:
            self._shop.frontier.hosts.schedule(self._host)  # the frontier's own requests keep their distance too
