"""A crawl in shared storage, or a plain copy of one, as seen by a process that is not running it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from gossamer.cluster.storage.folder import SharedFolder
from gossamer.cluster.storage.mirror import Mirror
from gossamer.cluster.storage.runs import SILENCE, is_alive
from gossamer.crawler.run.place import Place, deliver
from gossamer.crawler.status import Status, status_from
from gossamer.spec.model import CrawlSpec
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader, add_up


class SharedPlace(Place):
    """Reports read a mirror in the user's cache. The status, the spec and commands need no more than a few files."""

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self._shared = SharedFolder(location)
        self._mirror = Mirror(self._shared)
        self.name, self._folder = self._shared.url, self._mirror.folder

    @property
    def folder(self) -> CrawlFolder:
        self._mirror.update()
        return self._folder

    def whole_folder(self) -> CrawlFolder:
        self._mirror.update()
        self._mirror.complete()
        return self._folder

    def spec_folder(self) -> CrawlFolder:
        self._mirror.update_specs()
        return self._folder

    def status(self) -> Status:
        """Its counts are of what has been published."""
        folder, saved = self.spec_folder(), self._shared.runs.status()
        running, tallies = is_alive(saved), self._shared.for_each_shard(lambda log: log.last().tally)
        if any(tally.outcomes and not tally.fates for tally in tallies):  # format 1, whose rows must be counted
            with CrawlReader(self.folder) as reader:
                tallies = [reader.tally_with_fates()]
        return status_from(running, saved | {"cluster": saved.get("cluster") or "local"}, add_up(tallies), folder)

    @contextmanager
    def held(self) -> Iterator[CrawlFolder]:
        from gossamer.cluster.coordinating import holding

        with holding(self._shared) as (folder, _):
            yield folder

    def command(self, order: Mapping[str, Any]) -> bool:
        return deliver(self._shared, self.name, order, 2 * SILENCE, 0.1)

    def _add_spec(self, spec: CrawlSpec, after: int) -> None:
        self._shared.add_spec(after + 1, spec.to_json().encode())
