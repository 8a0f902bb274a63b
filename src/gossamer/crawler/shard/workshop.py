"""The parts of one shard, assembled for the spec in force."""

import time
from typing import TYPE_CHECKING

from gossamer.crawler.callback import OnPage
from gossamer.crawler.fetch_settings import fetch_settings
from gossamer.crawler.process import busy_seconds
from gossamer.crawler.protocol import Event, Job, Times
from gossamer.crawler.visit.crash_marker import CrashMarker
from gossamer.crawler.visit.outage import OutageWatch
from gossamer.fetch.client import Fetcher
from gossamer.frontier.frontier import Frontier
from gossamer.spec.model import CrawlSpec
from gossamer.store.writer import ShardWriter

if TYPE_CHECKING:
    from gossamer.crawler.render.renderer import Renderer
    from gossamer.crawler.visit.conditional import EarlierCrawl
    from gossamer.focus.ranker import FocusRanker


class Workshop:
    """A commit may come at any await, so code must not await in the middle of writing one page's effects."""

    def __init__(self, job: Job, store: ShardWriter, number: int, spec: CrawlSpec, on_page: OnPage | None) -> None:
        self.job, self.store, self.on_page = job, store, on_page
        self.frontier = Frontier(store, job.run, time.monotonic(), time.time(), max(2000, 4 * job.concurrency))
        self.url_table = self.frontier.url_table
        self.fetcher = Fetcher(fetch_settings(spec, job), store.folder.layout.domain_of)
        self.outage = OutageWatch(self.fetcher.reachable, lambda text: self.log("notice", text))
        self.suspects = CrashMarker(store.folder.shard_path(store.number) / "reading.mark")
        self.times = Times()
        self.events: list[Event] = []
        self.latest = ""
        self.steering: FocusRanker | None = None
        self.renderer: Renderer | None = None
        self.earlier: EarlierCrawl | None = None
        if store.folder.manifest.previous:
            from gossamer.crawler.visit import conditional as recrawling

            self.earlier = recrawling.EarlierCrawl(self)
        self.adopted: list[str] = []  # where seeds redirected to, as the coordinator knows it
        self.committed_adoptions = list(self.url_table.adopted)  # our own, for the coordinator to learn
        self.configure(number, spec, [])

    def configure(self, number: int, spec: CrawlSpec, adopted: list[str]) -> None:
        self.spec_number, self.spec, self.settings = number, spec, spec.crawl_settings
        self.surveyed: set[str] = set()  # origins whose sitemaps and not-found probe are queued
        self.steering = self._steering() if spec.has_preferences else None
        fetching = fetch_settings(spec, self.job)
        self.fetcher.reconfigure(fetching)
        self.frontier.configure(spec, number, fetching.user_agent, adopted, self.steering)
        self.store.archive.use_spec(spec.id)
        if self.settings.render != "never" and self.renderer is None:
            from gossamer.crawler.render import renderer as rendering

            self.renderer = rendering.Renderer(self)

    def _steering(self) -> "FocusRanker":
        from gossamer.focus.ranker import FocusRanker

        return FocusRanker(self.spec, self.store, self.url_table.rerank, lambda text: self.log("notice", text))

    def log(self, level: str, text: str) -> None:
        self.events.append(Event(level, text, time.time(), self.store.tally.pages))

    def commit(self) -> None:
        started, cpu = time.perf_counter(), busy_seconds()
        self.frontier.hosts.save()
        if self.steering:
            self.steering.save()
        self.store.put("adopted", self.url_table.adopted)
        self.store.commit()
        self.committed_adoptions = list(self.url_table.adopted)
        took = time.perf_counter() - started
        self.times.storage += took
        self.times.disk += max(0.0, took - (busy_seconds() - cpu))

    def close(self) -> None:
        self.fetcher.close()
        self.suspects.close()
        if self.earlier:
            self.earlier.close()
