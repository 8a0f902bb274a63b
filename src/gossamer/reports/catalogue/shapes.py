"""Where the budget went: requests, bytes and new content by shape of URL."""

from collections.abc import Iterator

from gossamer.reports.base import Report, Row, Section, as_rows
from gossamer.reports.budget import shape_rows


class Shapes(Report):
    """List the shapes of a crawl's URLs, with their requests, bytes, share of new content and what was decided.

    The costliest come first. In a shape, {n} is a number, {id} a token and * anything.
    """

    columns = ("shape", "requests", "bytes", "new_content", "queued", "skipped", "decision", "example")
    table = ("shape", "requests", "bytes", "new_content", "queued", "decision")
    downloads = (Section("URL shapes", "Where the requests went, and which gave new content.", as_rows("shapes")),)

    def rows(self) -> Iterator[Row]:
        return shape_rows(self.reader)
