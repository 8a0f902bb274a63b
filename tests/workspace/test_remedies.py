"""Each remedy closes its gap."""

import pytest
from faults import article
from support import eventually
from visiting import moved

import gossamer
from gossamer.cockpit import advice
from gossamer.crawler.gaps import Gap
from gossamer.errors import UsageError
from gossamer.spec import CrawlSpec
from gossamer.testing import Response, Server
from gossamer.workspace.remedies import close_gap, options_for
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
