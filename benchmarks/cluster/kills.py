"""Kills a cluster's repair and refresh before each of their steps, and compares what the same command then gives.

One more refresh loses its client and a worker together while it fetches.
"""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import dask.config
from cluster_checks import NAMES
from cluster_servers import Cluster
from cluster_upkeep import TwoSites, alter, answers, contents, killed_at, largest
from crawls import options
from measure import check
from support import GOSSAMER, eventually

import gossamer


def copy(name):
    return shutil.copytree(home / "original", home / name)


def repairs():
    whole = contents(home / "original")
    for step in count():
        place = copy(f"repair-{step}")
        for lost in ("mail", ".warc.gz"):
            largest(place, "000", lost).unlink()
        for altered in ("changes", ".warc.gz"):
            alter(largest(place, "001", altered))
        if not killed_at("shards/", "verify", place, "--repair", spared=step):
            return
        gossamer.open(place).verify(repair=True)
        crawl = gossamer.crawl([], place, cluster=cluster.address)
        yield contents(place) == whole and crawl.verify().ok


def finish_refresh(place):
    crawl = gossamer.open(place).refresh(cluster=cluster.address)
    return answers(place) == answers(home / "local") and crawl.verify().ok


def refreshes():
    for step in count():
        place = copy(f"refresh-{step}")
        if not killed_at("manifests/|rounds/", "refresh", place, "--cluster", cluster.address, spared=step):
            return
        yield finish_refresh(place)


def while_fetching():
    place, before, answer = copy("while-fetching"), len(web.requests), web.fallback
    web.fallback = lambda request: request.stall() if request.target == "/glaze" else answer(request)
    with subprocess.Popen([*GOSSAMER, "refresh", place, "--cluster", cluster.address, "--quiet"]) as client:
        eventually(
            lambda: web.targets[before:].count("/glaze") == 2 and gossamer.open(place).status().revisits.get("same")
        )
        client.kill()
        cluster.destroy(next(iter(cluster.workers)))
    web.fallback = answer
    return finish_refresh(place)


options(__doc__)
with tempfile.TemporaryDirectory() as folder:
    home = Path(folder)
    os.environ |= {"DASK_GOSSAMER__PUBLISH": "0.5s", "DASK_GOSSAMER__LEASE": "2s", "XDG_CACHE_HOME": folder}
    dask.config.refresh()
    with TwoSites() as web, Cluster(home / "dask") as cluster:
        gossamer.crawl(web.seeds, home / "local", delay=0, shards=2, workers=1, **NAMES)
        gossamer.crawl(web.seeds, home / "original", delay=0, shards=2, cluster=cluster.address, **NAMES)
        repaired = list(repairs())
        web.change()
        gossamer.open(home / "local").refresh(workers=1)
        refreshed, survived = list(refreshes()), while_fetching()
check(
    {
        f"killed repairs lose nothing: {sum(repaired)} of {len(repaired)}": all(repaired),
        f"killed refreshes give what a local one gives: {sum(refreshed)} of {len(refreshed)}": all(refreshed),
        "so does one that loses its client and a worker while it fetches": survived,
    }
)
