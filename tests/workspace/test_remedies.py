"""Each remedy closes its gap."""

import pytest
from faults import CONSENT, OUTAGES, article, prose
from members import PASSWORD, Members
from scripted_pages import running
from support import eventually, missing
from visiting import moved, robots

import gossamer
from gossamer.cockpit import advice
from gossamer.crawler.gaps import Gap
from gossamer.crawler.render import history, revealing
from gossamer.crawler.render.browser import find_chromium
from gossamer.crawler.visit import readers
from gossamer.errors import UsageError
from gossamer.spec import CrawlSpec
from gossamer.testing import Response, Server
from gossamer.workspace.credentials import FORM_LOGIN, Credentials
from gossamer.workspace.remedies import close_gap, correct_seed, higher_limits, options_for
from gossamer.workspace.root import Workspace

PAGES = {"/": article("home", "/a", "/b"), "/a": article("a"), "/b": article("b")}
NOTES = Response(200, {"Content-Type": "text/markdown"}, "# Notes\n\nA few words on tea.")
ARCHIVE = Response(200, {"Content-Type": "application/zip"}, b"PK\x05\x06" + bytes(18))


def ended(campaign):
    eventually(lambda: not campaign.job().is_active, 120)
    return campaign.status()


@pytest.mark.parametrize(
    ("kind", "routes", "options"),
    [
        ("queued", {}, {"max_pages": 2}),
        ("max_pages_per_host", {}, {"max_pages_per_host": 1}),
        ("documents", {"/b": NOTES}, {}),
        ("file", {"/b": ARCHIVE}, {}),
        ("max_depth", {}, {"max_depth": 0}),
        ("max_bytes", {"/b": f"<title>Long</title><p>{prose(1, 1000)}"}, {"max_bytes": 2000}),
        ("robots", {"/robots.txt": robots("Disallow: /b")}, {}),
        ("copy", {"/a": article("a", "/b?utm_source=a"), "/b?utm_source=a": PAGES["/b"]}, {}),
    ],
)
def test_a_remedy_closes_its_gap(tmp_path, kind, routes, options):
    with Server(PAGES | routes) as site:
        crawl = gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, **options)
        assert [gap.kind for gap in crawl.status().gaps] == [kind]
        close_gap(campaign := Workspace(tmp_path).campaign("crawl"), kind)
        assert ended(campaign).gaps == []
    with pytest.raises(UsageError, match="no such gap"):
        close_gap(campaign, kind)


def closed(folder, kind):
    """The kinds of gap that are left once the button for `kind` has been pressed."""
    campaign = Workspace(folder).campaign("crawl")
    assert kind in [gap.kind for gap in campaign.status().gaps]
    close_gap(campaign, kind)
    return [gap.kind for gap in ended(campaign).gaps]


@pytest.mark.parametrize(
    ("kind", "fault"), [("failed", OUTAGES["500"]), ("cut", OUTAGES["disconnect"]), ("wall", CONSENT)]
)
def test_what_has_passed_is_asked_for_again(tmp_path, kind, fault):
    with Server(PAGES | {"/b": fault}) as site:
        gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, retries=0)
        site.routes.update(PAGES)
        assert closed(tmp_path, kind) == []


def test_so_is_what_the_crawler_failed_on(tmp_path, monkeypatch):
    def read_page(body, url, *more, read=readers.read_page, **options):
        assert not url.endswith("/b")
        return read(body, url, *more, **options)

    monkeypatch.setattr(readers, "read_page", read_page)
    with Server(PAGES) as site:
        gossamer.crawl(site.url(), tmp_path / "crawl", delay=0)
        assert closed(tmp_path, "unread") == []


def test_so_is_what_failed_in_a_refresh(tmp_path):
    with Server(dict(PAGES)) as site:
        crawl = gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, retries=0)
        site.routes["/b"] = OUTAGES["500"]
        crawl.refresh()
        site.routes.update(PAGES)
        assert closed(tmp_path, "stale") == []


def test_what_a_budget_put_off_is_asked_for(tmp_path):
    with Server(PAGES) as site:
        gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, refresh_budget=1).refresh()
        assert closed(tmp_path, "deferred") == []


def test_views_are_fetched_after_all(tmp_path):
    def story(request):
        number = int(request.target.partition("?")[0].removeprefix("/story/"))
        return article(number, f"/story/{number}?print=1", f"/story/{(number + 1) % 30}") + f"<!--{request.target}-->"

    with Server(fallback=story, routes={"/robots.txt": robots("")}) as site:
        gossamer.crawl(site.url("/story/0"), tmp_path / "crawl", delay=0)
        assert closed(tmp_path, "view") == []
        assert sum("print" in target for target in set(site.targets)) == 30


GROWING = """<ul id=list></ul><p id=end>.</p><script>new IntersectionObserver(([seen]) => {
  if (seen.isIntersecting && list.children.length < 4) list.innerHTML += `<li style="height: 2000px">${Math.random()}`;
}).observe(end)</script>"""
SCRIPTED = {
    "unrendered": ({"/": running("return 'Built by a script'")}, {}),
    "routes": ({"/": "<p id=app><script>app.innerHTML = location.hash</script><a href='#/green'>Green</a>"}, {}),
    "max_scrolls": ({"/": GROWING}, {"render": "always", "max_scrolls": 2}),
    "not_rendered": (
        {f"/{at or ''}": f"<script src=/count.js></script><a href=/{min(at + 1, 2)}>on</a>" for at in range(3)},
        {"render": "auto"},
    ),
}


