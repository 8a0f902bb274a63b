"""A crawl with an archive in place of the network. It makes the state for `import` and for `verify --repair`."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from msgspec.structs import replace

from gossamer.archive.catalogue import Catalogue
from gossamer.crawler.protocol import Job
from gossamer.crawler.shard.workshop import Workshop
from gossamer.crawler.visit.contents import queue_contents, read_contents
from gossamer.crawler.visit.stored import stored_response
from gossamer.crawler.visit.visit import fault_of, outcome_of
from gossamer.reasons import Why
from gossamer.store.folder import CrawlFolder
from gossamer.store.rows import Capture, Found, Outcome, Purpose, RobotsRow, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.robots import MAX_ROBOTS_BYTES
from gossamer.web.urls import host_of, origin_of

_COMMIT_EVERY = 5.0
_ROBOTS_REDIRECTS = 10


@contextmanager
def offline_workshop(folder: CrawlFolder, shard: int) -> Iterator[Workshop]:
    """A shard's parts, for work that fetches nothing. It is committed at the end."""
    job, spec = Job(folder=str(folder.path), run="offline"), folder.spec()
    without_browser = replace(spec, crawl_settings=replace(spec.crawl_settings, render="never"))
    with (
        closing(ShardWriter(folder, shard)) as store,
        closing(Workshop(job, store, folder.spec_count, without_browser, None)) as shop,
    ):
        shop.spec, shop.settings = spec, spec.crawl_settings
        yield shop
        shop.commit()


class Replay:
    """Gives each URL its latest capture, from the seeds outwards. What the archive lacks stays queued."""

    def __init__(self, shop: Workshop, catalogue: Catalogue) -> None:
        self._shop, self._store, self._catalogue = shop, shop.store, catalogue
        self._committed_at = time.monotonic()

    def run(self, reach: Callable[[Capture], int]) -> None:
        """`reach` says how a capture that no link leads to was found, or 0 to leave it outside the link graph."""
        shop, store = self._shop, self._store
        for seed in shop.spec.get_seed_urls():
            if store.folder.layout.shard_of(seed) == store.number:
                shop.url_table.discover(seed, Found.SEED, 0)
        self._follow_links()
        for stale in store.captures():
            if stale.url_id is None and self._catalogue.is_latest(stale):
                row = store.find(stale.url)
                if (row is None or not row.capture) and (found := reach(stale)):
                    if row is None or row.outcome != Outcome.QUEUED:
                        row = shop.url_table.discover(stale.url, found, row.depth if row else int(found != Found.SEED))
                    if not row.capture and store.folder.layout.shard_of(row.url) == store.number:
                        self._take_in(row, stale)
        self._follow_links()
        self._apply_robots()
        store.put("spec", shop.spec_number)

    def breathe(self) -> None:
        if time.monotonic() > self._committed_at + _COMMIT_EVERY:
            self._shop.commit()
            self._committed_at = time.monotonic()

    def _follow_links(self) -> None:
        progress = True
        while progress:  # a URL that was passed may be queued by a page after it
            progress = False
            for stale in self._store.urls((Outcome.QUEUED,)):
                if capture := self._catalogue.latest(stale.url):
                    self._take_in(self._store.url(stale.id), capture)
                    progress = True

    def _take_in(self, row: UrlRow, capture: Capture) -> None:
        shop, store = self._shop, self._store
        response = stored_response(store, capture)
        if row.outcome != Outcome.QUEUED:  # the spec in force would not fetch it, but it was fetched
            row.purpose = Purpose.STORE | (Purpose.PAGE if row.found & ~Found.EMBEDDED else 0)
        outcome, reason, target = outcome_of(response, None)
        read, contents = replace(capture, id=0, url_id=row.id), None  # without an id it is scored like a new one
        if outcome == Outcome.FETCHED:
            try:
                contents = read_contents(shop, row, read, response.headers, response.body)
            except Exception as error:
                outcome, reason, read.page = Outcome.SKIPPED, Why.UNEXPECTED(f"({type(error).__name__})"), False
                row.attempts += 1
        read.id, read.redirect_to = capture.id, target and shop.url_table.rules.clean(target)
        store.save_capture(read)
        host = shop.frontier.hosts.get(host_of(row.url))
        host.row.answered, row.host, row.capture = True, host.row.id, read.id
        host.row.pages += read.page - capture.page
        store.tally.pages += read.page - capture.page
        shop.url_table.settle(row, outcome, reason or fault_of(read))
        self._learn_robots(origin_of(row.url), host.row.id)
        if read.redirect_to:
            shop.url_table.follow_redirect(row, read.redirect_to)
        if contents:
            fresh = queue_contents(shop, row, contents)
            if contents.reading:
                host = shop.frontier.hosts.get(host_of(row.url))
                host.traps.observe(row.url, response.body, contents.reading, read.original is not None, fresh)
        self.breathe()

    def _learn_robots(self, origin: str, host: int) -> None:
        url: str | None = f"{origin}/robots.txt"
        for _ in range(0 if self._shop.frontier.origins.known(origin) else _ROBOTS_REDIRECTS):
            if not url or not (capture := self._catalogue.latest(url)) or capture.status >= 500:
                return
            response = stored_response(self._store, capture)
            if not (url := outcome_of(response, None)[2]):
                body = response.body[:MAX_ROBOTS_BYTES] if capture.status < 300 else b""
                self._shop.frontier.origins.save(RobotsRow(origin, host, capture.fetched_at, capture.status, body))

    def _apply_robots(self) -> None:
        shop = self._shop
        for row in () if shop.settings.ignore_robots else self._store.urls((Outcome.QUEUED,)):
            origin = shop.frontier.origins.known(origin_of(row.url))
            if origin and (verdict := origin.verdict(row.url)):
                shop.url_table.settle(row, *verdict)
