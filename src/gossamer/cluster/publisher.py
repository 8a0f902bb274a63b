"""Publishes a running shard's commits, and keeps its lease alive."""

import asyncio
import time

from gossamer.cluster.lease import ShardLease
from gossamer.cluster.messages import Timing
from gossamer.cluster.storage.publishing import compaction, seal
from gossamer.crawler.wakeup import Wakeup
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader


class Publisher:
    """One loop does both, so a shard whose uploads fall behind loses its lease and stops fetching until they end."""

    def __init__(self, folder: CrawlFolder, shard: int, lease: ShardLease, timing: Timing) -> None:
        self._folder, self._shard, self.lease, self._timing = folder, shard, lease, timing
        self._commits = ShardReader(folder, shard, snapshot=False)
        self._wakeup = Wakeup()
        self._hurried = self._stopped = False

    @property
    def is_behind(self) -> bool:
        return self._commits.last_commit != self.lease.manifest.commit

    def hurry(self) -> None:
        """The shard has run dry, so others may be waiting for its links."""
        self._hurried = True
        self._wakeup.set()

    def stop(self) -> None:
        self._stopped = True
        self._wakeup.set()

    async def run(self) -> None:
        """Until `stop`; then the rest is published, and the shard released and compacted."""
        timing, due = self._timing, time.monotonic() + self._timing.publish
        while not self._stopped:
            now = time.monotonic()
            if (now >= due or self._hurried) and self.is_behind:
                self._hurried, due = False, now + timing.publish
                await self._publish()
            elif self.lease.expires - now < timing.lease * 2 / 3:
                await asyncio.to_thread(self.lease.renew)
            await self._wakeup.wait(min(timing.publish, timing.lease) / 8)
        await self._publish(release=True)
        if merge := compaction(self._folder, self._shard, self.lease.manifest):
            await asyncio.to_thread(self.lease.publish, merge, release=True)

    async def _publish(self, *, release: bool = False) -> None:
        # Not in the thread: SQLite gives up the GIL at every row, and winning it back from a busy shard is slow.
        sealed = seal(self._folder, self._shard, self.lease.manifest)
        await asyncio.to_thread(self.lease.publish, sealed, release=release)

    def close(self) -> None:
        self._commits.close()
