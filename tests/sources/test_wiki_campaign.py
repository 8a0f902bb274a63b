"""Campaigns of keywords alone, against a real MediaWiki."""

import time

import pytest
import rdflib
from campaign_runs import listed, running
from mediawiki import running_wiki
from support import eventually, run

import gossamer
from gossamer.store.reader import CrawlReader

GS = rdflib.Namespace("urn:gossamer:terms#")
PERIOD = 8


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with running_wiki(tmp_path_factory.mktemp("wiki")) as wiki:
        yield wiki


def searches(folder):
    """When each search that the archive holds was made."""
    with CrawlReader(folder) as reader:
        return [capture.fetched_at for capture in reader.shards[0].captures() if "/api.php" in capture.url]


def test_an_article_added_between_periods_is_found_on_schedule_after_a_kill(wiki, tmp_path):
    wiki.write("Difference engine", "An early analytical machine that tabulates polynomials.")
    wiki.write("Kettle", "It boils water.")
    out, later = tmp_path / "out", wiki.url("Notes (1843)")
    options = ["--keyword=analytical", f"--source=mediawiki={wiki.api}", f"--period={PERIOD}s", "--delay=0"]
    with running("crawl", "-o", out, *options, "--entity=Ada Lovelace", "--topic=computing"):
        eventually(lambda: listed(out, "pages"))
    first_round = searches(out)
    wiki.write("Notes (1843)", "Ada Lovelace wrote on computing with the analytical engine.")
    time.sleep(max(0, first_round[0] + PERIOD / 3 - time.time()))
    resumed = time.time()
    with running("resume", out):
        pages = eventually(lambda: len(found := listed(out, "pages")) == 2 and found)
    # The second round comes a period after the first: not at the resume, nor a period after that.
    second_round = searches(out)[len(first_round)]
    assert second_round > first_round[0] + PERIOD - 1
    assert second_round < max(first_round[0] + PERIOD, resumed + 3) + PERIOD / 4
    crawl = gossamer.open(out)
    assert [post["url"] for post in crawl.posts()] == [page["url"] for page in pages]
    assert [page["url"] for page in pages] == [wiki.url("Difference engine"), later]
    assert pages[1]["score"] > pages[0]["score"]
    assert pages[1]["spec"] == crawl.spec.id
    run("export", out, tmp_path / "crawl.ttl")
    graph = rdflib.Graph().parse(tmp_path / "crawl.ttl")
    page = rdflib.URIRef(later)
    assert graph.value(page, GS.spec) == rdflib.URIRef(crawl.spec.id)
    assert graph.value(page, GS.score).value == pytest.approx(pages[1]["score"], abs=1e-4)
    assert [str(graph.value(graph.value(page, link), GS.name)) for link in (GS.mentions, GS.topic)] == [
        "Ada Lovelace",
        "computing",
    ]
    assert graph.value(graph.value(None, GS.linksTo, page), GS.keyword).value == "analytical"


def test_results_are_paged_and_a_keyword_without_hits_is_no_error(wiki, tmp_path):
    for number in range(4):
        wiki.write(f"Théière {number}", "A porcelain vessel." + " Also earthenware." * (number < 2))
    source = {"type": "mediawiki", "url": wiki.origin, "maxPosts": 3}
    notices = []
    options = {"keyword": ["earthenware", "porcelain", "zyzzyva"], "source": source, "delay": 0}
    crawl = gossamer.crawl([], tmp_path, workers=1, on_notice=notices.append, **options)
    assert sorted(post["url"] for post in crawl.posts()) == [wiki.url(f"Théière {number}") for number in range(4)]
    assert notices == ["mediawiki: 4 new posts in round 1; no more rounds are due."]
