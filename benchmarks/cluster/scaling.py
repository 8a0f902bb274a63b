"""Crawls on a Dask cluster on loopback: the rate as workers are added, a page's cost, and a projection from it."""

import os
from contextlib import ExitStack

import fsspec
import psutil
from cluster_servers import Cluster, find_minio, free_port, s3_environment, s3_server
from crawls import FULL_SPEED, options, scratch_crawl
from measure import check, measure, table

import gossamer
from gossamer.testing import SyntheticWeb

PAGES_A_SECOND = 1e9 / 86_400
BUSY = 0.7  # of each core, in the projection


def crawl_on(web, workers, storage, *arguments):
    """`storage` is None for a local crawl. The CPU time is of the client, the scheduler and the workers."""
    with scratch_crawl(web.seeds) as crawl, ExitStack() as stack:
        os.environ["XDG_CACHE_HOME"] = str(crawl.scratch / "cache")
        arguments, servers = [*web.crawl_arguments, *FULL_SPEED, "--workers", workers, *arguments], []
        if storage:
            cluster = stack.enter_context(Cluster(crawl.scratch / "dask", workers))
            servers = [psutil.Process(process.pid) for process in (cluster.scheduler, *cluster.workers.values())]
            arguments += ["--cluster", cluster.address]
        if storage == "S3":
            stack.enter_context(s3_server(crawl.scratch, s3_port))
            crawl.folder = "s3://crawls/benchmark"
        before = cpu_of(servers)
        usage = measure(crawl.command(*arguments))
        cpu = usage.cpu + cpu_of(servers) - before
        result = gossamer.open(crawl.folder)
        status = result.status()
        filesystem, root = fsspec.url_to_fs(str(crawl.folder))
        sizes = filesystem.du(f"{root}/shards", total=False)
        archive = sum(size for name, size in sizes.items() if name.endswith(".warc.gz"))
        return {
            "pages": status.pages,
            "pages/s": status.pages / usage.wall,
            "CPU ms/page": 1000 * cpu / status.pages,
            "wire kB/page": status.bytes / status.pages / 1000,
            "WARC kB/page": archive / status.pages / 1000,
            "other kB/page": (sum(sizes.values()) - archive) / status.pages / 1000,
        }


def cpu_of(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def scaling():
    rows = []
    with SyntheticWeb(hosts=200, pages=500, latency=0.25, addressing="names", process=True) as web:
        for workers in (1, 4):
            found = crawl_on(web, workers, "folder", "--concurrency", 16 * workers, "--max-time", given.seconds)
            rows.append({"workers": workers, "pages": found["pages"], "pages/s": found["pages/s"]})
    table(rows)
    ratio = rows[1]["pages/s"] / rows[0]["pages/s"]
    return {f"four workers give at least 3.5 times the rate of one ({ratio:.2f})": ratio >= 3.5}


def costs():
    plan = {"page_size": given.page_size, "tls": True, "gzip": True, "latency": 0.1, "addressing": "names"}
    with SyntheticWeb(hosts=given.size, pages=50, process=True, **plan) as web:
        storages = [None, "folder", *(["S3"] if find_minio() else [])]
        local, *shared = rows = [
            {"crawl": f"cluster, {storage}" if storage else "local", **crawl_on(web, 2, storage, "--concurrency", 128)}
            for storage in storages
        ]
    table(rows)
    project(shared[-1], state_kb=local["other kB/page"])
    ratios = {row["crawl"]: row["CPU ms/page"] / local["CPU ms/page"] for row in shared}
    return {
        f"{name}: a page costs at most 1.3 times a local crawl's CPU ({ratio:.2f})": ratio <= 1.3
        for name, ratio in ratios.items()
    }


def project(row, state_kb):
    """A kilobyte a page is a terabyte in a billion pages."""
    cores = PAGES_A_SECOND * row["CPU ms/page"] / 1000 / BUSY
    stored = row["WARC kB/page"] + row["other kB/page"]
    print("A projection to a billion pages in a day:")
    table(
        [
            {
                "cores and shards": round(cores),
                "from the web, Gbit/s": PAGES_A_SECOND * row["wire kB/page"] * 8e-6,
                "to storage, Gbit/s": PAGES_A_SECOND * stored * 8e-6,
                "shared storage, TB": stored,
                "state on workers, TB": state_kb,
            }
        ]
    )


given = options(
    __doc__,
    size=(400, "hosts of 50 pages, for the costs"),
    page_size=(240_000, "bytes in each of those pages"),
    seconds=(30, "length of each crawl for the rates"),
    only=("", "scaling or costs"),
)
os.environ.update(s3_environment(s3_port := free_port()))
check({claim: held for part in (scaling, costs) if given.only in ("", part.__name__) for claim, held in part().items()})
