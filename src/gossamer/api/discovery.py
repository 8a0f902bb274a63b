"""Find sites' URLs: in their sitemaps or feeds, by a short crawl, or in a CDX index."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any

from gossamer.api.crawling import crawl, only_advice, seed_failures
from gossamer.api.places import temporary_folder
from gossamer.api.results import Crawl
from gossamer.api.selection import Selection
from gossamer.crawler.callback import RequestFilter
from gossamer.crawler.fetch_settings import USER_AGENT, fetch_settings
from gossamer.crawler.run.seeds import SeedFailure
from gossamer.crawler.run.settings import RunSettings
from gossamer.crawler.status import Status
from gossamer.errors import GossamerError
from gossamer.fetch.client import Fetcher
from gossamer.fetch.settings import check_settings
from gossamer.fetch.transport import Request
from gossamer.frontier.scope import site_of
from gossamer.output.wording import first_few
from gossamer.page.page import Page
from gossamer.reasons import Why
from gossamer.sources.cdx import SERVERS, CdxClient, usual_delay
from gossamer.spec.options import build_spec
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Found, Outcome, Purpose
from gossamer.web.robots import RobotsRules
from gossamer.web.urls import origin_of

_PROBLEMS_SHOWN = 10
# An index is slower than a site, is often overloaded, and may not page its answer.
_CDX_DEFAULTS = {"timeout": 120, "retries": 5, "max_bytes": 200_000_000}
_LEFT_OUT = {
    Outcome.OUT_OF_SCOPE: "on other sites",
    Outcome.BLOCKED: "forbidden by robots.txt",
    Outcome.TRAP: "in traps",
    Outcome.REDIRECT: "redirects",
}


class Discovery:
    """Each way of finding yields distinct URLs. Afterwards `found`, `left_out` and `failed` sum it up.

    `options` are those of `gossamer.crawl`.
    """

    def __init__(
        self,
        sites: Sequence[str],
        selection: Selection,
        tell: Callable[[str], None],
        on_progress: Callable[[Status], None],
        **options: Any,
    ) -> None:
        self._sites = list(build_spec(None, sites, {}).get_seed_urls())
        self._selection, self._tell, self._on_progress, self._options = selection, tell, on_progress, options
        self._fruitful: set[str] = set()  # the sites that listed something
        self._pause = 0.0  # owed to the sites that the last crawl visited
        self.found = 0
        self.left_out: Counter[str] = Counter()
        self.failed = False

    def by_crawling(self, visits: int, sites: Sequence[str] = ()) -> Iterator[str]:
        foreign: set[str] = set()

        def choose(page: Page) -> list[str]:
            if self._selection.is_in_other_language(page):
                foreign.add(page.url)
                if page.depth:
                    return []
            return [url for url in page.followed if not self._selection.names_other_language(url)]

        on_page = choose if self._selection.language else None
        with temporary_folder() as folder:
            done = self._crawl(
                sites or self._sites, folder, on_page=on_page, navigation_first=True, max_pages_per_host=visits
            )
            self._note_failures(done)
            for url in self._urls(done, Found.LINK | Found.NOFOLLOW | Found.DECLARED | Found.SEED):
                if url in foreign:
                    self.left_out["in another language"] += 1
                else:
                    yield from self._wanted([url])

    def listed(self, kind: str, *, is_last_resort: bool = True) -> Iterator[str]:
        """What the sites' `sitemaps` or `feeds` list."""
        with temporary_folder() as folder:
            done = self._read_lists(kind, folder, is_last_resort=is_last_resort)
            yield from self._wanted(self._urls(done, Found.LISTED))

    def exploring(self, visits: int) -> Iterator[str]:
        yield from self.listed("sitemaps", is_last_resort=False)
        if barren := [site for site in self._sites if site not in self._fruitful]:
            yield from self.by_crawling(visits, barren)

    def texts(self, kind: str) -> Iterator[dict[str, Any]]:
        """Corpus rows for the pages that `listed` would give."""
        from gossamer.reports.catalogue.corpus import Corpus

        with temporary_folder() as folder:
            done = self._read_lists(kind, folder, is_last_resort=True)
            wanted = list(self._wanted(self._urls(done, Found.LISTED)))
            if not wanted:
                return
            self._crawl([], folder, max_depth=None, on_page=RequestFilter(lambda page: None, self._selection.objection))
            with done._reading() as reader, done._analysing() as analyser:
                ends = [reader.redirect_chain(entry)[-1] for entry in map(reader.find, wanted) if entry]
                pages = {end.row.url for end in ends if end.capture and end.capture.page}
                self.left_out.update(f"not read ({end.row.reason})" for end in ends if end.row.url not in pages)
                corpus = Corpus(analyser, self._selection.language)
                self.found = 0
                for row in corpus:
                    if row["url"] in pages:
                        self.found += 1
                        yield row
                self.left_out["duplicates, or without text to keep"] += len(pages) - self.found

    def in_cdx(self, server: str, indexes: Sequence[str]) -> Iterator[str]:
        subdomains = self._options.get("scope") == "domain"
        with _cdx_client(server, self._options, self._tell) as client:
            endpoints = client.endpoints(indexes)
            for site in self._sites:
                urls = (url for each in endpoints for url in client.search(each, site, subdomains=subdomains))
                try:
                    yield from self._wanted(_distinct(urls))
                except GossamerError as error:
                    self._tell(f"{site}: {error}")
                    self.failed = True

    def _crawl(self, seeds: Sequence[str], folder: str, **options: Any) -> Crawl:
        time.sleep(self._pause)
        done = crawl(
            seeds, folder, on_progress=self._on_progress, on_notice=only_advice(self._tell), **self._options | options
        )
        self._pause = done.spec.crawl_settings.delay
        for gap in done.status().gaps:
            if gap.kind in ("wall", "failed", "cut"):  # the limits are discovery's own
                self._tell(f"The list may be partial, with {gap.description}, such as {gap.example}.")
        return done

    def _read_lists(self, kind: str, folder: str, *, is_last_resort: bool) -> Crawl:
        done = self._crawl(self._sites, folder, only_listed=kind, max_depth=0)
        problems, listing_sites = [], set()
        with done._reading() as reader:
            for entry in reader.entries():
                if entry.row.found & Found.LISTED and entry.row.outcome != Outcome.OUT_OF_SCOPE:
                    listing_sites.add(site_of(entry.row.url))
                if _is_troubled_list(entry):
                    problems.append(f"{entry.row.url}: {entry.row.reason}")
            for site in self._sites:
                seed = reader.find(site)
                if seed and any(site_of(step.row.url) in listing_sites for step in reader.redirect_chain(seed)):
                    self._fruitful.add(site)
        self._tell_some(problems)
        if is_last_resort:
            failures = self._note_failures(done)
            barren = [site for site in self._sites if site not in self._fruitful and site not in failures]
            self._tell_some([f"{site}: found no {kind} that list its pages. Try --crawl." for site in barren])
        return done

    def _note_failures(self, done: Crawl) -> dict[str, SeedFailure]:
        failures = {site: why for site, why in seed_failures(done).items() if site not in self._fruitful}
        self._tell_some([f"{site}: {why}" for site, why in failures.items()])
        self.failed = len(failures) == len(self._sites)
        return failures

    def _tell_some(self, lines: list[str]) -> None:
        for line in first_few(lines, _PROBLEMS_SHOWN, "... and {} more.".format):
            self._tell(line)

    def _urls(self, done: Crawl, found: int) -> Iterator[str]:
        """The URLs that were met in one of these ways, and that are or may be good."""
        with done._reading() as reader:
            allows = _robots_check(reader, done.spec.crawl_settings.user_agent or USER_AGENT)
            for _, row, _ in reader.entries():
                if not row.found & found:
                    continue
                outcome = row.outcome
                is_hidden = row.reason and row.reason.kind in (Why.WALL, Why.NEEDS_LOGIN)
                if outcome in (Outcome.QUEUED, Outcome.SKIPPED) or (is_hidden and not row.found & Found.SEED):
                    outcome = Outcome.FETCHED if allows(row.url) else Outcome.BLOCKED
                if outcome == Outcome.FETCHED and row.purpose == Purpose.CHECK:  # a feed service's own page
                    outcome = Outcome.OUT_OF_SCOPE
                if outcome == Outcome.FETCHED:
                    yield row.url
                else:
                    label = "behind a wall" if is_hidden else _LEFT_OUT.get(Outcome(outcome), "broken")
                    self.left_out[label] += 1

    def _wanted(self, urls: Iterable[str]) -> Iterator[str]:
        for url in urls:
            if objection := self._selection.objection(url):
                self.left_out[objection] += 1
            else:
                self.found += 1
                yield url


