"""Writes a shard's history into shared storage as workers do, without Dask or a web. The benchmark uses it too."""

import random
from contextlib import contextmanager

from gossamer.cluster.lease import ShardLease
from gossamer.cluster.storage.files import SharedStorage
from gossamer.cluster.storage.publishing import compaction, seal
from gossamer.cluster.storage.replica import Replica
from gossamer.cluster.storage.shard_log import ShardLog
from gossamer.store.folder import CrawlFolder
from gossamer.store.manifest import Manifest
from gossamer.store.migrations import FORMAT
from gossamer.store.rows import Capture, Message, UrlRow
from gossamer.store.writer import ShardWriter


def new_log(place):
    return ShardLog(SharedStorage(place), 0)


def rebuilt(place, path):
    """What a new worker makes of the shard."""
    folder = CrawlFolder(path)
    if not folder.exists:
        path.mkdir(parents=True)
        folder.write_manifest(Manifest(format=FORMAT, shards=1, buckets=[0]))
    (replica := Replica(folder, new_log(place))).catch_up()
    return folder, replica


def objects(place):
    log = new_log(place)
    return [name for part in ("manifests", "segments") for name in log.storage.names(f"shards/000/{part}", drafts=True)]


class Slice:
    def __init__(self, folder, store, lease):
        self.folder, self.store, self.lease = folder, store, lease
        self._random = random.Random(store.epoch)

    def fetch(self, pages, links=5, reranked=5):
        """Each page finds new URLs, changes the priority of known ones, and sends one to each of two other shards."""
        store, chance = self.store, self._random
        for _ in range(pages):
            page = store.tally.pages + 1
            found = [UrlRow(0, f"http://a.test/{page}/{n}", 1, 1, "queued", host=1) for n in range(links)]
            for row in found:
                store.add_url(row)
            row, body = store.url(page), chance.randbytes(500)
            capture = Capture(0, row.url, row.id, 0.0, 200, "text/html", 1, page=True, sha1=body[:20])
            store.archive.write(capture, {}, b"HTTP/1.1 200 OK\r\n\r\n", body)
            store.add_capture(capture)
            row.outcome, row.capture = "fetched", capture.id
            store.update_url(row)
            store.set_links(row.id, [new.id for new in found])
            store.set_priorities(1, [(chance.random(), chance.randint(1, found[-1].id)) for _ in range(reranked)])
            for target in (1, 2):
                store.send(target, Message(f"http://{target}.test/{page}", row.url, 1, 1))
        store.commit()

    def publish(self, release=False):
        self.lease.publish(seal(self.folder, 0, self.lease.manifest), release=release)


@contextmanager
def holding(place, path):
    folder, replica = rebuilt(place, path)
    lease = ShardLease(new_log(place), (1, 1), lease=60)
    replica.prepare_for_writing(lease.manifest)
    with ShardWriter(folder, 0) as store:
        yield (held := Slice(folder, store, lease))
    held.publish(release=True)
    if merge := compaction(folder, 0, lease.manifest):
        lease.publish(merge, release=True)
    replica.note(manifest=lease.manifest.number)
