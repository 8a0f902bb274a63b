"""A short walk of one site, navigation pages first, whose whole state is two collections of URLs."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from turbohtml import Element, XPath, parse

from gossamer.api.backlog import VISITED_BEFORE, crawl_backlog, usable_urls
from gossamer.api.places import temporary_folder
from gossamer.api.selection import Selection
from gossamer.crawler.fetch_settings import USER_AGENT
from gossamer.errors import UsageError
from gossamer.frontier.lists_first import is_navigation, listing_promise
from gossamer.frontier.scope import site_of
from gossamer.page.page import Page
from gossamer.reasons import Why
from gossamer.spec.options import build_spec
from gossamer.store.rows import Found

__all__ = ["USER_AGENT", "SiteWalk", "is_navigation", "usable_urls"]

_UNUSABLE = ("out_of_scope", "blocked", "invalid")
_ENOUGH = "enough URLs are known"
_FORBIDDEN = "forbidden by the caller's robots rules"


class SiteWalk:
    """`known` holds every URL met, and `todo` those of them that are still to be visited, the best first."""

    def __init__(
        self,
        homepage: str,
        todo: Iterable[str],
        known: Iterable[str],
        *,
        language: str | None,
        prune: Sequence[str],
        allows: Callable[[str], bool],
    ) -> None:
        self._home = usable_urls(build_spec(None, [homepage], {}).get_seed_urls())[0]
        self._selection, self._allows = Selection(language=language), allows
        self._prune = [_compiled(expression) for expression in prune]
        self.todo, self.known = usable_urls(todo), set(usable_urls(known))
        if not self.todo and self._home not in self.known:
            self.todo = [self._home]
        self._visited = self.known.difference(self.todo)
        self.known.update(self.todo)
        self._sites = {site_of(url) for url in (self._home, *self.todo)}
        self._texts: set[int] = set()
        self._behind_duplicates: dict[str, None] = {}

    def walk(self, most_pages: int, most_known: int, **options: Any) -> None:
        self._most_known = most_known
        pages, enough, forbidden = 0, Why.FILTERED(_ENOUGH), Why.FILTERED(_FORBIDDEN)
        while self.todo and pages < most_pages and len(self.known) < most_known:
            backlog = sorted(self.todo, key=listing_promise, reverse=True)
            with temporary_folder() as folder:
                limits = {"max_pages": most_pages - pages, "navigation_first": True}
                done = crawl_backlog(backlog, folder, self._choose, self._refuses, **limits | options)
                with done._reading() as reader:
                    met = {row.url: row for _, row, _ in reader.entries() if row.found & (Found.LINK | Found.SEED)}
                pages += done.status().pages
                delay = done.spec.crawl_settings.delay
            waiting = [url for url, row in met.items() if row.outcome == "queued" or row.reason == enough]
            waiting = sorted(waiting + backlog, key=listing_promise, reverse=True)
            unusable = {url for url, row in met.items() if row.outcome in _UNUSABLE or row.reason == forbidden}
            self.known = self.known.union(met) - unusable
            self._visited.update(met.keys() - waiting)
            self.todo = [url for url in dict.fromkeys([*waiting, *self._behind_duplicates]) if url not in self._visited]
            if waiting:
                return
            if self.todo and pages < most_pages:
                time.sleep(delay)

    def _refuses(self, url: str) -> str | None:
        if url in self._visited:
            return VISITED_BEFORE
        if not self._allows(url):
            return _FORBIDDEN
        return _ENOUGH if len(self.known) >= self._most_known else None

    def _choose(self, page: Page) -> list[str]:
        if page.depth == 0:
            self._sites.add(site_of(page.url))  # it may have redirected
        if page.requested_url != self._home and self._selection.is_in_other_language(page):
            return []
        text = hash(" ".join(page.document.text.split()))
        links = [url for url in usable_urls(self._links(page)) if self._is_wanted(url)]
        self.known.update(links)
        if text in self._texts:  # a copy seldom leads anywhere new, so its links wait until all else is done
            self._behind_duplicates.update(dict.fromkeys(links))
            return []
        self._texts.add(text)
        return links

    def _links(self, page: Page) -> list[str]:
        document = page.document
        for xpath in self._prune:
            matches = xpath(document)
            for element in matches if isinstance(matches, list) else ():
                if isinstance(element, Element):
                    element.extract()
        kept = set(page.links_in(":root")) if self._prune else None
        return [url for url in page.followed if kept is None or url in kept]

    def _is_wanted(self, url: str) -> bool:
        is_new_here = url not in self._visited and site_of(url) in self._sites
        return is_new_here and self._allows(url) and not self._selection.names_other_language(url)


def _compiled(expression: str) -> XPath:
    try:
        xpath = XPath(expression)
        xpath(parse(""))
    except (ValueError, TypeError, NotImplementedError) as error:
        raise UsageError(f"prune_xpath {expression!r} is not a usable XPath: {error}") from error
    return xpath
