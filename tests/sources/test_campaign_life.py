"""Dates, versions of a spec, and the results that belong to each."""

import json
import time
from datetime import UTC, datetime, timedelta

import pyoxigraph
import pytest
from service_mocks import Mastodon
from support import rows, run

import gossamer
from gossamer.spec import CrawlSpec, parse_spec
from gossamer.testing import Server

MIDNIGHT = datetime(2090, 3, 15, tzinfo=UTC)


@pytest.fixture
def site():
    with Server({"/": '<a href="/a|[1]%">a</a><a href="/b">b</a>'}, fallback='<title>"Tea"\\</title>tea') as server:
        yield server


def set_clock(monkeypatch, moment):
    """The wall clock jumps to `moment`, and runs on from there."""
    start = time.monotonic()
    monkeypatch.setattr(time, "time", lambda: moment.timestamp() + time.monotonic() - start)


def test_a_crawl_and_its_searches_wait_for_the_start_date(site, tmp_path, monkeypatch):
    def watch(status):
        waited.append(status.state == "waiting")
        if waited.count(True) == 5 and waited[-1]:
            assert not site.requests
            assert not social.requests
            set_clock(monkeypatch, MIDNIGHT)

    waited = []
    set_clock(monkeypatch, MIDNIGHT - timedelta(hours=1))
    with Mastodon() as social:
        options = {"keyword": "tea", "source": f"mastodon={social.origin}", "delay": 0, "on_progress": watch}
        crawl = gossamer.crawl(site.url(), tmp_path, start_date="2090-03-15", workers=1, **options)
    assert waited.count(True) >= 5
    assert (crawl.status().pages, len(social.requests)) == (3, 1)


def test_a_crawl_runs_through_its_last_day_and_then_stops(site, tmp_path, monkeypatch):
    def watch(status):
        if status.pages:
            set_clock(monkeypatch, MIDNIGHT)

    set_clock(monkeypatch, MIDNIGHT - timedelta(minutes=5))
    options = {"delay": 30, "ignore_robots": True, "workers": 1, "on_progress": watch}
    status = gossamer.crawl(site.url(), tmp_path, end_date="2090-03-14", **options).status()
    assert (status.stop_reason, status.pages, status.queued) == ("end_date", 1, 2)


def test_a_campaign_ends_when_its_next_round_would_be_too_late(tmp_path, monkeypatch):
    set_clock(monkeypatch, MIDNIGHT - timedelta(hours=5))
    with Mastodon() as social:
        options = {"keyword": "tea", "source": f"mastodon={social.origin}", "period": 6, "workers": 1}
        assert gossamer.crawl([], tmp_path, end_date="2090-03-14", **options).status().stop_reason == "complete"
    assert len(social.requests) == 1


def test_a_page_limit_ends_a_periodic_campaign(site, tmp_path):
    with Mastodon() as social:
        options = {"keyword": "tea", "source": f"mastodon={social.origin}", "period": 6, "workers": 1, "delay": 0}
        status = gossamer.crawl(site.url(), tmp_path, max_pages=2, max_time=30, **options).status()
    assert (status.stop_reason, status.pages) == ("max_pages", 2)


def test_a_campaign_that_is_over_is_refused(site, tmp_path):
    command = ["crawl", site.url(), "-o", tmp_path / "out", "--end-date", "2012-12-31", "--delay", 0]
    message = run(*command, code=2).stderr
    assert "2012-12-31" in message
    assert "--ignore-dates" in message
    assert not site.requests
    assert not (tmp_path / "out").exists()
    run(*command, "--ignore-dates")
    assert len(rows("pages", tmp_path / "out")) == 3


def named(site, version, **settings):
    ids = {"campaignIdentifier": "urn:test:tea", "crawlSpecificationIdentifier": f"urn:test:tea:{version}"}
    return CrawlSpec.from_dict(
        ids | {"htmlCrawlSpec": {"seedURLs": site.url()}, "crawlSettings": {"delay": 0} | settings}
    )


def test_a_campaign_groups_its_specs_and_their_results(site, tmp_path):
    gossamer.crawl([], tmp_path / "one", spec=named(site, 1, maxPages=1))
    gossamer.crawl([], tmp_path / "one", spec=named(site, 2))
    gossamer.crawl([], tmp_path / "two", spec=named(site, 2))
    gossamer.crawl(site.url(), tmp_path / "other", max_pages=1, delay=0)
    found = rows("campaigns", tmp_path, "--campaign", "urn:test:tea")
    assert [(row["spec"], row["crawl"], row["pages"]) for row in found] == [
        ("urn:test:tea:1", str(tmp_path / "one"), 1),
        ("urn:test:tea:2", str(tmp_path / "one"), 2),
        ("urn:test:tea:2", str(tmp_path / "two"), 3),
    ]
    assert len({row["campaign"] for row in rows("campaigns", tmp_path)}) == 2


def test_one_identifier_never_names_two_contents(site, tmp_path):
    gossamer.crawl([], tmp_path / "a", spec=named(site, 1, maxPages=1))
    for _ in range(2):
        first, second = gossamer.crawl([], tmp_path / "a", spec=named(site, 1, maxPages=2)).specs
        assert second.previous_specification_identifier == first.id != second.id
    edited = second.to_dict() | {"crawlEndDate": "2999-01-01"}
    (tmp_path / "edited.json").write_text(json.dumps(edited))
    for _ in range(2):
        (third,) = gossamer.crawl([], tmp_path / "b", spec=tmp_path / "edited.json").specs
        assert third.previous_specification_identifier == second.id != third.id


def test_the_rdf_export_loads_in_a_strict_store_and_holds_the_spec(site, tmp_path):
    crawl = gossamer.crawl(site.url(), tmp_path / "out", topic="http://dbpedia.org/resource/Tea", delay=0)
    crawl.export(tmp_path / "x.ttl")
    store = pyoxigraph.Store()
    store.load(path=tmp_path / "x.ttl")
    query = """PREFIX gs: <urn:gossamer:terms#> SELECT ?url ?title WHERE {
        ?page gs:topic <http://dbpedia.org/resource/Tea> ; gs:url ?url ; gs:title ?title ; gs:score ?score ;
              gs:spec/gs:campaignIdentifier [ a gs:Campaign ] FILTER (?score > 0) }"""
    found = {row["url"].value: row["title"].value for row in store.query(query)}
    assert found == {page["url"]: '"Tea"\\' for page in crawl.pages() if page["depth"]}
    assert len(found) == 2
    assert parse_spec((tmp_path / "x.ttl").read_bytes()) == crawl.spec
