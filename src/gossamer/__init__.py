"""gossamer: one polite crawl, every answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gossamer.errors import GossamerError, IncompleteCrawl, UsageError

if TYPE_CHECKING:
    from gossamer.api.checking import Checked, check
    from gossamer.api.crawling import acrawl, crawl
    from gossamer.api.importing import import_warc
    from gossamer.api.reading import read
    from gossamer.api.results import Crawl, open
    from gossamer.api.scraping import Scraped, ascrape, scrape
    from gossamer.crawler.gaps import Gap
    from gossamer.crawler.status import Status
    from gossamer.page.page import Page

__version__ = "1.1.0"
__all__ = [
    "Checked",
    "Crawl",
    "Gap",
    "GossamerError",
    "IncompleteCrawl",
    "Page",
    "Scraped",
    "Status",
    "UsageError",
    "acrawl",
    "ascrape",
    "check",
    "crawl",
    "import_warc",
    "open",
    "read",
    "scrape",
]

# Loaded on first use, so that a command imports only what it needs.
_HOMES = {
    "crawl": "api.crawling",
    "acrawl": "api.crawling",
    "check": "api.checking",
    "Checked": "api.checking",
    "import_warc": "api.importing",
    "open": "api.results",
    "read": "api.reading",
    "scrape": "api.scraping",
    "ascrape": "api.scraping",
    "Scraped": "api.scraping",
    "Crawl": "api.results",
    "Gap": "crawler.gaps",
    "Page": "page.page",
    "Status": "crawler.status",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gossamer' has no attribute {name!r}")
    return getattr(import_module(f"gossamer.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
