"""Reads each file of a site once, and sets apart the pages on which nothing can be broken.

It judges nothing. A page is cleared only if all its URLs plainly lead to files, and all its fragments to ids;
any other goes to the audit. That spares most pages the locating of their links, and the site a crawl.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable

from gossamer.checking.static_site import Answer, StaticSite
from gossamer.page.facts import headings
from gossamer.page.page import Page
from gossamer.page.places import Place, anchors, fragment_resolves, places, written_urls
from gossamer.reports.audit.not_found import says_not_found
from gossamer.web.css import stylesheet_urls
from gossamer.web.html import is_shell
from gossamer.web.markup import base_url
from gossamer.web.resolver import resolve_all
from gossamer.web.routes import route_in
from gossamer.web.visibility import Visibility


class Sieve:
    def __init__(self, site: StaticSite) -> None:
        self.site = site
        self.titles: dict[str, str] = {}  # of every page, by its URL
        self.anchors: dict[str, set[str]] = {}
        self.doubtful: dict[str, list[Place]] = {}
        self._late_doubts: set[str] = set()  # raised by a page that was read after it
        self.odd: list[str] = []  # a link to such a page may be broken although the file is there
        self.outside: dict[str, list[str]] = defaultdict(list)  # for each page, the other sites' URLs that it names
        self.stylesheets: dict[str, list[str]] = {}
        self.shells: list[str] = []
        self._targets: dict[str, list[Answer]] = {}
        self._awaited: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))  # page, fragment, whose
        self._queue = {page.url: page for page in reversed(site.pages)}

    def run(self, progress: Callable[[str, int, int], None]) -> bool:
        """False if the site needs a crawl after all: only that follows routes, and knows all ways to a honeypot."""
        for urls in self.site.listings.values():
            self._meet(urls, "")
        while self._queue:
            if (answer := self._queue.popitem()[1]).is_page:
                if _has_honeypots(page := self.page(answer.url)):
                    return False
                self._read(answer.url, page)
                progress("Reading pages", len(self.titles), len(self.titles) + len(self._queue))
            else:
                self.stylesheets[answer.url] = stylesheet_urls(self.site.body(answer), answer.url, answer.content_type)
                self._meet(self.stylesheets[answer.url], "", loaded=True)
        if odd := set(self.odd):
            self._late_doubts |= {
                url for url, targets in self._targets.items() if any(each.url in odd for each in targets)
            }
        for url in self._late_doubts - self.doubtful.keys():
            self.doubtful[url] = places(self.page(url))
        fragments = (place for places in self.doubtful.values() for place in places if place.fragment)
        return not any(route_in(f"#{place.fragment}") and self.site.answer(place.url) for place in fragments)

    def page(self, url: str) -> Page:
        answer = self.site.answers[url]
        assert answer
        return Page(url, self.site.body(answer), answer.content_type)

    def _read(self, url: str, page: Page) -> None:
        document = page.document
        names = self.anchors[url] = anchors(page)
        title, h1 = headings(document)
        self.titles[url] = title.text if title else ""
        if any(each and says_not_found(each.text) for each in (title, h1)):
            self.odd.append(url)
        for fragment, pages in self._awaited.pop(url, {}).items():
            self._late_doubts.update(() if fragment_resolves(fragment, names) else pages)

        written = written_urls(document)
        hrefs = [href for _, href, _ in written]
        urls, invalid, targets = resolve_all(hrefs, base_url(document, url), document.encoding or "utf-8")
        self._targets[url] = answers = self._meet(urls, url)
        assets = (targets.get(href.partition("#")[0]) for _, href, is_asset in written if is_asset)
        self._meet(filter(None, assets), "", loaded=True)
        is_sound = self._finds_anchors(url, hrefs, targets) and not any(answer.fault for answer in answers)
        if invalid or not is_sound:
            self.doubtful[url] = places(page)
        if is_shell(document, len(urls)):
            self.shells.append(url)

    def _meet(self, urls: Iterable[str], page: str, *, loaded: bool = False) -> list[Answer]:
        """The answers of those within the site. What has yet to be read is queued."""
        answers = []
        for url in urls:
            if (answer := self.site.answer(url)) is None:
                self.outside[page].append(url)
                continue
            answers.append(answer)
            if answer.url not in self.anchors and answer.url not in self._queue:
                is_new_sheet = loaded and answer.is_stylesheet and answer.url not in self.stylesheets
                if answer.is_page or is_new_sheet:
                    self._queue[answer.url] = answer
        return answers

    def _finds_anchors(self, page: str, hrefs: list[str], targets: dict[str, str]) -> bool:
        """As far as the pages read so far tell."""
        for href in {href for href in hrefs if "#" in href}:
            address, _, fragment = href.partition("#")
            if (url := targets.get(address)) is None or not (answer := self.site.answers[url]) or not answer.is_page:
                continue
            if (names := self.anchors.get(answer.url)) is None:
                self._awaited[answer.url][fragment].append(page)
            elif fragment not in names and not fragment_resolves(fragment, names):
                return False
        return True


def _has_honeypots(page: Page) -> bool:
    return any(map(Visibility().is_hidden, page.document.select("a[rel~=nofollow i]")))
