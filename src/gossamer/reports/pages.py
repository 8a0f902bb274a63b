"""Rows for pages and other known URLs."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from gossamer.store.reader import CrawlReader, Entry, PageEntry

PAGE_FIELDS = (
    *("url", "outcome", "reason", "status", "depth", "size", "sha1", "content_type", "title", "fetched_at"),
    *("alias_of", "redirect_to", "truncated", "score", "spec", "noindex", "nofollow"),
)


def timestamp(epoch: float) -> str:
    return datetime.fromtimestamp(epoch, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def page_row(reader: CrawlReader, entry: Entry | PageEntry) -> dict[str, Any]:
    _, row, capture = entry
    result: dict[str, Any] = dict.fromkeys(PAGE_FIELDS)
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


def page_rows(reader: CrawlReader, *, everything: bool = False, by_score: bool = False) -> Iterator[dict[str, Any]]:
    """The pages, and after them every other known URL if asked."""
    for page in reader.pages_by_score() if by_score else reader.pages():
        yield page_row(reader, page)
    if everything:
        yield from (page_row(reader, entry) for entry in reader.entries() if not (entry.capture and entry.capture.page))
