"""The known URLs that a refresh asks for again.

They wait in a queue of their own, and their rows stay as they are until a better answer is in hand. So at any moment,
and after any kill or outage, the tables hold the latest that is known.
"""

import time

from msgspec.structs import replace

from gossamer.frontier.hosts import HostBoard
from gossamer.frontier.ranking import NON_PAGE_PRIORITY
from gossamer.frontier.retries import failure_may_pass, may_pass
from gossamer.reasons import Reason, Why
from gossamer.store.fates import Fate, fate_of
from gossamer.store.past import capture_after, row_after
from gossamer.store.rows import Outcome, Revisit, UrlRow
from gossamer.store.tables import unpack_ids
from gossamer.store.visits import Visit, VisitLog, visits_in_round
from gossamer.store.writer import ShardWriter
from gossamer.web.messages import GONE
from gossamer.web.urls import host_of

# Their ranks, each with room for 1 above it. All go ahead of new pages, and need no page permit.
LIKELY, DATED, OVERDUE, LISTS = (NON_PAGE_PRIORITY + step for step in range(4))
UNSWEPT = "unswept"  # in the shard's state: links may have gone since the last sweep
SPARE = "spare"  # likewise: the last so many requests of the budget go to new URLs, if there are any

_ANSWERS = (Outcome.FETCHED, Outcome.REDIRECT)


class Revisits:
    def __init__(self, store: ShardWriter, hosts: HostBoard) -> None:
        self._store, self._hosts, self.log = store, hosts, VisitLog(store)
        self.steady: set[str] = set()  # URLs in flight whose second look gave the same

    def queue_head(self, host: int, count: int) -> list[tuple[int, float]]:
        head = self._store.queue_head(host, count)
        return self.log.head(host, count) + head if self._store.round > 1 else head

    def is_due(self, row: UrlRow) -> bool:
        return self._store.round > 1 and self.log.state_of(row.id) == Revisit.DUE

    def schedule(self, row: UrlRow, priority: float, former: str | None = None) -> None:
        if row.attempts:
            row.attempts = 0
            self._store.update_url(row)
        self.log.count(row.url, former, Revisit.DUE)
        self.log.set_due(row, priority)
        if self._hosts.crowded:
            self._hosts.save()
        self._hosts.offer(self._hosts.get(host_of(row.url)), priority)

    def retry(self, row: UrlRow) -> None:
        """Behind its peers, which gives the fault time to pass."""
        self._store.update_url(row)
        self.log.set_due(row, LIKELY)

    def retry_failed(self) -> None:
        for visit in (
            visits_in_round(self._store, Revisit.FAILED) if self._store.tally.revisited(Revisit.FAILED) else ()
        ):
            if self.log.state_of(visit.url) == Revisit.FAILED:
                self.schedule(self._store.url(visit.url), LIKELY, Revisit.FAILED)

    def withdraw(self, row: UrlRow, state: Revisit | None = None) -> None:
        self.log.count(row.url, Revisit.DUE, state)
        self.log.set_due(row, None)

    def note_new_date(self, row: UrlRow) -> None:
        """A sitemap or feed says that it has changed. If this round's budget does not reach it, the next will."""
        state = self.log.state_of(row.id)
        if state is None and can_be_revisited(row):
            self.schedule(row, DATED, Revisit.DEFERRED)
        elif state != Revisit.DUE:
            return
        self.log.mark_dated(row.id, DATED)

    @property
    def has_budget(self) -> bool:
        return self._store.tally.budget is not None

    def can_afford(self, *, is_revisit: bool) -> bool:
        tally = self._store.tally
        if tally.budget is None:
            return True
        held_back = min(tally.outcomes.get(Outcome.QUEUED, 0), self._store.get(SPARE, int, 0)) if is_revisit else 0
        return tally.budget > held_back

    def spend(self) -> None:
        if self._store.tally.budget:
            self._store.tally.budget -= 1

    def confirm(self, row: UrlRow, status: int | None, conditions: str | None = None) -> None:
        self._record(row, Revisit.SAME, status, conditions=conditions)

    def takes(self, row: UrlRow, outcome: str, reason: Reason | None, status: int | None = None) -> bool:
        """Record a result that is not the one we have, and say whether it is to take that one's place.

        What worked gives way only to another whole answer, or to a 404 or 410. Of other sites we keep nothing.
        """
        fate = Fate.named(fate_of(replace(row, outcome=outcome, reason=reason)))
        if fate.role == "outside":
            takes = outcome not in (Outcome.BLOCKED, Outcome.SKIPPED, Outcome.OUT_OF_SCOPE) or status is not None
        elif may_pass(fate) or status is None:
            takes = False
        else:
            is_answer = (outcome in _ANSWERS and fate.why is not Why.NEEDS_LOGIN) or status in GONE
            takes = is_answer or row.outcome not in _ANSWERS
        if takes:
            self._store.put(UNSWEPT, True)
            self._record(row, Revisit.NEW, status)
        else:
            may_return = may_pass(fate) or outcome == Outcome.NETWORK_ERROR
            self._record(row, Revisit.FAILED if may_return else Revisit.DENIED, status, reason)
        return takes

    def _record(
        self, row: UrlRow, result: str, status: int | None, reason: Reason | None = None, conditions: str | None = None
    ) -> None:
        visit = Visit(
            row.id, self._store.round, time.time(), result, status, reason, conditions, row.url in self.steady
        )
        self.steady.discard(row.url)
        self.log.record(row, visit)

    def put_back(self, row: UrlRow, reason: Reason) -> bool:
        """This round's answer was a wall or an outage. Says whether an earlier round's stands again in its place."""
        store = self._store
        before = row_after(store.db, "urls", row.id, store.round - 1) if store.round > 1 else None
        if not (before and before["capture"]):
            return False
        if self.log.state_of(row.id) in (Revisit.DUE, Revisit.NEW):
            self._record(row, Revisit.FAILED, None, reason)
        if row.capture != before["capture"]:
            host = self._hosts.get(host_of(row.url)).row
            host.pages -= bool(row.capture and store.retire_page(row.capture))
            host.pages += self._reinstate(row.id, before["capture"])
            store.update_url(replace(row, **{name: before[name] for name in ("outcome", "reason", "capture")}))
        return True

    def _reinstate(self, url_id: int, capture_id: int) -> bool:
        """Says whether it is a page."""
        store = self._store
        links, declared = (row_after(store.db, name, url_id, store.round - 1) or {} for name in ("links", "declared"))
        store.save_capture(capture := capture_after(store, capture_id, store.round - 1))
        store.tally.pages += capture.page
        store.set_links(url_id, unpack_ids(links.get("targets")), unpack_ids(links.get("assets")))
        store.set_declared(url_id, unpack_ids(declared.get("targets")))
        return bool(capture.page)


def can_be_revisited(row: UrlRow) -> bool:
    """Whether it has had its answer. What failed in a way that may pass is queued again by every run."""
    is_settled = row.outcome in (*_ANSWERS, Outcome.HTTP_ERROR, Outcome.NETWORK_ERROR) or (
        row.outcome in (Outcome.BLOCKED, Outcome.INVALID) and row.capture is not None
    )
    return is_settled and row.host is not None and not failure_may_pass(row)
