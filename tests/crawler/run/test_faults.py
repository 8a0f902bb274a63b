"""Faults of the machine and of the crawler itself."""

import json
import os
import resource
import subprocess
import sys
import threading
import time

import pytest
from core_sites import archived_pages, outcomes, page, paths
from support import eventually, run

import gossamer
from gossamer.crawler.visit import readers
from gossamer.testing import Response, Server, SyntheticWeb

HUB = {"/": page(*(f"/{name}" for name in "abcdefgh"))}


@pytest.mark.parametrize("room", [150_000, 400_000])
def test_a_full_disk_stops_the_crawl_and_loses_nothing(tmp_path, room):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with SyntheticWeb(pages=400, page_size=6000) as web:
        gossamer.crawl(web.seeds, tmp_path, delay=0, max_pages=5)
        for _ in range(2):
            said = run("resume", tmp_path, "--max-pages", "", code=1, preexec_fn=small_disk).stderr
            assert "run the same command again" in said
            assert "Traceback" not in said
        run("resume", tmp_path)
        assert sorted(archived_pages(tmp_path)) == sorted(web.page_urls())


def test_a_read_only_folder_can_be_read_but_not_crawled(tmp_path):
    with SyntheticWeb(pages=3) as web:
        gossamer.crawl(web.seeds, tmp_path, delay=0)
    for path in [tmp_path, *tmp_path.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    # Root ignores permissions unless it gives up the capabilities that let it.
    plain = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []

    def command(name):
        return subprocess.run(
            [*plain, sys.executable, "-m", "gossamer", name, tmp_path], capture_output=True, text=True
        )

    assert len(command("pages").stdout.splitlines()) == 3
    assert "Finished" in command("status").stdout
    assert "read-only" in command("resume").stderr


def test_a_damaged_database_and_a_newer_format_are_named(tmp_path):
    with SyntheticWeb(pages=3) as web:
        gossamer.crawl(web.seeds, tmp_path, delay=0)
    (tmp_path / "shards/000/state.sqlite").write_bytes(b"not a database" * 1000)
    for command in ("resume", "pages"):
        assert "verify --repair" in run(command, tmp_path, code=1).stderr
    manifest = tmp_path / "crawl.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"gossamerFormat": 99}))
    assert "Upgrade gossamer" in run("resume", tmp_path, code=2).stderr


@pytest.mark.parametrize("jump", [-86_400, 86_400])
def test_a_jump_of_the_clock_neither_stalls_nor_hurries_the_crawl(tmp_path, monkeypatch, jump):
    real = time.time

    def jumping(request):
        monkeypatch.setattr(time, "time", lambda: real() + jump)
        return page(text="a")

    with Server({**HUB, "/a": jumping}, fallback=page()) as site:
        assert gossamer.crawl(site.url(), tmp_path, delay=0.1, max_pages=4, max_time=3600).status().pages == 4
        assert gossamer.crawl((), tmp_path, max_pages=None).status().pages == 9
    assert site.requests[-1].time - site.requests[0].time > 0.09 * (len(site.requests) - 1)


def breaks_on(monkeypatch, *names):
    def read_page(body, url, *more, **options):
        if url.endswith(names):
            raise RuntimeError("a bug")
        return real(body, url, *more, **options)

    real = readers.read_page
    monkeypatch.setattr(readers, "read_page", read_page)


def test_unexpected_errors_are_logged_and_the_crawl_goes_on(tmp_path, monkeypatch):
    breaks_on(monkeypatch, "/a", "/b", "/c", "/d", "/f", "/g")
    with Server(HUB, fallback=page()) as site:
        crawl = gossamer.crawl(site.url(), tmp_path, delay=0)
        assert paths(crawl, site) == ["/", "/e", "/h"]
        assert (tmp_path / "critical.log").read_text().count("RuntimeError: a bug") == 6
        monkeypatch.undo()
        assert gossamer.crawl((), tmp_path, retry_failed=True).status().pages == 9


def test_five_unexpected_errors_in_a_row_trip_the_breaker(tmp_path, monkeypatch):
    breaks_on(monkeypatch, *"abcdefgh")
    with Server(HUB, fallback=page()) as site, pytest.raises(gossamer.GossamerError, match="5 unexpected errors"):
        gossamer.crawl(site.url(), tmp_path, delay=0.1)
    assert gossamer.open(tmp_path).status().state == "failed"


def test_a_page_that_kills_the_crawler_twice_is_set_aside(tmp_path):
    script = (
        "import gossamer, os, sys\n"
        "gossamer.crawl(sys.argv[1], sys.argv[2], delay=0, on_page=lambda p: os._exit(9) if p.url[-1] == 'c' else None)"
    )
    with Server(HUB, fallback=page()) as site:
        codes = [subprocess.call([sys.executable, "-c", script, site.url(), tmp_path]) for _ in range(3)]
    crawl = gossamer.open(tmp_path)
    assert codes == [9, 9, 0]
    assert "killed the crawler twice" in crawl.why(site.url("/c"))["rule"]
    assert crawl.status().pages == 8


def test_when_every_host_vanishes_the_crawl_waits_and_burns_nothing(tmp_path):
    notices = []
    first, second = Server(HUB, fallback=page()), Server(HUB, fallback=page())
    with first, second:
        options = {"delay": 0.2, "retries": 0, "on_notice": notices.append}
        crawler = threading.Thread(target=gossamer.crawl, args=([first.url(), second.url()], tmp_path), kwargs=options)
        crawler.start()
        eventually(lambda: len(first.requests) == len(second.requests) == 3)
        time.sleep(0.05)
    eventually(lambda: any("waiting for the network" in text for text in notices))
    with Server(HUB, fallback=page(), port=first.port), Server(HUB, fallback=page(), port=second.port):
        crawler.join()
    assert gossamer.open(tmp_path).status().outcomes == {"fetched": 18}


def test_a_host_that_stops_answering_keeps_its_queue_for_the_next_run(tmp_path):
    with Server(HUB, fallback=page()) as site:
        gossamer.crawl(site.url(), tmp_path, delay=0, max_pages=1)
    crawl = gossamer.crawl((), tmp_path, max_pages=None)
    assert (crawl.status().stop_reason, crawl.status().queued) == ("hosts_unavailable", 8)
    assert next(crawl.hosts())["state"] == "set aside"
    with Server(HUB, fallback=page(), port=site.port):
        assert gossamer.crawl((), tmp_path).status().pages == 9


def test_a_dead_host_costs_a_few_requests_and_can_be_retried(tmp_path):
    with Server({}, fallback=lambda request: None) as dead, Server({}) as site:
        site.routes["/"] = page(*(dead.url(f"/{number}") for number in range(50)), "/flaky")
        site.routes["/flaky"] = Response(500)
        crawl = gossamer.crawl([site.url(), dead.url()], tmp_path, delay=0, retries=1)
        assert dead.targets == ["/robots.txt"] * 2
        assert crawl.status().outcomes == {"fetched": 1, "http_error": 1, "network_error": 51}
        dead.routes.update({"/robots.txt": "", "/": page(), **{f"/{n}": page(text=f"{n}") for n in range(50)}})
        site.routes["/flaky"] = page()
        gossamer.crawl((), tmp_path, retry_failed=True)
    assert set(outcomes(crawl, site).values()) == {"fetched"}
