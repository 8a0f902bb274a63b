"""Watching a campaign in Chromium: what it says when things go wrong, and that each way on leads somewhere."""

import re
import socket
import ssl

import pytest
import trustme
from cockpit_browser import assert_accessible, forgive_refusals, go, press, shown_rows
from cockpit_sites import page
from faults import LOGIN, OUTAGES, FaultySite, article, tree
from members import PASSWORD, Members

import gossamer
from gossamer.testing import Response, Server

expect = pytest.importorskip("playwright.sync_api").expect


def state(tab):
    return tab.locator("#heading .state")


def start(tab, service, name, *seeds, **options):
    service.post("/api/crawls", {"name": name, "seeds": seeds, "delay": 0, **options}, 201)
    tab.goto(f"/crawls/{name}")


def crawled(tab, service, name, seed, view="", **options):
    crawl = gossamer.crawl(seed, service.root / name, delay=0, **options)
    tab.goto(f"/crawls/{name}{view}")
    return crawl


def test_open_views_follow_a_crawl_that_is_started_elsewhere(tab, service):
    english = "The kettle is on the stove, and we are waiting for the water to boil before we make the tea. " * 3
    german = "Der Kessel steht auf dem Herd, und wir warten darauf, dass das Wasser kocht und der Tee zieht. " * 3
    routes = {"/": page("Home", ("/de", "De"), text=english), "/de": page("Heim", text=german).replace("=en", "=de")}
    with Server(routes) as site:
        crawl = gossamer.crawl(site.url(), service.root / "followed", delay=0, max_pages=1)
        tabs = {view: tab.context.new_page() for view in ("queue", "sites", "versions", "words", "pages", "changes")}
        for view, each in tabs.items():
            each.goto(f"/crawls/followed/{view}")
        expect(tabs["queue"].locator("main")).to_contain_text("1 in the queue")
        assert [row["url"] for row in shown_rows(tabs["queue"])] == [site.url("/de")]
        assert [row["queued"] for row in shown_rows(tabs["sites"])] == [1]
        tabs["sites"].get_by_role("link", name=site.host).focus()
        tabs["changes"].get_by_label("Refresh every").fill("2 da")
        crawl.refresh(max_pages=5)
    expect(tabs["queue"].locator("main")).to_contain_text("Nothing is waiting")
    expect(tabs["sites"].locator("tbody")).to_contain_text("Done")
    expect(tabs["sites"].get_by_role("link", name=site.host)).to_be_focused()
    expect(tabs["versions"].locator("main")).to_contain_text("Version 2")
    expect(tabs["words"].get_by_label("Language")).to_contain_text("German")
    expect(tabs["pages"].locator("tbody")).to_contain_text("Heim")
    expect(tabs["changes"].locator("main")).to_contain_text("From round 1 to round 2")
    expect(tabs["changes"].get_by_label("Refresh every")).to_have_value("2 da")
    expect(tabs["changes"].get_by_label("Refresh every")).to_be_focused()


def test_progress_and_a_pause_that_keeps_the_focus_and_stops_the_clock(tab, service, large_site):
    start(tab, service, "paced", large_site.seeds[0], delay=0.1, topic=["astronomy", "cooking"])
    expect(tab.locator("#progress")).to_contain_text("The end is not yet in sight")
    expect(tab.locator("#harvests")).to_contain_text(re.compile(r"astronomy\s*\d+%"))
    service.post("/api/crawls/paced/steer", {"max_time": "10min"})
    expect(tab.locator("#progress h2")).to_have_text(re.compile("At most (9|10) min left"))

    tab.get_by_role("button", name="Pause").focus()
    tab.keyboard.press("Enter")
    expect(state(tab)).to_have_text("Paused")
    expect(tab.get_by_role("button", name="Resume")).to_be_focused()
    clock, heading = tab.locator("#clock").inner_text(), tab.locator("#heading p")
    expect(heading).to_contain_text(re.compile(r"for \d+ s"))
    expect(heading).not_to_have_text(heading.inner_text())
    assert tab.locator("#clock").inner_text() == clock
    assert_accessible(tab)

    go(tab, "Queue")
    link = tab.locator("tbody a").nth(30)
    url = link.get_attribute("href")
    link.focus()
    above = tab.locator("tbody a").nth(10).inner_text()
    service.post("/api/crawls/paced/steer", {"exclude": above + "$"})
    service.post("/api/crawls/paced/pause")
    expect(tab.get_by_role("link", name=above, exact=True)).to_have_count(0)
    expect(tab.locator(":focus")).to_have_attribute("href", url)
    press(tab, "Stop")
    expect(state(tab)).to_have_text("Stopped")
    expect(tab.get_by_role("button", name="Continue")).to_be_focused()
    assert tab.url.endswith("/queue")


