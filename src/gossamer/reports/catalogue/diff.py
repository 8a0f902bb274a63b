"""What changed between two rounds or two crawls."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property

from gossamer.errors import UsageError
from gossamer.reports.base import Report, Row, crawl_gaps, option
from gossamer.reports.changes.diff import CHANGES, FIELDS, KINDS, Changes, folders_to_compare
from gossamer.reports.changes.formats import Piece, atom, edit_label, notes_on, terminal_lines
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.store.rounds import started_at
from gossamer.web.urls import host_of


class Diff(Report):
    """List the pages added, removed and changed, and the links newly broken: between the last two rounds of the crawl
    in OLD, or between it and the crawl in NEW.

    Text, links, images, buttons, noindex, canonicals, redirects and documents are compared. Clocks, counters and
    nonces are noise. What an outage, a wall, a filter or a limit hid is counted as not compared.
    """

    new: CrawlFolder | None = option(None, "The newer crawl.", "[NEW]", positional=True)
    since: int | None = option(None, "Compare with this round. Default: the one before.", "N", least=1)
    select: str | None = option(None, "Watch only what this CSS selector matches.", "SELECTOR")
    drop: str | None = option(None, "Do not watch what this CSS selector matches.", "SELECTOR")
    noise: bool = option(False, "Count noise as change too.")
    fail_on: Sequence[str] = option(
        (),
        f"Exit with 3 if there are such rows: any, {', '.join(CHANGES)}, or a kind of edit such as noindex.",
        "KINDS",
        served=False,
    )

    columns, table = FIELDS, ("change", "url", "detail", "broken_from")
    formats = (*Report.formats, "html", "atom")
    suffixes = {"html": "html", "htm": "html", "atom": "atom", "xml": "atom"}  # noqa: RUF012
    folder_as, route, downloads = "OLD", None, ()  # the service lists a cached comparison
    partial_as = None
    for_a_model = """List the pages added, removed and changed, with the edits, and the links newly broken: between a
    crawl's last two rounds (see `refresh`), or between `crawl` and the newer crawl named in `new`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._folders = folders_to_compare(self.reader.folder, self.new, self.since)
        self._changes = Changes(*self._folders, self.select, self.drop, self.noise)
        self.failed = 0  # rows that --fail-on names
        if unknown := sorted(self._failing - {*CHANGES, *KINDS, "any"}):
            raise UsageError(f"--fail-on {unknown[0]} is not known. Name any, {', '.join((*CHANGES, *KINDS))}.")

    @cached_property
    def _failing(self) -> set[str]:
        return {word for text in self.fail_on for word in text.replace(",", " ").split()}

    @property
    def is_inconclusive(self) -> bool:
        """Whether --fail-on cannot pass, since nothing at all was compared."""
        return bool(self._failing and self._changes.not_compared and not any(self._changes.counts.values()))

    def rows(self) -> Iterator[Row]:
        for row in self._changes:
            self.failed += not self._failing.isdisjoint(
                ("any", row["change"], *row["what"], "broken" * bool(row["broken_from"]))
            )
            yield row
        self.summary = str(self._changes)

    def notes(self) -> list[str]:
        notes, (old, new) = self._changes.left_out, self._folders
        for folder, name in ((new, "newer crawl"), (old, "older crawl")) if self.new else ((new, "round"),):
            with CrawlReader(folder) as reader:
                notes += crawl_gaps(reader, name)
        return notes

    def terminal_lines(self) -> Iterator[list[Piece]]:
        return terminal_lines(self)

    def text(self, format_: str) -> Iterable[str]:
        old, new = self._folders
        if format_ == "html":
            from gossamer.reports.html_pages import render

            helpers = {"notes_on": notes_on, "edit_label": edit_label}
            return render("diff.html", self.reader, report=self, older=_named(old), newer=_named(new), **helpers)
        spec, at = new.spec(), started_at(new, new.round)
        title = f"Changes: {', '.join(dict.fromkeys(map(host_of, spec.get_seed_urls()[:3]))) or new.name}"
        return atom(self, self.notes, feed=spec.campaign_identifier or "", version=str(at), title=title, at=at)


def _named(folder: CrawlFolder) -> str:
    began = datetime.fromtimestamp(started_at(folder, folder.round), UTC)
    return f"round {folder.round} of {folder.name} ({began:%Y-%m-%d %H:%M} UTC)"
