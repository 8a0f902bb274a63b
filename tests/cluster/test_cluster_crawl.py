import gzip
import hashlib
import json
import shutil
import signal
from collections import Counter
from pathlib import Path

import dask.config
import fsspec
import pytest
from cluster_checks import (
    NAMES,
    archived,
    assert_whole,
    crawling,
    finish,
    linked_web,
    placements,
    shortest_gap,
    wait_for_pages,
)
from document_files import line, pdf, served
from faults import WALLS, FaultySite, tree
from members import Members
from support import ROOT, eventually, rows, run
from visiting import everything_in

import gossamer
from gossamer.testing import Response, Server


def outline(crawl):
    return sorted((row["url"], row["outcome"], row["depth"]) for row in crawl.pages(all=True))


def test_a_cluster_finds_what_one_process_finds(cluster, place, tmp_path):
    """From one seed, so that the other shards get all their work by mail."""
    with linked_web(pages=10, tls=True, gzip=True) as web:
        options = {"delay": 0, "scope": "web", "ca_file": web.ca_file, **NAMES}
        alone = gossamer.crawl(web.seeds[0], tmp_path / "alone", workers=1, **options)
        shared = gossamer.crawl(web.seeds[0], place, cluster=cluster.address, shards=3, **options)
        assert alone.status().pages > 50
        assert outline(shared) == outline(alone)
        assert sorted(shared.graph()) == sorted(alone.graph())
        assert shared.body(web.url(3, 7)) == alone.body(web.url(3, 7))
    assert set(archived(place).values()) == {1}
    assert {worker for _, worker in placements(place)} == set(cluster.workers)
    assert not [path for scratch in cluster.scratch.values() for path in scratch.rglob("state.sqlite")]


def test_a_cluster_reads_documents(cluster, tmp_path):
    report = served(pdf(line("Kumquats ripen in winter.", 70), links=["/next"]))
    with Server({"/a.pdf": report, "/next": "<p>Quinces"}) as site:
        crawl = gossamer.crawl(site.url("/a.pdf"), str(tmp_path), cluster=cluster.address, documents=True, delay=0)
    assert (crawl.status().pages, crawl.status().documents) == (1, 1)
    crawl.analyse("text", cluster=cluster.address)
    assert {row["text"] for row in crawl.corpus()} == {"Kumquats ripen in winter.", "Quinces"}


def test_cookies_outlive_a_slice_and_a_logins_never_reach_the_storage(cluster, tmp_path):
    home = Response(200, {"Set-Cookie": "basket=tea"}, "".join(f'<a href="/{n}">{n}</a>' for n in range(9)))
    with (
        Members(pages=3) as site,
        Server({"/": home}, fallback=lambda request: request.target, address="127.0.0.2") as shop,
        dask.config.set({"gossamer.slice": "1s"}),
    ):
        options = {"cluster": cluster.address, "shards": 2, "delay": 0.25, "login": site.login}
        crawl = gossamer.crawl([site.url(), shop.url()], str(tmp_path), **options)
    assert (crawl.status().pages, len(placements(str(tmp_path))) > 2) == (14, True)
    assert {request.headers.get("cookie") for request in shop.requests[2:]} == {"basket=tea"}
    stored = everything_in(tmp_path) + b"".join(map(everything_in, [crawl.path, *cluster.scratch.values()]))
    assert b"For members" in stored
    assert not [secret for secret in (*site.cookies, "pa55") if secret.encode() in stored]


