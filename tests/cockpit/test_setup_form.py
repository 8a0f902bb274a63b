"""The campaign form in a browser: nothing that was typed is lost, and every fault is marked at its field."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from cockpit_browser import assert_accessible, download, forgive_refusals, go, press, shown_rows, unfold
from cockpit_sites import page

import gossamer
from gossamer.spec import parse_spec
from gossamer.testing import Server

expect = pytest.importorskip("playwright.sync_api").expect

SEEDS, LIMIT = "Starting addresses", "Stop after this many pages"
FLAG_OR_KEY = re.compile(r"(?<![\w-])--[a-z]|\b(crawlSettings|htmlCrawlSpec|tokenVariable|entityName|apiSources)\b")


def fill(tab, **by_label):
    unfold(tab)
    for label, text in by_label.items():
        tab.get_by_label(label, exact=True).first.fill(text)


def new(tab, name, seeds, **by_label):
    tab.goto("/new")
    fill(tab, **{SEEDS: seeds, "Name of the campaign": name, "Seconds between requests to a site": "0"}, **by_label)


def save(tab, service, name):
    press(tab, "Save for later")
    expect(tab.locator("#heading .state")).to_have_text("Not started")
    return gossamer.open(service.root / name).spec


def upload(tab, document):
    file = {"name": "spec.json", "mimeType": "application/json", "buffer": json.dumps(document).encode()}
    tab.locator("#file").set_input_files(file)
    press(tab, "Import")
    expect(tab.locator("main")).to_contain_text("has filled in the form")


def marked(tab):
    return set(tab.locator("[aria-invalid]").evaluate_all("all => all.map(each => each.name)"))


def test_start_in_the_heading_saves_the_edit_first(tab, service, tea):
    new(tab, "edited", tea.url())
    save(tab, service, "edited")
    go(tab, "Settings")
    fill(tab, **{LIMIT: "some"})
    warnings = []
    tab.once("dialog", lambda dialog: (warnings.append(dialog.type), dialog.dismiss()))
    tab.get_by_role("link", name="Versions").click(no_wait_after=True)
    press(tab, "Start")
    expect(tab.get_by_label(LIMIT)).to_have_attribute("aria-invalid", "true")
    assert (warnings, service.get("/api/crawls/edited")["state"]) == (["beforeunload"], "new")
    fill(tab, **{LIMIT: "2"})
    press(tab, "Start")
    expect(tab.locator("#page-count")).to_have_text("2")
    assert service.ended("edited")["stop_reason"] == "max_pages"
    forgive_refusals(tab)


def test_every_fault_is_marked_at_once_at_its_field(tab, tea):
    new(tab, "a/b", "", **{LIMIT: "many", "First day": "2099-03-02", "Last day": "2099-03-01"})
    press(tab, "Start the campaign")
    expect(tab.get_by_role("alert")).to_be_focused()
    assert marked(tab) == {
        *("htmlCrawlSpec.seedURLs", "crawlSettings.maxPages", "name", "crawlEndDate", "crawlEndDate.time")
    }

    fill(tab, **{SEEDS: tea.url(), "Name of the campaign": "tea", "First day": "", "Last day": "2001-01-01"})
    fill(tab, **{"Analyses to run at the end": "text\naudti", "Keywords": "tea", "Service": "mastodon"})
    services = tab.get_by_role("group", name="Where to search")
    services.get_by_role("button", name="Add another").click()
    services.get_by_label("Service").last.fill("hakernews")
    tab.get_by_role("group", name="People").get_by_label("Weight").fill("1")
    press(tab, "Start the campaign")
    expect(tab.get_by_label("Name of the campaign")).to_have_accessible_description(re.compile("is taken"))
    expect(tab.get_by_label("Last day")).to_have_accessible_description(re.compile("in the past"))
    expect(tab.get_by_label("Analyses")).to_have_accessible_description(re.compile("Line 2: .* Did you mean audit?"))
    expect(services).to_contain_text("Row 2, service: the type 'hakernews' is not known. Did you mean hackernews?")
    assert {"crawlSettings.maxPages", "crawlSettings.apiSources[0].url", "crawlSettings.apiSources[1].type"} < marked(
        tab
    )
    assert not FLAG_OR_KEY.search(tab.locator("main").inner_text())
    unfold(tab)
    assert_accessible(tab)
    forgive_refusals(tab)


def test_a_folded_half_typed_date_is_unfolded(tab, tea):
    new(tab, "half", tea.url())
    tab.get_by_label("First day").press_sequentially("03")
    tab.get_by_role("heading", name="Schedule").click()
    expect(tab.get_by_label("First day")).to_be_hidden()
    press(tab, "Start the campaign")
    expect(tab.get_by_label("First day")).to_be_focused()


def test_values_come_back_as_they_were_written(tab, service):
    typed = {"Total download": "5 GB", "Length of one run": "2 h", "Size of one response": "2 MiB"}
    typed |= {"Refresh every": "3 days", "Seconds for one response": "90 min"}
    seeds = "a.test www.b.test/x, http://c.test/my file.pdf\nd.test,e.test"
    new(tab, "written", seeds, **typed, **{"Further domains": "f.test, g.test"})
    spec = save(tab, service, "written")
    hosts = ("a.test/", "www.b.test/x", "c.test/my%20file.pdf", "d.test/", "e.test/")
    assert spec.get_seed_urls() == [f"http://{each}" for each in hosts]
    assert spec.crawl_settings.allow == ("f.test", "g.test")
    go(tab, "Settings")
    unfold(tab)
    assert {label: tab.get_by_label(label).input_value() for label in typed} == typed
    fill(tab, **{"Total download": "1500mb"})
    press(tab, "Save as a new version")
    expect(tab.locator("main tr")).to_have_text(re.compile(r"Total download\s+5 GB\s+→\s+1.5 GB"))
    assert [(row["version"], row["new"]) for row in shown_rows(tab)] == [(2, "1.5 GB"), (1, None)]
    assert_accessible(tab)


def test_what_may_not_be_meant_is_asked_about_once(tab, service):
    new(tab, "doubtful", "a.test", Keywords="tea", Kind="blgo")
    press(tab, "Save for later")
    expect(tab.get_by_role("group", name="Where to search")).to_contain_text("keywords will not be searched")
    expect(tab.get_by_label("Kind", exact=True).first).to_have_accessible_description(re.compile("Did you mean blog?"))
    assert not (service.root / "doubtful").exists() and not FLAG_OR_KEY.search(tab.locator("main").inner_text())
    assert_accessible(tab)
    press(tab, "Go on anyway")
    expect(tab.locator("#heading .state")).to_have_text("Not started")
    expect(tab.locator("#doubts")).to_contain_text("keywords will not be searched")
    go(tab, "Settings")
    fill(tab, **{LIMIT: "3"})
    press(tab, "Save as a new version")
    expect(tab.locator("ins")).to_have_text("3")


def test_addresses_to_avoid_are_plain_text_and_chips_remove_them(tab, service):
    paths = ("/?page=2", "/C%2B%2B", "/ccc", "/subpage=1")
    with Server({"/": page("Home", *((path, path) for path in paths))}, fallback=lambda _: page("Other")) as site:
        new(tab, "avoiding", site.url(), **{"Never addresses that match": "?page=\nccc\nc++"})
        press(tab, "Remove ccc")
        expect(tab.get_by_role("button", name="Remove c++")).to_be_focused()
        press(tab, "Start the campaign")
        expect(tab.locator("#heading .state")).to_have_text("Finished")
    assert {request.target for request in site.requests} & set(paths) == {"/ccc", "/subpage=1"}
    go(tab, "Settings")
    expect(tab.get_by_label("Never addresses that match")).to_have_value("?page=\nc++")

    go(tab, "Overview")
    tab.get_by_label("What to add").select_option("Avoid addresses with")
    tab.get_by_label("Topic, name or address").fill("(draft")
    press(tab, "Steer")
    press(tab, "Remove ?page=")
    expect(tab.locator("#wishes > span")).to_have_text(["not c++×", "not (draft×"])
    assert gossamer.open(service.root / "avoiding").spec.crawl_settings.exclude == ("contains:c++", "contains:(draft")


def test_an_unchanged_spec_is_exported_under_its_own_identifiers(tab, service, tea):
    options = {"exclude": [r"\d+$", "tag", "glob:*.pdf"], "pattern": "a.c", "max_time": 4321.5, "delay": 0}
    first = (crawl := gossamer.crawl(tea.url(), service.root / "Thé noir", max_pages=1, **options)).spec
    crawl.steer(max_pages=2, end_date="2099-01-01 10:30:15Z")

    def exported(path):
        tab.goto(f"/crawls/Thé noir/{path}")
        file = download(tab, tab.get_by_role("button", name="JSON", exact=True))
        return file.suggested_filename, parse_spec(Path(file.path()).read_bytes())

    assert exported("edit?version=1") == ("Thé noir.json", first)
    assert exported("edit") == ("Thé noir.json", crawl.spec)
    fill(tab, **{LIMIT: "3"})
    changed = parse_spec(Path(download(tab, tab.get_by_role("button", name="Turtle")).path()).read_bytes())
    assert (changed.campaign, changed.previous_specification_identifier) == (first.campaign, crawl.spec.id)


def test_the_schedule_is_in_the_browsers_zone(chromium, service, tea):
    with chromium.new_context(base_url=service.origin, timezone_id="America/New_York") as context:
        context.set_default_timeout(90_000)
        (tab := context.new_page()).goto(service.link)
        new(tab, "evening", tea.url(), **{"First day": "2099-07-01", "Start time": "21:30", "Last day": "2099-12-01"})
        expect(tab.get_by_label("Time zone")).to_have_value("America/New_York")
        press(tab, "Start the campaign")
        expect(tab.locator("#heading .state")).to_have_text("Scheduled")
        expect(tab.locator("#now")).to_contain_text("1 Jul 2099, 21:30")
        spec = gossamer.open(service.root / "evening").spec
        assert spec.starts_at == datetime(2099, 7, 2, 1, 30, tzinfo=UTC).timestamp()
        assert spec.ends_at == datetime(2099, 12, 2, 5, tzinfo=UTC).timestamp()
        service.post("/api/crawls/evening/stop")

        go(tab, "Settings")
        expect(tab.get_by_label("Time zone")).to_have_value("America/New_York")
        shown = [tab.get_by_label(label).input_value() for label in ("First day", "Start time", "Last day", "End time")]
        assert shown == ["2099-07-01", "21:30", "2099-12-01", ""]
        press(tab, "Save as a new version")
        expect(tab.locator("main")).to_contain_text("Nothing was changed")

        tab.goto("/new")
        dates = {"crawlStartDate": "2099-01-05T09:15:00+01:00", "crawlEndDate": "2099-01-06"}
        upload(tab, dates | {"htmlCrawlSpec": {"seedURLs": ["a.test"]}})
        expect(tab.get_by_label("Start time")).to_have_value("03:15")
        imported = save(tab, service, "a.test")
        assert imported == parse_spec(json.dumps(dates | {"htmlCrawlSpec": {"seedURLs": ["a.test"]}}))


def test_more_like_a_page(tab, service, tea):
    tab.goto(f"/crawls/tea/page?url={tea.url('/teas/oolong')}")
    tab.get_by_role("link", name="Steer towards this").click()
    examples = tab.get_by_role("group", name="Pages like these")
    expect(examples.get_by_label("Words learnt").first).to_have_value(re.compile("oolong"))
    tab.go_back()
    tab.get_by_role("link", name="Find more like this").click()
    expect(examples.get_by_label("Words learnt").first).to_have_value(re.compile("oolong"))
    examples.get_by_label("Address").first.fill(f"{tea.host}/brewing")
    expect(examples.get_by_label("Words learnt").first).to_have_value("")
    fill(tab, **{"Name of the campaign": "alike"})
    press(tab, "Start the campaign")
    expect(tab).to_have_url(re.compile(r"/crawls/alike/pages\?sort=score"))
    service.ended("alike")
    crawl = gossamer.open(service.root / "alike")
    assert next(iter(crawl.pages(sort="score")))["url"] == tea.url("/brewing")
    assert not crawl.spec.online_analysis_config.topic_preferences
