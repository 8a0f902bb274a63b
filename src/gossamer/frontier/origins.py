"""What is known of each origin before its URLs are asked for: its robots.txt, or that it cannot be had."""

import pickle
import sqlite3
import weakref
from functools import cached_property
from typing import NamedTuple, cast

from gossamer.frontier.rules import Verdict
from gossamer.reasons import Why
from gossamer.store.database import first
from gossamer.store.rows import Outcome, RobotsRow
from gossamer.store.writer import ShardWriter
from gossamer.web.robots import RobotsRules

ROBOTS_LIFETIME = 24 * 3600.0
FAILURE_LIFETIME = 3600.0
_CACHE_BYTES = 2_000_000
_ENTRY_BYTES = 500
_LARGE = 1000


class Origin(NamedTuple):
    rules: RobotsRules | None  # None if there is no robots.txt
    failure: Verdict | None
    fetched_at: float

    def verdict(self, url: str) -> Verdict | None:
        if self.rules and not self.rules.allows(url):
            return Verdict(Outcome.BLOCKED, Why.ROBOTS_RULE(str(self.rules.blocking_rule(url))))
        return self.failure


class Origins:
    """A bounded cache over the robots table. Times are wall-clock, because the table outlives the process."""

    def __init__(self, store: ShardWriter) -> None:
        self._store = store
        self.configure("")

    def configure(self, user_agent: str) -> None:
        self._user_agent = user_agent
        self._cache: dict[str, Origin] = {}
        self._cached_bytes = 0

    def fresh(self, origin: str, wall: float) -> Origin | None:
        """None if robots.txt must be fetched first."""
        known = self.known(origin)
        # A copy from the future means that the clock has jumped, so its age is unknown.
        if known and -60 < wall - known.fetched_at < (FAILURE_LIFETIME if known.failure else ROBOTS_LIFETIME):
            return known
        return None

    def known(self, origin: str) -> Origin | None:
        known = self._cache.get(origin)
        if known is None and (row := self._store.robots(origin)):
            if self._cached_bytes > _CACHE_BYTES:
                self.configure(self._user_agent)
            rules = self._parsed(row) if row.body else None
            failure = Verdict(row.outcome, row.reason) if row.outcome else None
            known = self._cache[origin] = Origin(rules, failure, row.fetched_at)
            self._cached_bytes += len(row.body) + _ENTRY_BYTES
        return known

    def _parsed(self, row: RobotsRow) -> RobotsRules:
        """A large file is parsed once, however many hosts take turns: its rules wait in a temporary database."""
        if len(row.body) < _LARGE:
            return RobotsRules(row.body, self._user_agent, f"{row.origin}/robots.txt")
        key = f"{row.origin} {row.fetched_at} {self._user_agent}"
        if stored := first(self._spill, "SELECT rules FROM parsed WHERE key = ?", key):
            return cast(RobotsRules, pickle.loads(stored))
        rules = RobotsRules(row.body, self._user_agent, f"{row.origin}/robots.txt")
        self._spill.execute("INSERT INTO parsed VALUES (?, ?)", (key, pickle.dumps(rules)))
        return rules

    @cached_property
    def _spill(self) -> sqlite3.Connection:
        db = sqlite3.connect("", check_same_thread=False)  # on disk, and gone with the connection
        db.execute("CREATE TABLE parsed (key TEXT PRIMARY KEY, rules BLOB)")
        weakref.finalize(self, db.close)
        return db

    def has_answered(self, origin: str) -> bool:
        """A host may answer by one scheme and not the other. Under --ignore-robots only its captures tell."""
        known = self.known(origin)
        return bool(known and not known.failure) or self._store.has_captured(origin)

    def save(self, row: RobotsRow, *, has_answered: bool = True) -> None:
        earlier = self._store.robots(row.origin)
        if row.outcome and earlier and not earlier.outcome and has_answered:
            # RFC 9309 2.4: an unreachable file leaves the cached copy in force. Ask again as after any failure.
            earlier.fetched_at = row.fetched_at - ROBOTS_LIFETIME + FAILURE_LIFETIME
            row = earlier
        self._store.save_robots(row)
        self._cache.pop(row.origin, None)

    def expire(self, *, failed_only: bool) -> None:
        self._store.expire_robots(failed_only=failed_only)
        self.configure(self._user_agent)

    def doubt(self, origin: str) -> None:
        """A wall has been found, and may have stood in the place of robots.txt too."""
        row = self._store.robots(origin)
        if row and row.fetched_at and not row.outcome and row.status != 404 and row.body.lstrip()[:1] in (b"", b"<"):
            row.fetched_at = 0
            self.save(row)
