import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from audit_sites import links, moved, page, paths, prose

import gossamer
from gossamer.testing import Response


def test_a_broken_link_is_reported_at_every_place_with_its_line_and_text(serve, crawled):
    site = serve({"/": page('<a href="/a">A</a>\n<p><a href="/gone">The\n old  one</a>'), "/a": page(links("gone"))})
    found = [
        (row["url"], row["page"], row["line"], row["column"], row["text"]) for row in crawled(site).audit("broken")
    ]
    assert found == [
        (site.url("/gone"), site.url("/"), 3, 4, "The old one"),
        (site.url("/gone"), site.url("/a"), 2, 1, "to gone"),
    ]


def test_slashes_and_unparsable_hrefs(serve, crawled):
    home = links("/docs/a.html", "/docs//a.html", "http://[your-server]/x", "/shop/", "mailto:a@b.test", "tel:1")
    site = serve({"/": page(home), "/docs/a.html": page("a"), "/shop/": page("shop")})
    crawl = crawled(site)
    assert paths(crawl, "broken_link", site) == ["/docs//a.html"]
    assert [(row["url"], row["line"]) for row in crawl.audit("invalid_url")] == [("http://[your-server]/x", 4)]


def test_only_a_fragment_that_a_browser_would_miss_is_missing(serve, crawled):
    fragments = ("#old.spot", "#", "#:~:text=x", "#caf%C3%A9", "#café", "#top", "#/route", "#!x", "#nope")
    site = serve(
        {
            "/": page(links(*(f"/p{fragment}" for fragment in fragments), "/f.pdf#page=2", "/old#gone", "#here")),
            "/p": page('<a name="old.spot"></a><h2 id="café">x</h2>'),
            "/old": moved("/p"),
            "/f.pdf": Response(200, {"Content-Type": "application/pdf"}, b"%PDF"),
        }
    )
    assert paths(crawled(site), "missing_anchor", site) == ["/#here", "/old#gone", "/p#nope"]
    assert site.targets.count("/p") == 1


def test_an_anchor_beyond_the_cut_of_a_long_page_is_unchecked_not_missing(serve, crawled):
    site = serve({"/": page(links("/long#end")), "/long": page(f"<div>{prose(1, 900)}<p id=end></div>")})
    audit = crawled(site, max_bytes=1000).audit("missing_anchor,invalid_html")
    assert not list(audit)
    assert any("1 URL with an anchor" in gap for gap in audit.not_checked())
    assert any("1 URL cut short at --max-bytes" in gap for gap in audit.not_checked())


def test_redirects(serve, crawled):
    def gate(request):
        return page("in") if "cookie" in request.headers else Response(302, {"Location": "/gate", "Set-Cookie": "k=1"})

    site = serve(
        {
            "/": page(links("/self", "/a", "/blank", "/none", "/once", "/twice", "/lost", "/gate")),
            "/self": moved("/self"),
            "/a": moved("/b"),
            "/b": moved("/a"),
            "/lost": moved("/gone"),
            "/blank": moved("", 302),
            "/none": Response(302),
            "/gate": gate,
            "/twice": moved("/once"),
            "/once": moved("/end"),
            "/end": page("end"),
        }
    )
    crawl = crawled(site)
    assert paths(crawl, "redirect_loop", site) == ["/a", "/self"]
    assert paths(crawl, "redirect_chain", site) == ["/twice"]
    assert paths(crawl, "broken_link", site) == ["/blank", "/lost", "/none"]


def test_being_turned_away_is_not_being_broken(serve, crawled):
    site = serve(
        {
            "/robots.txt": Response(200, {"Content-Type": "text/plain"}, "User-agent: *\nDisallow: /closed\n"),
            "/": page(links("/forbidden", "/slow", "/closed", "/go", "/error", "/limited")),
            "/forbidden": Response(403),
            "/slow": lambda request: request.stall(3),
            "/go": moved("/closed"),
            "/error": Response(500),
            "/limited": Response(429, {"Retry-After": "86400"}),
        }
    )
    crawl = crawled(site, timeout=1.5)
    assert paths(crawl, "unverified", site) == ["/forbidden", "/limited", "/slow"]
    assert paths(crawl, "broken_link", site) == ["/error"]
    assert "2 URLs blocked by robots.txt" in crawl.audit().not_checked()


def test_outside_links_are_checked_later_without_fetching_pages_again(serve, crawled):
    def no_head(request):
        return Response(405) if request.method == "HEAD" else page(links("/never"))

    other = serve({"/ok": no_head})
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{unused.getsockname()[1]}/x"
        hints = f'<link rel="dns-prefetch preconnect" href="{other.origin}"><link href="{other.url("/ok")}">'
        site = serve({"/": page(links(other.url("/ok"), other.url("/gone"), dead), head=hints)})
        before = crawled(site).audit("broken")
        assert not list(before)
        assert "3 URLs outside the scope: add --check-external" in before.not_checked()
        after = crawled(site, check_external=True, allow_private=True, preset="audit").audit("broken")
    assert {row["url"] for row in after} == {other.url("/gone"), dead}
    assert after.not_checked() == []
    assert site.targets.count("/") == 1
    assert not {"/", "/never"} & set(other.targets)


