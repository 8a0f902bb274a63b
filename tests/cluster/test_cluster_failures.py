import socket
import time

import dask.config
import pytest
import trustme
from cluster_checks import NAMES, assert_whole, crawling, finish, linked_web, placements, shortest_gap, wait_for_pages
from cluster_servers import Cluster, end
from support import eventually, run

import gossamer
from gossamer.testing import Server

DELAY = 0.2
PACE = ("--delay", DELAY, "--shards", 2)


def test_a_worker_is_killed_and_its_disk_lost(cluster, tmp_path):
    place = str(tmp_path / "shared")
    with linked_web(pages=25) as web:
        with crawling(web, place, cluster, *PACE) as process:
            wait_for_pages(place, process, 30)
            cluster.destroy(next(iter(cluster.workers)))
            cluster.add_workers(1)
            assert "lost its worker" in finish(process)
        assert_whole(place, web)
    assert shortest_gap(web) > DELAY / 2
    assert len(web.requests) < 150 + 6 + 30  # pages, robots.txt, and what was not yet published


def test_a_worker_is_frozen_until_its_shard_is_rerun(tmp_path, cluster_environment):
    place, env = str(tmp_path / "shared"), cluster_environment | {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "6s"}
    with linked_web(hosts=2, pages=60) as web, Cluster(tmp_path / "dask", env=env) as cluster:
        with crawling(web, place, cluster, *PACE) as process:
            wait_for_pages(place, process, 40)
            with cluster.frozen(next(iter(cluster.workers))):
                cluster.add_workers(1)
                assert any("lost its worker" in line for line in process.stderr)
                wait_for_pages(place, process, gossamer.open(place).status().pages + 5)
            finish(process)
        assert_whole(place, web)
    assert len(web.requests) < 120 + 2 + 20


def test_the_scheduler_is_killed(cluster, tmp_path):
    place = str(tmp_path / "shared")
    with linked_web(hosts=2, pages=25) as web:
        with Cluster(tmp_path / "first") as first, crawling(web, place, first, "--delay", 1) as process:
            wait_for_pages(place, process, 2)
            end(first.scheduler)
            assert "Lost the Dask scheduler" in finish(process, code=1)
        assert gossamer.open(place).status().pages < 50
        with crawling(web, place, cluster, "--delay", 0) as process:
            finish(process)
        assert_whole(place, web)


def test_the_client_is_killed_and_its_shards_stop_by_themselves(cluster, tmp_path):
    place = str(tmp_path / "shared")
    with linked_web(pages=60) as web:
        with crawling(web, place, cluster, *PACE) as process:
            wait_for_pages(place, process, 10)
        time.sleep(3)  # a lease
        fetched = len(web.requests)
        time.sleep(1)
        assert len(web.requests) == fetched < 360
        limit = fetched + 20
        with crawling(web, place, cluster, *PACE, "--max-pages", limit) as process:
            finish(process)
    assert len({page["url"] for page in gossamer.open(place).pages()}) == gossamer.open(place).status().pages == limit
    assert shortest_gap(web) > DELAY / 2


def test_a_worker_that_joins_takes_over_a_waiting_shard(tmp_path):
    place = str(tmp_path / "shared")
    with linked_web(hosts=2, pages=40) as web, Cluster(tmp_path / "dask", workers=1) as cluster:
        with crawling(web, place, cluster, "--delay", 1, "--shards", 2) as process:
            wait_for_pages(place, process, 1)
            cluster.add_workers(1)
            eventually(lambda: len({request.headers["host"] for request in web.requests}) == 2)
            gossamer.open(place).steer(delay=0)
            finish(process)
        assert_whole(place, web)
    assert {worker for _, worker in placements(place)} == set(cluster.workers)


