"""Crawls whose state the caller keeps as lists of URLs, rather than in a crawl folder."""

import time
from collections.abc import Callable, Collection, Iterable
from typing import Any

from gossamer.api.crawling import crawl
from gossamer.api.results import Crawl
from gossamer.crawler.callback import RequestFilter
from gossamer.crawler.run.planning import Location
from gossamer.errors import UsageError
from gossamer.frontier.scope import Scope
from gossamer.page.page import Page
from gossamer.sources.fields import web_links
from gossamer.spec.options import build_spec
from gossamer.store.folder import CrawlFolder
from gossamer.web.urls import strip_session_ids

VISITED_BEFORE = "visited by an earlier crawl"


def usable_urls(texts: Iterable[str]) -> list[str]:
    """The valid ones, each once and as a crawl would spell it."""
    return list(dict.fromkeys(map(strip_session_ids, web_links(texts))))


def crawl_backlog(
    backlog: list[str],
    folder: Location,
    on_page: Callable[[Page], Iterable[str]],
    refuses: Callable[[str], str | None],
    **options: Any,
) -> Crawl:
    """Crawl on from a non-empty queue of URLs, which is emptied.

    Seeds would outrank every link, so only the head of the queue is one; the rest join the first page's links.
    """

    def with_backlog(page: Page) -> list[str]:
        links = [*backlog, *on_page(page)]
        backlog.clear()
        return links

    count = 1
    while True:
        seeds, backlog[:] = backlog[:count], backlog[count:]
        done = crawl(seeds, folder, on_page=RequestFilter(with_backlog, refuses), **options)
        if not backlog or done.status().stop_reason not in ("complete", "seeds_failed"):
            return done
        count *= 4  # none of those was a page
        time.sleep(done.spec.crawl_settings.delay)


def crawl_domain(
    seeds: list[str],
    domain: str | None,
    on_page: Callable[[Page], Iterable[str]],
    visited: Collection[str],
    linked: Iterable[str],
    folder: Location,
    more_pages: int | None,
    **options: Any,
) -> Crawl | None:
    """Crawl as PCrawler does: a domain and its subdomains, or anywhere. None if there is nothing left to do."""
    reach: dict[str, Any] = {"scope": "web"} if domain is None else {"whitelist": [domain]}
    spec = build_spec(None, seeds, reach)
    scope, seeds = Scope(spec, (), str, None), list(spec.get_seed_urls())
    if all(map(scope.forbids, seeds)):
        raise UsageError(f"{seeds[0]} is not in the domain {domain}. Give a seed inside it.")
    pages_held = Crawl(folder).status().pages if CrawlFolder(folder).exists else 0
    options["max_pages"] = more_pages and more_pages + pages_held
    if not visited:
        return crawl(seeds, folder, on_page=on_page, **reach | options)
    visited = set(usable_urls(visited))
    backlog = [url for url in (*seeds, *usable_urls(linked)) if url not in visited and not scope.forbids(url)]
    if not backlog:
        return None
    return crawl_backlog(
        backlog, folder, on_page, lambda url: VISITED_BEFORE if url in visited else None, **reach | options
    )
