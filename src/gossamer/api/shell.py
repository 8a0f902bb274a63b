"""Where `gossamer shell` gets its pages: from the web, or from a crawl's archive."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from gossamer.api.crawling import seed_failures
from gossamer.api.places import temporary_folder
from gossamer.api.results import Crawl, open
from gossamer.api.scraping import scrape
from gossamer.errors import GossamerError, UsageError
from gossamer.offline.batches import StoredPage, load_page
from gossamer.page.page import Page
from gossamer.reports.look_up import look_up
from gossamer.store.folder import is_shared


def page_source(source: str, options: dict[str, Any]) -> tuple[Callable[[str], Page], str]:
    """A function from a URL to its page, and the URL to begin with."""
    is_host = not (os.path.exists(source) or is_shared(source)) and re.match(r"[^./\\]+[.:]", source)
    if is_host or source.startswith(("http://", "https://")):
        return partial(_fetched, options), source
    if options:
        raise UsageError("Nothing is requested for a folder's pages, so leave out the options.")
    crawl = open(source)
    if (first := next(iter(crawl.pages()), None)) is None:
        raise GossamerError(f"{source} holds no page.")
    return partial(_stored, crawl), first["url"]


def _fetched(options: dict[str, Any], url: str) -> Page:
    """By a scraper, so that it is the very page that a handler would get."""
    pages: list[Page] = []
    with temporary_folder() as folder:
        options = {"delay": 0} | options
        done = scrape(url, pages.append, folder, on_notice=lambda text: None, **options)
        for failure in seed_failures(done).values():
            raise GossamerError(f"Cannot read {url}: {failure.cause}.")
    return pages[0]


def _stored(crawl: Crawl, url: str) -> Page:
    with crawl._reading() as reader:
        shard, row, capture = reader.redirect_chain(first := look_up(reader, url))[-1]
        if not capture or capture.warc is None:
            raise GossamerError(f"{crawl.path} has no stored answer for {url}: {row.reason or row.outcome}.")
        return load_page(reader.shards[shard], StoredPage(capture, first.row.url, row.clicks))
