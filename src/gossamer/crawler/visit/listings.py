"""Which sitemaps and feeds a crawl asks for, and how far it follows them."""

from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import Found, UrlRow
from gossamer.web.html import PageReading, page_feeds
from gossamer.web.sitemaps import USUAL_FEED_PATHS, USUAL_SITEMAP_PATHS, read_sitemap

# A server can invent these without end.
_NESTED_INDEXES = 5
_FEED_PAGES = 1000


def of_site(settings: CrawlSettings, origin: str, named_by_robots: list[str]) -> list[str]:
    sitemaps = named_by_robots or [origin + path for path in USUAL_SITEMAP_PATHS]
    feeds = [origin + path for path in USUAL_FEED_PATHS]
    return {"sitemaps": sitemaps, "feeds": feeds, None: sitemaps + feeds}[settings.only_listed]


def of_page(settings: CrawlSettings, row: UrlRow, reading: PageReading) -> list[str]:
    if settings.only_listed and not row.found & Found.SEED:
        return []
    return page_feeds(reading.document, row.url, settings.only_listed)


def read_listing(row: UrlRow, content_type: str, body: bytes) -> tuple[list[str], list[str], Reason | None]:
    """The pages and the further sitemaps that a body lists, and its faults."""
    listing = read_sitemap(body, row.url, content_type)
    deepest = _FEED_PAGES if len(listing.sitemaps) == 1 and listing.pages else _NESTED_INDEXES
    if listing.sitemaps and row.depth >= deepest:
        listing.problems.insert(0, f"the further lists that it names were left out: it is {row.depth} lists deep")
        listing.sitemaps = []
    why = Why.FAULTY_BODY if listing.kind else Why.NOT_A_LISTING
    fault = why("; ".join(listing.problems)) if listing.problems else None
    return [entry.url for entry in listing.pages], listing.sitemaps, fault
