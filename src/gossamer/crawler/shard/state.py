"""A shard's stored state under the spec in force. It opens no socket, so imports and repairs use it too."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from gossamer.crawler.fetch_settings import USER_AGENT
from gossamer.crawler.visit.apply import EffectWriter
from gossamer.crawler.visit.readers import ResponseReader
from gossamer.frontier.frontier import Frontier
from gossamer.spec.model import CrawlSpec
from gossamer.store.rows import Found
from gossamer.store.writer import ShardWriter
from gossamer.web.routes import document_of

if TYPE_CHECKING:
    from gossamer.focus.ranker import FocusRanker


class ShardState:
    def __init__(
        self,
        store: ShardWriter,
        run: str,
        notice: Callable[[str], None],
        host_capacity: int = 2000,
        clock: float | None = None,
    ) -> None:
        self.store, self._notice = store, notice
        self.skew = time.time() - clock if clock else 0.0  # of this machine's clock against the coordinator's
        self.frontier = Frontier(store, run, time.monotonic(), clock or time.time(), host_capacity)
        self.reader, self.writer = ResponseReader(store.url), EffectWriter(store, self.frontier)
        self.adopted: list[str] = []  # where seeds redirected to, as the coordinator knows it
        self.committed_adoptions = list(self.frontier.url_table.adopted)  # our own, for the coordinator to learn

    def configure(self, number: int, spec: CrawlSpec, *, focused: bool = True) -> None:
        self.spec_number, self.spec, settings = number, spec, spec.crawl_settings
        self.focus = self._focus() if focused and spec.has_preferences else None
        self.frontier.configure(spec, number, settings.user_agent or USER_AGENT, self.adopted, self.focus)
        self.reader.configure(settings, number, self.focus)
        self.writer.configure(settings, number, self.focus)
        self.store.archive.use_spec(spec.id)

    def _focus(self) -> "FocusRanker":
        from gossamer.focus.ranker import FocusRanker

        return FocusRanker(self.spec, self.store, self.frontier.url_table.rerank, self._notice)

    def adopt(self, moves: Iterable[str]) -> None:
        for move in moves:
            self.adopted.append(move)
            self.frontier.url_table.rules.scope.adopt(move)

    def queue_seeds(self) -> Iterator[None]:
        """A step for each."""
        frontier, found = self.frontier, Found.SEED | (Found.REQUESTED if self.store.folder.manifest.scraper else 0)
        for seed in self.spec.get_seed_urls():
            if self.store.folder.layout.shard_of(seed) == self.store.number:
                row = frontier.url_table.discover(seed, found, 0)
                if "#" in seed and frontier.settings.rendering == "never":
                    row = frontier.url_table.discover(document_of(seed), found, 0)
                if frontier.calls:
                    frontier.calls.seed(row)
                yield

    def commit(self) -> None:
        self.frontier.hosts.save()
        if self.focus:
            self.focus.save()
        self.frontier.url_table.save()
        self.store.commit()
        self.committed_adoptions = list(self.frontier.url_table.adopted)
