"""Joins the focus to one shard: its pages, its queue and its archive."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from gossamer.focus.guide import Guide
from gossamer.focus.harvest import Harvest
from gossamer.focus.standings import OUT_OF_TURN
from gossamer.spec.model import CrawlSpec
from gossamer.store.database import first
from gossamer.store.rows import Capture, Outcome, UrlRow
from gossamer.store.tables import ShardTables
from gossamer.store.writer import ShardWriter
from gossamer.web.html import PageReading, read_page

_STATE = "focus"
_FLOOR, _TIGHT_BUDGET = 0.8, 1000
_WAIT_FOR_SEEDS = 3.0
_TITLES, _URGENT = 100_000, 200
_RECALLED = 300  # captures that a later run reads again, since the atlas is in memory only


def last_capture(shard: ShardTables) -> int:
    return int(first(shard.db, "SELECT coalesce(max(id), 0) FROM captures"))


def titles(shard: ShardTables, after: int, last: int, count: int) -> list[tuple[int, str]]:
    """Capture ids and titles of the latest pages in a range."""
    query = "SELECT id, title FROM captures WHERE id > ? AND id <= ? AND page AND title NOT NULL ORDER BY id DESC"
    return shard.db.execute(f"{query} LIMIT ?", (after, last, count)).fetchall()


def best_link(shard: ShardTables) -> float:
    """The best head among the shard's hosts at the last save, seeds apart."""
    return float(first(shard.db, "SELECT coalesce(max(waiting), 0) FROM hosts WHERE waiting < 1"))


class Assessment(NamedTuple):
    score: float
    parts: str
    evidence: Mapping[str, bytes]


class Saved(msgspec.Struct):
    stamp: int = -1
    replayed: int = 0  # the captures after this one, up to `replay_to`, have not been read for these preferences
    replay_to: int = 0
    recent: list[bool] = []
    recent_by_subject: dict[str, list[bool]] = {}
    spent: list[float] = []  # by each interest


class FocusRanker:
    def __init__(
        self, spec: CrawlSpec, shard: ShardWriter, rerank: Callable[[UrlRow], None], warn: Callable[[str], None]
    ) -> None:
        self._shard, self._rerank, self._guide = shard, rerank, Guide(spec)
        self._guide.prepare(warn)
        self.merge, self.priority, self.skip_reason = self._guide.merge, self._guide.priority, self._guide.skip_reason
        self._state = shard.get(_STATE, Saved, Saved())
        if self._state.stamp != self._guide.stamp:
            self._state = Saved(self._guide.stamp, 0, last_capture(shard))
        self._urgent = self._best_titled() if self.replaying else []
        self._replayed_early = set(self._urgent)
        if not self.replaying and self._guide.scorer.subjects.wanted:
            self._state.replay_to = last_capture(shard)
            self._state.replayed = max(self._state.replay_to - _RECALLED, 0)
        self._guide.start(self._state.spent)
        self.harvest = Harvest(self._guide.scorer, self._state.recent, self._state.recent_by_subject)
        self._saved, self._started = b"", time.monotonic()
        self._has_budget = bool(spec.crawl_settings.max_pages or spec.crawl_settings.max_pages_per_host)
        # A larger budget has room for more of the second best.
        self._floor: float = _FLOOR * min(1.0, _TIGHT_BUDGET / (spec.crawl_settings.max_pages or 1)) ** 0.5
        self._floor *= OUT_OF_TURN if self._guide.standings.shares else 1

    def _best_titled(self) -> list[int]:
        """The stored pages to read before the rest, the most telling last."""
        match = self._guide.scorer.subjects.of_words
        stored = titles(self._shard, self._state.replayed, self._state.replay_to, _TITLES)
        ranked = sorted((score, -capture) for capture, title in stored if (score := match(title)))
        return [-capture for _, capture in ranked[-_URGENT:]]

    def assess(self, row: UrlRow, reading: PageReading, headers: Mapping[str, str]) -> Assessment:
        page, evidence = self._guide.assess(row.url, row.clicks, row.evidence, reading, headers)
        self._guide.charge(row.url, page)
        self.harvest.count(page)
        return Assessment(page.score, msgspec.json.encode(page.parts).decode(), evidence)

    def settle(self) -> None:
        """Pass on to the queue what the latest pages have taught."""
        for url in self._guide.outdated():
            row = self._shard.find(url)
            if row and row.outcome in (Outcome.QUEUED, Outcome.SKIPPED):
                self._rerank(row)

    def floor(self, best: float, bests: Sequence[float]) -> float:
        """The priority below which a host waits. A seed that is slow to answer holds the others up only briefly."""
        if best >= 1 and time.monotonic() > self._started + _WAIT_FOR_SEEDS:
            best = best_link(self._shard)
        elif best < 1 and any(own >= _FLOOR * top > 0 for own, top in zip(self.bests, bests, strict=False)):
            best = min(best, self._guide.standings.first_turn)  # another shard's subject must not crowd out this one's
        return self._floor * min(best, 1.0)

    @property
    def is_searching(self) -> bool:
        return self._has_budget and self._guide.ranking.is_searching

    @property
    def bests(self) -> list[float]:
        shares = self._guide.standings.shares
        return shares.bests if shares else []

    @property
    def replaying(self) -> bool:
        return self._state.replayed < self._state.replay_to

    def replay(self, offer: Callable[[str, bytes], None], seconds: float) -> bool:
        """Read stored pages for what they say of queued URLs under this spec; say whether more are left."""
        deadline, state = time.monotonic() + seconds, self._state
        while self.replaying and time.monotonic() < deadline:
            if self._urgent:
                self._replay_page(self._shard.capture(self._urgent.pop()), offer)
                continue
            state.replayed += 1
            if state.replayed not in self._replayed_early and (capture := self._shard.capture(state.replayed)).page:
                self._replay_page(capture, offer)
        return self.replaying

    def _replay_page(self, capture: Capture, offer: Callable[[str, bytes], None]) -> None:
        headers, body = self._shard.response(capture)
        row = self._shard.find(capture.url)
        depth, stored = (row.clicks, row.evidence) if row else (1, None)
        reading = read_page(body, capture.url, capture.content_type)
        for url, evidence in self._guide.assess(capture.url, depth, stored, reading, headers).evidence.items():
            offer(url, evidence)
        self.settle()

    def save(self) -> None:
        state, shares = self._state, self._guide.standings.shares
        state.recent, state.spent = list(self.harvest.recent), shares.spent if shares else []
        state.recent_by_subject = {label: list(recent) for label, recent in self.harvest.by_subject.items()}
        if (encoded := msgspec.json.encode(self._state)) != self._saved:
            self._shard.put(_STATE, self._state)
            self._saved = encoded
