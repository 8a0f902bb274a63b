"""A view neither blames a site for the crawler's guesses nor passes off a part as the whole."""

from faults import article

import gossamer
from gossamer.testing import Server


def shown(service, path):
    return service.ask("GET", f"/crawls/{path}").body.decode()


def test_a_guess_at_a_sitemap_is_no_failure(service):
    for name, links, failed in (("sound", (), 0), ("broken", ("/gone",), 1)):
        with Server({"/": article("home", *links)}) as site:
            crawl = gossamer.crawl(site.url(), service.root / name, delay=0, sitemaps=True)
        guesses, overview = crawl.status().outcomes["http_error"] - failed, shown(service, name)
        assert f"fetched, {failed} failed, {guesses} guessed in vain" in overview
        assert ("Retry failures" in overview) == bool(failed)


def test_a_part_is_called_a_part(service):
    with Server({"/": article("home", "/a"), "/a": article("a")}) as site:
        gossamer.crawl(site.url(), service.root / "part", delay=0, max_pages=1)
    assert "The crawl has 1 page, and is <a" in shown(service, "part/downloads")
    assert "Fetch more" in shown(service, "part") and "Fetch the rest" not in shown(service, "part")
