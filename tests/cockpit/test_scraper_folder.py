"""The cockpit shows a scraper's items, and leaves running it to its file."""

from shops import listing, shop

import gossamer
from gossamer.testing import Server


def test_a_scraper_is_read_but_not_started_or_given_a_topic(service):
    with Server(shop()) as site:
        gossamer.scrape(site.url(), listing, service.root / "scraped", delay=0, max_pages=3)
    shown = service.ask("GET", "/crawls/scraped/downloads").body.decode()
    assert "2 items" in shown and "downloads/items.xlsx" in shown
    assert service.ask("GET", "/api/crawls/scraped/downloads/items.csv").body.count(b"Tea") == 2
    assert "gossamer scrape" in str(service.post("/api/crawls/scraped/resume", status=409))
    form = {"Content_Type": "application/x-www-form-urlencoded"}
    assert b"leave out a topic" in service.ask("POST", "/crawls/scraped", "kind=entity&value=Assam", **form).body
