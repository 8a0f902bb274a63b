"""What the sieve has read, as the crawl and the analyses that an audit of broken links expects. It has no archive."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from gossamer.checking.sieve import Sieve
from gossamer.checking.static_site import StaticSite
from gossamer.crawler.status import Status
from gossamer.offline.analyser import Analyser, Progress, Result
from gossamer.page.analysis import Analysis
from gossamer.page.excerpt import EXCERPT, Excerpt
from gossamer.reasons import Why
from gossamer.spec.options import build_spec
from gossamer.store.folder import STATUS_FILE, CrawlFolder
from gossamer.store.layout import deal_buckets
from gossamer.store.reader import CrawlReader, Entry, PageEntry
from gossamer.store.rows import Capture, Found, Outcome, Purpose, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.urls import host_of


def store(sieve: Sieve, folder: CrawlFolder) -> None:
    """A row for each URL of the site, as a crawl would have left it."""
    with folder.locked():
        folder.create(build_spec(None, [sieve.site.base.url], {"preset": "audit"}), deal_buckets(1, ()), "invalid")
        with ShardWriter(folder, 0) as shard:
            ids = _add_rows(sieve, shard)
            for sheet, urls in sieve.stylesheets.items():
                shard.set_links(ids[sheet], [], [ids[url] for url in urls if url in ids])
            shard.save_host(replace(shard.add_host(host_of(sieve.site.base.url)), pages=shard.tally.pages))
            shard.tally.empty_shells, shard.tally.a_shell = len(sieve.shells), min(sieve.shells, default=None)
            shard.commit()
        folder.show_json(STATUS_FILE, Status(state="finished", stop_reason="complete").to_dict())


def _add_rows(sieve: Sieve, shard: ShardWriter) -> dict[str, int]:
    answers = {url: answer for url, answer in sieve.site.answers.items() if answer}
    ids = {url: number for number, url in enumerate(answers, 1)}
    listed_in = {url: ids[source] for source, urls in sieve.site.listings.items() for url in urls}
    for url, answer in answers.items():
        row = UrlRow(0, url, Found.LINK, 1, Outcome.FETCHED, purpose=Purpose.PAGE)
        capture = Capture(0, url, ids[url], 0.0, 200, answer.content_type, 1)
        if answer.fault:
            row.outcome, row.reason, capture.status = Outcome.HTTP_ERROR, Why.HTTP_STATUS(404), 404
            if url in listed_in:
                row.found, row.parent = Found.LISTED, listed_in[url]
        elif answer.redirects:
            row.outcome, capture.status, capture.redirect_to = Outcome.REDIRECT, 301, answer.url
        elif answer.url != url:
            row.outcome, row.reason = Outcome.SKIPPED, Why.COPY(answer.url)
        else:
            capture.page, capture.title = url in sieve.titles, sieve.titles.get(url)
        if row.outcome != Outcome.SKIPPED:
            shard.add_capture(capture)
            row.capture = capture.id
        shard.add_url(row)
    return ids


class SiftedReader(CrawlReader):
    def __init__(self, folder: CrawlFolder, site: StaticSite) -> None:
        super().__init__(folder)
        self._site = site

    def alias_of(self, capture: Capture) -> str | None:
        """No body was hashed, since a copy is not broken."""
        return None

    def body(self, entry: Entry | PageEntry) -> bytes:
        answer = self._site.answer(entry.row.url)
        return self._site.body(answer) if answer and answer.file else b""


class SiftedAnalyser(Analyser):
    """It lists only what the sieve could not clear, and reads any page when it is asked about one."""

    def __init__(self, reader: CrawlReader, sieve: Sieve, progress: Progress | None) -> None:
        super().__init__(reader, progress=progress)
        self._sieve = sieve

    def update(self, *analyses: Analysis) -> int:
        return 0

    def stamp(self, *analyses: Analysis) -> str:
        return ""

    def count(self, analysis: Analysis) -> int:
        return len(self._sieve.doubted.keys() | self._sieve.odd)

    def results(
        self, analysis: Analysis, origin: str | None = None, after: int = 0, wanted: Callable[[str], bool] = bool
    ) -> Iterator[Result]:
        listed = sorted(self._sieve.doubted.keys() | self._sieve.odd)
        for number, url in enumerate(listed, 1):
            doubted = self._sieve.doubted.get(url) or Excerpt.unpacked(self.result(EXCERPT, url)).only(set())
            yield Result(number, url, doubted.packed() if analysis is EXCERPT else self.result(analysis, url))

    def result(self, analysis: Analysis, url: str) -> Any:
        return self._computed(analysis, url)

    def of_page(self, analysis: Analysis, url: str) -> Any:
        return analysis.function(self._sieve.site.page(url)) if url in self._sieve.titles else None
