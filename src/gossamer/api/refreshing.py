"""What a run does about rounds: it may begin one, it ends the one that is open, and it may wait for the next."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self

from gossamer.errors import GossamerError, UsageError
from gossamer.spec.model import CrawlSpec
from gossamer.spec.values import COUNTS, SECONDS, read_number
from gossamer.store.folder import CrawlFolder
from gossamer.store.rounds import has_open_round, read_round, write_round

if TYPE_CHECKING:
    from gossamer.output.rows import Row
    from gossamer.reports.changes.diff import Changes

Interval = str | float | timedelta


@dataclass(frozen=True)
class Refresh:
    """By default it is an ordinary run, which begins no round."""

    begins: bool = False
    budget: int | None = None
    every: float | None = None
    webhook: str | None = None

    @classmethod
    def asked_for(cls, budget: int | str | None, every: Interval | None, webhook: str | None) -> Self:
        from gossamer.reports.changes.webhook import checked_address

        requests = _positive("--budget", budget, COUNTS, whole=True)
        seconds = _positive("--every", every, SECONDS, whole=False)
        return cls(True, int(requests) if requests else None, seconds, webhook and checked_address(webhook))

    def interval(self, spec: CrawlSpec) -> float | None:
        """The seconds from one round to the next, if more are to follow."""
        return self.every or spec.crawl_settings.refresh_every

    def open(self, folder: CrawlFolder, earlier_spec: int, notice: Callable[[str], None]) -> None:
        """Under the folder's lock, as is `close`."""
        if not self.begins and folder.round == 1:
            return
        from gossamer.rounds.opening import plan_round, record_round

        folder.gather_shards()
        if has_open_round(folder):
            notice(f"Round {folder.round} had not ended, and continues.")
        elif self.begins:
            record_round(folder, self.budget or folder.spec().crawl_settings.refresh_budget, earlier_spec)
        plan_round(folder)

    def close(self, folder: CrawlFolder, notice: Callable[[str], None]) -> None:
        """A kill before its last step leaves the round open, so its changes are told at least once."""
        from gossamer.reports.changes.diff import Changes, folders_to_compare
        from gossamer.rounds.doubts import take_back_detours
        from gossamer.rounds.sweep import sweep

        folder.gather_shards()
        take_back_detours(folder)
        sweep(folder)
        changes, number = Changes(*folders_to_compare(folder)), folder.round
        rows = _learn_from(changes, folder)
        notice(f"Round {number}: {changes}")
        try:
            if self.webhook:
                _tell(self.webhook, folder, changes, rows)
        except GossamerError as error:
            text = f"{error} `gossamer diff {folder.location} --round {number}` has the changes."
            if not self.interval(folder.spec()):
                raise GossamerError(text) from error
            notice(text)
        finally:
            record = read_round(folder, number)
            record.closed = True
            write_round(folder, number, record)


def _positive(flag: str, value: object, units: Any, *, whole: bool) -> float | None:
    try:
        number = None if value is None else read_number(value, units, whole)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}") from error
    if number is not None and not 0 < number <= 1e9:
        raise UsageError(f"{flag} must be more than 0 and at most 1,000,000,000, not {value}.")
    return number


def _learn_from(changes: "Changes", folder: CrawlFolder) -> "list[Row]":
    """Note which pages were edited, for later budgets, and end this one. Returns the first rows."""
    from gossamer.reports.changes.webhook import MAX_POSTED
    from gossamer.store.visits import VisitLog
    from gossamer.store.writer import ShardWriter

    rows: list[Row] = []
    with ExitStack() as opened:
        stores = [opened.enter_context(ShardWriter(folder, number, cache_kb=2000)) for number in range(folder.shards)]
        for row in changes:
            rows += [row] if len(rows) < MAX_POSTED else []
            if not row["pages"] and row["what"] != ["side"] and row["change"] != "broken":
                store = stores[folder.layout.shard_of(row["url"])]
                if known := store.find(row["url"]):
                    VisitLog(store).mark_edited(known.id)
        for store in stores:
            store.tally.budget = None
            store.commit()
    return rows


def _tell(address: str, folder: CrawlFolder, changes: "Changes", rows: "list[Row]") -> None:
    """Unless all is well and nothing has changed."""
    from gossamer.crawler.status import read_status
    from gossamer.reports.changes.diff import CHANGES
    from gossamer.reports.changes.webhook import post

    status, name = read_status(folder), folder.name
    if rows or status.revisits.keys() & {"due", "failed"}:
        content = {
            "text": f"{name}, round {status.round}: {changes}",
            "crawl": name,
            "round": status.round,
            "counts": changes.counts | {"noise": changes.noisy, "not_compared": changes.not_compared},
            "changes": rows,
            "more": sum(changes.counts[change] for change in CHANGES) - len(rows),
            "left_out": changes.left_out,
            "complete": status.complete,
        }
        post(address, content)
