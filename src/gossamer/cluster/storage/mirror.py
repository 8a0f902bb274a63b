"""A crawl in shared storage, mirrored in the user's cache as a folder that every reader understands."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from platformdirs import user_cache_path

from gossamer.cluster.storage.folder import SharedFolder
from gossamer.cluster.storage.replica import Replica, ReplicaFolder
from gossamer.cluster.storage.shard_log import ShardLog
from gossamer.errors import GossamerError
from gossamer.lock import FileLock
from gossamer.store.database import storage_errors
from gossamer.store.reader import CrawlReader

_PATIENCE = 3600.0


class Mirror:
    """Only what is new is downloaded, and records are read from the storage when they are wanted."""

    def __init__(self, shared: SharedFolder) -> None:
        self._shared = shared
        key = hashlib.sha1(f"{shared.url} {shared.manifest.id}".encode()).hexdigest()[:16]
        self.folder = ReplicaFolder(user_cache_path("gossamer") / "mirrors" / key)

    @contextmanager
    def _updating(self) -> Iterator[None]:
        with storage_errors(self.folder.path):
            self.folder.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.folder.path / "mirror.lock")
            if not lock.acquire(_PATIENCE):
                raise GossamerError(f"Another command is still updating {self.folder.path}. Stop it, or wait.")
            try:
                yield
            finally:
                lock.release()

    def update_specs(self) -> None:
        with self._updating():
            self._shared.copy_to(self.folder)

    def update(self) -> None:
        with self._updating():
            self._shared.download(self.folder, self._shared.runs.status())
            self._shared.for_each_shard(lambda log: Replica(self.folder, log).catch_up())
            self._shared.copy_to(self.folder)  # last, so that no row names a spec that is not here

    def complete(self) -> None:
        """Download the rest of what an ordinary crawl folder holds: the archive, and mail that is under way."""
        with self._updating():
            with CrawlReader(self.folder) as reader:
                received = [shard.mail_cursors("received") for shard in reader.shards]

            def download(log: ShardLog) -> None:
                replica = Replica(self.folder, log)
                replica.download_archive()
                replica.download_mail({target: read.get(log.shard, 0) for target, read in enumerate(received)})

            self._shared.for_each_shard(download)
