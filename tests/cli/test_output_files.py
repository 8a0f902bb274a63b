"""A file holds what its name promises, and a command says when its answer is partial."""

import csv
import gzip
import json

import pytest
from support import rows, run

import gossamer
from gossamer.testing import Server

PAGES = {f"/{n or ''}": f'<title>Tea\t{n}</title><p>Green tea, part {n}.</p><a href="/{n + 1}"></a>' for n in range(3)}


@pytest.fixture(scope="module")
def site():
    with Server(PAGES) as server:
        yield server


@pytest.fixture(scope="module")
def folder(site, tmp_path_factory):
    """Two pages, with a third queued."""
    return gossamer.crawl(site.url("/"), tmp_path_factory.mktemp("partial") / "crawl", delay=0, max_pages=2).path


def test_the_suffix_chooses_the_format(folder, tmp_path):
    for name in ("pages.json", "pages.tsv", "new/pages.jsonl.gz"):
        run("pages", folder, "-o", tmp_path / name)
    pages = rows("pages", folder)
    assert json.loads((tmp_path / "pages.json").read_text("utf-8")) == pages
    assert list(map(json.loads, gzip.decompress((tmp_path / "new/pages.jsonl.gz").read_bytes()).splitlines())) == pages
    table = csv.DictReader((tmp_path / "pages.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    assert [row["url"] for row in table] == [row["url"] for row in pages]


def test_an_empty_json_listing_is_an_array(folder):
    assert json.loads(run("posts", folder, "--format", "json").stdout) == []


def test_a_graph_can_be_compressed(site, folder, tmp_path):
    run("graph", folder, "-o", tmp_path / "edges.tsv.gz")
    assert gzip.decompress((tmp_path / "edges.tsv.gz").read_bytes()).decode() == f"{site.url('/')}\t{site.url('/1')}\n"


def test_discover_goes_by_the_suffix_too(site, tmp_path):
    run("discover", "--crawl", site.url("/"), "--delay", 0, "-o", tmp_path / "urls.csv")
    assert (tmp_path / "urls.csv").read_text("utf-8").split()[:2] == ["url", site.url("/")]


@pytest.mark.parametrize(("command", "name"), [("pages", "x.parquet"), ("audit", "x.ods"), ("report", "x.pdf")])
def test_a_name_that_promises_another_format_is_refused(folder, tmp_path, command, name):
    assert "End the name in" in run(command, folder, "-o", tmp_path / name, code=2).stderr
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("command", ["corpus", "words", "search tea", "extract --css p"])
def test_text_from_an_unfinished_crawl_is_called_partial(folder, command):
    name, *more = command.split()
    assert "is partial, with 1 URL still queued" in run(name, folder, *more).stderr


def test_an_archive_says_if_it_lacks_assets(site, folder, tmp_path):
    assert "--preset archive" in run("export", folder, tmp_path / "bare.wacz").stderr
    whole = gossamer.crawl(site.url("/"), tmp_path / "whole", delay=0, preset="archive")
    assert whole.export(tmp_path / "whole.wacz").notes == []


def test_a_run_that_fetched_nothing_blames_nothing(site, tmp_path):
    first = run("crawl", site.url("/"), "-o", tmp_path / "crawl", "--delay", 0).stderr
    assert "Bottleneck" in first
    assert "--kind broken" in first
    assert "Bottleneck" not in run("resume", tmp_path / "crawl").stderr


def test_changes_and_settings_are_spelled_out(site, tmp_path):
    crawl = gossamer.crawl(site.url("/"), tmp_path / "crawl", delay=0, max_pages=1)
    assert "maxPages: changed from 1 to 5" in run("steer", crawl.path, "--max-pages", 5).stderr
    assert "maxPages: 5" in run("spec", "check", crawl.path).stdout
