"""The front page: starting from a purpose, and finding, renaming, deleting and restoring campaigns."""

import re
from datetime import UTC, datetime

import pytest
from cockpit_browser import assert_accessible, forgive_refusals, go, press, shown_rows
from cockpit_sites import page
from serving import serving

import gossamer
from gossamer.testing import Server

expect = pytest.importorskip("playwright.sync_api").expect

HOME = page("Oolong", ("/gone", "Gone"), text="Oolong is a tea whose leaves are partly oxidised.")


def start(tab, address, purpose):
    tab.get_by_label("What would you like to crawl?").fill(address)
    tab.get_by_role("radio", name=purpose).check()


@pytest.mark.parametrize(
    ("purpose", "settings", "view", "answer"),
    [
        ("Check a site", {"checkAssets": True}, "audit", re.compile("broken", re.IGNORECASE)),
        ("Collect its text", {"documents": True}, "downloads#text-corpus", "Text corpus"),
        ("Archive it", {"assets": True}, "downloads#web-archive", "Web archive"),
        ("Watch it", {"refreshEvery": 86_400}, "changes", "next round"),
        ("Follow a topic", {"maxPages": 1000}, "pages?sort=score", "Oolong"),
    ],
)
def test_a_purpose_picks_its_options_and_lands_on_its_answer(tab, service, purpose, settings, view, answer):
    with Server({"/": HOME}) as site:
        start(tab, f"localhost:{site.port}", purpose)
        if purpose == "Follow a topic":
            press(tab, "Start crawling")
            expect(tab.get_by_label("Topic", exact=True)).to_be_focused()
            assert_accessible(tab)
            tab.get_by_label("Topic", exact=True).fill("oolong")
        press(tab, "Start crawling")
        expect(tab).to_have_url(re.compile(f"/{re.escape(view)}$"))
        expect(tab.locator(":target" if "#" in view else "main")).to_contain_text(answer)
        crawl = gossamer.open(service.root / tab.locator("h1").inner_text())
        assert settings.items() <= crawl.spec.to_dict()["crawlSettings"].items()
        crawl.stop()
    forgive_refusals(tab)


def test_a_purpose_whose_site_fails_lands_on_the_reason(tab):
    with Server() as empty:
        start(tab, empty.url(), "Check a site")
        press(tab, "Start crawling")
        expect(tab.locator("#now")).to_contain_text("404")


def test_a_purpose_and_bare_domains_go_on_into_the_form(tab):
    start(tab, "example.org oolong.test/news", "Archive it")
    press(tab, "Set limits, dates or a login first")
    expect(tab.get_by_label("Starting addresses")).to_have_value("example.org\noolong.test/news")
    expect(tab.get_by_label("Store images")).to_be_checked()


def test_campaigns_are_found_renamed_deleted_and_restored(tab, service, tea):
    for left in service.get("/api/bin")["items"]:  # by other tests of this server
        service.ask("DELETE", f"/api/bin/{left['id']}")
    for name, pages in (("Über one", 1), ("über three", 3), ("über two", 2)):
        gossamer.crawl(tea.url(), service.root / name, max_pages=pages, delay=0)
    tab.reload()
    tab.get_by_label("Find a campaign").fill("ÜBER")
    tab.get_by_label("Order").select_option("Most pages first")
    press(tab, "Show")
    names = tab.locator("#crawls td:first-child a")
    expect(names).to_have_text(["über three", "über two", "Über one"])
    expect(tab.locator("#crawls")).to_contain_text(re.compile(r"3 of \d+ campaigns\s+6 pages"))
    created = datetime.fromtimestamp(service.get("/api/crawls/%C3%9Cber%20one")["created_at"], UTC)
    expect(tab.locator("#crawls tbody tr").last.locator("time").first).to_have_attribute(
        "datetime", created.isoformat(timespec="seconds")
    )
    assert [(row["name"], row["pages"]) for row in shown_rows(tab)] == [
        ("über three", 3),
        ("über two", 2),
        ("Über one", 1),
    ]
    assert_accessible(tab)

    spec = gossamer.open(service.root / "über two").spec
    tab.get_by_role("link", name="Manage über two").click()
    tab.get_by_label("New name").fill("tea")
    press(tab, "Rename")
    expect(tab.get_by_label("New name")).to_have_accessible_description(re.compile("is taken"))
    assert_accessible(tab)
    tab.get_by_label("New name").fill("deux")
    press(tab, "Rename")
    expect(tab.locator("h1")).to_have_text("deux")
    go(tab, "Rename, delete")
    press(tab, "Delete")
    expect(tab.locator("main")).to_contain_text("“deux” is in the bin")
    expect(names.filter(has_text="deux")).to_have_count(0)
    press(tab, "Undo")
    expect(tab.locator("#heading")).to_contain_text("2 pages")
    assert gossamer.open(service.root / "deux").spec == spec

    assert service.ask("DELETE", "/api/crawls/deux").status == 200
    assert service.ask("PATCH", "/api/crawls/%C3%9Cber%20one", {"name": "deux"}).status == 200
    tab.goto("/bin")
    deleted = tab.get_by_role("form", name="deux")
    deleted.get_by_role("button", name="Restore").click()
    expect(deleted).to_contain_text("has been taken since")
    assert_accessible(tab)
    deleted.get_by_text("Erase…").click()
    press(tab, "Erase for good")
    expect(tab.locator("main")).to_contain_text("The bin is empty")
    assert not any((service.root / ".gossamer/bin").iterdir())
    forgive_refusals(tab)


def test_the_service_moves_only_what_is_at_rest_and_keeps_recrawls_joined(tmp_path, tea):
    first = gossamer.crawl(tea.url(), tmp_path / "old/first", max_pages=2, delay=0)
    first.recrawl(tmp_path / "second")
    (tmp_path / "torn").mkdir()
    (tmp_path / "torn/crawl.json").write_text("{")
    with serving(tmp_path) as service:

        def status(method, name, /, **body):
            return service.ask(method, f"/api/crawls/{name}", body or None).status

        service.post("/api/crawls", {"name": "later", "seeds": [tea.url()], "start_date": "2099-01-01"}, 201)
        assert (status("PATCH", "later", name="sooner"), status("DELETE", "later")) == (409, 409)
        assert [row["name"] for row in service.get("/api/crawls?state=waiting")["items"]] == ["later"]
        service.post("/api/crawls/later/stop")
        assert status("PATCH", "later", name="sooner") == 200
        assert (status("GET", "later"), status("PATCH", "sooner", name="second")) == (404, 409)

        assert (status("DELETE", "torn"), status("DELETE", "old:first"), status("DELETE", "absent")) == (200, 200, 404)
        assert [row["name"] for row in service.get("/api/bin")["items"]] == ["old:first", "torn"]
        assert service.get(f"/api/specs/{first.spec.id}")
        assert service.post("/api/crawls/old:first/restore", {"name": "earlier"})["pages"] == 2
        service.post("/api/crawls/old:first/restore", status=404)
        assert status("PATCH", "second", name="again") == 200
    assert gossamer.open(tmp_path / "earlier").recrawl(tmp_path / "again", max_pages=3).status().pages == 3
