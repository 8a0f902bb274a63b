"""Writes a response's effects: the same for a crawl, an import and a repair."""

from contextlib import suppress
from typing import TYPE_CHECKING

from gossamer.crawler.visit.embedded import queue_embedded
from gossamer.crawler.visit.list_dates import note_new_dates
from gossamer.crawler.visit.readers import Contents, Effects
from gossamer.crawler.visit.recording import describe, record
from gossamer.crawler.visit.sameness import confirm_if_same
from gossamer.crawler.visit.survey import Survey
from gossamer.crawler.visit.wrecks import wreck_in
from gossamer.errors import GossamerError
from gossamer.fetch.results import Response
from gossamer.frontier.actions.addresses import is_static
from gossamer.frontier.actions.links import acting_links
from gossamer.frontier.frontier import Frontier
from gossamer.page import excerpt
from gossamer.reasons import Reason, Why
from gossamer.spec.settings import CrawlSettings
from gossamer.store.rows import UNLINKED, Capture, Found, Outcome, Purpose, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.html import MAX_LINKS, PageReading, read_page
from gossamer.web.urls import host_of

if TYPE_CHECKING:
    from gossamer.focus.ranker import FocusRanker


class EffectWriter:
    """A commit may come at any await, so nothing here awaits: a page's effects commit together."""

    def __init__(self, store: ShardWriter, frontier: Frontier) -> None:
        self._store, self._urls, self._hosts, self._origins = (
            store,
            frontier.url_table,
            frontier.hosts,
            frontier.origins,
        )

        self._frontier = frontier
        self._views, self._copies, self._revisits = frontier.views, frontier.copies, frontier.revisits

    def configure(self, settings: CrawlSettings, spec: int, focus: "FocusRanker | None") -> None:
        self._settings, self._spec, self._focus = settings, spec, focus
        self._survey = Survey(settings, self._urls, self._origins)

    def archive(self, response: Response, url_id: int | None = None) -> Capture:
        """Keep a response that settles no URL."""
        record(self._store, response, capture := describe(response, url_id, self._spec))
        return capture

    def confirm_if_same(self, row: UrlRow, response: Response) -> bool:
        return confirm_if_same(self._store, self._frontier, row, response)

    def apply(self, row: UrlRow, effects: Effects) -> None:
        urls, host = self._urls, self._hosts.get(host_of(row.url))
        response, capture, contents, outcome = effects.response, effects.capture, effects.contents, effects.outcome
        capture.redirect_to = effects.redirect_to and urls.rules.clean(effects.redirect_to)
        is_revisit = self._revisits.is_due(row)
        if is_revisit and not self._revisits.takes(row, *self._verdict(row, effects), response.status):
            self._store.count_request(capture.wire_size)
            return
        is_edit = is_revisit and row.outcome == Outcome.FETCHED  # which says nothing new about traps and views
        if is_edit and contents and self._revisits.has_budget and row.purpose & Purpose.LIST:
            note_new_dates(self._store, self._revisits, row, response)
        reason = effects.reason or (row.reason if is_edit and row.reason == Why.REPEATS() else None)
        if is_edit and self._store.tally.empty_shells:
            self._store.tally.empty_shells -= self._was_a_shell(row)
        urls.drop_capture(row)
        duplicate = record(self._store, response, capture)
        row.capture, row.host = capture.id, host.row.id
        host.row.pages += capture.page
        if contents and contents.excerpt:
            self._store.set_excerpt(capture.id, excerpt.VERSION, contents.excerpt)
        urls.settle(row, outcome, reason)
        if outcome == Outcome.HTTP_ERROR and row.found & Found.SEED and self._settings.reads_listings:
            self._survey.around(row)  # a site without a home page may still have sitemaps
        if capture.redirect_to:
            urls.follow_redirect(row, capture.redirect_to)
            urls.revisit(row, capture.redirect_to, set_cookie="set-cookie" in response.headers)
        fresh, reading = (self.queue(row, contents), contents.reading) if contents else ([], None)
        declared = self._queue_declared(row, contents) if contents and contents.declared else []
        if contents and reading and not is_edit:
            traps = self._hosts.get(host.row.name).traps  # queueing may have put the host out of memory
            for url in traps.observe(row.url, contents.html, reading, duplicate, fresh + declared):
                if (vouched_for := self._store.find(urls.rules.clean(url))) and vouched_for.outcome == Outcome.TRAP:
                    urls.requeue(vouched_for)
        if outcome == Outcome.FETCHED and urls.rules.skips_views and not is_edit:
            self._learn_views(row, capture, reading, fresh)
        if outcome == Outcome.FETCHED and not capture.page and urls.needs_refetch(row):
            urls.requeue(self._store.url(row.id))

    def _verdict(self, row: UrlRow, effects: Effects) -> tuple[str, Reason | None]:
        response, held = effects.response, row.capture if effects.outcome == Outcome.FETCHED else None
        if held and (wreck := wreck_in(response, self._store, self._store.capture(held))):
            return Outcome.NETWORK_ERROR, Why.CUT_BODY(f"HTTP {response.status} with {wreck}")
        return effects.outcome, effects.reason

    def _was_a_shell(self, row: UrlRow) -> bool:
        capture = self._store.capture(row.capture) if row.capture else None
        with suppress(GossamerError):  # a damaged record is for `verify` to find
            if capture and capture.page and capture.kind != "conversion":
                return read_page(self._store.body(capture), row.url, capture.content_type).empty_shell
        return False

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
            if contents.reading.empty_shell and settings.rendering == "never":
                store.tally.empty_shells, store.tally.a_shell = store.tally.empty_shells + 1, row.url
        if contents.reading and (row.found & Found.SEED or not settings.only_listed):
            self._survey.around(row)
        assets = urls.discover_links(contents.assets, Found.ASSET, row) if contents.assets else []
        if links or assets:
            store.set_links(row.id, list(dict.fromkeys(links)), assets)
        if contents.needs:
            queue_embedded(store, urls, row, contents.needs, is_page=contents.reading is not None)
        if contents.reading and (settings.check_assets or settings.check_external):
            self._queue_cited(row, contents.reading, contents)
        self._queue_listed(row, contents)
        if self._focus:
            self._focus.settle()
        return fresh

    def _queue_cited(self, row: UrlRow, reading: PageReading, contents: Contents) -> None:
        """What the audit must see, even if the crawl would not: see `Found.CITED`."""
        if contents.chosen is not None or (reading.nofollow and self._settings.obey_meta_robots):
            return
        cited, is_outside = contents.cited, self._urls.rules.scope.excludes
        if self._settings.check_external:
            from gossamer.web.citations import anchored_links

            anchored = dict.fromkeys(anchored_links(reading.markup, reading.targets))
            cited = cited + [url for url in anchored if is_outside(url) and url not in reading.honeypots][:MAX_LINKS]
        else:
            cited = [url for url in cited if not is_outside(url)]
        self._urls.discover_links(cited, Found.CITED, row)

    def _queue_listed(self, row: UrlRow, contents: Contents) -> None:
        urls = self._urls
        for url in contents.sitemaps:
            urls.discover(url, Found.SITEMAP | Found.NAMED, 0 if contents.reading else row.depth + 1, row)
        # Under a depth limit a listing counts as a link, or what is in reach would depend on the order of arrival.
        depth = 1 + UNLINKED * (self._settings.max_depth is None)
        service = host_of(row.url) if contents.may_be_wrapped and urls.rules.scope.excludes(row.url) else None
        for url in contents.listed:
            urls.discover(url, Found.LISTED | (Found.WRAPPED if service and host_of(url) == service else 0), depth, row)

    def _queue_declared(self, row: UrlRow, contents: Contents) -> list[str]:
        """Queue the pages that are named without a link; return those that were new."""
        urls, reading, declared = self._urls, contents.reading, contents.declared
        if reading and reading.canonical in declared and urls.rules.scope.excludes(reading.canonical or ""):
            declared = [url for url in declared if url != reading.canonical]  # a mirror's original is no loss
        declared = [url for url in declared if "#" not in url or not urls.rules.scope.excludes(url)]  # routes
        if contents.chosen is not None or not declared:
            return []
        found = Found.NOFOLLOW if reading and reading.nofollow else Found.DECLARED
        self._store.set_declared(row.id, urls.discover_links(declared, found, row))
        return urls.fresh

    def _queue_links(self, row: UrlRow, reading: PageReading, contents: Contents) -> tuple[list[int], list[str]]:
        found = contents.found | (Found.NOFOLLOW if reading.nofollow else Found.LINK)
        if contents.chosen is None and not reading.honeypots:
            return self._urls.discover_links(reading.links, found, row, contents.evidence), self._urls.fresh
        followed = reading.followed
        if contents.chosen is not None:
            followed, found = (
                contents.chosen,
                contents.found | Found.LINK | (Found.CHOSEN if contents.vouched_for else 0),
            )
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
        fresh = [url for url in fresh if not is_static(url)]
        if not self._settings.check_external:
            fresh = [url for url in fresh if not urls.rules.scope.excludes(url)]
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
