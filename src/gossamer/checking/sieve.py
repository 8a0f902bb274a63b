"""Reads each file of a site once, and sets apart the links and assets that cannot be broken.

It judges nothing. One is cleared only if it plainly leads to a file, and its fragment to an id; any other goes to
the audit. That spares most pages the locating of their links, and the site a crawl.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from gossamer.checking.static_site import StaticSite
from gossamer.checking.strays import Stray, strays
from gossamer.page.facts import headings
from gossamer.page.page import Page
from gossamer.page.places import Place, anchors, fragment_resolves, located, written_urls
from gossamer.reports.audit.not_found import says_not_found
from gossamer.web.css import stylesheet_urls
from gossamer.web.html import is_shell
from gossamer.web.markup import base_url
from gossamer.web.resolver import resolve_all
from gossamer.web.routes import route_in
from gossamer.web.visibility import Visibility


class Sieve:
    """Everything is kept by the URL of its page or stylesheet."""

    def __init__(self, site: StaticSite) -> None:
        self.site = site
        self.titles: dict[str, str] = {}
        self.anchors: dict[str, set[str]] = {}
        self.places: dict[str, list[Place]] = {}  # only those in doubt
        self.outside: set[str] = set()  # the URLs of other sites
        self.strays: dict[str, list[Stray]] = {}
        self.odd: set[str] = set()  # a link to such a page may be broken although the file is there
        self.stylesheets: dict[str, list[str]] = {}
        self.shells: set[str] = set()
        self._queue = {each.url: each for each in (*site.stylesheets, *reversed(site.pages))}
        # What pages have assumed about those that are read after them.
        self._linked_from: dict[str, list[str]] = defaultdict(list)
        self._awaited: dict[str, list[tuple[str, str]]] = defaultdict(list)  # a fragment, and whose it is
        self._mistaken: set[str] = set()
        self._settled: set[str] = set()  # URLs that are known to work

    def run(self, progress: Callable[[str, int, int], None]) -> bool:
        """False if the site needs a crawl after all: only that follows routes, and knows all ways to a honeypot."""
        self._meet([url for urls in self.site.listings.values() for url in urls if self.site.answer(url)])
        while self._queue:
            url, answer = self._queue.popitem()
            if answer.is_stylesheet:
                self.stylesheets[url] = stylesheet_urls(self.site.body(answer), url, answer.content_type)
                self._meet(self.stylesheets[url])
                continue
            if _has_honeypots(page := self.site.page(url)):
                return False
            self._learn(page)
            self._sift(page)
            progress("Reading pages", len(self.titles), len(self.titles) + len(self._queue))
        for url in self._mistaken:
            self._sift(self.site.page(url))
        fragments = (place for places in self.places.values() for place in places if place.fragment)
        return not any(route_in(f"#{place.fragment}") for place in fragments)

    def _learn(self, page: Page) -> None:
        names = self.anchors[page.url] = anchors(page)
        awaited, linking = self._awaited.pop(page.url, ()), self._linked_from.pop(page.url, ())
        self._mistaken.update(url for name, url in awaited if name not in names and not fragment_resolves(name, names))
        title, h1 = headings(page.document)
        self.titles[page.url] = title.text if title else ""
        if any(says_not_found(text) for text in {each.text for each in (title, h1) if each}):
            self.odd.add(page.url)
            self._mistaken.update(linking)

    def _sift(self, page: Page) -> None:
        written = written_urls(document := page.document)
        hrefs = dict.fromkeys([href for _, href, _ in written])
        urls, invalid, targets = resolve_all(hrefs, base_url(document, page.url), document.encoding or "utf-8")
        failing = self._meet(urls, page.url)
        doubts = {*invalid, *self._lost_fragments(page.url, hrefs, targets)}
        if failing:
            doubts.update(href for href in hrefs if targets.get(href.partition("#")[0]) in failing)
        if doubts:
            self.places[page.url] = located(page, [each for each in written if each[1] in doubts])
        self.strays[page.url] = strays(self.site, page, written)
        if is_shell(document, len(urls)):
            self.shells.add(page.url)

    def _meet(self, urls: list[str], page: str = "") -> set[str]:
        """Gives those that may fail. What has yet to be read is queued, though it lie in a folder not searched."""
        failing = set()
        for url in urls:
            if url in self._settled:
                continue
            if (answer := self.site.answer(url)) is None:
                self.outside.add(url)
            elif answer.fault or answer.url in self.odd:
                failing.add(url)
            elif answer.url in self.anchors or answer.url in self.stylesheets or not answer.is_text:
                self._settled.add(url)
            else:
                self._queue[answer.url] = answer
                self._linked_from[answer.url] += [page] if page else []
        return failing

    def _lost_fragments(self, page: str, hrefs: Iterable[str], targets: dict[str, str]) -> Iterator[str]:
        """As far as the pages read so far tell."""
        for href in hrefs:
            address, _, fragment = href.partition("#")
            if not (fragment and (url := targets.get(address)) and (answer := self.site.answers[url])):
                continue
            if (names := self.anchors.get(answer.url)) is None:
                if answer.is_page:
                    self._awaited[answer.url].append((fragment, page))
            elif fragment not in names and not fragment_resolves(fragment, names):
                yield href


def _has_honeypots(page: Page) -> bool:
    return any(map(Visibility().is_hidden, page.document.select("a[rel~=nofollow i]")))
