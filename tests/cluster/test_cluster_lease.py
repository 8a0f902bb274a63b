"""Claims and leases, against real storage but without Dask, so that a stale copy can be kept running."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import fsspec
import pytest
from cluster_checks import NAMES, archived, linked_web
from fsspec import AbstractFileSystem
from fsspec.implementations.memory import MemoryFileSystem
from shard_history import new_log

import gossamer
from gossamer.cluster.lease import ShardLease, Superseded
from gossamer.cluster.link import ClusterLink
from gossamer.cluster.messages import Reply, Timing
from gossamer.cluster.publisher import Publisher
from gossamer.cluster.storage.files import SharedStorage
from gossamer.cluster.storage.publishing import seal
from gossamer.crawler.protocol import Job, Orders
from gossamer.crawler.shard.loop import run_shard
from gossamer.store.folder import CrawlFolder


def test_of_many_who_create_one_file_exactly_one_succeeds(place):
    storage = SharedStorage(place)
    with ThreadPoolExecutor(8) as threads:
        for name in map(str, range(10)):
            won = list(threads.map(storage.create, [name] * 8, [bytes([n]) for n in range(8)]))
            assert won.count(True) == 1
            assert storage.read(name) == bytes([won.index(True)])


def test_a_stale_copy_can_neither_renew_nor_publish_and_leaves_nothing(place, tmp_path):
    with linked_web(hosts=1) as web:
        folder = CrawlFolder(gossamer.crawl(web.seeds, tmp_path / "scratch", delay=0, **NAMES).path)
    stale = ShardLease(new_log(place), (1, 1), lease=5)
    stale.renew()
    fresh = ShardLease(new_log(place), (1, 1), lease=5)
    assert fresh.manifest.epoch == stale.manifest.epoch + 1
    assert fresh.starts >= stale.expires
    with pytest.raises(Superseded):
        stale.renew()
    with pytest.raises(Superseded):
        stale.publish(seal(folder, 0, stale.manifest))
    assert not archived(place)
    fresh.publish(seal(folder, 0, fresh.manifest))
    assert archived(place) == archived(str(folder.path))


def test_a_released_shard_needs_no_wait_and_an_old_turn_cannot_claim_it(tmp_path):
    with linked_web(hosts=1, pages=2) as web:
        folder = CrawlFolder(gossamer.crawl(web.seeds, tmp_path / "scratch", delay=0, **NAMES).path)
    first = ShardLease(new_log(tmp_path / "shared"), (1, 1), lease=60)
    first.publish(seal(folder, 0, first.manifest), release=True)
    assert ShardLease(new_log(tmp_path / "shared"), (2, 1), lease=60).overlap == 0
    with pytest.raises(Superseded):
        ShardLease(new_log(tmp_path / "shared"), (1, 2), lease=60)
    # A release during the wait does not cut short the lease of the holder before.
    hasty = ShardLease(new_log(tmp_path / "shared"), (2, 2), lease=60)
    hasty.publish(seal(folder, 0, hasty.manifest), release=True)
    assert ShardLease(new_log(tmp_path / "shared"), (2, 3), lease=60).overlap > 30


def test_a_shard_stops_fetching_when_its_lease_ends_whatever_its_orders_say(tmp_path):
    async def crawl():
        async def ask(report):
            return Reply(Orders(spec=2, spec_json=None if report.spec else folder.spec().to_json()))

        with closing(Publisher(folder, 0, lease, Timing())) as never_run:
            link = ClusterLink(None, folder, never_run, ask, seconds=4)
            await run_shard(Job(folder=str(folder.path), run="r", resolve={"*.test": "127.0.0.1"}), folder, 0, link)

    with linked_web(hosts=1, pages=500) as web:
        begun = gossamer.crawl(web.seeds, tmp_path / "scratch", delay=0.05, max_pages=1, **NAMES)
        begun.steer(max_pages="")
        folder = CrawlFolder(begun.path)
        started, lease = time.monotonic(), ShardLease(new_log(tmp_path / "shared"), (1, 1), lease=2)
        asyncio.run(crawl())
    assert started < web.requests[-1].time < lease.expires + 0.5


class LooksFirst(MemoryFileSystem):
    pipe_file = AbstractFileSystem.pipe_file


class Overwrites(MemoryFileSystem):
    def pipe_file(self, path, value, mode="overwrite", **options):
        super().pipe_file(path, value, **options)


@pytest.mark.parametrize("kind", [LooksFirst, Overwrites])
def test_storage_without_exclusive_create_is_refused(kind, cluster):
    fsspec.register_implementation("careless", kind, clobber=True)
    with linked_web() as web, pytest.raises(gossamer.UsageError, match="cannot create a file exclusively"):
        gossamer.crawl(web.seeds, "careless://crawl", cluster=cluster.address, **NAMES)
    assert not web.requests
