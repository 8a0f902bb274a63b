"""Where conditional requests find the answers that they ask about: in another folder, or in earlier rounds."""

import json
from abc import ABC, abstractmethod
from typing import NamedTuple

from gossamer.crawler.visit.stored import stored_response
from gossamer.fetch.results import Response
from gossamer.frontier.revisits import Revisits
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.rows import Outcome, Revisit, UrlRow
from gossamer.store.tables import Closing, ShardTables
from gossamer.store.visits import latest_conditions, visits_of
from gossamer.store.writer import ShardWriter

_VISITS_RECALLED = 20


class Known(NamedTuple):
    response: Response
    conditions: dict[str, str] | None = None  # if a later visit brought other validators than the response's


class Earlier(Closing, ABC):
    trusts_sitemaps = False  # a page that cannot be asked conditionally is not asked if its date is old

    @abstractmethod
    def known(self, url: str) -> Known | None: ...

    def grants_second_look(self, url: str, *, has_validators: bool) -> bool:
        """A server that can tell when a page has changed seldom makes it anew for each visit."""
        return not has_validators

    def note_steady(self, url: str) -> None:
        """The second look found nothing else."""


def _known(shard: ShardTables, row: UrlRow | None) -> Known | None:
    if not (row and row.capture and row.outcome in (Outcome.FETCHED, Outcome.REDIRECT)):
        return None
    capture = shard.capture(row.capture)
    if capture.kind == "conversion":
        capture = shard.rendered_from(capture)
    if not (capture.status == 200 or capture.redirect_to) or capture.warc is None or capture.truncated:
        return None
    conditions = latest_conditions(shard, row.id, capture.fetched_at) if shard.round > 1 else None
    return Known(stored_response(shard, capture), json.loads(conditions) if conditions else None)


class EarlierCrawl(Earlier):
    trusts_sitemaps = True

    def __init__(self, folder: CrawlFolder) -> None:
        self._folder = folder
        self._shards: dict[int, ShardReader] = {}

    def known(self, url: str) -> Known | None:
        number = self._folder.layout.shard_of(url)
        if number not in self._shards:
            self._shards[number] = ShardReader(self._folder, number, snapshot=False)
        return _known(self._shards[number], self._shards[number].find(url))

    def close(self) -> None:
        for shard in self._shards.values():
            shard.close()


class EarlierRounds(Earlier):
    def __init__(self, store: ShardWriter, revisits: Revisits) -> None:
        self._store, self._revisits = store, revisits

    def known(self, url: str) -> Known | None:
        return _known(self._store, self._store.find(url))

    def grants_second_look(self, url: str, *, has_validators: bool) -> bool:
        """A budget spares the pages that have stood one, and those with validators until they change twice running."""
        store, revisits, row = self._store, self._revisits, self._store.find(url)
        if not (row and row.capture and revisits.can_afford(is_revisit=True)):
            return False
        if revisits.has_budget and not store.second_look(store.capture(row.capture)):
            visits = [visit for visit in visits_of(store, row.id, _VISITS_RECALLED) if visit.is_answered]
            has_just_changed = bool(visits) and visits[0].result == Revisit.NEW
            if any(visit.steady for visit in visits) or (has_validators and not has_just_changed):
                return False
        revisits.spend()
        return True

    def note_steady(self, url: str) -> None:
        self._revisits.steady.add(url)
