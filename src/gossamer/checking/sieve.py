"""Reads each file of a site once, and sets apart the links and assets that cannot be broken.

It judges nothing. One is cleared only if it plainly leads to a file, and its fragment to an id; any other goes to
the audit. That spares most pages the locating of their links, and the site a crawl.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from gossamer.checking.static_site import StaticSite
from gossamer.checking.strays import Stray, strays
from gossamer.page.excerpt import Excerpt, excerpt_of
from gossamer.page.page import Page
from gossamer.page.places import fragment_resolves, written_urls
from gossamer.reports.audit.not_found import says_not_found
from gossamer.web.css import stylesheet_urls
from gossamer.web.html import is_shell
from gossamer.web.markup import related
from gossamer.web.resolver import resolve_all
from gossamer.web.routes import route_in
from gossamer.web.visibility import Visibility


class Sieve:
    """Everything is kept by the URL of its page or stylesheet."""

    def __init__(self, site: StaticSite) -> None:
        self.site = site
        self.titles: dict[str, str] = {}
        self.anchors: dict[str, set[str]] = {}
        self.doubted: dict[str, Excerpt] = {}  # with only the links and assets that are in doubt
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
            self._learn(url, excerpt := excerpt_of(page._markup, url))
            self._sift(page, excerpt)
            progress("Reading pages", len(self.titles), len(self.titles) + len(self._queue))
        for url in self._mistaken:
            self._sift(page := self.site.page(url), excerpt_of(page._markup, url))
        fragments = (
            each for page in self.doubted.values() for own in page.mentions().fragments.values() for each in own
        )
        return not any(route_in(f"#{fragment}") for fragment in fragments)

    def _learn(self, url: str, excerpt: Excerpt) -> None:
        names = self.anchors[url] = excerpt.anchors()
        awaited, linking = self._awaited.pop(url, ()), self._linked_from.pop(url, ())
        self._mistaken.update(
            page for name, page in awaited if name not in names and not fragment_resolves(name, names)
        )
        self.titles[url] = excerpt.title
        if any(map(says_not_found, {excerpt.title, excerpt.h1})):
            self.odd.add(url)
            self._mistaken.update(linking)

    def _sift(self, page: Page, excerpt: Excerpt) -> None:
        written = written_urls(document := page._markup)
        hrefs = dict.fromkeys([href for _, href, _ in written])
        urls, invalid, targets = resolve_all(hrefs, excerpt.base, excerpt.encoding)
        failing = self._meet(urls, page.url)
        doubts = {*invalid, *self._lost_fragments(page.url, hrefs, targets)}
        if failing:
            doubts.update(href for href in hrefs if targets.get(href.partition("#")[0]) in failing)
        if doubts:
            self.doubted[page.url] = excerpt.only(doubts)
        self.strays[page.url] = strays(self.site, page, written)
        if is_shell(document, len(urls)) and is_shell(page.document, len(urls)):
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
    return any(map(Visibility().is_hidden, related(page._markup, "a[rel]", "nofollow")))
