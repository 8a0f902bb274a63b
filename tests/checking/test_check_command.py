"""`gossamer check`, on folders and on sites."""

import json
import os
import signal
import subprocess
import threading
from contextlib import ExitStack

import pytest
from audit_sites import links, page
from folders import build, places
from support import GOSSAMER, eventually, run

import gossamer
from gossamer.testing import Response, Server


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda routes, **options: stack.enter_context(Server(routes, **options))


@pytest.fixture
def clean(tmp_path):
    """How to run a command so that whatever it leaves behind is under one folder, which must stay empty."""
    (place := tmp_path / "clean").mkdir()
    names = ("TMPDIR", "HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
    yield {"cwd": place, "env": os.environ | dict.fromkeys(names, str(place))}
    assert not list(place.iterdir())


def asked(server):
    return {request.target for request in server.requests}


def test_exit_codes_and_nothing_left_behind(tmp_path, clean):
    site = build(tmp_path / "site", {"index.html": page(links("a.html")), "a.html": page(links("/"))})
    assert "No findings in 2 pages." in run("check", site, **clean).stderr
    assert "metadata" in run("check", site, "--kind", "all", **clean).stdout
    assert "Failed: " in run("check", site, "--fail-on", "metadata", code=3, **clean).stderr
    (site / "a.html").unlink()
    table = run("check", site, "--format", "table", code=3, **clean).stdout
    assert 'no such file: /a.html\n          at index.html line 2 "to a.html"' in table
    assert "Cannot write" in run("check", site, "-o", site / "index.html/x.csv", code=2, **clean).stderr
    assert [each.name for each in site.iterdir()] == ["index.html"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_nothing_is_left_after_a_signal(serve, clean, number):
    release = threading.Event()
    site = serve({"/": page(links("/slow")), "/slow": lambda request: release.wait(60) and "late"})
    with subprocess.Popen([*GOSSAMER, "check", site.url("/")], **clean) as process:
        eventually(lambda: "/slow" in asked(site))
        assert list(clean["cwd"].iterdir())
        process.send_signal(number)
        release.set()
    assert process.returncode == 130


def test_a_site_gives_the_rows_of_its_audit(serve, tmp_path, clean):
    site = serve({"/": page(links("/gone", "/#no", "/walled") + '<img src="/none.png">'), "/walled": Response(403)})
    done = run("check", site.url("/"), code=3, **clean)
    crawl = gossamer.crawl(site.url("/"), tmp_path / "crawl", preset="audit", delay=0)
    assert list(map(json.loads, done.stdout.splitlines())) == list(crawl.audit("broken"))
    assert "1 URL that timed out or turned the checker away: add --kind unverified" in done.stderr


def test_a_site_that_is_not_seen_whole_says_so(serve, clean):
    barred = serve({"/robots.txt": "User-agent: *\nDisallow: /", "/": page(links("/a")), "/a": page("a")})
    assert "add --ignore-robots" in run("check", barred.url("/"), code=1, **clean).stderr
    limited = ["check", barred.url("/"), "--ignore-robots", "--max-pages", "1"]
    assert run(*limited, **clean).stderr.count("still queued") == 1
    assert "not complete" in run(*limited, "--require-complete", code=3, **clean).stderr


def test_outside_links_are_asked_for_only_on_request(serve, tmp_path):
    other = serve({"/robots.txt": "User-agent: *\nDisallow: /private", "/ok": page("ok")})
    feed = f'<link rel=alternate type="application/rss+xml" href="{other.url("/ok")}">'
    build(tmp_path, {"index.html": page(links(*map(other.url, ("/ok", "/gone", "/private", "/logout"))), head=feed)})
    for kind in ("broken", "all"):
        assert "4 URLs outside the scope: add --check-external" in gossamer.check(tmp_path, kind=kind).not_checked()
    assert not other.requests
    result = gossamer.check(tmp_path, check_external=True, allow_private=True, delay=0)
    assert places(result) == [("index.html", 3, other.url("/gone"))]
    assert asked(other) == {"/robots.txt", "/ok", "/gone"}
    assert "1 URL blocked by robots.txt" in result.not_checked()


@pytest.mark.parametrize("path", ["/", "/docs/"])
def test_the_base_url_is_looked_up_on_the_staging_site(serve, path):
    production = serve({})
    base = production.url(path)
    staging = serve(
        {"/": page(links(f"{base}new#here", f"{base}gone", base)), "/new": page(f'<p id="here">{links("/x")}')}
    )
    result = gossamer.check(staging.url("/"), base_url=base, kind="broken,redirect_chain,alias")
    assert places(result) == [(staging.url("/"), 3, f"{base}gone"), (staging.url("/new"), 2, staging.url("/x"))]
    assert (result.pages, production.requests, result.not_checked()) == (2, [], [])


def test_a_preview_may_lie_within_the_production_site(serve):
    site = serve({"/preview/": page(links("/new", "/old")), "/preview/new": page("new"), "/old": page("old")})
    assert [row["url"] for row in gossamer.check(site.url("/preview/"), base_url=site.url("/"))] == [site.url("/old")]


def test_no_link_text_becomes_a_command_to_github(tmp_path):
    done = run("check", build(tmp_path, {"a.html": '<a href="gone">##[add-mask]a</a>'}), "--format", "github", code=3)
    assert "add-mask" in done.stderr
    assert "##[" not in done.stderr


def test_the_login_for_staging_is_not_sent_to_production(serve):
    production = serve({"/blog": page("blog")})
    staging = serve({"/": page(links(production.url("/blog")))})
    options = {"auth": "a:b", "header": "X-Key: c", "check_external": True, "delay": 0}
    assert gossamer.check(staging.url("/"), base_url=production.url("/docs/"), **options).passed
    assert "/blog" in asked(production)
    assert not any({"authorization", "x-key"} & set(request.headers) for request in production.requests)


def test_baselines_and_ignore_rules(serve, tmp_path):
    files = {"index.html": page(links("gone", "drafts/a.html")), "drafts/a.html": page(links("lost"))}
    first, second = build(tmp_path / "first", files), build(tmp_path / "second", files | {"new.md": "[a](gone)"})
    gossamer.check(first, output=tmp_path / "known.csv")
    assert places(gossamer.check(second, baseline=tmp_path / "known.csv")) == [("new.md", 1, "/gone")]

    site = serve({"/": files["index.html"], "/drafts/a.html": files["drafts/a.html"]})
    gossamer.crawl(site.url("/"), tmp_path / "crawl", delay=0)
    assert gossamer.check(first, base_url=site.url("/"), baseline=tmp_path / "crawl").passed

    (tmp_path / "gossamer.toml").write_text('[audit]\nignore = [{page = "^drafts/"}, {url = "*/gone"}]')
    assert "Ignore rules hide 3." in run("check", "second", cwd=tmp_path).stderr


def test_annotations_for_github(tmp_path):
    body = page(links("#100%25%0A::error::x", "gone", "gone", "https://other.test/"))
    build(tmp_path, {"web/site/a,b:c%.html": body, "web/site/x\n::warning::y.md": "[a](gone)"})
    environment = os.environ | {"GITHUB_WORKSPACE": str(tmp_path)}
    options = ["--format", "github", "--kind", "broken", "--fail-on", "broken_link"]
    lines = run("check", "site", *options, code=3, cwd=tmp_path / "web", env=environment).stdout.splitlines()
    file, fix = "file=web/site/a%2Cb%3Ac%25.html", "Correct or remove the link, or restore its target."
    assert lines[0] == f"::error {file},line=3,col=1,title=broken_link::/gone: no such file. {fix}"
    assert lines[1].startswith(f"::warning {file},line=2,col=1,title=missing_anchor::/a,b:c%2525.html#100%2525%250A::")
    assert lines[3].startswith("::error file=web/site/x%0A%3A%3Awarning%3A%3Ay.md,line=1,title=broken_link::")
    assert lines[4:] == ["::notice title=Not checked::1 URL outside the scope: add --check-external"]
