"""Finds the walls that a crawl runs into: by what an answer says, and by different URLs that give the same answer."""

import time
from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import unquote

from gossamer.bounded import BoundedDict
from gossamer.crawler.visit.answers import answer_key, onward, stored_key
from gossamer.crawler.visit.outcomes import failure_of
from gossamer.crawler.visit.retraction import leave_behind_wall
from gossamer.crawler.visit.witness import Witness
from gossamer.fetch.results import Failure, Response
from gossamer.fetch.transport import Request
from gossamer.frontier.frontier import Frontier, Ticket
from gossamer.page.wall_signs import Wall
from gossamer.page.walls import count_links, is_challenge, raw_title, wall_at, wall_in, wall_named_by
from gossamer.reasons import Why
from gossamer.store.database import first
from gossamer.store.rows import Capture, Found, Purpose
from gossamer.store.writer import ShardWriter
from gossamer.web.messages import GONE
from gossamer.web.urls import origin_of, target_of

# The same answers in a row at which a witness is asked. Each time that it finds nothing wrong, the next number holds.
_PATIENCE = {"refusal": (1, 1, 1, 5, 10, 16), "dead end": (2, 5, 10, 16), "other": (5, 10, 16), "stub": (12, 16)}
_LOOK_BACK, _OVERTAKEN = 300, 16
_HOSTS = 4000
_WORDS_OF_A_NOTICE = 8


@dataclass(slots=True)
class _Signs:
    """A host's run of like answers. A page gets its key only once the next one has the same title and size."""

    title: bytes | None = None
    size: int = 0
    key: str | None = None
    length: int = 0
    cleared_at: int = 0  # the length at which a witness was last asked
    cleared: Counter[str] = field(default_factory=Counter)
    walled_key: str | None = None
    wall: Wall = Wall.SAME_ANSWER


