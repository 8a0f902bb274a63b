"""A crawl folder and a spec that version 1.0.0 wrote must work in every later release. Never remake them to pass."""

import gzip
import hashlib
import shutil
from collections import Counter

import pytest
from fixtures.make_version_1 import HERE, NORTH, SOUTH, SPEC, page, through, web

import gossamer
from gossamer.spec import CrawlSpec, parse_spec

PAGES = {f"{NORTH}{path}" for path in ("/", "/green", "/green?print")}
PAGES |= {f"{SOUTH}{path}" for path in ("/", "/oolong", "/black")}


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(HERE / "crawl-v1.zip", tmp_path / "old")
    return gossamer.open(tmp_path / "old")


@pytest.mark.parametrize("name", ["spec-v1.json", "spec-v1.ttl"])
def test_the_spec_reads_as_it_did(name):
    spec = parse_spec((HERE / name).read_bytes())
    assert spec == CrawlSpec.from_dict(SPEC)
    assert (spec.id, spec.crawl_settings.max_pages) == ("https://archive.example/campaigns/tea/1", 500)


def test_the_state_opens_whole(old):
    urls = {row["url"]: row for row in old.pages(all=True)}
    others = {
        f"{NORTH}/a.css": "fetched",
        f"{NORTH}/leaf.svg": "fetched",
        f"{NORTH}/old": "redirect",
        f"{NORTH}/gone": "http_error",
        f"{NORTH}/private": "queued",
        f"{SOUTH}/smoked": "queued",
    }
    assert {url: row["outcome"] for url, row in urls.items()} == dict.fromkeys(PAGES, "fetched") | others
    assert urls[f"{NORTH}/old"]["redirect_to"] == urls[f"{NORTH}/green?print"]["alias_of"] == f"{NORTH}/green"
    first, second = old.specs
    assert second.previous_specification_identifier == first.id
    assert Counter(row["spec"] for row in old.pages()) == {first.id: 5, second.id: 1}
    assert urls[f"{SOUTH}/black"]["score"] > 0
    assert (old.status().pages, old.status().queued, old.status().stop_reason) == (6, 2, "max_pages")
    assert {row["host"]: row["pages"] for row in old.hosts()} == {"north.test": 3, "south.test": 3}


def test_the_archive_opens_whole(old):
    files = list(old.path.glob("shards/*/*.warc.gz"))
    assert len({file.parent for file in files}) == 2
    assert b"WARC-Type: revisit" in b"".join(gzip.decompress(file.read_bytes()) for file in files)
    assert old.verify().ok
    for row in old.pages():
        assert hashlib.sha1(old.body(row["url"])).hexdigest() == row["sha1"]
    assert old.body(f"{NORTH}/leaf.svg") == b"<svg/>"


def test_the_reports_read_it(old):
    edges = set(old.graph())
    assert len(edges) == 9 and {(f"{NORTH}/", f"{NORTH}/green"), (f"{SOUTH}/black", f"{NORTH}/")} < edges
    assert [(row["url"], row["page"]) for row in old.audit("broken_link")] == [(f"{NORTH}/gone", f"{NORTH}/")]
    assert [row["url"] for row in old.search("bruised")] == [f"{SOUTH}/oolong"]


def test_it_resumes_where_it_stopped(old):
    with web() as proxy:
        done = gossamer.crawl((), old.path, max_pages=100, **through(proxy))
    assert [target for target in proxy.targets if not target.endswith("/robots.txt")] == [f"{SOUTH}/smoked"]
    assert {row["url"] for row in done.pages()} == PAGES | {f"{SOUTH}/smoked"}
    assert done.status().stop_reason == "complete" and done.verify().ok


def test_it_can_be_refreshed_and_its_first_round_reads_as_it_did(old):
    def answers(crawl):
        status = crawl.status()
        rows = (crawl.pages(all=True), crawl.graph(), crawl.corpus(), crawl.audit(), crawl.hosts(), crawl.specs)
        return *map(list, rows), status.to_dict(), [crawl.body(url) for url in sorted(PAGES)]

    before = answers(old)
    assert [row["change"] for row in old.history(f"{SOUTH}/oolong")] == ["added"]
    with web() as proxy:
        proxy.routes[f"{SOUTH}/oolong"] = page("Oolong", "Rolled into balls.", "/black")
        old.refresh(max_pages=100, **through(proxy))
    assert [(row["url"], row["change"]) for row in old.diff()] == [(f"{SOUTH}/oolong", "changed")]
    assert answers(gossamer.open(old.path, round=1)) == before
    assert old.verify().ok


def test_it_goes_on_following_actions_and_copies(old):
    further = [f"{SOUTH}/logout", f"{SOUTH}/oolong?utm_source=smoke"]
    with web() as proxy:
        proxy.routes[f"{SOUTH}/smoked"] = page("Smoked tea", "Dried over pine.", *further)
        gossamer.crawl((), old.path, max_pages=100, exclude=[], **through(proxy))
    assert set(proxy.targets) >= set(further)


def test_it_has_an_account_of_its_gaps(old):
    status = old.status()
    assert not status.complete
    assert {gap.kind: gap.count for gap in status.gaps} == {"queued": 2, "error": 1}