def test_a_worker_that_cannot_use_the_storage_is_passed_over(cluster, s3):
    place = "s3://crawls/passed-over"
    with linked_web(hosts=4, pages=15, cross_links=0) as web:
        with crawling(web, place, cluster, "--delay", 3, "--shards", 4) as process:
            wait_for_pages(place, process, 1)
            (worker,) = cluster.add_workers(1, env={"AWS_SECRET_ACCESS_KEY": "mistyped"})
            assert any(f"{worker} lost the storage" in line for line in process.stderr)
            gossamer.open(place).steer(delay=0)
            finish(process)
        cluster.destroy(worker)
        assert_whole(place, web)


def test_a_worker_with_another_version_is_refused(tmp_path):
    (tmp_path / "old/gossamer-0.1.dist-info").mkdir(parents=True)
    (tmp_path / "old/gossamer-0.1.dist-info/METADATA").write_text("Name: gossamer\nVersion: 0.1\n")
    with Server({"/": "hello"}) as site, Cluster(tmp_path / "dask", workers=0) as cluster:
        (worker,) = cluster.add_workers(1, env={"PYTHONPATH": str(tmp_path / "old")})
        said = run("crawl", site.url(), "-o", tmp_path / "shared", "--cluster", cluster.address, code=1).stderr
    assert f"{worker} has gossamer 0.1" in said
    assert not site.requests


def test_an_unreachable_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "1s")
    with Server({"/": "hello"}) as site, socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        said = run("crawl", site.url(), "-o", tmp_path / "shared", "--cluster", address, code=1).stderr
    assert said.startswith(f"Error: Cannot reach a Dask scheduler at {address}")
    assert not site.requests


def test_a_bucket_that_refuses_is_named(cluster, s3, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
    with Server({"/": "hello"}) as site:
        said = run("crawl", site.url(), "-o", "s3://crawls/refused", "--cluster", cluster.address, code=1).stderr
    assert said.startswith("Error: Cannot use s3://crawls/refused")
    assert not site.requests


def test_unusable_places_and_options_are_refused_before_any_request(cluster, tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/cat.jpg").touch()
    with Server({"/": "hello"}) as site:
        for place, options, problem in [
            ("memory://crawl", {}, "cannot see memory://crawl"),
            (tmp_path / "photos", {}, "is not a crawl"),
            (tmp_path / "photos/cat.jpg", {}, "is not a crawl"),
            ("nonsense://crawl", {}, "Cannot open nonsense://crawl"),
            (None, {}, "needs -o"),
            (tmp_path / "new", {"on_page": print}, "cannot steer a cluster"),
            (tmp_path / "new", {"delay": -1}, "delay"),
        ]:
            with pytest.raises(gossamer.GossamerError, match=problem):
                gossamer.crawl(site.url(), place, cluster=cluster.address, **options, **NAMES)
    assert not site.requests
    assert [path.name for path in (tmp_path / "photos").iterdir()] == ["cat.jpg"]


def test_a_cluster_secured_as_the_manual_says_admits_only_its_own(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "ours.pem")
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "other.pem")
    settings = {"REQUIRE_ENCRYPTION": "True", "TLS__CA_FILE": tmp_path / "ca.pem"}
    settings |= {f"TLS__{role}__CERT": tmp_path / "ours.pem" for role in ("SCHEDULER", "WORKER", "CLIENT")}
    for name, value in settings.items():
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__{name}", str(value))
    place = str(tmp_path / "shared")
    here = {f"distributed.comm.{name.lower().replace('__', '.')}": str(value) for name, value in settings.items()}
    with linked_web(hosts=2, pages=5) as web:
        with dask.config.set(here), Cluster(tmp_path / "dask", workers=1) as cluster:
            assert cluster.address.startswith("tls://")
            with crawling(web, place, cluster, "--delay", 0) as process:
                finish(process)
            monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT", str(tmp_path / "other.pem"))
            monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "2s")
            assert "Cannot reach" in run("resume", place, "--cluster", cluster.address, code=1).stderr
        assert_whole(place, web)
