"""What a crawl comes to does not depend on the order of events, or on what an earlier spec decided."""

import itertools
import subprocess

import pytest
from core_sites import outcomes, page, paths, redirect
from support import GOSSAMER, eventually

import gossamer
from gossamer.frontier.url_table import UrlTable
from gossamer.testing import Response, Server


def test_links_of_a_nofollow_page_are_checked_unless_it_is_obeyed(tmp_path):
    with Server({}) as outside, Server({}) as site:
        site.routes["/"] = Response(200, {"X-Robots-Tag": "noindex, nofollow"}, page(outside.url("/gone")))
        gossamer.crawl(site.url(), tmp_path, delay=0, check_external=True, allow_private=True, obey_meta_robots=True)
        assert not outside.targets
        crawl = gossamer.crawl((), tmp_path, obey_meta_robots=False)
    assert outcomes(crawl, outside)["/gone"] == "http_error"


@pytest.mark.parametrize("shards", [1, 3])
def test_a_seeds_target_is_adopted_even_if_a_link_named_it_first(tmp_path, shards):
    def answer(request):
        name = request.headers["host"].partition(".")[0]
        if name == "old":
            request.stall(0.6)
            return redirect(new)
        return page(new if name == "blog" else "/inside")

    with Server({"/": answer, "/inside": page()}) as site:
        blog, old, new = (f"http://{name}.test:{site.port}/" for name in ("blog", "old", "new"))
        run = {"delay": 0, "resolve": "*.test:127.0.0.1", "allow_private": True, "shards": shards, "workers": 1}
        crawl = gossamer.crawl([blog, old], tmp_path, **run)
    assert {row["url"] for row in crawl.pages()} == {blog, new, f"{new}inside"}


def test_a_url_skipped_while_it_awaited_a_retry_is_judged_again(tmp_path):
    with Server({"/": page("/flaky", "/b"), "/flaky": Response(500), "/b": page()}) as site:
        crawl = gossamer.crawl(site.url(), tmp_path, delay=0, max_pages_per_host=2)
        assert outcomes(crawl, site)["/flaky"] == "skipped"
        site.routes["/flaky"] = page(text="well again")
        assert "/flaky" in paths(gossamer.crawl((), tmp_path, max_pages_per_host=None), site)


def test_strip_param_applies_to_whatever_is_queued_again_and_can_be_taken_back(tmp_path):
    with Server({"/": page("/a?v=1", "/b?v=1")}, fallback=lambda request: page(text=request.target)) as site:
        gossamer.crawl(site.url(), tmp_path, delay=0, max_pages=1, exclude="/b")
        gossamer.crawl((), tmp_path, max_pages=None, exclude=None, strip_param="v")
        crawl = gossamer.crawl((), tmp_path, retry_failed=True)
        assert sorted(paths(crawl, site)) == ["/", "/a", "/b"]
        crawl = gossamer.crawl((), tmp_path, strip_param=None)
        assert sorted(paths(crawl, site)) == ["/", "/a", "/a?v=1", "/b", "/b?v=1"]


def test_a_failed_seed_is_reported_though_a_parameter_was_stripped_from_it(tmp_path):
    with Server({}) as site:
        crawl = gossamer.crawl(site.url("/gone?utm_source=mail"), tmp_path, delay=0, strip_param="utm_source")
    assert crawl.status().stop_reason == "seeds_failed"


@pytest.mark.parametrize("ignore_robots", [False, True])
def test_a_link_by_a_scheme_that_the_host_lacks_does_not_block_its_queue(tmp_path, ignore_robots):
    with Server({"/a": page()}) as site:
        secure = f"https://{site.host}/"
        site.routes["/"] = page(secure, "/a")
        crawl = gossamer.crawl(site.url(), tmp_path, delay=0, timeout=0.5, retries=0, ignore_robots=ignore_robots)
    assert outcomes(crawl, site) == {"/": "fetched", secure: "network_error", "/a": "fetched"}


def gaps(site):
    return [later.time - earlier.time for earlier, later in itertools.pairwise(site.requests)]


def test_requests_that_were_held_up_do_not_leave_together(tmp_path):
    routes = {"/": page("/slow", "/a", "/b", "/c"), "/slow": lambda request: request.stall(1) or page()}
    with Server(routes, fallback=page()) as site:
        gossamer.crawl(site.url(), tmp_path, delay=0.2, per_host=4, per_address=1)
    assert min(gaps(site)) > 0.1


def test_crawl_delay_holds_across_a_kill(tmp_path):
    routes = {"/robots.txt": "User-agent: *\nCrawl-delay: 3", "/": lambda request: request.stall()}
    with Server(routes) as site:
        crawler = subprocess.Popen([*GOSSAMER, "crawl", site.url(), "-o", tmp_path, "--delay", "0", "-q"])
        eventually(lambda: "/" in site.targets)
        crawler.kill()
        crawler.wait()
        site.routes["/"] = page()
        gossamer.crawl((), tmp_path)
    assert min(gaps(site)) > 2.7


def test_a_proxy_that_fails_burns_no_url(tmp_path):
    with Server({}, fallback=Response(407)) as proxy, Server({"/": page()}) as site:
        crawl = gossamer.crawl(site.url(), tmp_path, delay=0, proxy=proxy.origin, retries=0, max_time=1)
    assert outcomes(crawl, site) == {"/": "queued"}


def test_an_image_that_is_also_linked_is_stored_when_the_page_budget_is_spent(tmp_path):
    image = Response(200, {"Content-Type": "image/png"}, b"png")
    with Server({"/": page("/next", "/i.png") + "<img src=/i.png>", "/i.png": image}) as site:
        crawl = gossamer.crawl(site.url(), tmp_path, delay=0, assets=True, max_pages=1)
    assert outcomes(crawl, site) == {"/": "fetched", "/next": "queued", "/i.png": "fetched"}


def test_server_errors_do_not_count_towards_setting_a_host_aside(tmp_path):
    routes = {"/": page("/1", "/2", "/later", "/fine"), "/1": Response(500), "/2": Response(500), "/fine": page()}
    with Server(routes | {"/later": Response(429, {"Retry-After": "3600"})}) as site:
        assert paths(gossamer.crawl(site.url(), tmp_path, delay=0, retries=0), site) == ["/", "/fine"]


def test_a_small_budget_does_not_read_the_robots_txt_of_every_seed(tmp_path):
    with Server({"/": page()}) as site:
        seeds = [f"http://h{number}.test:{site.port}/" for number in range(40)]
        gossamer.crawl(seeds, tmp_path, delay=0, resolve="*.test:127.0.0.1", workers=1, concurrency=2, max_pages=3)
    assert site.targets.count("/") == 3
    assert site.targets.count("/robots.txt") < 10


def test_a_login_in_a_seed_is_not_dropped_silently(tmp_path):
    with Server({"/": page()}) as site:
        command = [*GOSSAMER, "crawl", f"http://ann:secret@{site.host}/", "-o", tmp_path, "--delay", "0"]
        said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "--auth" in said
    assert "secret" not in said


def test_resuming_after_a_seed_redirected_judges_nothing_again(tmp_path, monkeypatch):
    with Server({"/": page("/a"), "/a": page()}) as site, Server({"/": redirect(site.url())}) as old:
        gossamer.crawl(old.url(), tmp_path, delay=0, allow_private=True)
        passes = []
        monkeypatch.setattr(UrlTable, "rejudge", lambda self, which: passes.append(which) or ())
        gossamer.crawl((), tmp_path)
    assert not passes
