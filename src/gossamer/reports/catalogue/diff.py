"""Pages added, removed and changed between two crawls."""

from collections.abc import Iterator

from gossamer.reports.base import Report, Row, argument, crawl_gaps
from gossamer.reports.changes.diff import FIELDS, Changes
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader


class Diff(Report):
    """List the pages added, removed and changed between two crawls, and the links newly broken.

    A page has changed if its title or main text has, so a clock or a rotating banner is no change.
    """

    new: CrawlFolder = argument("The newer crawl.", "NEW")

    columns, table = FIELDS, ("change", "url", "detail", "broken_from")
    folder_as, route, downloads = "OLD", None, ()  # the service lists a cached comparison

    partial_as = "older crawl"

    def rows(self) -> Iterator[Row]:
        self._changes = Changes(self.reader.folder, self.new)
        yield from self._changes
        self.summary = ", ".join(f"{count:,} {change}" for change, count in self._changes.counts.items()) + "."

    def notes(self) -> list[str]:
        with CrawlReader(self.new) as newer:
            return [*self._changes.left_out, *crawl_gaps(newer, "newer crawl")]
