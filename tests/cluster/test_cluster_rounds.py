"""Refreshing on a cluster gives what it gives on one machine."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster_checks import NAMES
from cluster_upkeep import TwoSites, answers, killed_at
from support import eventually

import gossamer
from gossamer.testing import Server


def test_rounds_are_those_of_a_local_crawl_even_after_a_kill(cluster, tmp_path):
    local, shared, on_cluster = tmp_path / "local", str(tmp_path / "shared"), {"cluster": cluster.address}
    with TwoSites() as web, Server(fallback="ok") as hook:
        gossamer.crawl(web.seeds, local, delay=0, shards=2, workers=1, **NAMES)
        gossamer.crawl(web.seeds, shared, delay=0, shards=2, **on_cluster, **NAMES)
        web.change()
        gossamer.open(local).refresh(workers=1)
        # One shard has begun the round, and the other has not.
        assert killed_at("shards/001/segments", "refresh", shared, "--cluster", cluster.address)
        before = len(web.requests)
        gossamer.open(shared).refresh(webhook=hook.url(), **on_cluster)
        assert sum("if-none-match" in request.headers for request in web.requests[before:]) >= 10
        expected = answers(local)
        assert answers(shared) == expected
        assert {json.loads(row)["change"] for row in expected[2]["diff"]} >= {"added", "removed", "changed"}
        assert json.loads(hook.requests[0].body)["crawl"] == "shared"
        assert gossamer.open(shared).verify().ok
        with pytest.raises(gossamer.UsageError, match=f"{shared} has no round 3"):
            gossamer.open(shared, round=3)
        with pytest.raises(gossamer.UsageError, match="Add --cluster"):
            gossamer.open(shared).refresh()


def test_it_keeps_refreshing_and_takes_orders_between_rounds(cluster, tmp_path):
    place = str(tmp_path / "shared")

    def waits_after(number):
        try:
            return (status := gossamer.open(place).status()).state == "waiting" and status.round == number
        except gossamer.UsageError:
            return False

    with TwoSites() as web, ThreadPoolExecutor(1) as thread:
        options = {"cluster": cluster.address, "delay": 0, "refresh_every": "1d", **NAMES}
        running = thread.submit(gossamer.crawl, web.seeds, place, **options)
        try:
            eventually(lambda: running.done() or waits_after(1))
            (crawl := gossamer.open(place)).steer(refresh_every=0.1)
            eventually(lambda: running.done() or crawl.status().round == 2)
            crawl.steer(refresh_every="1d")
            eventually(lambda: running.done() or crawl.status().state == "waiting")
        finally:
            eventually(lambda: running.done() or gossamer.open(place).stop())
        running.result()
    status = crawl.status()
    assert (status.state, status.next_round_at, status.complete) == ("finished", None, True)
    assert not list(crawl.diff())