def _is_troubled_list(entry: Entry) -> bool:
    """A guess that finds nothing is no news; a list that is named or exists, and is faulty, is."""
    row, capture = entry.row, entry.capture
    if not row.found & Found.SITEMAP and not (row.purpose & Purpose.LIST and row.outcome == Outcome.FETCHED):
        return False
    if not row.reason or row.outcome == Outcome.REDIRECT:
        return False
    was_read = row.outcome == Outcome.FETCHED and row.reason.kind is not Why.NOT_A_LISTING
    return was_read or bool(row.found & Found.NAMED) or bool(capture and capture.status >= 429)


def _robots_check(reader: CrawlReader, user_agent: str) -> Callable[[str], bool]:
    """The crawl asks robots.txt only about URLs that it is about to fetch."""

    @lru_cache(maxsize=256)
    def rules(origin: str) -> RobotsRules:
        stored = reader.shards[reader.folder.layout.shard_of(origin + "/")].robots(origin)
        return RobotsRules(stored.body if stored else b"", user_agent, origin + "/robots.txt")

    return lambda url: rules(origin_of(url)).allows(url)


def _distinct(urls: Iterable[str]) -> Iterator[str]:
    seen: set[int] = set()  # hashes, since an index can hold millions
    for url in urls:
        if hash(url) not in seen:
            seen.add(hash(url))
            yield url


@contextmanager
def _cdx_client(server: str, given: Mapping[str, Any], tell: Callable[[str], None]) -> Iterator[CdxClient]:
    """It reaches the network as a crawl with the same options would."""
    options = {**_CDX_DEFAULTS, **given}
    run = RunSettings.take_from(options)
    spec = build_spec(None, [SERVERS.get(server, server)], options)
    server, settings = spec.get_seed_urls()[0], spec.crawl_settings
    with temporary_folder() as folder:
        fetching = fetch_settings(spec, run.job(CrawlFolder(folder), shards=1, workers=1))
    check_settings(fetching)
    delay = settings.delay if "delay" in options else usual_delay(server)
    with asyncio.Runner() as runner, closing(Fetcher(fetching, site_of=str)) as fetcher:
        yield CdxClient(
            server,
            lambda url: runner.run(fetcher.send(Request(url))),
            delay,
            settings.retries,
            tell,
            settings.contact_advice,
        )
