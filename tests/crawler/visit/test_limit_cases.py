"""The limits of docs/limits.md, each met in a crawl."""

import gzip
import re

import pytest
from support import ROOT
from visiting import PAGE, links, moved, paths, robots

from gossamer.crawler.visit import listings, survey
from gossamer.fetch import cookies, parser, pool, resolver, tls_layer
from gossamer.fetch.cookie import MAX_COOKIE_BYTES
from gossamer.fetch.cookie_budget import HEADER_BYTES, HEADER_COOKIES, VITAL_HEADER_BYTES
from gossamer.frontier import retries
from gossamer.store.reader import MAX_REDIRECTS
from gossamer.testing import Response, Server
from gossamer.web import codings, html
from gossamer.web.robots import MAX_ROBOTS_BYTES
from gossamer.web.url_listing import BYTES_PER_ENTRY, MAX_SITEMAP_BYTES
from gossamer.web.urls import MAX_URL_LENGTH


@pytest.mark.parametrize("coding", [None, "gzip"])
def test_a_body_is_cut_before_and_after_decoding(visit, coding):
    body = PAGE.encode() + b" " * 5_000_000
    with Server({"/": Response(200, {"Content-Encoding": coding}, gzip.compress(body) if coding else body)}) as site:
        page = visit(site.url(), max_bytes=50_000)[site.url()]
    assert (page.outcome, page.size, page.truncated) == ("fetched", 50_000, True)
    assert "50,000 bytes" in page.reason
    assert paths(site) == ["/", "/next"]


def test_headers_beyond_the_limit_are_our_refusal_and_not_the_servers_error(visit):
    with Server({"/": links("/big"), "/big": Response(200, {"X-Big": "x" * parser.MAX_HEAD_BYTES})}) as site:
        big = visit(site.url())[site.url("/big")]
    assert (big.outcome, big.status) == ("network_error", None)
    assert "our limit of 256 KiB" in big.reason
    assert paths(site) == ["/", "/big"]


def test_a_server_that_never_answers(visit):
    with Server({"/": links("/silent", "/a"), "/silent": lambda request: request.stall(), "/a": "a"}) as site:
        crawl = visit(site.url(), timeout=1, retries=1)
    assert (crawl[site.url("/silent")].outcome, paths(site).count("/silent")) == ("network_error", 2)
    assert "timed out" in crawl[site.url("/silent")].reason
    assert site.url("/a") in crawl.pages


def test_url_length(visit):
    with Server() as site:
        longest = site.url("/").ljust(MAX_URL_LENGTH, "x")
        site.routes |= {"/": links(longest, longest + "y", "/go"), "/go": moved(longest + "z")}
        crawl = visit(site.url())
    assert sorted(map(site.url, paths(site))) == [site.url(), site.url("/go"), longest]
    assert len(crawl.having("invalid")) == 2
    assert all("long" in crawl[url].reason for url in crawl.having("invalid"))


def test_links_on_one_page(visit, monkeypatch):
    monkeypatch.setattr(html, "MAX_LINKS", 100)
    with Server({"/": links(*(f"/{number}" for number in range(130))) * 2}) as site:
        crawl = visit(site.url(), max_depth=0)
    assert len(crawl.having("skipped")) == 100
    assert "30 links" in crawl[site.url()].reason


@pytest.mark.parametrize("hops", [MAX_REDIRECTS, MAX_REDIRECTS + 1])
def test_redirects_in_a_row(visit, hops):
    chain = {f"/{number}": moved(f"/{number + 1}") for number in range(hops)}
    with Server(chain | {"/": links("/0"), f"/{hops}": "end"}) as site:
        end = visit(site.url())[site.url(f"/{hops}")]
    assert (end.outcome, end.reason) == (
        ("fetched", None) if hops == MAX_REDIRECTS else ("skipped", "more than 20 redirects in a row")
    )


def test_a_robots_txt_that_redirects_for_ever_counts_as_absent(visit):
    with Server({"/robots.txt": moved("/robots.txt"), "/": "page"}) as site:
        assert visit(site.url()).pages == [site.url()]
    assert site.targets.count("/robots.txt") == 10


