"""Joins the focus to one shard: its pages, its queue and its archive."""

import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

import msgspec

from gossamer.focus.guide import Guide
from gossamer.spec.model import CrawlSpec
from gossamer.store.database import first
from gossamer.store.rows import Capture, Outcome, UrlRow
from gossamer.store.tables import ShardTables
from gossamer.store.writer import ShardWriter
from gossamer.web.html import PageReading, read_page

_STATE = "focus"
_FLOOR, _TIGHT_BUDGET = 0.8, 1000
_WAIT_FOR_SEEDS = 3.0
_RECALLED, _TITLES, _URGENT = 10_000, 100_000, 200


def last_capture(shard: ShardTables) -> int:
    return int(first(shard.db, "SELECT coalesce(max(id), 0) FROM captures"))


def latest_scores(shard: ShardTables, after: int, count: int) -> list[tuple[str, str]]:
    """URLs and score parts of the latest scored pages after a capture."""
    query = "SELECT url, score_parts FROM captures WHERE id > ? AND page AND score_parts NOT NULL ORDER BY id DESC"
    return shard.db.execute(f"{query} LIMIT ?", (after, count)).fetchall()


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
        self._guide.recent.extend(self._state.recent)
        self._saved, self._started = b"", time.monotonic()
        # A larger budget has room for more of the second best.
        self._floor: float = _FLOOR * min(1.0, _TIGHT_BUDGET / (spec.crawl_settings.max_pages or 1)) ** 0.5
        for url, parts in latest_scores(shard, self._state.replay_to, _RECALLED):
            self._guide.recall(url, msgspec.json.decode(parts))
        self._urgent = self._best_titled() if self.replaying else []
        self._replayed_early = set(self._urgent)

    def _best_titled(self) -> list[int]:
        """The stored pages to read before the rest, the most telling last."""
        match = self._guide.scorer.subjects.of_words
        stored = titles(self._shard, self._state.replayed, self._state.replay_to, _TITLES)
        ranked = sorted((score, -capture) for capture, title in stored if (score := match(title)))
        return [-capture for _, capture in ranked[-_URGENT:]]

    def assess(self, row: UrlRow, reading: PageReading, headers: Mapping[str, str]) -> Assessment:
        page, evidence = self._guide.assess(row.url, row.evidence, reading, headers)
        self._guide.count(page)
        return Assessment(page.score, msgspec.json.encode(page.parts).decode(), evidence)

    def settle(self) -> None:
        """Pass on to the queue what the latest pages have taught."""
        for url in self._guide.outdated():
            row = self._shard.find(url)
            if row and row.outcome in (Outcome.QUEUED, Outcome.SKIPPED):
                self._rerank(row)

    def floor(self, best: float) -> float:
        """The priority below which a host waits. A seed that is slow to answer holds the others up only briefly."""
        if best >= 1 and time.monotonic() > self._started + _WAIT_FOR_SEEDS:
            best = best_link(self._shard)
        return self._floor * min(best, 1.0)

    @property
    def harvest(self) -> float | None:
        return self._guide.harvest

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
        reading = read_page(body, capture.url, capture.content_type)
        for url, evidence in self._guide.assess(
            capture.url, row.evidence if row else None, reading, headers
        ).evidence.items():
            offer(url, evidence)
        self.settle()

    def save(self) -> None:
        self._state.recent = list(self._guide.recent)
        if (encoded := msgspec.json.encode(self._state)) != self._saved:
            self._shard.put(_STATE, self._state)
            self._saved = encoded