@pytest.fixture
def browser():
    pytest.importorskip("playwright")
    return find_chromium() or missing("Chromium is not on the PATH")


@pytest.mark.parametrize(("kind", "fault"), [("render_failed", "500"), ("render_timeout", "stall")])
def test_a_page_whose_data_did_not_come_is_rendered_again(tmp_path, monkeypatch, browser, kind, fault):
    monkeypatch.setattr(revealing, "TIMEOUTS_PER_PAGE", 0.1 if fault == "stall" else revealing.TIMEOUTS_PER_PAGE)
    with Server({"/": running("fetch('/data'); return 'So far'"), "/data": OUTAGES[fault]}) as site:
        gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, retries=0, timeout=20, render="auto")
        site.routes["/data"] = "All there"
        assert closed(tmp_path, kind) == []


def test_scripts_may_post_with_the_login(tmp_path, browser):
    with Members(pages=0, logout="") as site:
        site.extra = "<script>fetch('/data', {method: 'POST', body: 'x'})</script>"
        login = Credentials(site.url("/login"), {"name": "ann", "password": PASSWORD})
        workspace, options = Workspace(tmp_path), {"delay": 0, "render": "always", "secrets": FORM_LOGIN}
        ended(workspace.create("crawl", workspace.spec_from(None, [site.url()], options), credentials=login))
        assert "render_post" not in closed(tmp_path, "render_post")
        assert "/data" in [request.target for request in site.posts]


@pytest.mark.parametrize("kind", SCRIPTED)
def test_a_browser_gets_what_scripts_make(tmp_path, monkeypatch, browser, kind):
    monkeypatch.setattr(history, "FRUITLESS_RENDERINGS", 1)
    routes, options = SCRIPTED[kind]
    with Server(routes | {"/count.js": Response(200, {"Content-Type": "text/javascript"}, "1")}) as site:
        gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, **options)
        assert closed(tmp_path, kind) == []


@pytest.mark.parametrize("limit", [{"max_total_bytes": 1200}, {"max_known_urls": 3}, {"end_date": "2020-01-01"}])
def test_a_crawl_goes_on_past_its_limit(tmp_path, limit):
    with Server(PAGES) as site:
        gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, max_pages=2)
        campaign = Workspace(tmp_path).campaign("crawl")
        spec = campaign.steer(options={"max_pages": None} | limit)
        assert higher_limits(campaign.status(), spec).keys() == limit.keys()
        close_gap(campaign, "limits")
        assert (ended(campaign).pages, campaign.status().gaps) == (3, [])
        assert not higher_limits(campaign.status(), campaign.crawl.spec)


def test_a_failed_address_can_be_corrected_to_two(tmp_path):
    with Server(PAGES) as site:
        workspace = Workspace(tmp_path)
        ended(campaign := workspace.create("crawl", workspace.spec_from(None, [site.url("/gone")], {"delay": 0})))
        with pytest.raises(UsageError):
            correct_seed(campaign, site.url("/gone"), " ")
        correct_seed(campaign, site.url("/gone"), f"{site.url('/a')}, {site.url('/b')}")
        assert (ended(campaign).pages, campaign.status().gaps) == (2, [])


def test_the_rest_of_a_site_that_a_seed_moved_to_is_brought_in(tmp_path):
    with Server(PAGES | {"/potter": article("potter", "/a")}) as site:
        site.routes["/"] = moved(f"http://localhost:{site.port}/potter")
        gossamer.crawl(site.url(), tmp_path / "crawl", delay=0, allow_private=True)
        close_gap(campaign := Workspace(tmp_path).campaign("crawl"), "redirected_seed")
        assert ended(campaign).pages == 2


def test_a_crawl_that_waits_for_its_next_round_goes_on_in_this_one(tmp_path):
    with Server(PAGES) as site:
        workspace, options = Workspace(tmp_path), {"delay": 0, "max_pages": 1, "refresh_every": "1d"}
        campaign = workspace.create("crawl", workspace.spec_from(None, [site.url()], options))
        try:
            eventually(lambda: campaign.status().next_round_at, 120)
            with pytest.raises(UsageError, match="Choose a higher limit"):
                close_gap(campaign, "limits", "1")
            close_gap(campaign, "limits", "50")
            waiting = eventually(lambda: (status := campaign.status()).next_round_at and status.complete and status)
            assert (waiting.pages, waiting.round) == (3, 1)
            campaign.pause()
            assert campaign.status().state == "paused"
        finally:
            campaign.stop()


@pytest.mark.parametrize("kind", advice.BUTTONS)
def test_every_button_has_a_remedy(kind):
    gap = Gap(kind=kind, count=1, example="https://example.org/", remedy="", description="", missing=True)
    assert options_for(gap, CrawlSpec()) is not None
