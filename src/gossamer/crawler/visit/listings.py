"""The sitemaps and feeds that a page names, what they list, and how far a crawl follows them."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import Capture, Found, UrlRow
from gossamer.web.feeds import is_feed
from gossamer.web.html import PageReading, page_feeds
from gossamer.web.sitemaps import read_sitemap
from gossamer.web.url_listing import MAX_SITEMAP_BYTES, UrlListing

# A server can invent these without end.
NESTED_INDEXES = 5
FEED_PAGES = 1000


class Listed(NamedTuple):
    pages: Iterable[str]  # unpacked as they are asked for; an empty tuple if there are none
    further: list[str]  # sitemaps, or pages of the feed
    fault: Reason | None
    may_be_wrapped: bool  # it is a feed that has moved, perhaps to a service that counts clicks


def of_page(settings: CrawlSettings, row: UrlRow, reading: PageReading, headers: Mapping[str, str]) -> list[str]:
    if settings.only_listed and not row.found & Found.SEED:
        return []
    return page_feeds(reading.markup, row.url, settings.only_listed, headers)


def read_listing(settings: CrawlSettings, row: UrlRow, capture: Capture, body: bytes) -> Listed:
    limit = max(MAX_SITEMAP_BYTES, settings.max_bytes)
    listing = read_sitemap(body, row.url, capture.content_type, limit, is_whole=not capture.truncated)
    further = listing.sitemaps
    if row.depth >= NESTED_INDEXES and further:
        is_chain = listing.pages and (is_feed(listing) or len(further) == 1) and row.depth < FEED_PAGES
        further = further[:1] if is_chain else []
        if not further:
            listing.problems.insert(0, f"the further lists that it names were left out: it is {row.depth} lists deep")
    pages = (entry.url for entry in chain(listing.pages, listing.alternates)) if listing.pages else ()
    return Listed(pages, further, _fault(listing), is_feed(listing) and row.hops > 0)


def _fault(listing: UrlListing) -> Reason | None:
    if not listing.problems:
        return None
    why = Why.TOO_LARGE if listing.is_full else Why.CUT_BODY if listing.is_cut else Why.FAULTY_BODY
    return (why if listing.kind else Why.NOT_A_LISTING)("; ".join(listing.problems))
