import shutil

import pytest
from cluster_checks import NAMES, assert_whole, linked_web
from support import run

import gossamer

WHITELIST = [f"site{host}.test" for host in range(9)]


def crawl(web, folder, seeds=None, **options):
    return gossamer.crawl(seeds or web.seeds, folder, **{"whitelist": WHITELIST, "delay": 0, **NAMES, **options})


def outline(crawl):
    return sorted((row["url"], row["outcome"], row["depth"]) for row in crawl.pages(all=True))


@pytest.fixture(scope="module")
def web():
    with linked_web(hosts=9) as web:
        yield web


@pytest.fixture(scope="module")
def parts(web, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    return [crawl(web, folder / str(k), part=f"{k}/3", shards=k, workers=1).path for k in (1, 2, 3)]


def test_merged_parts_are_the_whole_crawl(web, parts, tmp_path):
    assert all(0 < gossamer.open(part).status().pages < 180 for part in parts)
    run("merge", *reversed(parts), "-o", tmp_path / "merged")
    assert_whole(str(tmp_path / "merged"), web)
    merged, whole = gossamer.open(tmp_path / "merged"), crawl(web, tmp_path / "whole", workers=1)
    assert outline(merged) == outline(whole)
    assert all(merged.body(url) == whole.body(url) for url in web.seeds)
    assert sorted(map(str, merged.audit())) == sorted(map(str, whole.audit()))
    asked = len(web.requests)
    gossamer.crawl((), tmp_path / "merged", workers=1)
    assert len(web.requests) == asked


def test_a_missing_part_is_named_and_can_be_crawled_later(web, parts, tmp_path):
    assert "Part 2/3 is missing" in run("merge", parts[0], parts[2], "-o", tmp_path / "merged").stderr
    assert gossamer.open(tmp_path / "merged").status().queued
    gossamer.crawl((), tmp_path / "merged", workers=1)
    assert_whole(str(tmp_path / "merged"), web)


def test_unfinished_parts_with_later_specs_continue_as_one(web, tmp_path):
    for k in (1, 2):
        crawl(web, tmp_path / str(k), part=f"{k}/2", shards=2, workers=1, max_pages=10)
    last = crawl(web, tmp_path / "1", part="1/2", workers=1, max_pages=15).spec
    run("merge", tmp_path / "1", tmp_path / "2", "-o", tmp_path / "merged")
    merged = gossamer.open(tmp_path / "merged")
    assert (merged.spec, merged.status().pages) == (last, 25)
    assert sum(page["spec"] == last.id for page in merged.pages()) == 5
    gossamer.crawl((), tmp_path / "merged", max_pages=1000, workers=1)
    assert_whole(str(tmp_path / "merged"), web)


def test_what_does_not_belong_together_is_refused(web, parts, tmp_path):
    whole = crawl(web, tmp_path / "whole", max_pages=1, workers=1).path
    other = crawl(web, tmp_path / "other", part="2/3", max_pages=1, workers=1).path
    cut = shutil.copytree(parts[0], tmp_path / "cut")
    next(cut.rglob("*.warc.gz")).write_bytes(b"")
    for sources, problem, code in [
        ((parts[0], parts[0]), "once", 2),
        ((parts[0], whole), "not crawled with --part", 2),
        ((parts[0], other), "shares no spec", 2),
        ((parts[0], tmp_path / "absent"), "does not exist", 2),
        ((cut, *parts[1:]), "has lost its end", 1),
    ]:
        assert problem in run("merge", *sources, "-o", tmp_path / "merged", code=code).stderr
    assert "new or empty" in run("merge", *parts, "-o", whole, code=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut", "other", "whole"]
