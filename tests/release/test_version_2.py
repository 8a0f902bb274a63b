"""Folders and a spec that version 1.1.0 wrote must work in every later release. Never remake them to pass."""

import hashlib
import shutil

import pytest
from fixtures.make_version_2 import HERE, NORTH, SOUTH, SPEC, page, shop, through, web

import gossamer
from gossamer.spec import CrawlSpec, parse_spec

PAGES = {f"{NORTH}{path}" for path in ("/", "/green", "/green?print")}
PAGES |= {f"{SOUTH}{path}" for path in ("/", "/oolong", "/black", "/stock")}
ITEMS = [{"name": "Black tea", "query": "dark"}, {"name": "Oolong", "query": "dark"}]


def unpacked(name, tmp_path):
    shutil.unpack_archive(HERE / f"{name}-v2.zip", tmp_path / name)
    return gossamer.open(tmp_path / name)


@pytest.fixture
def old(tmp_path):
    return unpacked("crawl", tmp_path)


@pytest.mark.parametrize("name", ["spec-v2.json", "spec-v2.ttl"])
def test_the_spec_reads_as_it_did(name):
    spec = parse_spec((HERE / name).read_bytes())
    assert spec == CrawlSpec.from_dict(SPEC)
    assert (spec.id, spec.crawl_settings.refresh_budget) == ("https://archive.example/campaigns/tea/2", 40)


def test_the_state_and_the_archive_open_whole(old):
    assert {row["url"] for row in old.pages()} == PAGES
    assert old.verify().ok
    for row in old.pages():
        assert hashlib.sha1(old.body(row["url"])).hexdigest() == row["sha1"]
    assert {gap.kind: gap.count for gap in old.status().gaps} == {"error": 1, "max_depth": 1, "robots": 1}


def test_the_reports_read_it(old):
    found = {(row["check"], row["url"], row["line"]) for row in old.audit("broken")}
    assert found == {("broken_link", f"{NORTH}/gone", 2), ("missing_anchor", f"{SOUTH}/oolong#brewing", 2)}
    assert [row["url"] for row in old.search("sencha")] == [f"{SOUTH}/prices.txt"]
    assert (f"{SOUTH}/", f"{SOUTH}/stock") not in set(old.graph())


def test_both_its_rounds_can_be_read(old):
    assert [(row["url"], row["change"]) for row in old.diff()] == [(f"{SOUTH}/oolong", "changed")]
    assert [row["change"] for row in old.history(f"{SOUTH}/oolong")] == ["added", "changed"]
    assert b"bruised" in gossamer.open(old.path, round=1).body(f"{SOUTH}/oolong")


def test_it_resumes_with_its_cookies(old):
    cookies = []
    with web() as proxy:
        proxy.routes[f"{SOUTH}/smoked"] = lambda request: (
            cookies.append(request.headers["cookie"]) or page("Smoked", "")
        )
        done = gossamer.crawl((), old.path, max_depth=9, **through(proxy))
    assert {row["url"] for row in done.pages()} == PAGES | {f"{SOUTH}/smoked"}
    assert cookies == ["unit=gram"] and done.verify().ok


def test_it_can_be_refreshed_again(old):
    with web() as proxy:
        old.refresh(**through(proxy))
    assert [row["round"] for row in old.history(f"{SOUTH}/oolong")] == [1, 2, 3]


def test_a_scrape_gives_its_items_and_runs_again_from_its_archive(tmp_path):
    old = unpacked("scrape", tmp_path)
    assert sorted(old.items(), key=str) == ITEMS
    assert sorted(gossamer.scrape(f"{SOUTH}/", shop, old.path, offline=True), key=str) == ITEMS


def test_a_cluster_crawl_opens_whole(tmp_path):
    old = unpacked("cluster", tmp_path)
    assert len(list(old.pages())) == old.status().pages == 5 and old.verify().ok
