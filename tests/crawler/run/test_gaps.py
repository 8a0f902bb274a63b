"""One account of what a crawl lacks, at every door."""

import json

import pytest
from faults import OUTAGES, WALLS, FaultySite, article, prose, tree
from support import run
from visiting import moved, paths, robots

import gossamer
from gossamer.testing import Response, Server


def missing(folder):
    status = gossamer.open(folder).status()
    kinds = {gap.kind: gap.count for gap in status.gaps if gap.missing}
    assert status.complete == (not kinds)
    return kinds


@pytest.mark.parametrize(
    ("option", "low", "kind"),
    [("--max-depth", 1, "max_depth"), ("--max-pages-per-host", 5, "max_pages_per_host"), ("--max-pages", 5, "queued")],
)
def test_a_limit_leaves_a_gap_that_a_higher_one_closes(tmp_path, option, low, kind):
    with Server(tree(30)) as site:
        said = run("crawl", site.url(), "-o", tmp_path, "--delay", 0, option, low, "--require-complete", code=3).stderr
        assert option in said
        status = json.loads(run("status", tmp_path, "--json").stdout)
        assert (status["state"], status["complete"]) == ("finished", False)
        (gap,) = status["gaps"]
        assert (gap["kind"], option in gap["remedy"]) == (kind, True)
        assert gap["example"].removeprefix(site.origin) in set(site.routes) - set(site.targets)
        run("resume", tmp_path, option, 100, "--require-complete")
    assert not gossamer.open(tmp_path).status().gaps


def test_all_that_is_left_out_is_in_a_gap_though_the_crawl_is_complete(visit):
    hrefs = ["/private", "/draft", "/gone", "/logout", "/?utm_source=x", "https://elsewhere.invalid/", "/file.zip"]
    routes = {"/": article("home", *hrefs), "/file.zip": Response(200, {"Content-Type": "application/zip"}, b"PK")}
    with Server({"/robots.txt": robots("Disallow: /private"), **routes}) as site:
        status = visit(site.url(), exclude=["/draft"]).crawl.status()
    assert status.complete
    assert {gap.kind: (gap.count, gap.example.removeprefix(site.origin)) for gap in status.gaps} == {
        kind: (1, href)
        for kind, href in zip(
            ("robots", "filtered", "error", "action", "copy", "out_of_scope", "file"), hrefs, strict=True
        )
    }


@pytest.fixture(scope="module")
def partial(tmp_path_factory):
    with Server(tree(30)) as site:
        return gossamer.crawl(site.url(), tmp_path_factory.mktemp("partial"), delay=0, max_depth=1)


@pytest.mark.parametrize("command", ["pages", "graph", "rank", "audit", "corpus", "words", "shapes", "hosts"])
def test_every_report_says_what_it_lacks(partial, command):
    (gap,) = partial.status().gaps
    assert gap.description in run(command, partial.path, "--require-complete", code=3).stderr


def test_so_do_an_analysis_and_the_html_report(partial):
    (gap,) = partial.status().gaps
    assert gap.description in run("analyse", partial.path, "audit", "--workers", 1).stderr
    assert f"not complete</b>: {gap.description}" in partial.report()


def test_discovery_lists_what_a_wall_hides_and_says_so():
    with FaultySite(tree(5), WALLS["vendor's header"], start=2) as site:
        done = run("discover", site.url(), "--crawl", "--delay", 0)
    assert set(done.stdout.split()) == set(map(site.url, site.pages))
    assert "4 URLs behind a wall" in done.stderr


def test_python_can_require_a_complete_crawl(partial):
    with pytest.raises(gossamer.IncompleteCrawl, match="deeper than the limit"):
        partial.status().require_complete()


def test_a_higher_max_bytes_fetches_cut_pages_again(tmp_path):
    with Server({"/": f"<title>Long</title><p>{prose(1, 1000)}<a href=/last>last</a>", "/last": article(1)}) as site:
        gossamer.crawl(site.url(), tmp_path, delay=0, max_bytes=2000)
        assert missing(tmp_path) == {"max_bytes": 1}
        run("resume", tmp_path)
        assert paths(site) == ["/"]
        run("resume", tmp_path, "--max-bytes", 100_000, "--require-complete")
    assert [(row["url"], row["truncated"]) for row in gossamer.open(tmp_path).pages()] == [
        (site.url(), False),
        (site.url("/last"), False),
    ]


@pytest.mark.parametrize("fault", ["stall", "disconnect"])
def test_a_cut_body_is_retried_then_flagged_then_fetched_by_a_plain_resume(tmp_path, fault):
    with Server({"/": article("home", "/cut"), "/cut": OUTAGES[fault], "/last": article(2)}) as site:
        done = gossamer.crawl(site.url(), tmp_path, delay=0, timeout=1, retries=1)
        assert paths(site).count("/cut") == 2
        assert [row["truncated"] for row in done.pages()] == [False, True]
        assert missing(tmp_path) == {"cut": 1}
        site.routes["/cut"] = article(1, "/last")
        run("resume", tmp_path, "--require-complete")
    assert done.status().pages == 3


@pytest.mark.parametrize("status", [520, 521, 522, 523, 524])
def test_a_cdns_errors_are_retried_when_it_says(visit, status):
    answers = [article("home"), Response(status, {"Retry-After": "1"})]
    with Server({"/": lambda _: answers.pop()}) as site:
        assert visit(site.url()).pages == [site.url()]
    assert site.requests[-1].time - site.requests[-2].time >= 0.95


def test_one_page_that_always_fails_is_a_broken_link(visit):
    with Server(tree(10) | {"/": article("home", "/bad", *tree(10)), "/bad": Response(500)}) as site:
        done = visit(site.url())
    assert done.findings("broken") == {(site.url("/bad"), site.url())}
    assert len(done.pages) == 10


def test_an_outage_from_the_start_blames_nothing_and_passes_no_gate(visit):
    with Server({"/": Response(500)}) as site:
        done = visit(site.url(), retries=0)
    assert not done.findings("broken")
    run("audit", done.crawl.path, "--fail-on", "broken", code=1)


def test_retry_failed_reads_robots_txt_afresh(tmp_path):
    with Server({"/robots.txt": robots("Disallow: /a"), "/": article("home", "/a"), "/a": moved("/")}) as site:
        gossamer.crawl(site.url(), tmp_path, delay=0)
        site.routes["/robots.txt"] = robots()
        run("resume", tmp_path)
        assert "/a" not in site.targets
        run("resume", tmp_path, "--retry-failed")
    assert "/a" in site.targets


def test_gaps_are_summed_over_workers(tmp_path):
    sites = [FaultySite(tree(10)) for _ in range(4)]
    with sites[0], sites[1], sites[2], sites[3]:
        done = gossamer.crawl([site.url() for site in sites], tmp_path, delay=0, workers=2, max_depth=0)
    assert missing(tmp_path) == {"max_depth": sum(row["outcome"] == "skipped" for row in done.pages(all=True))}


@pytest.mark.parametrize("kept", ["", None], ids=["emptied", "deleted"])
def test_a_lost_status_file_does_not_make_a_crawl_new(tmp_path, kept):
    with Server(tree(5)) as site:
        before = gossamer.crawl(site.url(), tmp_path, delay=0).status()
    (tmp_path / "status.json").unlink() if kept is None else (tmp_path / "status.json").write_text(kept)
    after = gossamer.open(tmp_path).status()
    assert (after.state, after.pages, after.complete) == (before.state, 5, True)
