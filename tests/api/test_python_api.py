import asyncio
import subprocess
import sys
import threading

import pytest
from core_sites import archived_pages, outcomes, page, paths, redirect
from support import eventually

import gossamer
from gossamer.testing import Server, SyntheticWeb

SITE = {"/": page("/old", "/b"), "/old": redirect("/a"), "/a": page(text="café"), "/b": page(text="b")}


def test_on_page_chooses_the_links_and_is_needed_to_resume(tmp_path):
    seen = []

    def choose(found):
        seen.append(found)
        return ["/old"] if found.depth == 0 else None

    with Server(SITE) as site:
        crawl = gossamer.crawl([site.url()], tmp_path, delay=0, on_page=choose)
        with pytest.raises(gossamer.UsageError, match="callback"):
            gossamer.crawl([site.url()], tmp_path)
    assert outcomes(crawl, site) == {"/": "fetched", "/a": "fetched", "/old": "redirect", "/b": "skipped"}
    assert (seen[1].requested_url, seen[1].url) == (site.url("/old"), site.url("/a"))
    assert "café" in seen[1].html


def test_a_callbacks_exception_comes_out_and_its_page_is_offered_again(tmp_path):
    with Server(SITE) as site:
        for _ in range(3):
            with pytest.raises(ZeroDivisionError):
                gossamer.crawl(site.url(), tmp_path, delay=0, on_page=lambda found: 1 / 0)
        crawl = gossamer.crawl(site.url(), tmp_path, on_page=lambda found: None)
    assert set(paths(crawl, site)) == {"/", "/a", "/b"}


def test_both_forms_work_inside_a_running_loop(tmp_path):
    async def notebook(url):
        return gossamer.crawl(url, tmp_path / "a", delay=0), await gossamer.acrawl(url, tmp_path / "b", delay=0)

    with Server(SITE) as site:
        assert [crawl.status().pages for crawl in asyncio.run(notebook(site.url()))] == [3, 3]


def test_cancelling_acrawl_commits_and_unlocks(tmp_path):
    async def cancel_soon(web):
        task = asyncio.create_task(gossamer.acrawl(web.seeds, tmp_path, delay=0.02))
        while len(web.requests) < 5:
            await asyncio.sleep(0.01)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    with SyntheticWeb(pages=200) as web:
        asyncio.run(cancel_soon(web))
        assert gossamer.open(tmp_path).status().state == "interrupted"
        assert gossamer.crawl((), tmp_path, delay=0).status().pages == 200
        assert len(web.requests) == 201


def test_pause_steer_and_stop_reach_a_running_crawl(tmp_path):
    with SyntheticWeb(pages=5000) as web:
        crawler = threading.Thread(target=gossamer.crawl, args=(web.seeds, tmp_path), kwargs={"delay": 0.02})
        crawler.start()
        eventually(lambda: web.requests)
        crawl = gossamer.open(tmp_path)
        try:
            with pytest.raises(gossamer.GossamerError, match="in use"):
                gossamer.crawl(web.seeds, tmp_path)
            assert crawl.pause()
            eventually(lambda: crawl.status().state == "paused")
            assert crawl.steer(delay=0.01).crawl_settings.delay == 0.01
            assert crawl.unpause()
            eventually(lambda: crawl.spec.id in {row["spec"] for row in crawl.pages()})
        finally:
            crawl.stop()
            crawler.join()
    assert (crawl.status().state, crawl.status().stop_reason) == ("interrupted", "stopped")
    assert not crawl.pause()


def test_workers_do_not_run_an_unguarded_script_again(tmp_path):
    with SyntheticWeb(hosts=2, pages=5, addressing="names") as web:
        options = "delay=0, workers=2, resolve='*.test:127.0.0.1', allow_private=True"
        script = tmp_path / "script.py"
        script.write_text(f"import gossamer\nprint(gossamer.crawl({web.seeds}, 'out', {options}).status().workers)")
        assert subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True) == "2\n"


def test_a_folder_can_be_moved_and_its_warcs_rotate(tmp_path):
    with SyntheticWeb(pages=30) as web:
        gossamer.crawl(web.seeds, tmp_path / "here", delay=0, max_pages=10, warc_size=5000)
        moved = (tmp_path / "here").rename(tmp_path / "there")
        crawl = gossamer.crawl((), moved, max_pages=None)
        assert sorted(archived_pages(moved)) == sorted(web.page_urls())
    assert len(list(moved.glob("shards/000/*.warc.gz"))) > 3
    assert all(b"<title>" in crawl.body(row["url"]) for row in crawl.pages())
