"""A crawl's results, a window at a time. Nothing here analyses the archive: `cached_reports` does that."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from msgspec import structs

from gossamer.api.reading import as_read
from gossamer.errors import UsageError
from gossamer.output.rows import Row
from gossamer.output.window import Window
from gossamer.page.text.language import LANGUAGE_NAMES
from gossamer.reasons import Why
from gossamer.reports.audit.audit import Audit
from gossamer.reports.audit.kinds import KINDS
from gossamer.reports.base import crawl_gaps
from gossamer.reports.catalogue import listings
from gossamer.reports.catalogue.pages import timestamp
from gossamer.reports.look_up import look_up
from gossamer.reports.text.reading import Text
from gossamer.reports.text.texts import text_of
from gossamer.reports.why import stored_body, why
from gossamer.store.reader import CrawlReader
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.errors import NotFound

LINKS_LISTED = 100
language_name = LANGUAGE_NAMES.get


def listing(campaign: Campaign, route: str, offset: int, limit: int, **options: Any) -> Window:
    with campaign.reading() as analyser:
        declared = listings()[route](analyser, **options)
        window = declared.window(offset, limit)
        return replace(window, left_out=declared.left_out(), summary=str(getattr(declared, "summary", None) or ""))


def gaps(campaign: Campaign, what: str) -> list[str]:
    with campaign.crawl._reading() as reader:
        return crawl_gaps(reader, what)


def page(campaign: Campaign, url: str) -> Row:
    """What `why` says of a URL, with its text, its links and the titles of the pages named."""
    with campaign.reading() as analyser:
        reader = analyser.reader
        with _or_not_found():
            entry = look_up(reader, url)
        about, links = why(reader, entry.row.url), reader.links_from(entry)
        text = text_of(analyser, entry.row.url)
        named = (*about["path"], *about["linked_from"][:LINKS_LISTED], *links[:LINKS_LISTED])
        return about | {
            "stored": entry.capture is not None and entry.capture.warc is not None,
            "screenshot": bool(entry.capture and reader.shards[entry.shard].screenshot_of(entry.capture)),
            "links": links,
            "text": text and text.text,
            "blocks": [{"kind": block.kind.name.lower(), "text": block.text} for block in text.blocks] if text else [],
            "language": text and text.language,
            "date": text and text.date,
            "author": text and text.author,
            "neighbours": {other: _glance(reader, other) for other in named},
        }


def markdown(campaign: Campaign, url: str) -> Row:
    """A stored page or document as `gossamer read` prints it, with the URL that its redirects end at."""
    with campaign.reading() as analyser, _or_not_found():
        _, row, capture = analyser.reader.redirect_chain(look_up(analyser.reader, url))[-1]
        if not (capture and (text := text_of(analyser, row.url))):
            raise UsageError(f"The crawl has no text of {row.url}: {row.reason or row.outcome}.")
        notes = [f"{row.reason}."] if row.reason and row.reason.kind is not Why.DOCUMENT else []
        notes += [] if text.blocks or text.comments else ["It has no text. If scripts make it, it must be rendered."]
        return {
            "url": row.url,
            "fetched_at": timestamp(capture.fetched_at),
            "text": as_read(row.url, text),
            "notes": notes,
            "offset": _offset_of(url.partition("#")[2], row.url, text),
        }


def _offset_of(anchor: str, url: str, text: Text) -> int:
    """Where in the Markdown the first block with this anchor begins, or else 0."""
    place = next((at for at, block in enumerate(text.blocks) if anchor and block.anchor == anchor), 0)
    return len(as_read(url, structs.replace(text, blocks=text.blocks[:place], comments=[]))) if place else 0


def _glance(reader: CrawlReader, url: str) -> Row:
    entry = reader.find(url)
    return {"title": entry and entry.capture and entry.capture.title, "outcome": entry and entry.row.outcome}


def audit_summary(campaign: Campaign) -> Row:
    with campaign.reading() as analyser:
        audit = Audit(analyser)
        kinds = [
            {"kind": kind, "about": KINDS[kind].meaning, "places": places, "causes": audit.cause_count(kind)}
            for kind, places in audit.counts().items()
        ]
        return {"kinds": kinds, "titles": {name: kind.title for name, kind in KINDS.items()}, "gaps": audit.gaps()}


def changes(comparison: Row | None, change: str | None, offset: int, limit: int) -> Window:
    """A window on a comparison that `cached_report` gave."""
    rows = [row for row in comparison["rows"] if change in (None, row["change"])] if comparison else []
    return Window.of(rows, offset, limit)


def body(campaign: Campaign, url: str) -> tuple[bytes, str]:
    with campaign.crawl._reading() as reader, _or_not_found():
        return stored_body(reader, url)


def screenshot(campaign: Campaign, url: str) -> bytes:
    with _or_not_found():
        return campaign.crawl.screenshot(url)


@contextmanager
def _or_not_found() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise NotFound(str(error)) from error
