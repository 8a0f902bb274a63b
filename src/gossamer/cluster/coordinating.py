"""The coordinator's own folder. What is done there to a crawl at rest is published, step by step, as it commits.

So a round begins and ends by the same code as on one machine, and a kill leaves the same states behind.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gossamer.cluster.heartbeat import Heartbeat, beating
from gossamer.cluster.lease import ShardLease, Superseded
from gossamer.cluster.messages import Timing
from gossamer.cluster.storage.files import StorageError
from gossamer.cluster.storage.folder import SharedFolder
from gossamer.cluster.storage.publishing import seal
from gossamer.cluster.storage.replica import Replica, ReplicaFolder
from gossamer.cluster.storage.shard_log import ShardLog
from gossamer.drafts import scratch_folder
from gossamer.errors import GossamerError, UsageError

AFTER_EVERY_SLICE = 1 << 62


class CoordinatorFolder(ReplicaFolder):
    def __init__(self, path: str | os.PathLike[str], shared: SharedFolder) -> None:
        super().__init__(path)
        self.shared = shared
        self.turn = (0, 0)  # in which it claims shards
        self.specs_shared = 0
        self._uploading = threading.Lock()
        self._leases: list[ShardLease] = []

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        return ReplicaFolder, (self.path,)

    def take_charge(self, run: int) -> None:
        """Call it while the specs here are those in the storage."""
        self.turn, self.specs_shared = (run, 0), self.spec_count

    def upload_specs(self) -> None:
        with self._uploading:
            for number in range(self.specs_shared + 1, self.spec_count + 1):
                if not self.shared.add_spec(number, self.spec_path(number).read_bytes()):
                    raise UsageError(f"Another command has changed the spec of {self.shared.url}. Run this one again.")
                self.specs_shared = number

    def check_in_charge(self) -> None:
        if self.shared.runs.is_superseded(self.turn[0]):
            raise self._taken_over()

    def _taken_over(self) -> GossamerError:
        return GossamerError(f"Another crawler has taken over {self.shared.url}.")

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        try:
            yield
        except Superseded:
            raise self._taken_over() from None

    def gather_shards(self) -> None:
        def gather(log: ShardLog) -> ShardLease:
            lease, replica = ShardLease(log, self.turn, 0.0), Replica(self, log)
            replica.catch_up()
            replica.prepare_for_writing(lease.manifest)
            return lease

        with self.in_charge():
            self._leases = self.shared.for_each_shard(gather)

    def committed(self, shard: int) -> None:
        self.upload_specs()  # no published row may name a spec that is not published
        with self.in_charge():
            self._leases[shard].publish(seal(self, shard, self._leases[shard].manifest), release=True)

    def save_round(self, number: int, record: bytes) -> None:
        self.upload_specs()
        self.check_in_charge()
        self.shared.add_round(number, record)
        super().save_round(number, record)


class _IdleFolder(CoordinatorFolder):
    """No run passes the commands on, so it fetches them itself."""

    def take_commands(self) -> Iterator[dict[str, Any]]:
        with suppress(StorageError):  # it may be back before the next round
            self.check_in_charge()
            for name, command in self.shared.commands().items():
                self.leave_command(command)
                yield from super().take_commands()
                self.upload_specs()
                self.shared.drop_command(name)


@contextmanager
def holding(shared: SharedFolder) -> Iterator[tuple[CoordinatorFolder, Heartbeat]]:
    """Be the crawl's coordinator, with no cluster and no run. Its status stays as the last run left it."""
    with scratch_folder() as path:
        folder, timing = _IdleFolder(path, shared), Timing.configured()
        shared.storage.patience = timing.lease
        with beating(shared, folder, timing, is_idle=True) as heartbeat:
            shared.copy_to(folder)
            folder.take_charge(heartbeat.run)
            yield folder, heartbeat
