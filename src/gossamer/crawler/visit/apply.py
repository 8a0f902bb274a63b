"""Writes a response's effects: the same for a crawl, an import and a repair."""

from hashlib import sha1
from typing import TYPE_CHECKING

from gossamer.crawler.visit.readers import Contents, Effects
from gossamer.crawler.visit.recording import describe, record
from gossamer.fetch.results import Response
from gossamer.frontier.actions import acting_links
from gossamer.frontier.frontier import Frontier
from gossamer.reasons import Why
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import UNLINKED, Capture, Found, Outcome, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.html import PageReading
from gossamer.web.urls import host_of, origin_of

if TYPE_CHECKING:
    from gossamer.focus.ranker import FocusRanker

_SURVEYED_ORIGINS = 10_000


class EffectWriter:
    """A commit may come at any await, so nothing here awaits: a page's effects commit together."""

    def __init__(self, store: ShardWriter, frontier: Frontier) -> None:
        self._store, self._urls, self._hosts, self._origins = (
            store,
            frontier.url_table,
            frontier.hosts,
            frontier.origins,
        )

        self._views, self._copies = frontier.views, frontier.copies

    def configure(self, settings: CrawlSettings, spec: int, focus: "FocusRanker | None") -> None:
        self._settings, self._spec, self._focus = settings, spec, focus
        self._surveyed: set[str] = set()  # origins whose sitemaps and not-found probe are queued

    def archive(self, response: Response, url_id: int | None = None) -> Capture:
        """Keep a response that settles no URL."""
        record(self._store, response, capture := describe(response, url_id, self._spec))
        return capture

    def apply(self, row: UrlRow, effects: Effects) -> None:
        urls, host = self._urls, self._hosts.get(host_of(row.url))
        response, capture, contents, outcome = effects.response, effects.capture, effects.contents, effects.outcome
        capture.redirect_to = effects.redirect_to and urls.rules.clean(effects.redirect_to)
        if row.capture:
            host.row.pages -= self._store.retire_page(row.capture)
            self._store.set_links(row.id, [])
        duplicate = record(self._store, response, capture)
        row.capture, row.host = capture.id, host.row.id
        host.row.pages += capture.page
        urls.settle(row, outcome, effects.reason)
        if outcome == Outcome.HTTP_ERROR and row.found & Found.SEED and self._settings.reads_listings:
            self._survey(origin_of(row.url))  # a site without a home page may still have sitemaps
        if capture.redirect_to:
            urls.follow_redirect(row, capture.redirect_to)
            urls.revisit(row, capture.redirect_to, set_cookie="set-cookie" in response.headers)
        fresh, reading = (self.queue(row, contents), contents.reading) if contents else ([], None)
        if contents and reading:  # queueing may have put the host out of memory
            self._hosts.get(host.row.name).traps.observe(row.url, contents.html, reading, duplicate, fresh)
        if outcome == Outcome.FETCHED and urls.rules.skips_views:
            self._learn_views(row, capture, reading, fresh)
        if outcome == Outcome.FETCHED and not capture.page and urls.needs_refetch(row):
            urls.requeue(self._store.url(row.id))

    def queue(self, row: UrlRow, contents: Contents, *, links_known: bool = False) -> list[str]:
        """Store the row's links and queue what is new; return the links that were."""
        store, urls, settings = self._store, self._urls, self._settings
        links: list[int] = []
        fresh: list[str] = []
        if links_known:
            links = list(store.links(row.id))
        elif contents.reading:
            links, fresh = self._queue_links(row, contents.reading, contents)
            self._note_what_links_say(row, contents.reading, fresh)
            for href in contents.reading.invalid:
                urls.discover_invalid(href, row)
            if contents.reading.empty_shell and settings.render == "never":
                store.tally.empty_shells, store.tally.a_shell = store.tally.empty_shells + 1, row.url
        if contents.reading and (row.found & Found.SEED or not settings.only_listed):
            self._survey(origin_of(row.url))
        assets = urls.discover_links(contents.assets, Found.ASSET, row) if contents.assets else []
        if links or assets:
            store.set_links(row.id, list(dict.fromkeys(links)), assets)
        if contents.guessed:
            urls.discover_links(contents.guessed, Found.GUESSED, row)
        for url in contents.sitemaps:
            urls.discover(url, Found.SITEMAP, 0 if contents.reading else row.depth + 1, row)
        # Under a depth limit a listing counts as a link, or what is in reach would depend on the order of arrival.
        listed_depth = 1 + UNLINKED * (settings.max_depth is None)
        for url in contents.listed:
            urls.discover(url, Found.LISTED, listed_depth, row)
        if self._focus:
            self._focus.settle()
        return fresh

    def _queue_links(self, row: UrlRow, reading: PageReading, contents: Contents) -> tuple[list[int], list[str]]:
        found = Found.NOFOLLOW if reading.nofollow else Found.LINK
        if contents.chosen is None and not reading.honeypots:
            return self._urls.discover_links(reading.links, found, row, contents.evidence), self._urls.fresh
        followed = reading.followed
        if contents.chosen is not None:
            followed, found = contents.chosen, Found.LINK | (Found.CHOSEN if contents.vouched_for else 0)
        ids = dict(zip(followed, self._urls.discover_links(followed, found, row, contents.evidence), strict=True))
        fresh = self._urls.fresh
        for url in reading.links:
            if url not in ids:
                passed_over = Found.HONEYPOT if url in reading.honeypots else Found.DECLINED
                ids[url] = self._urls.discover(url, passed_over, row.depth + 1, row).id
        return [ids[url] for url in reading.links], fresh

    def _note_what_links_say(self, row: UrlRow, reading: PageReading, fresh: list[str]) -> None:
        """The first link to a URL decides, since looking at every link of every page would cost more than the parse."""
        urls = self._urls
        if not fresh:
            return
        for url in acting_links(row.url, reading, fresh) if urls.rules.skips_actions else ():
            urls.discover(url, Found.ACTS, row.depth + 1, row)
        for url in reading.discouraged.intersection(fresh) if urls.rules.skips_views else ():
            urls.discover(url, Found.DISCOURAGED, row.depth + 1, row)

    def _learn_views(self, row: UrlRow, capture: Capture, reading: PageReading | None, fresh: list[str]) -> None:
        is_copy = bool(reading and self._copies.observe(row, reading))
        if (is_copy or self._views.observe(row, capture, reading, fresh)) and capture.page and not row.reason:
            self._urls.settle(self._store.url(row.id), Outcome.FETCHED, Why.REPEATS())

    def _survey(self, origin: str) -> None:
        """Queue what the spec wants once for each site: its sitemaps, and a probe for its not-found page."""
        if origin in self._surveyed:
            return
        if len(self._surveyed) > _SURVEYED_ORIGINS:
            self._surveyed.clear()
        self._surveyed.add(origin)
        if self._settings.probe_not_found:
            probe = f"{origin}/gossamer-not-found-{sha1(origin.encode()).hexdigest()[:12]}"
            self._urls.discover(probe, Found.PROBE, 0)
        if self._settings.reads_listings:
            from gossamer.crawler.visit.listings import of_site

            known = self._origins.known(origin)
            for url in of_site(self._settings, origin, known.rules.sitemaps if known and known.rules else []):
                self._urls.discover(url, Found.SITEMAP, 0)
