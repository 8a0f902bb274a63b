"""Reads the status of a live crawl on a real HDFS, and tries to start a second coordinator for it.

It needs the HDFS that .ci/install leaves.
"""

import os
import tempfile
from collections import Counter
from pathlib import Path

from cluster_checks import NAMES, crawling, finish, linked_web, wait_for_pages
from cluster_servers import Cluster
from crawls import options
from measure import check
from real_hdfs import Hdfs

import gossamer


def attempt():
    try:
        gossamer.crawl((), place, cluster=cluster.address, max_time=1, **NAMES)
    except gossamer.GossamerError as error:
        return "refused" if "in use by another crawler" in str(error) else str(error)
    return "admitted"


given = options(__doc__, reads=(200, "of the status"), attempts=(100, "to coordinate it too"))
with (
    tempfile.TemporaryDirectory() as scratch,
    Hdfs(Path(scratch, "hdfs")) as hdfs,
    Cluster(Path(scratch, "dask")) as cluster,
    linked_web(hosts=2, pages=10_000) as web,
    crawling(web, place := f"{hdfs.url}/crawl", cluster) as process,
):
    os.environ["XDG_CACHE_HOME"] = scratch
    wait_for_pages(place, process, 1)
    states = Counter(gossamer.open(place).status().state for _ in range(given.reads))
    attempts = Counter(attempt() for _ in range(given.attempts))
    gossamer.open(place).stop()
    finish(process)
    print(f"States: {dict(states)}. Attempts: {dict(attempts)}. Pages: {gossamer.open(place).status().pages}.")
check(
    {
        "every read says running": set(states) == {"running"},
        "no second coordinator is admitted": set(attempts) == {"refused"},
    }
)