@pytest.mark.parametrize(
    ("fault", "said", "limit"),
    [
        (Response(429, {"Retry-After": "115"}), r"too many requests.*for another \d+ (min|s)", "asked for a wait"),
        (OUTAGES["reset"], r"does not answer.*like that for \d+ s", "A site that fails"),
    ],
)
def test_a_site_that_holds_the_crawl_up(tab, service, fault, said, limit):
    with FaultySite(tree(30), fault, start=4) as site:
        start(tab, service, limit, site.url())
        expect(tab.locator("#holds")).to_contain_text(re.compile(said, re.S))
        expect(tab.locator(".bottleneck")).to_contain_text(limit)
        expect(tab.locator("#chart-outcomes")).to_contain_text(re.compile(r"\d+ requests? failed"))
        expect(tab.locator("#details")).to_contain_text("Held up")
        expect(tab.locator("#progress")).to_contain_text("not yet in sight")
        press(tab, "Stop")
        expect(state(tab)).to_have_text("Stopped")


def test_a_site_that_goes_down_is_not_finished(tab, service):
    with FaultySite(tree(30), Response(503, {"Retry-After": "3600"}), start=4) as site:
        start(tab, service, "down", site.url())
        expect(state(tab)).to_have_text("Held up")
        expect(tab.locator("#holds")).to_contain_text(re.compile(r"errors of its own.*for another 5\d min", re.S))
        assert_accessible(tab)
        tab.goto("/?q=down")
        expect(tab.locator("tr", has=tab.get_by_role("link", name="down", exact=True))).to_contain_text("Held up")
        site.lift()
        tab.goto("/crawls/down")
        tab.locator("#gap-queued button").click()
        expect(state(tab)).to_have_text("Finished")
    expect(tab.locator("#page-count")).to_have_text("30")
    expect(tab.locator("#holds")).to_have_count(0)


@pytest.mark.parametrize(
    ("path", "answer", "said", "label"),
    [
        ("/robots.txt", Response(body="User-agent: *\nDisallow: /"), "forbids crawlers", "Blocked"),
        ("/", Response(403, body="No"), "refuses to show its pages", "Failed"),
    ],
)
def test_a_site_that_keeps_the_crawler_out_is_really_asked_again(tab, service, path, answer, said, label):
    with Server({"/": page("Home"), path: answer}) as site:
        crawled(tab, service, f"kept-out-{label}", site.url())
        expect(tab.locator(".failure strong")).to_have_text(f"{site.host} {said}.")
        expect(tab.locator("#details tr", has_text=site.host)).to_contain_text(re.compile(f"{said}.*{label}", re.S))
        expect(tab.locator("#details .dot.good")).to_have_count(0)
        site.routes.update({"/": page("Home"), "/robots.txt": Response(404)})
        press(tab, "Try again")
        expect(state(tab)).to_have_text("Finished")
    expect(tab.locator("#page-count")).to_have_text("1")


def test_a_name_that_is_not_found_is_corrected_and_forgotten(tab, service, monkeypatch):
    def knows_no_name(*arguments, **options):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    with Server({"/": page("Home")}) as site:
        with monkeypatch.context() as patch:
            patch.setattr(socket, "getaddrinfo", knows_no_name)
            crawled(tab, service, "misspelt", "exmaple.invalid", retries=0)
        expect(tab.locator(".failure")).to_contain_text("cannot be found by that name")
        assert_accessible(tab)
        tab.get_by_label("The starting address").fill("not an address")
        press(tab, "Try this address")
        expect(tab.locator("#toast")).to_contain_text("not an address")
        tab.get_by_label("The starting address").fill(site.url())
        press(tab, "Try this address")
        expect(state(tab)).to_have_text("Finished")
    expect(tab.locator("#details")).to_contain_text("Dropped")
    expect(tab.locator("main")).not_to_contain_text(re.compile("cannot be found|No answer|Not complete"))
    forgive_refusals(tab)


