"""A page's versions, round by round."""

from collections.abc import Iterator

from gossamer.reports.base import Report, Row, argument
from gossamer.reports.changes.history import FIELDS, history
from gossamer.reports.look_up import look_up


class History(Report):
    """List what each round found at a URL, and what had changed. `gossamer show --round N` prints a version."""

    url: str = argument("The page.", "URL", longest=None)

    columns, table, downloads = FIELDS, ("round", "fetched_at", "status", "change", "detail"), ()
    partial_as = None

    def rows(self) -> Iterator[Row]:
        return history(self.reader, look_up(self.reader, self.url))