class WallWatch:
    def __init__(self, store: ShardWriter, frontier: Frontier, witness: Witness, has_login: bool) -> None:
        self._store, self._frontier, self._witness, self._has_login = store, frontier, witness, has_login
        self._before_this_run = first(store.db, "SELECT max(id) FROM captures") or 0
        self._signs: BoundedDict[str, _Signs] = BoundedDict(_HOSTS)
        self._targets: BoundedDict[str, Wall | None] = BoundedDict(_HOSTS)  # what redirects were seen to lead to

    async def judge(self, ticket: Ticket, response: Response) -> tuple[Wall | None, bool]:
        """The wall that it shows, and whether that keeps us out. A login that was always asked for does not."""
        row, target = ticket.row, onward(response) if response.location else None
        if self._frontier.url_table.rules.is_no_wall(row.url, target):
            return None, False
        if is_challenge(response.status, response.headers):
            return Wall.BOT_CHECK, True
        if row.purpose == Purpose.CHECK and not ticket.host.row.pages:  # another site's, of which we know nothing
            return None, False
        if response.status == 429 or response.status >= 500 or response.truncated in ("time", "disconnect"):
            return None, False  # these are retried, and have a witness of their own
        signs = self._signs.get(name := ticket.host.row.name)
        if signs is None:
            signs = self._signs[name] = _Signs()
        is_guess = not row.found & ~Found.ON_THE_OFF_CHANCE
        if not (is_guess and response.status in GONE):
            _count(signs, response)
        if signs.key and signs.key == signs.walled_key and signs.key == answer_key(response):
            return signs.wall, True
        if target:
            wall = await self._behind_redirect(ticket, response, target)
        else:
            wall = wall_at(row.url, response.status, response.headers, response.body, repeated=signs.length > 1)
        if wall is Wall.LOGIN:
            is_lapsed = self._has_login and not is_guess
            is_closed = bool(row.found & Found.SEED) and not ticket.host.row.pages
            return wall, is_lapsed or is_closed or await self._is_general(ticket, response, signs, wall)
        if wall or await self._is_general(ticket, response, signs, None):
            return wall or signs.wall, True
        return None, False

    def before_robots(self, response: Response) -> Wall | None:
        """Many sites send any unknown URL to their login, so that only means that there is no such file."""
        if self._frontier.url_table.rules.is_no_wall(response.url):
            return None
        wall = wall_at(response.url, response.status, response.headers, response.body)
        return None if wall is Wall.LOGIN or (wall is Wall.MAINTENANCE and response.status >= 500) else wall

    def keep_out(self, ticket: Ticket, response: Response, wall: Wall) -> None:
        """Nothing of the answer is kept, and the host is asked more slowly."""
        self._store.count_request(len(response.head) + len(response.payload))
        # An error's key is only its status, so an earlier one is the wall's only if a witness has said so.
        signs = self._signs.get(ticket.host.row.name)
        is_known = response.status < 400 or (signs and signs.walled_key == answer_key(response))
        same = self._same_before(ticket, response) if is_known else []
        url_ids = [ticket.row.id, *(capture.url_id for capture in same if capture.url_id)]
        count = leave_behind_wall(self._store, self._frontier, url_ids, reason := Why.WALL(wall.value))
        self._frontier.walled(ticket, reason, count, time.monotonic())
        self._frontier.origins.doubt(origin_of(response.url))

    def _same_before(self, ticket: Ticket, response: Response) -> list[Capture]:
        """The answers that were taken for good before the wall was known: the latest that were the same."""
        key, same, others = answer_key(response), list[Capture](), 0
        for capture in self._store.current_captures(origin_of(response.url), _LOOK_BACK if key else 0):
            if response.location and not capture.redirect_to:
                continue  # the place that they lead to may have come between
            if capture.url != response.url and stored_key(self._store, capture) == key:
                same.append(capture)
            elif not response.location and (others := others + 1) > min(2 * ticket.host.pace.parallel - 2, _OVERTAKEN):
                break
        return same

    async def _behind_redirect(self, ticket: Ticket, response: Response, target: str) -> Wall | None:
        """A target that is named like a wall, or is told where we came from, is looked at before the queue is spent."""
        (place, _, query), source = target.partition("?"), target_of(response.url).partition("?")[0]
        named, returns = wall_named_by(target), len(source) > 1 and source in unquote(query)
        if not (named or returns) or target_of(place).strip("/") == source.strip("/"):
            return None
        if named and named is wall_named_by(response.url):
            return None
        is_passing = returns or response.status not in (301, 308)
        if named is Wall.LOGIN or origin_of(target) != origin_of(response.url) or not self._frontier.may_ask(target):
            return named if is_passing else None
        if place not in self._targets:
            seen = await self._witness.ask(ticket, Request(target))
            if isinstance(seen, Failure) or (failure_of(seen) and not seen.body):
                return named if is_passing else None
            self._targets[place] = _shown_by(seen) or (named if is_passing and seen.status >= 400 else None)
        return self._targets[place]

    async def _is_general(self, ticket: Ticket, response: Response, signs: _Signs, wall: Wall | None) -> bool:
        """Whether the run of like answers is long enough to ask a witness, and that now gives the same."""
        if not ticket.host.row.pages or (response.status == 200 and signs.length < 2 and not wall):
            return False
        kind = "refusal" if wall else _kind_of(response)
        patience = _PATIENCE[kind][min(signs.cleared[kind], len(_PATIENCE[kind]) - 1)]
        if signs.length < max(patience, 4 * signs.cleared_at) or not (key := answer_key(response)):
            return False
        is_page = response.status == 200 and not wall
        if is_page and not signs.cleared_at and len(self._same_before(ticket, response)) + 1 < patience:
            return False  # the run's first page only looked like the others
        signs.cleared_at = signs.length
        page = self._witness.choose(response.url, partial(self._would_show, key))
        if page and response.status in GONE and page.id <= self._before_this_run:
            # It may have been deleted since, so the home page is asked.
            page = self._witness.choose(response.url, partial(self._would_show, key), latest=False)
        if page is None:
            return False
        if is_page and signs.length < _PATIENCE["other"][0] and raw_title(response.body) == (page.title or "").encode():
            signs.cleared_at = 0  # a short run is worth a request only if it is unlike the site's pages
            return False
        seen = await self._witness.ask_again(ticket, page)
        if isinstance(seen, Failure) or failure_of(seen) or answer_key(seen) != key:
            signs.cleared[kind] += 1
            return False
        signs.walled_key, signs.wall = key, wall or Wall.SAME_ANSWER
        return True

    def _would_show(self, key: str, page: Capture) -> bool:
        """A wall's own page goes on working."""
        is_its_own = key == f"to {page.url.partition('?')[0]}" or wall_named_by(page.url)
        return not is_its_own and stored_key(self._store, page) != key


def _count(signs: _Signs, response: Response) -> None:
    key, title, size = None, None, len(response.body)
    if response.status == 200 and not response.body_skipped:
        title = raw_title(response.body)
        is_like = title == signs.title and abs(size - signs.size) <= 200 + size // 10
        key = answer_key(response) if is_like or signs.walled_key else None
        goes_on = is_like and key is not None and signs.key in (None, key)
    else:
        goes_on = (key := answer_key(response)) is not None and key == signs.key
    if response.status == 200 and key != signs.walled_key and title:
        signs.walled_key = None
    signs.title, signs.size, signs.key = title, size, key
    signs.length, signs.cleared_at = (signs.length + 1, signs.cleared_at) if goes_on else (1, 0)


def _kind_of(response: Response) -> str:
    if response.status in GONE or response.location:
        return "other"
    if response.status == 202 or response.status >= 400:
        return "refusal"
    if response.body_skipped or count_links(response.body, 0):
        return "other"
    return "dead end" if response.body.count(b" ") >= _WORDS_OF_A_NOTICE else "stub"


def _shown_by(page: Response) -> Wall | None:
    if is_challenge(page.status, page.headers):
        return Wall.BOT_CHECK
    return wall_in(page.status, page.headers.get("content-type", ""), page.body, repeated=True)
