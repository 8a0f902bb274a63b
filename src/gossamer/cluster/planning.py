"""From what the user asked to a cluster that is ready to run. Everything is checked before anything is fetched."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Client
from msgspec.structs import replace

from gossamer.cluster.connection import check_storage, check_versions, clear_workers, connected, threads_of
from gossamer.cluster.coordinating import AFTER_EVERY_SLICE, CoordinatorFolder
from gossamer.cluster.heartbeat import Heartbeat, beating
from gossamer.cluster.lease import claim
from gossamer.cluster.messages import Slice, Timing
from gossamer.cluster.runner import ClusterRunner
from gossamer.cluster.status_sync import StatusSync
from gossamer.cluster.storage.folder import SharedFolder
from gossamer.cluster.storage.replica import Replica
from gossamer.cluster.storage.shard_log import ShardLog
from gossamer.crawler.run.coordinator import Coordinator, Watcher
from gossamer.crawler.run.planning import Location, Seeds, SpecSource, TakeUp, prepared
from gossamer.crawler.run.settings import RunSettings
from gossamer.drafts import scratch_folder
from gossamer.errors import GossamerError, UsageError
from gossamer.sources.catalogue import tokens_for
from gossamer.store.folder import NETWORK_FILES, CrawlFolder
from gossamer.store.migrations import FORMAT

_SMALL_CRAWL = 10_000  # pages


@contextmanager
def on_cluster(
    seeds: Seeds,
    location: Location | None,
    given: SpecSource | None,
    options: dict[str, Any],
    watcher: Watcher,
    *,
    has_callback: bool,
    take_up: TakeUp,
) -> Iterator[tuple[Coordinator, Callable[[Coordinator], Awaitable[None]]]]:
    """A coordinator and its runner. The coordinator's folder is temporary. In a first round it has only totals."""
    run = RunSettings.take_from(dict(options))
    assert run.cluster
    if location is None:
        raise UsageError("--cluster needs -o, with a folder or URL that every worker can reach.")
    if has_callback:
        raise UsageError("on_page runs in the caller's process, so it cannot steer a cluster. Use a spec.")
    timing, shared = Timing.configured(), SharedFolder(location)
    exists = shared.holds_a_crawl()
    with ExitStack() as stack:
        with shared.storage.probe() as probe:
            client = stack.enter_context(connected(run.cluster, run.workers))
            threads = threads_of(client, run.workers or 1, watcher.notice)
            check_versions(client)
            check_storage(client, shared.url, probe)
        shared.storage.patience = timing.lease
        folder = CoordinatorFolder(stack.enter_context(scratch_folder()), shared)
        stack.enter_context(shared.naming(folder))
        if exists:
            shared.copy_to(folder)
            folder.check_usable()
            heartbeat = stack.enter_context(beating(shared, folder, timing))
            shared.copy_to(folder)  # the run before may have ended its round meanwhile
            folder.take_charge(heartbeat.run)
            _take_over(shared, folder, heartbeat, watcher)
        options["workers"] = min(threads, folder.shards) if exists else threads
        planned = prepared(seeds, folder, given, options, watcher, has_callback=False, take_up=take_up)
        coordinator = stack.enter_context(planned)
        if not exists:
            heartbeat = stack.enter_context(beating(shared, folder, timing))
            shared.create_from(folder)
            folder.take_charge(heartbeat.run)
        elif run.warc_size:
            shared.amend_manifest(warc_size=run.warc_size)
        shared.upload(folder, *NETWORK_FILES)
        # Shards that share a thread take turns, so each may use all of that thread's part.
        total = run.concurrency or coordinator.job.concurrency * coordinator.folder.shards
        concurrency = max(1, total // coordinator.workers)
        coordinator.job = replace(
            coordinator.job, concurrency=concurrency, shards_per_worker=1, tokens=tokens_for(folder.spec())
        )
        with _running(client, folder, coordinator, heartbeat, timing) as runner:
            yield coordinator, runner


def _take_over(shared: SharedFolder, folder: CrawlFolder, heartbeat: Heartbeat, watcher: Watcher) -> None:
    """Shut out the tasks of earlier runs, so that the totals which this one starts from cannot grow behind its back."""
    if shared.manifest.format < FORMAT:
        shared.amend_manifest(format=FORMAT)
    shared.download(folder, heartbeat.earlier)

    def fence(log: ShardLog) -> float:
        last, overlap = claim(log, (heartbeat.run, 0), lease=0.0)
        Replica(folder, log).note(tally=last.tally, adopted=last.adopted)
        return overlap

    if seconds := max(shared.for_each_shard(fence)):
        watcher.notice(f"The last run did not end cleanly. Shards wait {seconds:g} s, in case it is still fetching.")


@contextmanager
def _running(
    client: Client, folder: CoordinatorFolder, coordinator: Coordinator, heartbeat: Heartbeat, timing: Timing
) -> Iterator[Callable[[Coordinator], Awaitable[None]]]:
    job, shared = coordinator.job, folder.shared
    files = {field: Path(name).read_bytes() for field in ("ca_file", "cookies_file") if (name := getattr(job, field))}
    sync = StatusSync(folder, coordinator, heartbeat)
    folder.upload_specs()
    template = Slice(url=shared.url, shard=0, turn=(heartbeat.run, 0), timing=timing, job=job, files=files)

    async def runner(coordinator: Coordinator) -> None:
        await ClusterRunner(client, coordinator, sync, template).run()
        folder.turn = heartbeat.run, AFTER_EVERY_SLICE
        # To tell which seeds failed, and why. A refresh has the rows here already.
        if not coordinator.failed and (coordinator.pages < _SMALL_CRAWL or folder.round > 1):
            await asyncio.to_thread(shared.for_each_shard, lambda log: Replica(folder, log).catch_up())

    try:
        yield runner
    except BaseException:
        with suppress(GossamerError):
            sync.upload(logs=True)
        raise
    sync.upload(logs=True)
    clear_workers(client, shared.manifest.id)
