"""`python benchmarks cluster/network_faults` tries each of these faults alone, at the default intervals."""

import os
import shutil

import pytest
from cluster_checks import finish, shortest_gap
from cluster_servers import find_minio
from support import eventually, missing

import gossamer

DELAY = 0.25


@pytest.fixture(autouse=True)
def _namespaces():
    if not (shutil.which("ip") and os.geteuid() == 0):
        missing("separate hosts need Linux, root and iproute2")


def test_a_request_that_was_lost_and_sent_again_is_not_followed_too_soon(tmp_path):
    from separate_hosts import Network
    from spread_cluster import Sites

    with Network(["crawler", "sites"]) as network:
        with network.on("sites") as address:
            sites = Sites(address, 1, 15)
        with sites, network.on("crawler"):
            network.loss = 0.15
            gossamer.crawl(sites.seeds, tmp_path, delay=DELAY, resolve=f"*.test:{address}", allow_private=True)
    assert network.dropped and len(sites.requests) == 16
    assert shortest_gap(sites) > DELAY / 2


def test_a_crawl_outlives_a_cut_a_wrong_clock_and_a_restart_of_the_storage(tmp_path, cluster_environment):
    if not find_minio():
        missing("MinIO is not installed")
    from spread_cluster import SpreadCluster, wrong_clock

    skew = wrong_clock(600) or missing("libfaketime is not installed")  # S3 refuses more than 15 minutes
    env = cluster_environment | {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "6s", "AWS_MAX_ATTEMPTS": "1"}
    with SpreadCluster(tmp_path, "s3", 3, 30, env) as spread:
        spread.start()
        place, sites = f"{spread.root}/crawl", spread.sites
        with spread.dask("dask", skew) as dask:
            with spread.crawling(place, "--cluster", dask.address, "--delay", DELAY) as process:
                assert any("s ahead of this one" in line for line in process.stderr)
                eventually(lambda: len(sites.requests) > 10)
                with spread.network.cut(spread.victim, "scheduler", "storage"):
                    assert any("lost its worker" in line for line in process.stderr)
                spread.restart_storage(after=4)
                assert "The storage answers again" in finish(process)
            assert shortest_gap(sites) > DELAY / 2
        found = spread.outcome(place)
        assert found == spread.outcome_of_one_process()
    assert (len(found["pages"]), found["copies"], found["complete"]) == (90, [1], True)
