"""Which known URLs a round's budget is spent on."""

import heapq
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import pairwise
from typing import NamedTuple

from gossamer.crawler.visit.list_dates import stored_listing
from gossamer.errors import GossamerError
from gossamer.frontier.revisits import DATED, LIKELY, LISTS, OVERDUE, can_be_revisited
from gossamer.rounds.likelihood import Look, chance_of_change, liveliness
from gossamer.store.database import first
from gossamer.store.documents import has_text
from gossamer.store.reader import CrawlReader, ShardReader
from gossamer.store.rows import Outcome, Purpose, UrlRow
from gossamer.store.visits import is_dated, met_in, visits_of
from gossamer.web.url_listing import latest_meaning

OVERDUE_ONE_IN = 4  # so many of the requests go to whatever has waited longest

_VISITS_WEIGHED = 20
_PAGES_OF_A_HUB = 3  # that are reached by way of it


class Candidate(NamedTuple):
    shard: int
    url: int
    asked: int  # the round in which it last was
    chance: float
    is_list: bool
    is_dated: bool


def choose(reader: CrawlReader, budget: int) -> dict[tuple[int, int], float]:
    """A priority for each chosen URL, by shard and id. Only those are held in memory."""
    number, known = reader.folder.round, 0
    reserved = number * budget // OVERDUE_ONE_IN - (number - 1) * budget // OVERDUE_ONE_IN  # the remainders add up
    oldest, lists, likeliest = _Best(reserved), _Best(max(1, budget // 3)), _Best(budget)
    for shard in reader.shards:
        for each in _candidates(shard, number):
            known += 1
            oldest.offer(each, -each.asked, each.chance)
            if each.is_list:
                lists.offer(each, -each.asked, each.chance)
            else:
                likeliest.offer(each, each.is_dated + each.chance, -each.asked)
    overdue = [each for each in oldest if (number - each.asked) * budget >= known]  # in turn, it would have been asked
    chosen: dict[tuple[int, int], float] = {}
    for group, least in ((overdue, OVERDUE), (lists, LISTS), (likeliest, LIKELY)):
        for each in group:
            rank = max(least, LISTS if each.is_list else DATED if each.is_dated else LIKELY)
            if len(chosen) < budget:
                chosen.setdefault((each.shard, each.url), rank + 0.99 * each.chance)
    return chosen


class _Best:
    def __init__(self, size: int) -> None:
        self._size, self._heap = size, list[tuple[float, float, Candidate]]()

    def offer(self, candidate: Candidate, merit: float, tie_break: float) -> None:
        heapq.heappush(self._heap, (merit, tie_break, candidate))
        if len(self._heap) > self._size:
            heapq.heappop(self._heap)

    def __iter__(self) -> Iterator[Candidate]:
        return (candidate for *_, candidate in sorted(self._heap, reverse=True))


def is_list(row: UrlRow) -> bool:
    return bool(row.purpose & Purpose.LIST) and row.outcome in (Outcome.FETCHED, Outcome.REDIRECT)


def _candidates(shard: ShardReader, number: int) -> Iterator[Candidate]:
    now = time.time()
    with closing(_signs(shard)) as signs:
        for row in filter(can_be_revisited, shard.urls()):
            visits = visits_of(shard, row.id, _VISITS_WEIGHED)
            seen = [(visit.round, visit.edited) for visit in visits if visit.is_answered]
            if len(visits) < _VISITS_WEIGHED:
                seen.append((met_in(shard, row.id), False))
            date = first(signs, "SELECT max(date) FROM dates WHERE url = ?", row.url)
            lively = liveliness(
                is_page=has_text(shard.entry(row)),
                depth=row.clicks,
                is_hub=bool(first(signs, "SELECT 1 FROM hubs WHERE id = ?", row.id)),
                age=date and now - date,
            )
            looks = (Look(max(1, later - earlier), edited) for (later, edited), (earlier, _) in pairwise(seen))
            chance = chance_of_change(lively, looks, number - seen[0][0]) if seen else 0.0
            # What keeps failing has had its turn, and must not take everyone else's.
            asked, misses = visits[0].round if visits else seen[0][0], sum(not each.is_answered for each in visits[:4])
            yield Candidate(
                shard.number, row.id, asked, chance / (1 + misses) ** 2, is_list(row), is_dated(shard, row.id)
            )


def _signs(shard: ShardReader) -> sqlite3.Connection:
    """The shard's hubs, and the dates in its sitemaps and feeds, in a temporary database."""
    signs = sqlite3.connect("")
    signs.executescript("CREATE TABLE hubs (id INTEGER PRIMARY KEY); CREATE TABLE dates (url TEXT, date REAL)")
    hubs = "SELECT parent FROM urls WHERE parent NOT NULL AND outcome = 'fetched' GROUP BY 1 HAVING count(*) >= ?"
    signs.executemany("INSERT INTO hubs VALUES (?)", shard.db.execute(hubs, (_PAGES_OF_A_HUB,)))
    for row in filter(is_list, shard.urls((Outcome.FETCHED,))):
        with suppress(GossamerError):  # a damaged record is for `verify` to find
            dated = ((url, latest_meaning(date)) for url, date in stored_listing(shard, row).pages if date)
            signs.executemany("INSERT INTO dates VALUES (?, ?)", dated)
    signs.execute("CREATE INDEX by_url ON dates (url)")
    return signs