def test_an_untrusted_certificate_leads_to_its_setting(tab, service):
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
    with Server({"/": page("Home")}, tls=tls) as site:
        crawled(tab, service, "untrusted", site.url())
        expect(tab.locator(".failure")).to_contain_text("no secure connection that can be trusted")
        tab.get_by_role("link", name="accept any certificate").click()
        tab.locator(":focus").check()
        press(tab, "Save as a new version")
        go(tab, "Overview")
        expect(state(tab)).to_have_text("Ready to continue")
        expect(tab.locator(".failure")).to_have_count(0)
        press(tab, "Continue")
        expect(state(tab)).to_have_text("Finished")
    expect(tab.locator("#page-count")).to_have_text("1")


def test_a_steered_campaign_gets_past_its_limit(tab, service):
    with FaultySite(tree(30)) as site:
        crawled(tab, service, "limited", site.url(), max_pages=3)
        expect(state(tab)).to_have_text("At its limit")
        tab.get_by_label("Topic, name or address").fill("tea")
        press(tab, "Steer")
        expect(tab.locator("#limit")).to_contain_text("reached its limit of pages")
        expect(tab.get_by_role("button", name="Continue")).to_have_count(0)
        assert_accessible(tab)
        tab.get_by_label("Go on to").fill("7")
        press(tab, "Crawl on")
        expect(tab.locator("#page-count")).to_have_text("7")
        expect(state(tab)).to_have_text("At its limit")


def test_gaps_are_closed_by_their_buttons(tab, service):
    routes = {
        "/robots.txt": Response(body="User-agent: *\nDisallow: /closed"),
        "/": article("home", "/a", "/closed", "/long"),
        "/a": article("a", "/deep"),
        "/long": article("long") + "<p>more" * 500,
        **{path: article(path) for path in ("/closed", "/deep")},
    }
    with Server(routes) as site:
        crawl = crawled(tab, service, "gappy", site.url(), max_depth=1, max_bytes=2000)
        expect(tab.locator("#gaps")).not_to_contain_text("--")
        for kind in ("max_bytes", "max_depth", "robots"):
            tab.locator(f"#gap-{kind} button").click()
            expect(tab.locator(f"#gap-{kind}")).to_have_count(0)
            expect(state(tab)).to_have_text("Finished")
    assert (crawl.status().pages, crawl.status().gaps) == (5, [])


def test_a_login_wall_is_passed_by_its_remedy(tab, service):
    with Members(pages=3) as site:
        crawled(tab, service, "walled-in", site.url())
        expect(tab.locator(".failure")).to_contain_text("asks for a login")
        tab.get_by_role("link", name="Log in").click()
        tab.locator(":focus").fill(site.url("/login"))
        tab.get_by_label("User name or email").fill("ann")
        tab.get_by_label("Password", exact=True).fill(PASSWORD)
        press(tab, "Save as a new version")
        press(tab, "Continue")
        expect(state(tab)).to_have_text("Finished")
        expect(tab.locator("#page-count")).to_have_text("4")
    with FaultySite(tree(6), LOGIN, start=3) as site:
        crawled(tab, service, "walled-later", site.url(), retries=0)
    expect(tab.locator("#gap-wall").get_by_role("link")).to_contain_text(["Log in"])


def test_the_budget_shows_a_wasteful_shape_and_avoids_it(tab, service):
    copies = [f"/print/{number}" for number in range(4)]
    with Server({"/": article("home", *copies, "/a"), "/a": article("a")}, fallback=article("copy")) as site:
        site.routes["/robots.txt"] = Response(404)
        crawl = crawled(tab, service, "spent", site.url(), "/budget", all_views=True)
        row = tab.locator("tbody tr").first
        expect(row).to_contain_text(re.compile(r"/print/\{n\}.*25%", re.S))
        assert_accessible(tab)
        assert [each["shape"] for each in shown_rows(tab)] == [each["shape"] for each in crawl.shapes()]
        press(tab, "Avoid /print/{n}")
        expect(row).to_contain_text("Avoided")
        site.requests.clear()
        crawl.refresh()
    assert set(site.targets) == {"/robots.txt", "/", "/a"}