def test_shards_take_turns_politely_and_none_starves(cluster, tmp_path):
    place = str(tmp_path / "shared")
    with linked_web(pages=12) as web, dask.config.set({"gossamer.slice": "1s"}):
        gossamer.crawl(web.seeds, place, cluster=cluster.address, shards=4, delay=0.25, **NAMES)
        assert_whole(place, web)
    assert shortest_gap(web) > 0.125
    hosts = [request.headers["host"] for request in web.requests]
    assert len(set(hosts[: len(hosts) * 3 // 4])) == 6
    assert min(Counter(shard for shard, _ in placements(place)).values()) > 1


def test_a_shard_stays_where_its_state_is(cluster, tmp_path):
    place = str(tmp_path / "shared")
    with linked_web(hosts=2) as web, dask.config.set({"gossamer.slice": "1s"}):
        gossamer.crawl(web.seeds, place, cluster=cluster.address, delay=0.15, **NAMES)
    assert len(placements(place)) >= 4
    assert len(set(placements(place))) == 2


def test_the_page_limit_is_exact_and_can_be_raised(cluster, tmp_path):
    place = str(tmp_path / "shared")
    with linked_web() as web:
        for limit in (25, 70):
            crawl = gossamer.crawl(
                web.seeds, place, cluster=cluster.address, shards=3, delay=0, max_pages=limit, **NAMES
            )
            assert (crawl.status().pages, crawl.status().stop_reason) == (limit, "max_pages")
            assert sum(request.target != "/robots.txt" for request in web.requests) == limit
    assert len(crawl.specs) == 2


def test_a_running_crawl_is_watched_and_steered_by_its_url(cluster, tmp_path):
    place = (tmp_path / "shared").as_uri()
    with linked_web(hosts=2, pages=30) as web, crawling(web, place, cluster, "--delay", 2) as process:
        wait_for_pages(place, process, 1)
        assert json.loads(run("status", place, "--json").stdout)["state"] == "running"
        with pytest.raises(gossamer.GossamerError, match="in use by another crawler"):
            gossamer.crawl(web.seeds, place, cluster=cluster.address)
        crawl = gossamer.open(place)
        assert list(crawl.pages())
        assert crawl.pause()
        eventually(lambda: crawl.status().state == "paused")
        assert crawl.unpause()
        run("steer", place, "--delay", 0)
        finish(process)
        assert_whole(place, web)
    assert [spec.crawl_settings.delay for spec in crawl.specs] == [2, 0]
    assert not crawl.stop()


def test_an_interrupted_crawl_is_steered_and_resumed(cluster, tmp_path):
    place = str(tmp_path / "shared")
    with linked_web(hosts=2) as web:
        with crawling(web, place, cluster, "--delay", 1, "--shards", 3) as process:
            wait_for_pages(place, process, 1)
            process.send_signal(signal.SIGINT)
            assert f"gossamer resume {place} --cluster {cluster.address}\n" in finish(process, code=130)
        assert gossamer.open(place).status().state == "interrupted"
        gossamer.open(place).steer(delay=0)
        run("resume", place, "--cluster", cluster.address)
        assert_whole(place, web)


def test_reports_work_by_url_and_on_a_plain_copy(cluster, s3, tmp_path):
    with linked_web(hosts=3, pages=4) as web:
        alone = gossamer.crawl(web.seeds, tmp_path / "alone", delay=0, **NAMES)
        shared = gossamer.crawl(web.seeds, "s3://crawls/reports", cluster=cluster.address, delay=0, **NAMES)
    fsspec.filesystem("s3", use_listings_cache=False).get("crawls/reports", str(tmp_path / "copy"), recursive=True)
    for crawl in (shared, gossamer.open(tmp_path / "copy")):
        assert crawl.status().pages == 12
        assert sorted(map(str, crawl.audit())) == sorted(map(str, alone.audit()))
        assert {row["url"]: row["text"] for row in crawl.corpus()} == {r["url"]: r["text"] for r in alone.corpus()}
        assert crawl.why(web.url(1, 3))["outcome"] == "fetched"
        assert "site1.test" in crawl.report()
    assert len(rows("hosts", "s3://crawls/reports")) == 3
    (tmp_path / "exported").mkdir()
    run("export", "s3://crawls/reports", tmp_path / "exported/all.warc.gz")
    assert archived(str(tmp_path / "exported")) == archived(str(tmp_path / "alone"))


def test_an_unfinished_cluster_crawl_continues_as_an_ordinary_folder(cluster, tmp_path):
    with linked_web(pages=10) as web:
        gossamer.crawl(web.seeds, tmp_path / "shared", cluster=cluster.address, delay=0, max_pages=30, **NAMES)
        with pytest.raises(gossamer.UsageError, match="--cluster"):
            gossamer.crawl((), tmp_path / "shared")
        run("merge", tmp_path / "shared", "-o", tmp_path / "local")
        shutil.rmtree(tmp_path / "shared")
        gossamer.crawl((), tmp_path / "local", max_pages=1000)
        assert_whole(str(tmp_path / "local"), web)


def test_a_crawl_of_version_1_is_read_as_it_is_and_then_resumed(cluster, tmp_path, monkeypatch):
    """Never remake the fixture to pass."""
    monkeypatch.syspath_prepend(ROOT / "tests/release/fixtures")
    from make_version_1 import HERE, SOUTH, through, web

    shutil.unpack_archive(HERE / "cluster-v1.zip", place := tmp_path / "shared")
    files, old = set(place.rglob("*")), gossamer.open(place)
    assert (old.status().pages, old.status().stop_reason) == (5, "max_pages")
    before = {row["url"]: row["sha1"] for row in old.pages()}
    assert before == {url: hashlib.sha1(old.body(url)).hexdigest() for url in before}
    assert old.verify().ok and set(place.rglob("*")) == files
    with web() as proxy:
        done = gossamer.crawl((), place, cluster=cluster.address, max_pages=100, **through(proxy))
    assert not set(proxy.targets) & set(before)
    assert {row["url"] for row in done.pages()} >= {*before, f"{SOUTH}/smoked"}
    assert (done.status().pages, done.status().stop_reason, done.verify().ok) == (7, "complete", True)
    assert {archived(str(place))[row["url"]] for row in done.pages()} == {1}
    assert len(list(place.glob("shards/*/manifests/*"))) == 3


def test_a_seeds_redirect_widens_the_scope_of_every_shard(cluster, tmp_path):
    def answer(request):
        if request.headers["host"].startswith("old") and request.target == "/":
            return Response(301, {"Location": f"http://new.test:{site.port}/"})
        return "<a href=/more>more</a>" if request.target != "/robots.txt" else Response(404)

    with Server({}, fallback=answer) as site:
        seed = f"http://old.test:{site.port}/"
        crawl = gossamer.crawl(seed, tmp_path / "shared", cluster=cluster.address, shards=4, delay=0, **NAMES)
    assert sorted(row["url"] for row in crawl.pages()) == [f"http://new.test:{site.port}/{p}" for p in ("", "more")]


def test_secrets_reach_the_workers_and_not_the_storage(cluster, tmp_path):
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tcookie-secret\n")
    with Server({"/": "<p>inside</p>"}) as site:
        secrets = {"header": "X-Key: header-secret", "cookies": tmp_path / "cookies.txt"}
        gossamer.crawl(site.url(), tmp_path / "shared", cluster=cluster.address, delay=0, **secrets)
    assert site.requests[-1].headers["x-key"] == "header-secret"
    assert site.requests[-1].headers["cookie"] == "session=cookie-secret"
    for path in filter(Path.is_file, (tmp_path / "shared").rglob("*")):
        assert b"-secret" not in (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def test_failed_seeds_are_explained(cluster, tmp_path):
    with Server({}) as site:
        said = run("crawl", site.url(), "-o", tmp_path / "shared", "--cluster", cluster.address, code=1).stderr
    assert f"Seed {site.url()} failed" in said


def test_a_cluster_accounts_for_a_wall_and_remembers_views(cluster, tmp_path):
    pages, place = tree(40), tmp_path / "shared"
    for name, page in list(pages.items()):
        pages[name] = page + f'<a href="{name}?print=1">Print</a>'
    with FaultySite(pages, WALLS["bot check"], start=20) as site:
        between = gossamer.crawl(site.url(), place, cluster=cluster.address, delay=0).status()
        assert (between.complete, between.gaps[0].kind) == (False, "wall")
        site.lift()
        done = gossamer.crawl((), place, cluster=cluster.address)
    assert (done.status().complete, [gap.kind for gap in done.status().gaps]) == (True, ["view"])
    assert {row["url"] for row in done.pages()} >= set(map(site.url, pages))