def test_the_preset_adds_assets_and_orphans_to_a_finished_crawl(serve, crawled):
    body = '<img src="/ok.png" srcset="/w_1,h_1/lost.png 2x" alt="Cup">\n<p style="background:url(/bg.png)">'
    site = serve(
        {
            "/": page(body + links("/linked", "/moved"), head='<link rel=stylesheet href="/s.css">'),
            "/ok.png": Response(200, {"Content-Type": "image/png"}, b"png"),
            "/s.css": Response(200, {"Content-Type": "text/css"}, "a {}\nb { background: url(font.png) }"),
            "/linked": page("1"),
            "/moved": moved("/new"),
            "/new": page("2"),
            "/alone": page(links("/alone")),
        }
    )
    listed = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in ("/", "/linked", "/new", "/alone", "/stale"))
    site.routes["/sitemap.xml"] = Response(200, {"Content-Type": "application/xml"}, f"<urlset>{listed}</urlset>")
    assert any("images, styles and scripts" in gap for gap in crawled(site).audit().not_checked())
    crawl = crawled(site, preset="audit")
    assets = {row["url"]: (row["page"], row["line"], row["text"]) for row in crawl.audit("broken_asset")}
    assert assets == {
        site.url("/w_1,h_1/lost.png"): (site.url("/"), 2, "Cup"),
        site.url("/bg.png"): (site.url("/"), 3, None),
        site.url("/font.png"): (site.url("/s.css"), 2, None),
    }
    assert paths(crawl, "orphan", site) == ["/alone"]
    assert [(row["url"], row["page"]) for row in crawl.audit("broken_link")] == [
        (site.url("/stale"), site.url("/sitemap.xml"))
    ]
    assert site.targets.count("/") == site.targets.count("/linked") == 1


def test_a_broken_seed_is_a_finding(serve, crawled):
    site = serve({})
    audit = crawled(site).audit()
    assert [(row["kind"], row["url"], row["page"]) for row in audit] == [("broken_link", site.url("/"), None)]
    assert "no pages" in audit.not_checked()[0]


def test_links_are_judged_as_the_crawl_cleaned_them(serve, crawled):
    site = serve({"/": page(links("/gone?utm=1", f"/lost;jsessionid={'A1' * 16}"))})
    assert len(paths(crawled(site, strip_param=["utm"]), "broken_link", site)) == 2


def test_traps_and_honeypots(serve, crawled):
    bait = '<a href="/bait" rel="nofollow" style="display:none">x</a><a href="/t/" rel="nofollow">shown</a>'
    site = serve({"/": page(bait)}, fallback=lambda request: page(links("lib/doc/")))
    crawl = crawled(site)
    assert paths(crawl, "honeypot", site) == ["/bait"]
    assert [url[:11] for url in paths(crawl, "trap", site)] == ["/t/lib/doc/"]


def test_causes_gather_a_missing_folder_and_a_fault_in_the_template(serve, crawled):
    lost = [f"/old/{part}/{number}" for part in "ab" for number in range(4)]
    routes = {f"/p{number}": page(links("/typo"), title=number) for number in range(6)}
    site = serve({"/": page(links(*routes, *lost))} | routes)
    groups = crawled(site).audit("broken_link").groups()
    assert [(group.cause, group.places, group.pages, group.targets) for group in groups] == [
        (f"HTTP 404 Not Found: under {site.url('/old/')}", 8, 1, 8),
        (f"HTTP 404 Not Found: {site.url('/typo')}", 6, 6, 1),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux answers on every loopback address")
def test_links_across_shards_and_two_audits_at_once(serve, tmp_path):
    sites = [serve({}, address=f"127.1.9.{number}") for number in (1, 2)]
    for site, other in (sites, sites[::-1]):
        site.routes["/"] = page(links(other.url("/gone"), other.url("/#here"), other.url("/#no")) + "<p id=here>")
    crawl = gossamer.crawl([site.url("/") for site in sites], tmp_path, delay=0, shards=2, workers=1)
    with ThreadPoolExecutor(2) as threads:
        both = list(threads.map(lambda _: crawl.audit("broken").counts(), range(2)))
    assert both == [{"broken_link": 2, "missing_anchor": 2}] * 2


def test_a_stylesheet_is_read_although_a_link_led_to_it_first(serve, crawled):
    sheet = Response(200, {"Content-Type": "text/css"}, "a { background: url(gone.png) }")
    routes = {"/": links("/s.css", "/1"), "/s.css": sheet, "/1": links("/2"), "/2": "<link rel=stylesheet href=/s.css>"}
    site = serve(routes)
    assert paths(crawled(site, check_assets=True), "broken_asset", site) == ["/gone.png"]
