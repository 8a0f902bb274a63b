"""Its pages, or every URL it knows."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

from gossamer.errors import UsageError
from gossamer.output.rows import write_rows
from gossamer.reports.base import Listing, Report, Row, Section, Window, as_rows, option
from gossamer.reports.catalogue.hosts import host_filter
from gossamer.store.browsing import Order, UrlFilter, matching_entries
from gossamer.store.reader import CrawlReader, Entry, PageEntry
from gossamer.store.rows import Outcome

PAGE_FIELDS = (
    *("url", "outcome", "reason", "status", "depth", "size", "sha1", "content_type", "title", "fetched_at"),
    *("alias_of", "redirect_to", "truncated", "score", "spec", "noindex", "nofollow"),
)


class Pages(Report):
    """List the pages of a crawl."""

    all: bool = option(False, "Every known URL, with its outcome and reason.")
    sort: Literal["fetched", "score"] = option("fetched", "Default: in fetch order.")
    facts: bool = option(False, "Add size in kB, words, links, images by type, description and more.")

    columns, table, route = PAGE_FIELDS, ("url", "depth", "size", "score", "title"), None
    downloads = (
        Section("Pages", "A row for each page: title, size, depth, score.", as_rows("pages")),
        Section("All URLs", "Every URL that was met, with what became of it and why.", as_rows("urls", all=True)),
    )

    def write(self, format_: str | None, output: str | None) -> None:
        if self.facts:
            from gossamer.reports.facts import FACT_FIELDS, FACTS_IN_A_TABLE

            write_rows(self, (*PAGE_FIELDS, *FACT_FIELDS), format_, output, FACTS_IN_A_TABLE)
        else:
            table = ("url", "outcome", "status", "reason") if self.all else self.table
            write_rows(self, PAGE_FIELDS, format_, output, table)

    def rows(self) -> Iterable[Row]:
        pages = self.reader.pages_by_score() if self.sort == "score" else self.reader.pages()
        others = (each for each in self.reader.entries() if not (each.capture and each.capture.page))
        rows = (page_row(self.reader, entry) for group in (pages, others if self.all else ()) for entry in group)
        if not self.facts:
            return rows
        from gossamer.reports.facts import rows_with_facts

        return rows_with_facts(self.analyser, rows)


class MatchingPages(Listing):
    """Pages, with the fields of `gossamer pages`."""

    q: str = option("", "Words in the URL or the title.")
    host: str = option("", "Only this host's.")
    outcome: str = option("", "An outcome, or `all`: known URLs rather than pages.")
    version: int | None = option(None, "Of the spec, from 1.", least=1)
    sort: Order = option("fetched", "By default, in fetch order.")

    route = "pages"
    for_a_model = "List a crawl's pages, with URL, title and status. `outcome` lists what was not fetched, and why."

    def window(self, offset: int, limit: int) -> Window:
        if self.outcome not in ("", "all", *Outcome):
            raise UsageError(f"{self.outcome!r} is not an outcome. Choose all, or one of: {', '.join(Outcome)}.")
        wanted = UrlFilter(self.q, host_filter(self.host.strip()), self.outcome, self.version, self.sort)
        entries, total = matching_entries(self.reader, wanted, offset, limit)
        return Window([page_row(self.reader, entry) for entry in entries], offset, limit, total)


def timestamp(epoch: float) -> str:
    return datetime.fromtimestamp(epoch, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def page_row(reader: CrawlReader, entry: Entry | PageEntry) -> Row:
    _, row, capture = entry
    result: Row = dict.fromkeys(PAGE_FIELDS)
    result.update(
        url=row.url, outcome=row.outcome, reason=row.reason and str(row.reason), depth=row.clicks, truncated=False
    )
    result["spec"] = reader.folder.spec(capture.spec if capture and capture.page else row.spec).id
    if capture:
        result.update(
            status=capture.status,
            size=capture.size,
            sha1=capture.sha1 and capture.sha1.hex(),
            content_type=capture.content_type or None,
            title=capture.title,
            fetched_at=timestamp(capture.fetched_at),
            alias_of=reader.alias_of(capture),
            redirect_to=capture.redirect_to,
            truncated=bool(capture.truncated),
            score=capture.score,
            noindex=bool(capture.noindex),
            nofollow=bool(capture.nofollow),
        )
    return result
