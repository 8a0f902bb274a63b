import csv
import io
import json
import shutil
import socket
import subprocess
from hashlib import sha1

import pytest
from core_sites import page
from support import GOSSAMER, rows, run

from gossamer.store.folder import STATUS_FILE
from gossamer.testing import Response, Server, SyntheticWeb

HOME = "<title>=cmd()\x1b[31m</title>" + page("/copy", "/gone", "/private", "http://[bad")


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crawled")
    robots = Response(200, {"Content-Type": "text/plain"}, "User-agent: *\nDisallow: /private")
    with Server({"/": HOME, "/copy": HOME, "/robots.txt": robots}) as site:
        return site, folder, run("crawl", site.url(), "-o", folder, "--delay", "0.05")


def test_the_summary_is_on_stderr(crawled):
    site, _, done = crawled
    assert done.stdout == ""
    for said in ("Politeness allows 20 pages/s", "2 fetched", "1 blocked", "pages/s", "MB/s", "DNS", "Bottleneck"):
        assert said in done.stderr
    assert site.requests[0].headers["user-agent"].startswith("gossamer/")


def test_listings(crawled):
    site, folder, _ = crawled
    home, copy = rows("pages", folder)
    assert (home["sha1"], home["alias_of"]) == (sha1(HOME.encode()).hexdigest(), None)
    assert copy["alias_of"] == site.url()
    assert len(rows("pages", folder, "--all")) == 5
    assert rows("hosts", folder)[0].items() >= {"pages": 2, "queued": 0, "robots": "allows"}.items()
    assert json.loads(run("status", folder, "--json").stdout)["outcomes"]["invalid"] == 1
    assert "Disallow: /private" in run("why", folder, site.url("/private")).stdout
    assert run("show", folder, site.url("/copy")).stdout == HOME


def test_crawled_text_stays_text(crawled):
    folder = crawled[1]
    assert not next(csv.DictReader(io.StringIO(run("pages", folder, "--format", "csv").stdout)))["title"].startswith(
        "="
    )
    assert "\x1b" not in run("pages", folder, "--format", "table").stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["ftp://site.test/"], "ftp://site.test/"),
        (["http://127.0.0.1:1/", "--max-pages", "many"], "--max-pages"),
        (["http://127.0.0.1:1/", "--exclude", "re:("], "--exclude"),
        (["http://127.0.0.1:1/", "--workers", "0"], "--workers"),
        (["http://127.0.0.1:1/", "--ca-file", "absent.pem"], "absent.pem"),
        (["http://127.0.0.1:1/", "--dlay", "1"], "--delay"),
        (["-i", "absent.txt"], "absent.txt"),
        ([], "URL"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, arguments, named):
    said = run("crawl", *arguments, "-o", tmp_path / "out", code=2).stderr
    assert named in said
    assert len(said.splitlines()) <= 2
    assert not (tmp_path / "out").exists()


def test_a_folder_that_is_not_a_crawl_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for command in (["crawl", "http://127.0.0.1:1/", "-o"], ["resume"], ["pages"]):
        assert str(tmp_path) in run(*command, tmp_path, code=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_failed_seeds_are_reported_and_fail_the_crawl_only_if_all_do(tmp_path):
    with socket.socket() as closed, Server({"/robots.txt": "User-agent: *\nDisallow: /no", "/": page()}) as site:
        closed.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        said = run("crawl", dead, site.url("/no"), "-o", tmp_path, "--delay", 0, "--retries", 0, code=1).stderr
        assert "refused" in said
        assert "Disallow: /no" in said
        assert f"Seed {dead} failed" in run("crawl", site.url(), "-o", tmp_path).stderr
        quietly = run("resume", tmp_path, "--quiet").stderr.splitlines()
        assert [line.partition(" failed: ")[0] for line in quietly] == [f"Seed {dead}", f"Seed {site.url('/no')}"]


def test_a_closed_pipe_is_no_error(tmp_path):
    with SyntheticWeb(pages=500) as web:
        run("crawl", "-i", "-", "-o", tmp_path, "--delay", 0, input=f"# seeds\n{web.seeds[0]}\n")
    lister = subprocess.Popen([*GOSSAMER, "pages", tmp_path], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    lister.stdout.readline()
    lister.stdout.close()
    assert (lister.stderr.read(), lister.wait()) == (b"", 0)


def test_the_demo_runs(tmp_path):
    done = run("demo", cwd=tmp_path)
    assert "broken_link" in done.stdout
    assert "gossamer serve" in done.stdout + done.stderr


def test_status_shows_an_error_without_its_control_characters(crawled, tmp_path):
    saved = shutil.copytree(crawled[1], tmp_path / "copy") / STATUS_FILE
    failed = {"state": "failed", "stop_reason": "error", "error": "bad \x1b]0;title\x07 page"}
    saved.write_text(json.dumps(json.loads(saved.read_text()) | failed))
    headline = run("status", saved.parent).stdout.splitlines()[0]
    assert headline.startswith("Failed: bad") and headline.isprintable()
