"""A crawl's results, a window at a time. Nothing here analyses the archive: `cached_reports` does that."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, Literal

from msgspec import structs

from gossamer.api.reading import as_read
from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.output.rows import Row
from gossamer.output.window import Window
from gossamer.page.text.language import LANGUAGE_NAMES
from gossamer.reasons import Why
from gossamer.reports.base import crawl_gaps
from gossamer.reports.catalogue import listings
from gossamer.reports.catalogue.pages import timestamp
from gossamer.reports.entities.index import MentionIndex
from gossamer.reports.look_up import look_up
from gossamer.reports.text.reading import Text
from gossamer.reports.text.texts import text_of
from gossamer.reports.why import why
from gossamer.store.reader import CrawlReader
from gossamer.workspace.articles import article
from gossamer.workspace.campaign import Campaign
from gossamer.workspace.errors import NotFound
from gossamer.workspace.stored_files import StoredFile, is_text, stored_file

LINKS_LISTED = 8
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
    """What `why` says of a URL, with its text and its links."""
    with campaign.reading() as analyser:
        return _page(analyser, url)[0]


def page_to_read(campaign: Campaign, url: str, query: str, part: int | None) -> Row:
    """Also its text as an article, and the titles of the pages named."""
    with campaign.reading() as analyser:
        about, text = _page(analyser, url)
        named = (*about["path"], *about["linked_from"][:LINKS_LISTED], *about["links"][:LINKS_LISTED])
        return about | {
            "is_text": is_text(about["content_type"] or "text/html"),
            "article": text and article(text, query, part),
            "neighbours": {other: _glance(analyser.reader, other) for other in named},
        }


def _page(analyser: Analyser, url: str) -> tuple[Row, Text | None]:
    reader = analyser.reader
    with _or_not_found():
        entry = look_up(reader, url)
    text = text_of(analyser, entry.row.url)
    return why(reader, entry.row.url) | {
        "stored": entry.capture is not None and entry.capture.warc is not None,
        "screenshot": bool(entry.capture and reader.shards[entry.shard].screenshot_of(entry.capture)),
        "links": reader.links_from(entry),
        "text": text and text.text,
        "language": text and text.language,
        "date": text and text.date,
        "author": text and text.author,
    }, text


def links(campaign: Campaign, url: str, direction: Literal["in", "out"], offset: int, limit: int) -> Window:
    with campaign.crawl._reading() as reader, _or_not_found():
        entry = look_up(reader, url)
        urls = list(reader.links_to(entry.row.url)) if direction == "in" else reader.links_from(entry)
        rows = [{"url": other, **_glance(reader, other)} for other in urls[offset : offset + limit]]
        return Window(rows, offset, limit, len(urls))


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


@contextmanager
def mentions(campaign: Campaign) -> Iterator[MentionIndex]:
    """As the cached report of this name last left them."""
    with campaign.reading() as analyser:
        yield MentionIndex(analyser)


def body(campaign: Campaign, url: str) -> StoredFile:
    with campaign.crawl._reading() as reader, _or_not_found():
        return stored_file(reader, url)


def screenshot(campaign: Campaign, url: str) -> bytes:
    with _or_not_found():
        return campaign.crawl.screenshot(url)


@contextmanager
def _or_not_found() -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise NotFound(str(error)) from error
