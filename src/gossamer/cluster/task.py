"""What runs on a Dask worker: one slice of one shard, in a folder on the worker's own disk."""

import asyncio
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import msgspec
from distributed import get_client, get_worker
from msgspec.structs import replace

from gossamer import __version__
from gossamer.cluster.deaths import SharedMarker
from gossamer.cluster.lease import ShardLease, Superseded
from gossamer.cluster.link import ClusterLink
from gossamer.cluster.messages import Channel, Ending, Envelope, Reply, Slice, replies_name, reports_name
from gossamer.cluster.publisher import Publisher
from gossamer.cluster.storage.files import StorageError
from gossamer.cluster.storage.folder import SharedFolder
from gossamer.cluster.storage.replica import Replica, ReplicaFolder
from gossamer.crawler.process import allow_many_sockets, run_loop
from gossamer.crawler.protocol import Job, Report
from gossamer.crawler.shard.loop import run_shard
from gossamer.errors import GossamerError
from gossamer.store.folder import CrawlFolder


def run_slice(version: str, packed: bytes) -> bytes:
    """Dask may run this again at any time, here or elsewhere, even while an earlier call goes on."""
    try:
        if version != __version__:
            raise GossamerError(other_version(f"worker at {get_worker().address}", __version__, version))
        ending = Ending(_run(msgspec.msgpack.decode(packed, type=Slice)))
    except Superseded:
        ending = Ending()
    except StorageError as error:
        ending = Ending(cut_off=(get_worker().address, str(error)))
    except GossamerError as error:
        ending = Ending(error=str(error))
    return msgspec.msgpack.encode(ending)


def other_version(machine: str, theirs: str, ours: str) -> str:
    return f"The {machine} has gossamer {theirs}, and this is {ours}. Install the same version everywhere."


def _run(work: Slice) -> Envelope:
    allow_many_sockets()
    shared = SharedFolder(work.url)
    shared.storage.patience = work.timing.lease
    log = shared.logs[work.shard]
    lease = ShardLease(log, work.turn, work.timing.lease)
    with _scratch(shared.manifest.id, work.shard, lease.manifest.epoch) as folder:
        shared.copy_to(folder)
        folder.write_manifest(replace(shared.manifest, replica_of=shared.url))
        replica = Replica(folder, log)
        replica.catch_up()
        replica.prepare_for_writing(lease.manifest)
        with _job_in(folder, work) as job:
            last = run_loop(_crawl(replace(work, job=job), shared, folder, lease))
        replica.note(manifest=lease.manifest.number)
        replica.drop_archive()
    return last


def _scratch_of(worker_folder: str, crawl: str) -> Path:
    return Path(worker_folder) / f"gossamer-{crawl}"


@contextmanager
def _scratch(crawl: str, shard: int, epoch: int) -> Iterator[CrawlFolder]:
    """The state that an earlier slice left here, if any. It is kept only if all of it has been published."""
    parked = _scratch_of(get_worker().local_directory, crawl) / str(shard)
    mine = parked.with_name(f"{shard}-epoch-{epoch}")
    with suppress(FileNotFoundError):
        parked.rename(mine)
    try:
        yield ReplicaFolder(mine)
        with suppress(OSError):  # a later slice has been here since
            mine.rename(parked)
    finally:
        shutil.rmtree(mine, ignore_errors=True)


async def clear_scratch(crawl: str, dask_worker: object) -> None:
    for parked in _scratch_of(vars(dask_worker)["local_directory"], crawl).glob("[0-9]*"):
        if parked.name.isdecimal():
            await asyncio.to_thread(shutil.rmtree, parked, ignore_errors=True)


@contextmanager
def _job_in(folder: CrawlFolder, work: Slice) -> Iterator[Job]:
    paths = {field: folder.path / field for field in work.files}
    for field, path in paths.items():
        path.touch(0o600)
        path.write_bytes(work.files[field])
    yield replace(work.job, folder=str(folder.path), **{field: str(path) for field, path in paths.items()})
    for path in paths.values():
        path.unlink()


async def _crawl(work: Slice, shared: SharedFolder, folder: CrawlFolder, lease: ShardLease) -> Envelope:
    client, worker, epoch = get_client(), get_worker().address, lease.manifest.epoch
    with ExitStack() as opened:
        reports = opened.enter_context(closing(await Channel.open(client, reports_name(work.job), Envelope)))
        name = replies_name(work.job, work.shard, epoch)
        replies = opened.enter_context(closing(await Channel.open(client, name, Reply)))

        def wrapped(report: Report) -> Envelope:
            return Envelope(work.turn, epoch, worker, report, lease.manifest.commit, time.time())

        async def ask(report: Report) -> Reply | None:
            with suppress(OSError):
                async with asyncio.timeout(work.timing.patience):
                    await reports.put(wrapped(report))
                    return await replies.get()
            return None

        async def crawl() -> None:
            await run_shard(
                work.job, folder, work.shard, link, open_marker=partial(SharedMarker, shared.storage, work, lease)
            )
            publisher.stop()

        publisher = opened.enter_context(closing(Publisher(folder, work.shard, lease, work.timing)))
        link = ClusterLink(shared, folder, publisher, ask, work.timing.slice)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(crawl())
                tasks.create_task(publisher.run())
        except ExceptionGroup as group:
            raise group.exceptions[0] from None
        return wrapped(link.last_report())
