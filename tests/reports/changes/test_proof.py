"""Between two crawls, "removed" and "added" need proof."""

import pytest
from archive_sites import article, crawl, typed

from gossamer.testing import Response, Server

ARTICLES = [f"/news/{number}" for number in range(4)]
HINDRANCES = {
    "an outage": ({"/news/": Response(500)}, {}),
    "a refusal": ({"/news/": Response(403)}, {}),
    "a bot check": ({"/news/": Response(403, {"cf-mitigated": "challenge"})}, {}),
    "a login": ({"/news/": Response(302, {"Location": "/login?next=/news/"})}, {}),
    "robots.txt": ({"/robots.txt": typed("text/plain", "User-agent: *\nDisallow: /news/$")}, {}),
    "a filter": ({}, {"exclude": "re:/news/$"}),
    "a depth": ({}, {"max_depth": 1}),
    "a page limit": ({}, {"max_pages": 2}),
    "a host's limit": ({}, {"max_pages_per_host": 2}),
    "a cut": ({}, {"max_bytes": 400}),
}


def routes():
    pages = {path: article(path) for path in (*ARTICLES, "/about")}
    return pages | {"/": article("home", "/about", "/news/"), "/news/": " " * 400 + article("news", *ARTICLES)}


def changes(old, new):
    return {row["url"].split("/", 3)[3]: row["change"] for row in old.diff(new)}


@pytest.mark.parametrize("name", HINDRANCES)
def test_what_was_kept_from_a_crawl_is_not_compared(name, tmp_path):
    answers, options = HINDRANCES[name]
    with Server(routes()) as site:
        whole = crawl(site.url(), tmp_path / "whole")
        site.routes |= answers
        partial = crawl(site.url(), tmp_path / "partial", retries=0, per_host=1, **options)
    for changed in (whole.diff(partial), partial.diff(whole)):
        assert [row["url"] for row in changed] == []
        assert changed.not_compared >= len(ARTICLES)


def test_other_seeds_and_sitemaps_prove_nothing(tmp_path):
    with Server(routes() | {"/listed": article("listed"), "/island": article("island", "/bay"), "/bay": "Bay"}) as site:
        site.routes["/sitemap.xml"] = typed("text/xml", f"<urlset><url><loc>{site.url('/listed')}</loc></url></urlset>")
        wide = crawl([site.url(), site.url("/island")], tmp_path / "wide", sitemaps=True)
        narrow = crawl(site.url(), tmp_path / "narrow")
    assert changes(wide, narrow) == changes(narrow, wide) == {}


def test_an_entry_that_moved_to_a_list_which_is_down_is_not_removed(tmp_path):
    with Server(routes() | {"/": article("home", "/about", "/news/")}) as site:
        old = crawl(site.url(), tmp_path / "old", retries=0)
        site.routes |= {"/": article("home", "/news/"), "/news/": Response(503)}
        assert "removed" not in changes(old, old.recrawl(tmp_path / "new")).values()
        assert "removed" not in [row["change"] for row in old.refresh().diff()]
        site.routes["/news/"] = routes()["/news/"]
        assert [(row["change"], row["detail"]) for row in old.refresh().diff()] == [("removed", "no longer linked")]


def test_a_section_that_is_gone_takes_its_pages_along_and_the_order_is_told(tmp_path):
    with Server(routes()) as site:
        old = crawl(site.url(), tmp_path / "old")
        site.routes["/news/"] = Response(410)
        new = crawl(site.url(), tmp_path / "new")
    assert changes(old, new) == dict.fromkeys([path[1:] for path in ("/news/", *ARTICLES)], "removed")
    for changed, is_backwards in ((old.diff(new), False), (new.diff(old), True)):
        assert len(list(changed)) == 5
        assert any("newer one" in note for note in changed.left_out) == is_backwards
