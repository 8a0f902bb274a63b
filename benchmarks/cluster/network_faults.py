"""Crawls on a cluster of separate hosts, through cuts, delay and loss, a restart of the storage and a wrong clock.

The hosts are network namespaces, so it needs Linux, root, iproute2 and libfaketime, and HDFS or MinIO as .ci/install
leaves them. The intervals are the defaults unless DASK_GOSSAMER__* says otherwise.
"""

import os
import tempfile
import threading
import time

from cluster_checks import shortest_gap
from crawls import options
from measure import check, table
from spread_cluster import SpreadCluster, wrong_clock

DELAY = 0.5
JITTER = 0.02  # between a packet's leaving and the site's noting it


def cut_from(*hosts):
    def cut(spread):
        with spread.network.cut(spread.victim, *hosts):
            time.sleep(given.seconds)

    return cut


def delay_and_loss(spread):
    """Between all hosts, the sites too, until the crawl ends."""
    spread.network.delay, spread.network.loss = 0.05, 0.03


# A clock matters when a shard changes hands, so its worker is cut off too.
FAULTS = {
    "none": (lambda spread: None, None),
    "cut from the scheduler": (cut_from("scheduler"), None),
    "cut from the storage": (cut_from("storage"), None),
    "cut from both": (cut_from("scheduler", "storage"), None),
    "delay and loss": (delay_and_loss, None),
    "storage restarted": (lambda spread: spread.restart_storage(after=given.seconds / 2), None),
    "clock 10 minutes ahead": (cut_from("storage"), wrong_clock(600)),
    "clock 10 minutes behind": (cut_from("storage"), wrong_clock(-600)),
}


def crawl_through(spread, name, expected):
    (fault, env), place, requests = FAULTS[name], f"{spread.root}/{os.urandom(4).hex()}", spread.sites.requests
    with spread.dask(name, env) as dask, spread.crawling(place, "--cluster", dask.address, "--delay", DELAY) as process:
        started, dropped = time.monotonic(), spread.network.dropped
        while len(requests) < len(expected["pages"]) / 3 and process.poll() is None:
            time.sleep(0.2)
        fault(spread)
        said, seconds = process.communicate()[1], time.monotonic() - started
    spread.network.delay = spread.network.loss = 0.0
    if given.verbose or process.returncode:
        print(f"--- {name}\n{said}", flush=True)
    found = spread.outcome(place)
    return {
        "fault": name,
        "exit": process.returncode,
        "s": round(seconds),
        "packets dropped": spread.network.dropped - dropped,
        "same pages and edges": all(found[part] == expected[part] for part in ("pages", "edges", "complete")),
        "archived once": found["copies"] == [1],
        "fetched again": len(requests) - len({(request.headers["host"], request.target) for request in requests}),
        "shortest gap, ms": round(1000 * shortest_gap(spread.sites), 1),
    }


given = options(
    __doc__,
    storage=("hdfs", "hdfs or s3"),
    pages=(60, "of each of six sites"),
    seconds=(70, "length of a cut; the storage is down for half as long"),
    only=("", "the faults with one of these comma-separated words in their names"),
    verbose=(0, "1 shows what each crawl said"),
)
if not wrong_clock(1):
    raise SystemExit("Install libfaketime.")
with tempfile.TemporaryDirectory() as scratch, SpreadCluster(scratch, given.storage, 6, given.pages, {}) as spread:
    spread.start()
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        # A request that the switch or the site is slow to see makes the next gap look short.
        os.sched_setscheduler(thread.native_id, os.SCHED_FIFO, os.sched_param(1))
    expected, rows = spread.outcome_of_one_process(), []
    for name in FAULTS:
        if any(word in name for word in given.only.split(",")):
            rows.append(crawl_through(spread, name, expected))
            if given.verbose:
                print(rows[-1], flush=True)
table(rows)
check(
    {
        "every crawl ends by itself, with the pages and edges of one process": all(
            row["same pages and edges"] and not row["exit"] for row in rows
        ),
        "each page is archived once": all(row["archived once"] for row in rows),
        f"no two requests to a host are closer than {DELAY} s, to within {JITTER} s": all(
            row["shortest gap, ms"] >= 1000 * (DELAY - JITTER) for row in rows
        ),
    }
)
