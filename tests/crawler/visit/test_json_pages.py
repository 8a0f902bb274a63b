"""JSON as the pages of a crawl."""

import json

import pytest
from core_sites import page, paths

import gossamer
from gossamer.testing import Response, Server

JSON = "application/json"


def paged(count):
    def answer(number):
        links = [f'</api?page={number + 1}>; rel="next"'] * (number < count) + ['</api?page=1>; rel="first"']
        body = json.dumps([{"id": 10 * number + each, "html": "<a href='/no'>é</a>"} for each in range(3)])
        return Response(200, {"Content-Type": JSON, "Link": ", ".join(links)}, body)

    return {"/api" if number == 1 else f"/api?page={number}": answer(number) for number in range(1, count + 1)}


def test_a_json_seed_is_stored_and_its_next_pages_are_followed(tmp_path):
    with Server(paged(60)) as site:
        crawl = gossamer.crawl(site.url("/api"), tmp_path, delay=0)
    assert paths(crawl, site) == site.targets[1:] == [*paged(60)]
    assert crawl.status().complete and not crawl.status().gaps
    assert sorted(crawl.analyse(lambda page: page.json[0]["id"], workers=1).values()) == [*range(10, 601, 10)]
    assert crawl.graph().edge_count == 59
    assert [finding for finding in crawl.audit() if finding["kind"] not in ("performance", "security")] == []
    assert crawl.verify().ok


def test_json_pages_count_toward_the_limit(tmp_path):
    with Server(paged(9)) as site:
        status = gossamer.crawl(site.url("/api"), tmp_path, delay=0, max_pages=4).status()
    assert (status.pages, status.stop_reason, status.complete) == (4, "max_pages", False)


def test_json_that_a_site_merely_links_to_is_no_page(tmp_path):
    with Server({"/": page("/api")} | paged(3)) as site:
        assert paths(gossamer.crawl(site.url(), tmp_path, delay=0), site) == ["/"]


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ('{"a": "é"}'.encode(), JSON),
        ('{"a": "é"}'.encode("utf-8-sig"), "application/vnd.api+json"),
        ('{"a": "é"}'.encode("utf-16"), JSON),
        ('{"a": "é"}'.encode("latin-1"), f"{JSON}; charset=iso-8859-1"),
        ('{"a": "é"}'.encode(), "text/html"),
    ],
)
def test_json_is_read_as_servers_really_send_it(body, kind):
    assert gossamer.Page("http://example.org/", body, kind).json == {"a": "é"}


def test_what_is_no_json_says_how_it_begins():
    with pytest.raises(ValueError, match=r"not JSON .* begins '<html>Log in"):
        _ = gossamer.Page("http://example.org/", b"<html>Log in").json


def test_xml_keeps_the_elements_that_html_would_empty():
    feed = gossamer.Page("http://example.org/", b"<rss><item><link>/a</link></item></rss>", "application/rss+xml")
    assert [each.text for each in feed.document.select("item link")] == ["/a"]
