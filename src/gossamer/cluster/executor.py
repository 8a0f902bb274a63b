"""Offline work on Dask. Workers read a shared archive themselves, and are sent the records of a local one."""

import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker

from gossamer.cluster.connection import check_storage, check_versions, connected, scheduler_lost, threads_of
from gossamer.cluster.storage.segments import origin_archive
from gossamer.errors import GossamerError, UsageError
from gossamer.offline.batches import Batch, run_batch
from gossamer.store.folder import SHARED_MANIFEST, CrawlFolder
from gossamer.store.reader import CrawlReader
from gossamer.store.rows import Capture
from gossamer.store.tables import ShardTables


@dataclass
class _Excerpt(ShardTables):
    """As much of a shard as reading some of its captures takes, without the database."""

    folder: CrawlFolder
    number: int
    originals: dict[int, Capture]
    records: dict[int, bytes]
    origin: tuple[str, str] | None

    def capture(self, capture_id: int) -> Capture:
        return self.originals[capture_id]

    def record_bytes(self, capture: Capture) -> bytes:
        if self.origin is None:
            return self.records[capture.id]
        return origin_archive(*self.origin, self.number).record_bytes(capture.warc or 0, capture.offset, capture.length)


class ArchiveExecutor(Executor):
    def __init__(self, client: Client, reader: CrawlReader) -> None:
        self._client, self._reader = client, reader
        self._address, manifest = client.scheduler.address, reader.folder.manifest
        self.origin = (manifest.replica_of, manifest.id) if manifest.replica_of else None

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future[Any]:
        if function is run_batch:
            arguments += (self._excerpt(*arguments),)
        try:
            # Packed here, so that Dask neither looks inside it nor unpickles a user's code on the scheduler.
            call = cloudpickle.dumps((function, arguments))
        except (TypeError, pickle.PicklingError) as error:
            raise UsageError(f"The function cannot be sent to the cluster: {error}.") from error
        outcome: Future[Any] = Future()
        task = self._client.submit(_call, call, pure=False)
        task.add_done_callback(lambda task: self._settle(task, outcome))
        return outcome

    def _settle(self, task: Any, outcome: Future[Any]) -> None:
        with suppress(InvalidStateError):  # the caller has cancelled it
            try:
                outcome.set_result(task.result())
            except KilledWorker as error:
                outcome.set_exception(BrokenExecutor(str(error)))
            except BaseException as error:
                is_lost = task.cancelled() or self._client.status != "running"
                outcome.set_exception(GossamerError(scheduler_lost(self._address)) if is_lost else error)

    def _excerpt(self, batch: Batch) -> _Excerpt:
        shard, captures = self._reader.shards[batch.shard], [page.capture for page in batch.pages]
        originals = {page.original: shard.capture(page.original) for page in captures if page.original}
        wanted = () if self.origin else (*captures, *originals.values())
        records = {capture.id: shard.record_bytes(capture) for capture in wanted if capture.warc is not None}
        return _Excerpt(batch.folder, batch.shard, originals, records, self.origin)


def _call(packed: bytes) -> Any:
    try:
        function, arguments = pickle.loads(packed)
    except ImportError as error:
        raise GossamerError(f"A worker cannot load the function: {error}. Install that on every worker.") from error
    return function(*arguments)


def _forget_archives() -> None:
    """A repair may have moved records since this worker read them."""
    origin_archive.cache_clear()


@contextmanager
def archive_executor(address: str, reader: CrawlReader, workers: int | None) -> Iterator[tuple[Executor, int]]:
    """An executor for the offline map over this crawl, and the number of tasks that it runs at once."""
    with connected(address, workers) as client:
        threads = threads_of(client, workers or 1, logging.getLogger("gossamer").warning)
        check_versions(client)
        executor = ArchiveExecutor(client, reader)
        if executor.origin:
            check_storage(client, executor.origin[0], SHARED_MANIFEST)
            client.run(_forget_archives, on_error="ignore")
        yield executor, threads
