"""A coordinator's sign of life in shared storage, from its claim to its end."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count

from gossamer.cluster.messages import Timing
from gossamer.cluster.storage.files import StorageError
from gossamer.cluster.storage.folder import SharedFolder
from gossamer.errors import GossamerError
from gossamer.store.folder import STATUS_FILE, CrawlFolder

_EVERY = 0.5


class Heartbeat:
    """Posts the status in the coordinator's folder. It has a thread, so that no slow step makes the run seem dead."""

    def __init__(self, shared: SharedFolder, folder: CrawlFolder, run: int) -> None:
        self._shared, self._folder, self.run = shared, folder, run
        last = shared.runs.status()
        self.earlier = last.get("earlier", last)  # as the last run left it that got further than preparing
        self._counts, self._posting, self._ended = count(1), threading.Lock(), threading.Event()
        self._preparing = {"state": "running", "started_at": time.time(), "cluster": self.earlier.get("cluster")}
        self._preparing["earlier"] = self.earlier

    def post(self, *, running: bool = True) -> None:
        with self._posting:
            if running and self._ended.is_set():
                return
            status = self._folder.read_json(STATUS_FILE)
            if not status or "heartbeat" in status:  # an earlier run's, so this one is still being prepared
                status = self._preparing if running else self.earlier
            self._shared.runs.post(self.run, next(self._counts), status, running=running)

    def beat(self) -> None:
        while not self._ended.wait(_EVERY):
            with suppress(StorageError):  # StatusSync meets it too, and decides when to give up
                self.post()

    def end(self) -> None:
        self._ended.set()
        self.post(running=False)


@contextmanager
def beating(shared: SharedFolder, folder: CrawlFolder, timing: Timing, *, is_idle: bool = False) -> Iterator[Heartbeat]:
    """Be the crawl's one coordinator. One that `is_idle` starts no run, so it goes on posting the last one's status."""
    heartbeat = Heartbeat(shared, folder, shared.runs.start(timing.sign_of_life))
    if is_idle:
        stale = ("heartbeat", "next_round_at")
        folder.write_json(STATUS_FILE, {name: value for name, value in heartbeat.earlier.items() if name not in stale})
    heartbeat.post()
    threading.Thread(target=heartbeat.beat, daemon=True).start()
    try:
        yield heartbeat
    except BaseException:
        with suppress(GossamerError):
            heartbeat.end()
        raise
    heartbeat.end()
