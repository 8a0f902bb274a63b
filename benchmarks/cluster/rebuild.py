"""Rebuilds a shard with a long history, and the same state published once. Counts the objects that each leaves."""

import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from crawls import options
from measure import check, table
from real_hdfs import Hdfs
from shard_history import holding, new_log, objects, rebuilt

from gossamer.cluster.lease import ShardLease
from gossamer.cluster.storage.publishing import seal

IN_A_SLICE = 25
HISTORIES = {"a page each": (1, 5, 5), "20 pages each": (20, 5, 5), "a page, and 500 URLs ranked anew": (1, 5, 500)}


def seconds_to_rebuild(place, scratch):
    shutil.rmtree(scratch / "rebuilt", ignore_errors=True)
    started = time.perf_counter()
    rebuilt(place, scratch / "rebuilt")
    return time.perf_counter() - started


def compare(name, root, scratch):
    """It is measured in mid-slice, as a dead worker leaves it, before the slice's end has tidied anything."""
    long, once, most = f"{root}/{scratch.name}/long", f"{root}/{scratch.name}/once", 0
    for done in range(0, given.publications, IN_A_SLICE):
        with holding(long, scratch / "worker") as held:
            for _ in range(min(IN_A_SLICE, given.publications - done)):
                held.fetch(*HISTORIES[name])
                held.publish()
            most = max(most, len(objects(long)))
            if done + IN_A_SLICE >= given.publications:
                lease = ShardLease(new_log(once), (1, 1), lease=60)
                lease.publish(seal(held.folder, 0, lease.manifest), release=True)
                times = [[seconds_to_rebuild(place, scratch) for place in (long, once)] for _ in range(7)]
    after_history, after_one = map(min, zip(*times, strict=True))
    return {
        "publications": name,
        "rows": lease.manifest.contents.state[0].size,
        "rebuild, ms": 1000 * after_history,
        "published once, ms": 1000 * after_one,
        "ratio": after_history / after_one,
        "objects at a slice's end, at most": most,
        "at rest": len(objects(long)),
    }


given = options(
    __doc__,
    publications=(1000, "in the history"),
    storage=("folder", "folder or hdfs"),
    only=("", "the histories with this in their names"),
)
with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
    root = stack.enter_context(Hdfs(Path(scratch, "hdfs"))).url if given.storage == "hdfs" else f"{scratch}/shared"
    rows = [compare(name, root, Path(scratch, str(n))) for n, name in enumerate(HISTORIES) if given.only in name]
table(rows)
check({f"{row['publications']}: it rebuilds in at most twice the time": row["ratio"] <= 2 for row in rows})
