"""What each round found at one URL."""

from collections.abc import Iterator
from datetime import UTC, datetime

from msgspec import to_builtins

from gossamer.output.rows import Row
from gossamer.reasons import Why, load
from gossamer.reports.changes.comparing import MAX_EDITS, Copy, UnreadableCopy, are_identical, compare
from gossamer.reports.changes.diff import detail_of, kinds_of
from gossamer.reports.changes.edits import Edit
from gossamer.reports.changes.outline import Watched
from gossamer.store.past import capture_after, rounds_that_changed, row_after
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rounds import started_at
from gossamer.store.tables import ShardTables
from gossamer.store.visits import Visit, visits_of
from gossamer.web.messages import GONE

FIELDS = ("round", "fetched_at", "status", "sha1", "change", "detail", "what", "edits")


def history(crawl: CrawlReader, entry: Entry) -> Iterator[Row]:
    """A row for each round that asked for it, or let it go."""
    shard, url_id = crawl.shards[entry.shard], entry.row.id
    visits = {visit.round: visit for visit in visits_of(shard, url_id)}
    changed = rounds_that_changed(shard.db, "urls", url_id) if shard.round > 1 else []
    before: Copy | None = None
    for number in sorted({1, *visits, *changed}):
        now, reason = _state(shard, entry, number)
        visit, is_other = visits.get(number), (now and now.capture.id) != (before and before.capture.id)
        if visit or is_other or (reason and not before and number == shard.round):
            at = visit.at if visit else now.capture.fetched_at if now else started_at(crawl.folder, number)
            yield _row(number, at, visit, now, *_change(before, now, visit, reason))
        before = now


def _state(shard: ShardTables, entry: Entry, number: int) -> tuple[Copy | None, str | None]:
    """The capture that stood for the URL after a round, and the reason of its outcome."""
    if shard.round == 1:
        return Copy(shard, entry.capture) if entry.capture else None, entry.row.reason and str(entry.row.reason)
    row = row_after(shard.db, "urls", entry.row.id, number) or {"capture": None, "reason": None}
    reason = row["reason"] and str(load(row["reason"], row["outcome"]))
    if not row["capture"]:
        return None, reason
    return Copy(shard, capture_after(shard, row["capture"], number)), reason


def _change(
    before: Copy | None, now: Copy | None, visit: Visit | None, reason: str | None
) -> tuple[str, str | None, list[Edit]]:
    worked, works = (bool(copy and copy.capture.status < 400) for copy in (before, now))
    if visit and not visit.is_answered:
        return "not compared", str(visit.reason), []
    if not works:
        status = now.capture.status if now else visit and visit.status
        is_gone = status in GONE or reason == str(Why.UNLINKED())
        if before and now and before.capture.id == now.capture.id:
            return "unchanged", reason, []
        return "removed" if worked and is_gone else "broken" if status else "not compared", reason, []
    assert now
    if not (before and worked):
        return "added", now.capture.redirect_to and f"redirects to {now.capture.redirect_to}", []
    if are_identical(before, now):
        return "unchanged", None, []
    try:
        edits = [each.edit for each in compare(before, now, Watched()).edits[:MAX_EDITS]]
    except UnreadableCopy as error:
        return "not compared", str(error), []
    return ("changed", detail_of(edits), edits) if edits else ("unchanged", "it differs only by noise", [])


def _row(
    number: int, at: float, visit: Visit | None, now: Copy | None, change: str, detail: str | None, edits: list[Edit]
) -> Row:
    status = visit.status if visit else now and now.capture.status
    sha1 = now.capture.sha1 if now and (not visit or visit.is_answered) else None
    when = datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")
    values = (number, when, status, sha1 and sha1.hex(), change, detail, kinds_of(edits), to_builtins(edits))
    return dict(zip(FIELDS, values, strict=True))
