"""Asks a host for a page that worked before, to tell a fault of one URL from one of the whole host."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from gossamer.crawler.visit.conditional import conditions_from
from gossamer.crawler.visit.outcomes import failure_of
from gossamer.errors import GossamerError
from gossamer.fetch.results import Failure, Response
from gossamer.fetch.transport import Request, Send
from gossamer.frontier.frontier import Frontier, Ticket
from gossamer.store.rows import Capture
from gossamer.store.writer import ShardWriter
from gossamer.web.keys import parse_key
from gossamer.web.urls import origin_of

_CANDIDATES = 300


class Witness:
    """Its requests wait for the host's pace, and their answers are counted but not archived."""

    def __init__(self, store: ShardWriter, frontier: Frontier, paced: Send) -> None:
        self._store, self._frontier, self._paced = store, frontier, paced
        self._asking: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def choose(self, url: str, suits: Callable[[Capture], bool], *, latest: bool = True) -> Capture | None:
        """A whole page of the same origin. The latest is the best, since a home page may be public, or in a cache."""
        pages = self._store.current_captures(origin_of(url), _CANDIDATES, latest=latest)
        whole = (page for page in pages if page.page and not page.truncated and page.url != url)
        whole = (page for page in whole if parse_key(page.url).url == page.url)  # a POST is not sent twice
        return next((page for page in whole if self._frontier.may_ask(page.url) and suits(page)), None)

    async def ask_again(self, ticket: Ticket, page: Capture) -> Response | Failure:
        """A 304 is answer enough."""
        conditions = {}
        with suppress(GossamerError):  # its record is damaged
            conditions = conditions_from(self._store.response(page)[0])
        return await self.ask(ticket, Request(page.url, headers=conditions))

    async def ask(self, ticket: Ticket, request: Request) -> Response | Failure:
        with self._frontier.checking(ticket.host):
            result = await self._paced(request)
        if isinstance(result, Response):
            self._store.count_request(len(result.head) + len(result.payload))
        return result

    async def find_out_if_down(self, ticket: Ticket) -> None:
        """Failures that come together share one request."""
        host, lock = ticket.host, self._asking.setdefault(ticket.host.row.name, asyncio.Lock())
        is_first = not lock.locked()
        async with lock:
            if is_first and (page := self.choose(ticket.row.url, lambda page: True)):
                host.is_down = failure_of(await self.ask_again(ticket, page)) is not None
                host.vouched += not host.is_down
