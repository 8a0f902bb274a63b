"""Signing in and out, a site's login, a service's token, and what a restart leaves of each."""

import re
from contextlib import contextmanager
from datetime import UTC, datetime

import psutil
import pytest
from cockpit_browser import assert_accessible, forgive_refusals, go, press, shown_rows, unfold
from members import PASSWORD, Members
from service_mocks import Mastodon
from serving import serving
from support import eventually

import gossamer

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def blank_tab(chromium):
    with chromium.new_context() as context:
        context.set_default_timeout(90_000)
        yield context.new_page()


@contextmanager
def restarted(service):
    """At the same address, with a new token."""
    service.process.wait()
    with serving(service.root, "--port", str(service.port)) as again:
        yield again


def files_with(root, secret):
    return [path for path in root.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]


def sign_in(tab, token):
    tab.get_by_label("Token").fill(token)
    press(tab, "Sign in")


def test_a_deep_link_survives_signing_in_and_signing_out_ends_the_session(blank_tab, service, tea):
    tab, link = blank_tab, f"{service.origin}/crawls/tea/pages?q=oolong&sort=score#content"
    tab.goto(link)
    sign_in(tab, "wrong")
    expect(tab.get_by_label("Token")).to_have_accessible_description("That is not this server's token.")
    assert_accessible(tab)
    sign_in(tab, service.link)
    expect(tab).to_have_url(link)
    (cookie,) = tab.context.cookies()
    press(tab, "Sign out")
    expect(tab.locator("h1")).to_have_text("Sign in")
    assert service.ask("GET", "/", Authorization=None, Cookie=f"{cookie['name']}={cookie['value']}").status == 401


def test_a_form_and_a_logged_in_crawl_go_on_after_a_restart(blank_tab, tmp_path):
    tab = blank_tab
    with Members(pages=4) as site:
        with serving(tmp_path) as first:
            tab.goto(first.link)
            tab.get_by_role("link", name="New campaign").click()
            unfold(tab)
            typed = {"Starting addresses": site.url(), "Name of the campaign": "club", "Stop after this many": "few"}
            typed |= {"Login page": site.url("/login"), "User name": "ann", "Seconds between": "0"}
            for label, text in typed.items():
                tab.get_by_label(label).fill(text)
            tab.get_by_label("Password", exact=True).fill(PASSWORD)
            press(tab, "Start the campaign")
            expect(tab.get_by_role("alert")).to_contain_text("not a usable number")
            assert "pa55" not in tab.content()
            tab.get_by_label("Stop after this many").fill("2")
            press(tab, "Start the campaign")
            expect(tab.locator("#heading")).to_contain_text(re.compile(r"At its limit\s+2 pages"))
            go(tab, "Settings")
            tab.get_by_label("Stop after this many").fill("3")
            press(tab, "Save and continue")
            expect(tab.locator("#heading")).to_contain_text(re.compile(r"At its limit\s+3 pages"))
            go(tab, "Settings")
            tab.get_by_label("Starting addresses").fill(f"{site.url()}\n{site.url('/p/3')}")
            tab.get_by_label("Stop after this many").fill("")

        with restarted(first) as second:
            press(tab, "Save and continue")
            expect(tab.locator("main")).to_contain_text("What you typed is kept")
            sign_in(tab, second.token)
            expect(tab.get_by_label("Login page")).to_have_value(site.url("/login"))
            assert_accessible(tab)
            for password, state in (("wrong", "Failed"), (PASSWORD, "Finished")):
                tab.get_by_label("User name").fill("ann")
                tab.get_by_label("Password", exact=True).fill(password)
                press(tab, "Go on")
                expect(tab.locator("#heading .state")).to_have_text(state)
                if state == "Failed":
                    expect(tab.locator("#now")).to_contain_text("Wrong password")
                    assert "--login" not in tab.locator("main").text_content()
                    assert second.ask("POST", "/api/crawls/club/resume").status == 409
                    press(tab, "Continue")
    crawl = gossamer.open(tmp_path / "club")
    assert (crawl.status().pages, len(crawl.spec.get_seed_urls()), len(crawl.specs)) == (5, 2, 3)
    assert b"For members" in crawl.body(site.url("/p/3"))
    assert files_with(tmp_path, "pa55") == []


def test_a_service_that_needs_a_token_has_a_field_for_it(tab, service):
    with Mastodon(token="t0ken-of-ann") as social:
        social.publish("tea", 2)
        tab.goto("/new")
        tab.get_by_label("Name of the campaign").fill("toots")
        tab.get_by_role("heading", name="Keyword searches").click()
        tab.get_by_label("Keywords").fill("tea")
        row = tab.get_by_role("group", name="Where to search").locator(".entry").first
        row.get_by_label("Service").fill("mastodon-search")
        row.get_by_label("Address").fill(social.url())
        press(tab, "Start the campaign")
        expect(row.get_by_label("Access token")).to_have_attribute("aria-invalid", "true")
        row.get_by_label("Access token").fill(social.token)
        press(tab, "Start the campaign")
        expect(tab.locator("#heading .state")).to_have_text("Finished")
    assert service.get("/api/crawls/toots/posts")["total"] == 2
    assert files_with(service.root, social.token) == []
    go(tab, "Posts")
    assert [row["text"] for row in shown_rows(tab)] == tab.locator(".post").all_inner_texts()

    go(tab, "Settings")
    row.get_by_label("Address").fill("https://other.test")
    press(tab, "Save as a new version")
    expect(row.get_by_label("Access token")).to_have_attribute("aria-invalid", "true")
    forgive_refusals(tab)


def test_a_scheduled_campaign_that_has_pages_still_starts_after_a_reboot(blank_tab, tmp_path, tea):
    tab = blank_tab
    gossamer.crawl(tea.url(), tmp_path / "vote", max_pages=1, delay=0)
    with serving(tmp_path, stop_crawls=False) as first:
        tab.goto(first.link.replace("/?", "/crawls/vote/edit?") + "#crawlStartDate")
        tab.get_by_label("First day").fill("2099-01-01")
        tab.get_by_label("Stop after this many").fill("2")
        press(tab, "Save and continue")
        expect(tab.locator("#heading .state")).to_have_text("Scheduled")
        for crawler in psutil.Process(first.process.pid).children():
            crawler.kill()
        first.ended("vote")
    with restarted(first) as second:
        tab.goto(second.link)
        expect(tab.locator("#crawls .state")).to_have_text("Scheduled")
        second.post("/api/crawls/vote/steer", {"start_date": datetime.now(UTC).isoformat()})
        eventually(lambda: second.get("/api/crawls/vote")["pages"] == 2)
