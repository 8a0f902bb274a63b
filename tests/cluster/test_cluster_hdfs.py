"""On a real HDFS. `python benchmarks cluster/hdfs` makes many more of these reads and attempts."""

import shlex

import pytest
from cluster_checks import NAMES, assert_whole, crawling, finish, linked_web, wait_for_pages
from support import run

import gossamer
from gossamer.cluster.storage.files import SharedStorage, StorageError
from gossamer.cluster.storage.folder import SharedFolder
from gossamer.testing import Server


@pytest.fixture
def place(hdfs):
    with hdfs.place() as url:
        yield url


def test_a_crawl_is_watched_stopped_continued_and_reduced(cluster, place):
    with linked_web(hosts=2, pages=25) as web:
        # Slow enough to outlast these checks. The next run waits out one such delay.
        with crawling(web, place, cluster, "--delay", 4) as process:
            wait_for_pages(place, process, 0)
            crawl = gossamer.open(place)
            assert {crawl.status().state for _ in range(15)} == {"running"}
            for _ in range(2):
                with pytest.raises(gossamer.GossamerError, match="in use by another crawler"):
                    gossamer.crawl(web.seeds, place, cluster=cluster.address, **NAMES)
            assert crawl.pause() and crawl.status().state == "paused"
            assert crawl.stop()
            said = finish(process)
        crawl.steer(delay=0)
        run(*shlex.split(said.partition("To continue: gossamer")[2].splitlines()[0]))
        assert_whole(place, web)
    sizes = crawl.map_reduce(
        lambda page, context: [("bytes", len(page.body))],
        lambda key, found, context: sum(found),
        cluster=cluster.address,
    )
    assert dict(sizes) == {"bytes": sum(len(crawl.body(url)) for url in web.page_urls())}


def test_files_are_created_once_replaced_and_read_in_part(place):
    storage = SharedStorage(place)
    assert [storage.create("a/b", content) for content in (b"first", b"second", b"first")] == [True, False, True]
    storage.write("a/b", b"replaced")
    storage.write("a/empty", b"")
    assert (storage.read("a/b", 2, 7), storage.read("a/empty"), storage.read("a/c")) == (b"place", b"", None)
    assert storage.names("a", drafts=True) == ["b", "empty"]


def test_a_run_that_has_not_yet_reported_keeps_out_a_second(tmp_path, monkeypatch):
    runs = SharedFolder(tmp_path).runs
    runs.post(runs.start(1), 1, {"state": "finished"}, running=False)
    second = runs.start(1)
    monkeypatch.setattr("time.sleep", lambda _: runs.post(second, 1, {"state": "running"}, running=True))
    with pytest.raises(gossamer.GossamerError, match="in use by another crawler"):
        SharedFolder(tmp_path).runs.start(1)
    runs.post(second - 1, 2, {"state": "failed"}, running=False)
    assert runs.status()["state"] == "running"


def test_a_silent_name_node_is_given_up_on(monkeypatch):
    from fsspec.config import conf

    monkeypatch.setitem(conf, "webhdfs", {"timeout": "0.2"})  # as from FSSPEC_WEBHDFS_TIMEOUT
    with Server(fallback=lambda request: request.stall()) as server, pytest.raises(StorageError, match="timed out"):
        gossamer.open(f"webhdfs://{server.host}/crawl")
