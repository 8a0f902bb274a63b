"""A crawl's results, a window at a time. Nothing here analyses the archive: `digests` does that."""

from typing import Any

from gossamer.errors import UsageError
from gossamer.reports.audit.audit import Audit
from gossamer.reports.audit.formats import extent_of
from gossamer.reports.audit.kinds import KINDS
from gossamer.reports.pages import page_row
from gossamer.reports.posts import posts as post_rows
from gossamer.reports.posts import posts_left_out
from gossamer.reports.text.index import host_filter
from gossamer.reports.text.search import search as search_rows
from gossamer.reports.text.texts import text_of
from gossamer.reports.text.words import WordCounts
from gossamer.reports.text.words import languages as language_rows
from gossamer.reports.why import look_up, why
from gossamer.store.browsing import Order, UrlFilter, count_posts, matching_entries
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Outcome
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.problems import NotFound
from gossamer.workspace.window import Row, Window

LINKS_LISTED = 100
OUTCOMES = tuple(outcome.value for outcome in Outcome)


def pages(
    campaign: Campaign,
    offset: int,
    limit: int,
    *,
    text: str = "",
    host: str = "",
    outcome: str = "",
    version: int | None = None,
    order: Order = "fetched",
) -> Window:
    if outcome not in ("", "all", *OUTCOMES):
        raise UsageError(f"{outcome!r} is not an outcome. Choose all, or one of: {', '.join(OUTCOMES)}.")
    wanted = UrlFilter(text, host_filter(host.strip()), outcome, version, order)
    with campaign.crawl._reading() as reader:
        entries, total = matching_entries(reader, wanted, offset, limit)
        return Window([page_row(reader, entry) for entry in entries], offset, limit, total)


def page(campaign: Campaign, url: str) -> Row:
    """What `why` says of a URL, with its text, its links and the titles of the pages named."""
    with campaign.reading() as analyser:
        reader = analyser.reader
        entry = _known(reader, url)
        about, links = why(reader, entry.row.url), reader.links_from(entry)
        is_page = entry.capture is not None and entry.capture.page
        text = text_of(analyser, entry.row.url) if is_page else None
        named = (*about["path"], *about["linked_from"][:LINKS_LISTED], *links[:LINKS_LISTED])
        return about | {
            "stored": entry.capture is not None and entry.capture.warc is not None,
            "links": links,
            "text": text and text.text,
            "blocks": [{"kind": block.kind.name.lower(), "text": block.text} for block in text.blocks] if text else [],
            "language": text and text.language,
            "date": text and text.date,
            "author": text and text.author,
            "neighbours": {other: _glance(reader, other) for other in named},
        }


def _glance(reader: CrawlReader, url: str) -> Row:
    entry = reader.find(url)
    return {"title": entry and entry.capture and entry.capture.title, "outcome": entry and entry.row.outcome}


def search(campaign: Campaign, query: str, offset: int, limit: int, *, host: str = "", language: str = "") -> Window:
    with campaign.reading() as analyser:
        return Window.starting(search_rows(analyser, query, limit + 1, offset, host.strip(), language), offset, limit)


def words(campaign: Campaign, offset: int, limit: int, **options: Any) -> Window:
    with campaign.reading() as analyser:
        return Window.of(WordCounts(analyser, **options), offset, limit)


def languages(campaign: Campaign) -> list[Row]:
    with campaign.reading() as analyser:
        return language_rows(analyser)


def posts(campaign: Campaign, offset: int, limit: int) -> tuple[Window, list[str]]:
    """The posts, and why there may be more."""
    with campaign.crawl._reading() as reader:
        return Window.of(post_rows(reader), offset, limit, count_posts(reader)), posts_left_out(reader)


def findings(campaign: Campaign, kind: str | None, cause: str | None, offset: int, limit: int) -> Window:
    with campaign.reading() as analyser:
        audit = Audit(analyser, kind)
        rows = audit.rows(cause=cause, offset=offset, limit=limit + 1)
        return Window.starting(rows, offset, limit, None if cause else sum(audit.counts().values()))


def causes(campaign: Campaign, kind: str | None, offset: int, limit: int) -> Window:
    with campaign.reading() as analyser:
        audit = Audit(analyser, kind)
        rows = [group._asdict() | {"extent": extent_of(group)} for group in audit.groups(None, offset, limit)]
        return Window(rows, offset, limit, sum(map(audit.cause_count, audit.kinds)))


def audit_summary(campaign: Campaign) -> Row:
    with campaign.reading() as analyser:
        audit = Audit(analyser)
        kinds = [
            {"kind": kind, "about": KINDS[kind].meaning, "places": places, "causes": audit.cause_count(kind)}
            for kind, places in audit.counts().items()
        ]
        return {"kinds": kinds, "not_checked": audit.not_checked(), "gaps": audit.gaps()}


def changes(comparison: Row | None, change: str | None, offset: int, limit: int) -> Window:
    """A window on a comparison that `digest` gave."""
    rows = [row for row in comparison["rows"] if change in (None, row["change"])] if comparison else []
    return Window.of(rows, offset, limit, len(rows))


def body(campaign: Campaign, url: str) -> tuple[bytes, str]:
    """The stored body and its content type."""
    with campaign.crawl._reading() as reader:
        entry = reader.redirect_chain(_known(reader, url))[-1]
        if entry.capture is None or entry.capture.warc is None:
            raise NotFound(f"No body is stored for {entry.row.url}.")
        return reader.body(entry), entry.capture.content_type


def _known(reader: CrawlReader, url: str) -> Entry:
    try:
        return look_up(reader, url)
    except UsageError as error:
        raise NotFound(str(error)) from error
