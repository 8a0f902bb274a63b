"""A crawl's rounds, and its comparisons: of two of those, or with another crawl."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from gossamer.crawler.status import Status, revisited, saved_status
from gossamer.errors import UsageError
from gossamer.output.rows import Row
from gossamer.output.window import Window
from gossamer.reports.catalogue.pages import timestamp
from gossamer.reports.changes.diff import last_looked
from gossamer.reports.changes.formats import edit_label
from gossamer.store.rounds import read_round, started_at
from gossamer.workspace import reading
from gossamer.workspace.cached_reports import CachedReport, cached_report
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.errors import NotFound
from gossamer.workspace.root import Workspace

__all__ = ["Comparison", "edit_label", "of_crawls", "of_rounds", "rounds", "side_by_side", "usual_partner"]


@dataclass(frozen=True)
class Comparison:
    older: Campaign
    newer: Campaign
    rounds: tuple[int, int] | None = None  # if the two are one
    is_turned: bool = False  # they were named the other way round

    def changes(self, change: str | None, offset: int, limit: int, wait: float = 0) -> tuple[CachedReport, Window]:
        other = None if self.rounds else self.older
        cached = cached_report(self.newer, "diff", wait=wait, other=other, rounds=self.rounds)
        found = cached.value or {"rows": [], "left_out": []}
        rows = [row for row in found["rows"] if change in (None, row["change"])]
        gaps = [*reading.gaps(other, "older crawl"), *reading.gaps(self.newer, "newer crawl")] if other else []
        return cached, replace(Window.of(rows, offset, limit), left_out=[*found["left_out"], *gaps])


def of_crawls(named_as_older: Campaign, other: Campaign) -> Comparison:
    """Always from the older to the newer."""
    with named_as_older.crawl._reading() as first, other.crawl._reading() as second:
        is_turned = last_looked(second) < last_looked(first)
    return Comparison(other, named_as_older, is_turned=True) if is_turned else Comparison(named_as_older, other)


def of_rounds(campaign: Campaign, since: int | None, until: int | None) -> Comparison:
    """By default the latest, and the one before."""
    latest = campaign.crawl._place.spec_folder().round
    until = until or latest
    since = since or until - 1
    if max(since, until) > latest:
        raise NotFound(f"{campaign.name} has no round {max(since, until)}. Its latest is round {latest}.")
    if since in (0, until):
        raise UsageError(f"Round {until} needs another to be compared with. Choose one, or refresh the crawl.")
    return Comparison(campaign, campaign, (min(since, until), max(since, until)), is_turned=since > until)


def usual_partner(workspace: Workspace, campaign: Campaign) -> str | None:
    """The crawl that this one is a recrawl of, or else its own latest recrawl."""
    later = (each.name for each in workspace.campaigns() if each.previous == campaign.location)
    return workspace.predecessor(campaign) or max(later, default=None)


def rounds(campaign: Campaign, status: Status, offset: int, limit: int) -> Window:
    """The latest first."""
    folder = campaign.crawl._place.spec_folder()

    def row(number: int) -> Row:
        ended = status if number == status.round else saved_status(read_round(folder, number + 1).earlier_status)
        began = started_at(folder, number)
        return {
            "round": number,
            "started_at": timestamp(began) if began else None,
            "pages": ended.pages,
            "revisited": revisited(ended),
            "failed": ended.revisits.get("failed", 0),
            "complete": ended.complete,
        }

    return Window.starting(map(row, range(status.round - offset, 0, -1)), offset, limit, status.round)


def side_by_side(window: Window) -> Window:
    """For a spreadsheet: a row's edits as two columns, with a line for each."""

    def column(edits: Iterable[Row], side: str) -> str:
        return "\n".join(" ".join(filter(None, (edit["before"], edit[side], edit["after"]))) for edit in edits)

    rows = [
        {key: value for key, value in row.items() if key != "edits"}
        | {"before": column(row["edits"], "old"), "after": column(row["edits"], "new")}
        for row in window.items
    ]
    return replace(window, items=rows)
