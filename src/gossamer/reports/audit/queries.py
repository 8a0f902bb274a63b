"""Questions that only the audit and the report put to a crawl's state."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from gossamer.offline.analyser import Analyser
from gossamer.page.analysis import Analysis
from gossamer.page.excerpt import EXCERPT, Excerpt
from gossamer.page.page import Page
from gossamer.store.database import columns, first
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import ELSEWHERE, Found, Outcome, RobotsRow, UrlRow
from gossamer.store.tables import URLS, unpack_ids
from gossamer.web.parsing import is_html

if TYPE_CHECKING:
    from gossamer.web.url_listing import UrlListing


def found_as(crawl: CrawlReader, bits: int) -> Iterator[Entry]:
    """The URLs that were met in any of these ways."""
    for shard in crawl.shards:
        for row in shard.db.execute(f"{URLS} WHERE found & ? AND outcome != ? ORDER BY id", (bits, ELSEWHERE)):
            yield shard.entry(UrlRow(*row))


def result_for(analyser: Analyser, analysis: Analysis, url: str) -> Any:
    """A page's result, or else that of stored HTML which is no page of the crawl. None if there is neither."""
    if (result := analyser.result_now(analysis, url)) is not None:
        return result
    entry = analyser.reader.find(url)
    capture = entry.capture if entry and entry.row.outcome == Outcome.FETCHED else None
    if not entry or not capture or capture.page or capture.warc is None:
        return None
    headers, body = analyser.reader.shards[entry.shard].response(capture)
    is_readable = is_html(capture.content_type, body)
    return analysis.function(Page(url, body, capture.content_type, headers)) if is_readable else None


def excerpts(analyser: Analyser, origin: str | None = None) -> Iterator[tuple[str, Excerpt]]:
    return ((url, Excerpt.unpacked(data)) for _, url, data in analyser.results(EXCERPT, origin))


def excerpt_for(analyser: Analyser, url: str) -> Excerpt | None:
    return Excerpt.unpacked(data) if (data := result_for(analyser, EXCERPT, url)) else None


def anything_works_under(crawl: CrawlReader, start: str) -> bool:
    """Whether a URL that starts like this was fetched."""
    shard = crawl.shards[crawl.folder.layout.shard_of(start)]
    query = "SELECT 1 FROM urls WHERE url >= ? AND url < ? AND outcome = 'fetched' LIMIT 1"
    return bool(first(shard.db, query, start, start[:-1] + chr(ord(start[-1]) + 1)))


def stylesheets(crawl: CrawlReader) -> Iterator[tuple[Entry, list[str]]]:
    """Whatever embeds other files and is not a page, with those files' URLs."""
    query = (
        f"SELECT l.assets, {columns(UrlRow, 'u.')} FROM links l JOIN urls u ON u.id = l.source "
        "JOIN captures c ON c.id = u.capture WHERE NOT c.page AND length(l.assets) > 0"
    )
    for shard in crawl.shards:
        for assets, *row in shard.db.execute(query):
            yield shard.entry(UrlRow(*row)), [shard.url(asset).url for asset in unpack_ids(assets)]


def sitemap_entries(crawl: CrawlReader) -> Iterator[tuple[str, str]]:
    """Each sitemap with each URL that it lists."""
    return ((sitemap, page.url) for sitemap, listing in _sitemaps(crawl) for page in listing.pages)


def sitemap_translations(crawl: CrawlReader) -> Iterator[tuple[str, str]]:
    """Each sitemap with each URL that it names only as another version of an entry."""
    for sitemap, listing in _sitemaps(crawl):
        listed = {page.url for page in listing.pages} if len(listing.alternates) else set()
        yield from ((sitemap, each.url) for each in listing.alternates if each.url not in listed)


def _sitemaps(crawl: CrawlReader) -> Iterator[tuple[str, "UrlListing"]]:
    """They are read again, since the crawl takes feeds for sitemaps too."""
    from gossamer.web.sitemaps import read_sitemap
    from gossamer.web.url_listing import MAX_SITEMAP_BYTES

    limit = max(MAX_SITEMAP_BYTES, crawl.folder.spec().crawl_settings.max_bytes)
    for entry in found_as(crawl, Found.SITEMAP | Found.SEED):
        _, row, capture = entry
        if row.outcome == Outcome.FETCHED and capture and not capture.page:
            body, is_whole = crawl.body(entry), not capture.truncated
            listing = read_sitemap(body, row.url, capture.content_type, limit, is_whole=is_whole)
            if listing.kind in ("sitemap", "text"):
                yield row.url, listing


def robots_files(crawl: CrawlReader) -> Iterator[RobotsRow]:
    for shard in crawl.shards:
        yield from (
            RobotsRow(*row) for row in shard.db.execute(f"SELECT {columns(RobotsRow)} FROM robots ORDER BY host")
        )
