"""What the status says while a crawl stands still, and how soon it goes on."""

import subprocess
import time
from contextlib import contextmanager

from faults import FaultySite, tree
from support import GOSSAMER, eventually

import gossamer
from gossamer.testing import Response


@contextmanager
def running(site, folder, *options):
    with subprocess.Popen([*GOSSAMER, "crawl", site.url(), "-o", folder, "-q", *options]) as process:
        try:
            eventually(lambda: site.requests)
            yield gossamer.open(folder)
        finally:
            process.kill()


def test_a_lower_delay_ends_the_pause_under_way_also_in_the_next_run(tmp_path):
    with FaultySite(tree(5)) as site:
        with running(site, tmp_path / "steered", "--delay", "3600") as crawl:
            crawl.steer(delay=0)
            eventually(lambda: crawl.status().complete)
        site.requests.clear()
        with running(site, tmp_path / "resumed", "--delay", "3600") as crawl:
            assert crawl.stop() and eventually(lambda: crawl.status().stop_reason == "stopped")
        assert gossamer.crawl((), crawl.path, delay=0, max_time=60).status().pages == 5


def test_retry_after_is_told_and_outlasts_a_lower_delay_and_a_pause_stops_the_clock(tmp_path):
    busy = Response(429, {"Retry-After": "110"})
    with FaultySite(tree(30), busy, start=3) as site, running(site, tmp_path, "--delay", "0.1") as crawl:
        (hold,) = eventually(lambda: crawl.status().holds)
        assert (hold.host, hold.cause, hold.failures) == (site.host, "rate_limit", 1)
        assert 109 < hold.asked_until - hold.since < 111
        crawl.steer(delay=0)
        eventually(lambda: crawl.status().waits_for == "retry_after")

        crawl.pause()
        paused = eventually(lambda: (status := crawl.status()).paused_at and status)
        eventually(lambda: (tmp_path / "status.json").stat().st_mtime > paused.paused_at + 1)
        assert (crawl.status().seconds, site.faulted) == (paused.seconds, 1)
        assert crawl.status().holds[0].next_try > time.time()
