"""Finds the page that kills its worker, on a cluster, where the worker's disk may go with it."""

import time
from collections import Counter
from pathlib import Path

from gossamer.cluster.lease import ShardLease
from gossamer.cluster.messages import Slice
from gossamer.cluster.storage.files import SharedStorage
from gossamer.crawler.visit.crash_marker import CrashMarker, mark_of

_WARY_FOR = 6  # intervals between publications; the page came within one of them, at full speed


class SharedMarker(CrashMarker):
    """A file in shared storage exists while a page is being read, and two that stay behind condemn the page.

    That is slow. So it is done only for a while after a worker has died, and for pages that have one such file.
    """

    def __init__(self, storage: SharedStorage, work: Slice, lease: ShardLease, path: Path) -> None:
        super().__init__(path)
        self._storage, self._folder = storage, f"shards/{work.shard:03}/deaths"
        self._run, self._epoch = f"{work.turn[0]:06}", lease.manifest.epoch
        self._wary_for, self._wary_until = _WARY_FOR * work.timing.publish if lease.overlap else 0.0, 0.0
        self._note: str | None = None
        self._take_stock()

    def _take_stock(self) -> None:
        self._strikes = Counter(name.partition("-")[0] for name in self._storage.names(self._folder))

    def is_guilty(self, url: str) -> bool:
        return bool(self._strikes) and self._strikes[mark_of(url).hex()] > 1

    def reading(self, url: str) -> None:
        self._wary_until = self._wary_until or time.monotonic() + self._wary_for
        if (mark := mark_of(url).hex()) in self._strikes or time.monotonic() < self._wary_until:
            self._note = f"{self._folder}/{mark}-{self._run}-{self._epoch}"
            self._storage.write(self._note, url.encode())

    def done(self) -> None:
        if note := self._note:
            self._note = None
            self._storage.delete(note)

    def pardon(self) -> None:
        """Not for this run's own deaths: each of them may have undone the record that it has pardoned."""
        for name in self._storage.names(self._folder):
            if f"-{self._run}-" not in name:
                self._storage.delete(f"{self._folder}/{name}")
        self._take_stock()
