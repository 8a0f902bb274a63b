"""From what the user asked to a cluster that is ready to run. Everything is checked before anything is fetched."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Client
from msgspec.structs import replace

from gossamer.cluster.connection import check_storage, check_versions, clear_workers, connected, threads_of
from gossamer.cluster.heartbeat import Heartbeat, beating
from gossamer.cluster.lease import claim
from gossamer.cluster.messages import Slice, Timing
from gossamer.cluster.runner import ClusterRunner
from gossamer.cluster.status_sync import StatusSync
from gossamer.cluster.storage.folder import SharedFolder
from gossamer.cluster.storage.replica import Replica
from gossamer.cluster.storage.shard_log import ShardLog
from gossamer.crawler.run.coordinator import Coordinator, Watcher
from gossamer.crawler.run.planning import Location, Seeds, SpecSource, prepared
from gossamer.crawler.run.settings import RunSettings
from gossamer.drafts import scratch_folder
from gossamer.errors import GossamerError, UsageError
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
) -> Iterator[tuple[Coordinator, Callable[[Coordinator], Awaitable[None]]]]:
    """A coordinator and its runner. The coordinator's folder is a temporary one that holds only each shard's totals."""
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
        folder = CrawlFolder(stack.enter_context(scratch_folder()))
        stack.enter_context(_naming(shared, folder))
        if exists:
            shared.copy_to(folder)
            folder.check_usable()
            heartbeat = stack.enter_context(beating(shared, folder, timing))
            _take_over(shared, folder, heartbeat, watcher)
        specs = folder.spec_count
        options["workers"] = min(threads, folder.shards) if exists else threads
        coordinator = stack.enter_context(prepared(seeds, folder.path, given, options, watcher, has_callback=False))
        if not exists:
            heartbeat, specs = stack.enter_context(beating(shared, folder, timing)), 1
            shared.create_from(coordinator.folder)
        elif run.warc_size:
            shared.amend_manifest(warc_size=run.warc_size)
        shared.upload(folder, *NETWORK_FILES)
        # Shards that share a thread take turns, so each may use all of that thread's part.
        total = run.concurrency or coordinator.job.concurrency * coordinator.folder.shards
        concurrency = max(1, total // coordinator.workers)
        coordinator.job = replace(coordinator.job, concurrency=concurrency, shards_per_worker=1)
        with _running(client, shared, coordinator, heartbeat, specs, timing) as runner:
            yield coordinator, runner


@contextmanager
def _naming(shared: SharedFolder, folder: CrawlFolder) -> Iterator[None]:
    """Have errors name the user's place, rather than the temporary folder that stands in for it."""
    try:
        yield
    except GossamerError as error:
        error.args = (str(error).replace(str(folder.path), shared.url),)
        raise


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
    client: Client, shared: SharedFolder, coordinator: Coordinator, heartbeat: Heartbeat, specs: int, timing: Timing
) -> Iterator[Callable[[Coordinator], Awaitable[None]]]:
    job, folder = coordinator.job, coordinator.folder
    files = {field: Path(name).read_bytes() for field in ("ca_file", "cookies_file") if (name := getattr(job, field))}
    sync = StatusSync(shared, coordinator, heartbeat, specs)
    sync.upload_specs()
    template = Slice(url=shared.url, shard=0, turn=(heartbeat.run, 0), timing=timing, job=job, files=files)

    async def runner(coordinator: Coordinator) -> None:
        await ClusterRunner(client, coordinator, sync, template).run()
        if not coordinator.failed and coordinator.pages < _SMALL_CRAWL:  # to tell which seeds failed, and why
            await asyncio.to_thread(shared.for_each_shard, lambda log: Replica(folder, log).catch_up())

    try:
        yield runner
    except BaseException:
        with suppress(GossamerError):
            sync.upload(logs=True)
        raise
    sync.upload(logs=True)
    clear_workers(client, shared.manifest.id)