def test_only_the_start_of_a_huge_robots_txt_is_read(visit):
    rules = robots("#" * (MAX_ROBOTS_BYTES - 100), "Disallow: /early", "#" * 200, "Disallow: /late")
    with Server({"/robots.txt": rules, "/": links("/early", "/late")}) as site:
        visit(site.url(), max_bytes=1000)
    assert paths(site) == ["/", "/late"]


def test_a_host_with_a_very_long_crawl_delay_is_left_with_its_queue(visit):
    with Server({"/robots.txt": robots("Crawl-delay: 301")}) as site, Server({"/": "page"}) as other:
        crawl = visit(site.url(), other.url())
    assert (paths(site), crawl[site.url()].outcome, crawl.pages) == ([], "queued", [other.url()])
    assert "301 s" in str(list(crawl.crawl.hosts()))


def test_patterns_that_would_backtrack(visit):
    almost = "/" + "a" * 300 + "!"
    with Server({"/robots.txt": robots("Disallow: /" + "*a" * 40 + "b"), "/": links(almost)}) as site:
        visit(site.url(), exclude=["re:/(a+)+$", "glob:" + "*a" * 40 + "b"])
    assert paths(site) == ["/", almost]


def test_title_length(visit):
    with Server({"/": f"<title>{'t' * 5000}</title>"}) as site:
        assert visit(site.url())[site.url()].title == "t" * html.MAX_TITLE_LENGTH


def test_the_documented_figures_are_the_codes():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    documented = dict(re.findall(r"^\| (.+?) \| (.+?) \|", page, re.MULTILINE))
    figures = {
        "Response headers": f"{parser.MAX_HEAD_BYTES // 1024} KiB",
        "Unwanted body": f"{parser.MAX_DRAINED_BYTES // 1024} KiB",
        "Content codings on one body": f"{codings.MAX_CODINGS}",
        "gzip members or zstd frames": f"{codings.MAX_MEMBERS:,}",
        "URL length": f"{MAX_URL_LENGTH:,} characters",
        "Distinct links on a page": f"{html.MAX_LINKS:,}",
        "Title": f"{html.MAX_TITLE_LENGTH:,} characters",
        "Redirects in a row": f"{MAX_REDIRECTS}",
        "One sitemap or feed": f"{MAX_SITEMAP_BYTES // 2**20} MiB unpacked, or `--max-bytes` if more; "
        f"an entry for each {BYTES_PER_ENTRY} bytes of that",
        "Nested sitemaps; a feed's further pages": f"{listings.NESTED_INDEXES}; {listings.FEED_PAGES:,}",
        "Seeds' folders searched for sitemaps": f"{survey.SEED_FOLDERS} of an origin",
        "robots.txt": f"{MAX_ROBOTS_BYTES // 1024} KiB",
        "`Crawl-delay`": f"{retries.LONGEST_CRAWL_DELAY:g} s",
        "`Retry-After`": f"{retries.LONGEST_RETRY_AFTER:g} s",
        "Idle connections": f"{pool.MAX_IDLE_CONNECTIONS:,}, or a quarter of the limit on open files; "
        f"for {pool.IDLE_SECONDS:g} s",
        "TLS sessions kept for resuming": f"{tls_layer.MAX_SESSIONS:,}",
        "Cached host names": f"{resolver.MAX_CACHED_NAMES:,}, for {resolver.DNS_SECONDS:g} s",
        "One cookie": f"{MAX_COOKIE_BYTES // 1024} KiB",
        "Cookies of one site": f"{cookies.MAX_SITE_COOKIES}, and {cookies.MAX_SITE_BYTES // 1024} KiB",
        "Cookies in one request": f"{HEADER_COOKIES}, and {HEADER_BYTES // 1024} KiB; "
        f"{VITAL_HEADER_BYTES:,} bytes for a session's",
        "All cookies": f"{cookies.MAX_JAR_BYTES // 2**20} MiB",
    }
    assert {name: documented[name] for name in figures} == figures
