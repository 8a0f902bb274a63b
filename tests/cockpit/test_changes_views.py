"""Refreshing a campaign, and reading what changed."""

import re
from urllib.parse import quote

import psutil
import pytest
from cockpit_browser import assert_accessible, forgive_refusals, go, press, shown_rows
from cockpit_sites import MARKUP, page
from serving import serving
from support import eventually

import gossamer
from gossamer.testing import Server

expect = pytest.importorskip("playwright.sync_api").expect


def priced(price):
    return page("Oolong", text=f"A tin of our oolong costs {price} in the shop.")


@pytest.fixture
def shop():
    with Server({"/": page("Shop", ("/oolong", "Oolong")), "/oolong": priced("nine pounds")}) as site:
        yield site


def test_a_refresh_shows_its_edits_side_by_side_and_a_pages_history(tab, service, shop):
    gossamer.crawl(shop.url(), service.root / "shop", delay=0)
    shop.routes["/oolong"] = priced(f"twelve pounds {MARKUP}")
    tab.goto("/crawls/shop/changes")
    press(tab, "Refresh now")
    expect(tab.locator("#results del")).to_contain_text("nine")
    expect(tab.locator("#results ins")).to_contain_text(MARKUP)
    expect(tab.locator("#heading .state")).to_have_text("Finished")
    assert tab.locator("del").bounding_box()["x"] < tab.locator("ins").bounding_box()["x"]
    assert_accessible(tab)
    (row,) = shown_rows(tab, "#results")
    assert "costs nine" in row["before"] and "costs twelve" in row["after"]

    tab.get_by_label("Refresh every").fill("often")
    press(tab, "Save the schedule")
    expect(tab.get_by_label("Refresh every")).to_have_accessible_description(re.compile("often"))
    tab.get_by_label("Refresh every").fill("2 h")
    press(tab, "Save the schedule")
    expect(tab.locator("#heading .state")).to_have_text("Watching")
    expect(tab.get_by_label("Refresh every")).to_have_value("2 h")
    shop.routes["/oolong"] = priced("three pounds")
    press(tab, "Refresh now")
    expect(tab.locator("#results ins")).to_contain_text("three")
    expect(tab.locator("#next-round")).to_contain_text("The next round begins")
    press(tab, "End the schedule")
    expect(tab.locator("#heading .state")).to_have_text("Finished")

    tab.get_by_label("From round").fill("3")
    tab.get_by_label("to round").fill("1")
    press(tab, "Compare rounds")
    expect(tab.locator("#results")).to_contain_text(re.compile("From round 1 to round 3.*the later one", re.S))
    expect(tab.locator("#results del")).to_have_text("nine")
    tab.get_by_role("link", name="All 3").click()
    assert [row["round"] for row in shown_rows(tab)] == [3, 2, 1]
    assert_accessible(tab)

    tab.goto(f"/crawls/shop/page?url={quote(shop.url('/oolong'))}")
    tab.get_by_role("link", name="History").click()
    expect(tab.locator("del")).to_have_text([re.compile("nine"), re.compile("twelve")])
    assert_accessible(tab)
    tab.get_by_role("link", name="Its source then").first.click()
    expect(tab.locator("body")).to_contain_text("nine pounds")
    forgive_refusals(tab)


def test_crawling_again_lands_on_the_changes_and_either_crawl_shows_them_forwards(tab, service, shop):
    gossamer.crawl(shop.url(), service.root / "earlier", delay=0)
    shop.routes["/oolong"] = priced("twelve pounds")
    tab.goto("/crawls/earlier/changes")
    press(tab, "Crawl again")
    expect(tab.locator("#results ins")).to_have_text("twelve")
    later = tab.locator("h1").inner_text()
    go(tab, "Overview")
    tab.get_by_role("link", name="see what changed").click()
    expect(tab.locator("#results h2")).to_have_text(f"From earlier to {later}")
    for query in ("", f"?since={later}"):
        tab.goto(f"/crawls/earlier/changes{query}")
        expect(tab.locator("#results")).to_contain_text(f"{later} is the later one")
        expect(tab.locator("#results ins")).to_have_text("twelve")


def test_the_service_reads_any_round(service, shop):
    gossamer.crawl(shop.url(), service.root / "rounds", delay=0)
    api = "/api/crawls/rounds"
    assert service.ask("GET", f"{api}/diff").status == 422
    shop.routes["/oolong"] = priced("twelve pounds")
    service.post(f"{api}/refresh")
    assert service.ended("rounds")["round"] == 2
    assert [row["revisited"] for row in service.get(f"{api}/rounds")["items"]] == [2, 0]
    assert [row["edits"][0]["new"] for row in service.get(f"{api}/diff?wait=120")["items"]] == ["twelve"]
    for query, hits in (("&round=1", 1), ("", 0)):
        assert len(service.get(f"{api}/search?q=nine&wait=120{query}")["items"]) == hits
    assert b"nine pounds" in service.ask("GET", f"{api}/downloads/corpus.jsonl?round=1").body
    for route in ("pages", "diff"):
        assert [service.ask("GET", f"{api}/{route}?round={number}").status for number in (3, 0)] == [404, 422]


def test_a_schedule_outlives_the_machine(tmp_path, shop):
    with serving(tmp_path, stop_crawls=False) as service:
        service.post("/api/crawls", {"name": "kept", "seeds": [shop.url()], "delay": 0, "refresh_every": "1h"}, 201)
        crawl = gossamer.open(tmp_path / "kept")
        due = eventually(lambda: crawl.status().next_round_at)
        for crawler in psutil.Process(service.process.pid).children():
            crawler.kill()
        eventually(lambda: not crawl.status().next_round_at)
    with serving(tmp_path) as service:
        assert eventually(lambda: crawl.status().next_round_at) == due
        service.post("/api/crawls/kept/steer", {"refresh_every": "1s"})
        eventually(lambda: crawl.status().round > 2)
