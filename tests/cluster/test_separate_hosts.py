"""One crawl through several faults. `python benchmarks cluster/network_faults` tries each, at the default intervals."""

import os
import shutil

from cluster_checks import finish, shortest_gap
from cluster_servers import find_minio
from support import eventually, missing

DELAY = 0.3


def test_a_crawl_outlives_a_cut_a_wrong_clock_and_a_restart_of_the_storage(tmp_path, cluster_environment):
    if not (shutil.which("ip") and os.geteuid() == 0 and find_minio()):
        missing("separate hosts need Linux, root, iproute2 and MinIO")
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
