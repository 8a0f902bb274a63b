"""ARCOMEM's example spec runs, and each of its fields has an effect."""

import json
import time

import pytest
from service_mocks import HackerNews, query_of
from support import rows, run, shared

import gossamer
from gossamer.spec import CrawlSpec
from gossamer.testing import Server, SyntheticWeb

ENGLISH = "<p>This is a page about the things that we have seen, and what the people there were saying about them."
FRENCH = "<p>Voici une page sur les choses que nous avons vues, et sur ce que les gens en disaient dans le village."
NEWS = '<script type="application/ld+json">{"@type": "NewsArticle"}</script>'
BLOG = '<script type="application/ld+json">{"@type": "BlogPosting"}</script>'


def page(language="en", kind=NEWS, subjects="Ada Lovelace and healthcare"):
    return f"<html lang={language}><title>{subjects}</title>{kind}{ENGLISH if language == 'en' else FRENCH} {subjects}"


# Each of the others differs from the first in what one preference looks at.
PAGES = {
    "/news/ideal": page(subjects="Ada Lovelace"),
    "/news/french": page(language="fr", subjects="Ada Lovelace"),
    "/other/path": page(subjects="Ada Lovelace") + " ",
    "/news/diary": page(kind=BLOG, subjects="Ada Lovelace"),
    "/news/topic": page(subjects="healthcare"),
    "/news/neither": page(subjects="weather"),
}


def example(seeds):
    document = json.loads(shared("example-spec.json").read_bytes())
    document["htmlCrawlSpec"]["seedURLs"] = seeds
    return document


def test_it_runs_on_the_synthetic_web(tmp_path):
    with SyntheticWeb(hosts=2, pages=8) as web:
        document = example(list(web.seeds))
        (tmp_path / "spec.json").write_text(json.dumps(document))
        command = ["crawl", "--spec", tmp_path / "spec.json", "-o", tmp_path / "out"]
        assert "2012-12-31" in run(*command, code=2).stderr
        assert "names no source" in run(*command, "--ignore-dates", "--delay", 0).stderr
        pages = rows("pages", tmp_path / "out")
        assert {page["url"] for page in pages} == set(web.page_urls())
    (row,) = rows("campaigns", tmp_path / "out")
    assert (row["campaign"], row["previous"]) == (
        document["campaignIdentifier"],
        document["crawlSpecificationIdentifier"],
    )
    assert (row["start_date"], row["pages"], {page["spec"] for page in pages}) == ("2012-12-01", 16, {row["spec"]})


def scores(document, folder):
    spec = CrawlSpec.from_dict(document | {"crawlSettings": {"delay": 0}})
    pages = list(gossamer.crawl([], folder, spec=spec, ignore_dates=True).pages())
    assert {page["spec"] for page in pages} == {document["crawlSpecificationIdentifier"]}
    return {page["url"].rpartition("/")[2]: page["score"] for page in pages}


@pytest.mark.parametrize(
    ("part", "field", "preferred", "other"),
    [
        ("htmlCrawlSpec", "languagePreferences", "ideal", "french"),
        ("onlineAnalysisConfig", "urlPatterns", "ideal", "path"),
        ("onlineAnalysisConfig", "applicationScopes", "ideal", "diary"),
        ("onlineAnalysisConfig", "entityPreferences", "ideal", "neither"),
        ("onlineAnalysisConfig", "topicPreferences", "topic", "neither"),
    ],
)
def test_each_preference_tells_two_pages_apart(tmp_path, part, field, preferred, other):
    with Server(PAGES) as site:
        document = example([site.url(path) for path in PAGES])
        with_it = scores(document, tmp_path / "with")
        del document[part][field]
        without = scores(document, tmp_path / "without")
    assert with_it[preferred] > with_it[other]
    assert without[preferred] == pytest.approx(without[other], abs=0.02)


def test_source_scopes_weigh_as_application_scopes_do(tmp_path):
    with Server(PAGES) as site:
        document = example([site.url(path) for path in PAGES])
        usual, config = scores(document, tmp_path / "usual"), document["onlineAnalysisConfig"]
        scopes = config.pop("applicationScopes")
        config["sourceScopes"] = [{"sourceTag": {"media": s["applicationTag"]}, "weight": s["weight"]} for s in scopes]
        assert scores(document, tmp_path / "dialect") == usual


def test_its_keywords_are_searched_every_six_hours_between_its_dates(tmp_path, monkeypatch):
    def skip_ahead(text):
        if "the next round is at" in text:
            announced.append(text.rpartition(" at ")[2][:16])
            clock[0] += 6 * 3600

    def start(status):
        if status.state == "waiting":
            assert not (site.requests or news.requests)
            clock[0] = spec.ends_at - 17 * 3600 - time.monotonic()

    with Server(PAGES) as site, HackerNews() as news:
        settings = {"delay": 0, "apiSources": [{"type": "hackernews", "url": news.origin}]}
        spec = CrawlSpec.from_dict(example([site.url("/news/ideal")]) | {"crawlSettings": settings})
        announced, clock = [], [spec.starts_at - 3600 - time.monotonic()]
        monkeypatch.setattr(time, "time", lambda: clock[0] + time.monotonic())
        gossamer.crawl([], tmp_path, spec=spec, workers=1, on_notice=skip_ahead, on_progress=start)
    assert announced == ["2012-12-31 13:00", "2012-12-31 19:00"]
    assert [query_of(request)["query"] for request in news.requests] == ["analytical", "engine", "computing"] * 3


def test_its_offline_config_names_what_runs_at_the_end(tmp_path):
    with Server(PAGES) as site:
        document = example([site.url("/news/ideal")])
        scores(document, tmp_path / "none")
        scores(document | {"offlineAnalysiConfig": {"analyses": ["language"]}}, tmp_path / "some")
    assert [gossamer.open(tmp_path / name).analyse("language").pages_read for name in ("none", "some")] == [1, 0]
