"""Several processes give the results of one, however they are killed."""

import random
import signal
import subprocess

import psutil
import pytest
from core_sites import archived_pages
from support import GOSSAMER, eventually, run

import gossamer
from gossamer.testing import SyntheticWeb


def crawl_of(web, folder, *options):
    return ["crawl", *web.seeds, *web.crawl_arguments, "-o", str(folder), "--delay", "0", *options]


def assert_whole(web, folder):
    crawl = gossamer.open(folder)
    assert sorted(row["url"] for row in crawl.pages()) == sorted(web.page_urls())
    assert set(crawl.graph()) == set(web.edges())
    assert sorted(archived_pages(folder)) == sorted(web.page_urls())


def test_workers_and_shards_change_no_result(tmp_path):
    results = []
    with SyntheticWeb(hosts=6, pages=25, cross_links=2, addressing="names") as web:
        for workers, shards in ((1, 1), (2, 2), (2, 5)):
            folder = tmp_path / f"{workers}-{shards}"
            run(*crawl_of(web, folder, "--workers", workers, "--shards", shards, "--per-host", 4))
            assert_whole(web, folder)
            results.append({row["url"]: row["depth"] for row in gossamer.open(folder).pages(all=True)})
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("workers", [1, 3])
def test_the_page_limit_is_exact_and_no_page_beyond_it_is_received(tmp_path, workers):
    with SyntheticWeb(hosts=7, pages=100, latency=0.005, addressing="names") as web:
        run(*crawl_of(web, tmp_path, "--workers", workers, "--per-host", 8, "--max-pages", 100))
        assert gossamer.open(tmp_path).status().pages == 100
        run("resume", tmp_path, "--max-pages", 130)
        assert len([request for request in web.requests if request.target != "/robots.txt"]) == 130
    assert gossamer.open(tmp_path).status().stop_reason == "max_pages"


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_kill_9_of_the_crawl_or_a_worker_loses_nothing(tmp_path):
    chance = random.Random(9)
    with SyntheticWeb(hosts=4, pages=400, latency=0.02, addressing="names") as web:
        command = crawl_of(web, tmp_path, "--workers", "2")
        for victim in ("crawl", "worker", "crawl"):
            target = len(web.requests) + chance.randint(100, 250)
            crawler = subprocess.Popen([*GOSSAMER, *command], stderr=subprocess.DEVNULL)
            eventually(lambda: len(web.requests) >= target)  # noqa: B023
            workers = psutil.Process(crawler.pid).children()
            if victim == "worker":
                workers[0].kill()
                eventually(lambda: "died" in (tmp_path / "critical.log").read_text())
                workers += psutil.Process(crawler.pid).children()
            crawler.kill()
            crawler.wait()
            eventually(lambda: not any(map(alive, workers)))  # noqa: B023
            assert gossamer.open(tmp_path).status().stop_reason == "killed"
        run(*command, "--per-host", 8)
        assert_whole(web, tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_gracefully(tmp_path, number):
    with SyntheticWeb(hosts=2, pages=300, latency=0.02, addressing="names") as web:
        command = crawl_of(web, tmp_path, "--workers", "2")
        crawler = subprocess.Popen([*GOSSAMER, *command], stderr=subprocess.PIPE, text=True)
        eventually(lambda: len(web.requests) > 10)
        crawler.send_signal(number)
        said = crawler.communicate()[1]
        assert crawler.returncode == 130
        assert f"gossamer resume {tmp_path}" in said
        run("resume", tmp_path, "--per-host", 16)
        assert len(web.requests) == 2 * 301
