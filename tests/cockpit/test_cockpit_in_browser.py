"""The cockpit as a person uses it, in Chromium."""

import json
import re
from urllib.parse import quote

import pytest
from cockpit_browser import downloaded, forgive_refusals, go, press
from cockpit_sites import MARKUP, marked_up_site, page
from faults import WALLS, FaultySite, tree

import gossamer
from gossamer.spec import parse_spec
from gossamer.testing import Server

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_whole_campaign(tab, service, large_site):
    assert "token" not in tab.url
    tab.get_by_label("What would you like to crawl?").fill(large_site.seeds[0])
    press(tab, "Start crawling")
    count = tab.locator("#page-count")
    expect(count).not_to_have_text("0")
    expect(count).not_to_have_text(count.inner_text())
    expect(tab.locator("#chart-rate polyline")).to_be_attached()

    press(tab, "Pause")
    expect(tab.locator("#heading .state")).to_have_text("Paused")
    crawl = gossamer.open(service.root / tab.locator("h1").inner_text())
    assert crawl.status().state == "paused"

    tab.get_by_label("Topic, name or address").fill("astronomy")
    press(tab, "Steer")
    expect(tab.locator("#wishes")).to_contain_text("astronomy")
    expect(tab.locator("#wishes")).to_be_in_viewport()
    press(tab, "Resume")
    expect(tab.locator("#heading .state")).to_have_text("Running")
    expect(tab.locator("#chart-harvest .figure")).to_contain_text("%")
    press(tab, "Pause")
    expect(tab.locator("#heading .state")).to_have_text("Paused")
    go(tab, "Versions")
    expect(tab.locator("ins")).to_have_text("astronomy, weight 1")
    tab.locator("section", has_text="Version 2").get_by_role("link", name=re.compile("page")).click()
    steered = [row for row in crawl.pages() if row["spec"] == crawl.spec.id]
    expect(tab.locator("tbody a").first).to_have_text(steered[0]["title"])

    go(tab, "Search")
    tab.get_by_label("Search the text").fill(f'"{steered[0]["title"]}"')
    press(tab, "Search")
    tab.locator("#results").get_by_role("link", name=steered[0]["title"], exact=True).first.click()
    expect(tab.locator("article h2")).to_have_text(steered[0]["title"])
    expect(tab.locator("aside")).to_contain_text("Topic: astronomy")
    assert tab.locator(".path li").count() == steered[0]["depth"] + 1

    go(tab, "Graph")
    graphml = downloaded(tab, tab.get_by_role("link", name="Download GraphML"))
    assert graphml.count("<node ") == crawl.status().pages
    press(tab, "Stop")
    expect(tab.locator("#heading .state")).to_have_text("Stopped")


def test_the_graph_zooms_pans_and_opens_pages(tab, tea):
    tab.goto("/crawls/tea/graph")
    dot = tab.locator('[data-dot="0"] circle')
    expect(dot).to_be_visible()
    expect(tab.locator(".working")).to_have_count(0)
    dot.hover()
    before = dot.bounding_box()
    tab.mouse.wheel(0, -300)
    expect(tab.locator(".graph-view")).to_have_attribute("transform", re.compile("matrix"))
    zoomed = dot.bounding_box()
    assert zoomed["width"] > 1.5 * before["width"]
    tab.mouse.down()
    tab.mouse.move(before["x"] + before["width"] / 2 + 50, before["y"] + before["height"] / 2, steps=3)
    tab.mouse.up()
    assert dot.bounding_box()["x"] == pytest.approx(zoomed["x"] + 50, abs=2)
    expect(tab.locator(".chosen")).to_be_hidden()
    tab.locator(".graph").press("0")
    assert dot.bounding_box()["width"] == pytest.approx(before["width"], abs=1)
    tab.locator('[data-dot="0"]').press("Enter")
    expect(tab.locator(".chosen a").first).to_be_focused()
    tab.keyboard.press("Escape")
    expect(tab.locator('[data-dot="0"]')).to_be_focused()
    dot.click()
    url = tab.locator(".chosen .url").inner_text()
    tab.locator(".chosen a").first.click()
    expect(tab.locator("article")).to_contain_text(url)


def test_the_form_keeps_what_was_typed_and_scores_a_page(tab, service, tea):
    tab.get_by_role("link", name="New campaign").click()
    seeds = tab.get_by_label("Starting addresses")
    seeds.fill(f"{tea.url()}\n\nnot an address")
    topics = tab.get_by_role("group", name="Topics")
    topics.get_by_role("button", name="Add another").click()
    topics.get_by_label("Topic", exact=True).last.fill("tea")
    topics.get_by_label("Weight").last.fill("7")
    tab.get_by_label("Name of the campaign").fill("tea")
    press(tab, "Start the campaign")
    expect(seeds).to_have_accessible_description(re.compile("Line 3: 'not an address'"))
    expect(seeds).to_have_value(f"{tea.url()}\n\nnot an address")
    expect(topics.locator("[aria-invalid]")).to_have_value("7")

    seeds.fill(tea.url())
    topics.locator("[aria-invalid]").fill("0,5")
    tab.get_by_label("Try it on one page").press("Enter")
    expect(tab.locator("#scored")).to_contain_text("Topic: tea")
    exported = downloaded(tab, tab.get_by_role("button", name="Turtle"))
    assert parse_spec(exported).online_analysis_config.topic_preferences[0].weight == 0.5

    press(tab, "Save for later")
    expect(tab.get_by_role("alert")).to_contain_text("is taken")
    tab.goto("/new")
    tab.locator("#file").set_input_files({"name": "a.ttl", "mimeType": "text/turtle", "buffer": exported.encode()})
    press(tab, "Import")
    expect(topics.get_by_label("Weight").first).to_have_value("0.5")
    tab.get_by_label("Name of the campaign").fill("Thé vert")
    press(tab, "Save for later")
    expect(tab.locator("#heading .state")).to_have_text("Not started")

    go(tab, "Settings")
    tab.get_by_label("Stop after this many pages").fill("2")
    tab.keyboard.press("Enter")
    expect(tab.locator("ins")).to_have_text("2")
    version = json.loads(downloaded(tab, tab.get_by_role("link", name="JSON").first))
    assert version["previousSpecificationIdentifier"] == parse_spec(exported).id
    press(tab, "Start")
    expect(tab.locator("#now")).to_contain_text("reached its limit of pages")
    assert gossamer.open(service.root / "Thé vert").status().pages == 2
    forgive_refusals(tab)


