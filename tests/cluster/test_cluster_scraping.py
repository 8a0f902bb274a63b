"""A scraper whose handlers exist only on the caller's machine."""

import pytest
from shops import by_price, listing, products, shop

import gossamer
from gossamer.testing import Server


def test_a_scraper_runs_continues_and_is_mended_on_a_cluster(cluster, tmp_path):
    def titles(page):
        yield {"title": page.title, "share": 1 / len(page.links_in("a.next"))}
        yield from map(page.follow, page.links_in("a.next"))

    routes, place = shop(), str(tmp_path / "shared")
    with Server(routes, address="127.0.0.2") as store, Server({}) as site:
        site.routes |= {path: body.replace('"/p/', f'"{store.origin}/p/') for path, body in routes.items()}
        options = {"cluster": cluster.address, "delay": 0, "allow": ["127.0.0.2"], "allow_private": True}
        assert 0 < len(gossamer.scrape(site.url(), listing, place, max_pages=8, **options)) < 12
        done = gossamer.scrape(site.url(), listing, place, max_pages=None, **options)
        assert by_price(done) == products() and done.status().complete and done.status().workers == 2
        asked = len(site.requests) + len(store.requests)
        done = gossamer.scrape(site.url(), titles, place, offline=True, **options)
        assert len(site.requests) + len(store.requests) == asked
    assert [item["title"] for item in done] == ["List 0", "List 1"]
    assert [(gap.kind, gap.example) for gap in done.status().gaps] == [("handler", site.url("/list/2"))]
    assert "ZeroDivisionError" in (tmp_path / "shared/critical.log").read_text()
    with pytest.raises(gossamer.UsageError, match="is a scraper's"):
        gossamer.crawl((), place, cluster=cluster.address)