def test_a_mistyped_address_is_put_right(tab):
    with Server({"/right": page("Right")}) as site:
        tab.get_by_label("What would you like to crawl?").fill(site.url("/wrong"))
        press(tab, "Start crawling")
        tab.get_by_role("link", name="Change the addresses").click()
        tab.get_by_label("Starting addresses").fill(site.url("/right"))
        press(tab, "Save as a new version")
        press(tab, "Continue")
        expect(tab.locator("#heading .state")).to_have_text("Finished")
    tab.get_by_role("link", name="read", exact=True).click()
    expect(tab.locator("tbody a")).to_have_text("Right")


def test_markup_from_a_site_stays_text(tab, service):
    with Server(marked_up_site()) as site:
        gossamer.crawl(site.url(), service.root / "markup", delay=0, topic=MARKUP, entity=MARKUP)
    home = quote(site.url())
    listings = ("", "/pages", "/pages?outcome=invalid", "/search?q=teapot", "/words", "/graph")
    for view in (*listings, f"/page?url={home}", "/audit?kind=invalid_url"):
        tab.goto(f"/crawls/markup{view}")
        expect(tab.locator("main")).to_contain_text("<img src=x")
        assert tab.locator("main :is(img, script)").count() == 0, view
    tab.locator("tbody a").first.click()
    expect(tab.locator("tbody")).to_contain_text(MARKUP)
    tab.goto("/crawls/markup/graph")
    tab.locator('[data-dot="0"] circle').click()
    expect(tab.locator(".chosen")).to_contain_text("<img src=x")
    assert tab.locator("main img").count() == 0
    tab.goto("/crawls/markup/edit")
    expect(tab.get_by_label("Topic", exact=True).first).to_have_value(MARKUP)
    tab.goto(f"/crawls/markup/page?url={home}")
    tab.get_by_role("link", name="Stored source").click()
    expect(tab.locator("body")).to_contain_text("<script>ran=1</script>")
    assert tab.evaluate("[window.ran, window.origin]") == [None, "null"]


def test_a_recrawl_shows_what_changed(tab, service):
    routes = {"/": page("Home", ("/a", "A"), ("/b", "B")), "/a": page("A", text="Before."), "/b": page("B")}
    with Server(routes) as site:
        gossamer.crawl(site.url(), service.root / "news", delay=0)
        site.routes.update({"/a": page("A", ("/c", "C"), text="Quite another story."), "/c": page("Fresh")})
        tab.goto("/crawls/news/changes")
        press(tab, "Crawl again")
        expect(tab.locator("#heading .state")).to_have_text("Finished")
    go(tab, "Changes")
    expect(tab.locator("tr", has_text="Fresh")).to_contain_text("Added")
    expect(tab.locator("tr", has_text=f"{site.host}/a")).to_contain_text("Changed")


def test_another_site_cannot_use_the_login(tab, service):
    form = f'<form method=post action="{service.origin}/"><input name=url value="{service.origin}"><button>Go</button>'
    before = service.get("/api/crawls")["total"]
    with Server({"/": f"<link rel=icon href=data:,>{form}"}) as other:
        tab.goto(other.url())
        press(tab, "Go")
        expect(tab.locator("main")).to_contain_text("came from another site")
    assert service.get("/api/crawls")["total"] == before
    tab.complaints[:] = [text for text in tab.complaints if "status of 403" not in text]


def test_a_walled_crawl_says_what_it_lacks_and_is_resumed(tab, service):
    with FaultySite(tree(30), WALLS["bot check"], start=8) as site:
        crawl = gossamer.crawl(site.url(), service.root / "walled", delay=0)
        assert service.get("/api/crawls/walled")["gaps"] == crawl.status().to_dict()["gaps"]
        assert "behind a wall" in service.get("/api/crawls/walled/pages")["notes"][0]
        tab.goto("/crawls/walled")
        expect(tab.locator("#gaps")).to_contain_text("behind a wall (a bot check)")
        site.lift()
        tab.locator("#heading button[value=resume]").click()
        expect(tab.locator("#heading")).to_contain_text("30 pages")
        expect(tab.locator("#heading .state")).to_have_text("Finished")
    expect(tab.locator("#heading")).not_to_contain_text("Not complete")
