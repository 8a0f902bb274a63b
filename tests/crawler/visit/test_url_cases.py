"""How a page's references become requests."""

import pytest
from visiting import PAGE, links, paths

from gossamer.testing import Response, Server


@pytest.mark.parametrize(
    ("path", "html", "expected"),
    [
        ("/d/a", '<!-- <base href="/old/"> --><a href="x">x</a>', ["/d/x"]),
        ("/d/b", f'<head><!--{" " * 9000}--><base href="/new/"></head><a href="y">y</a>', ["/new/y"]),
        ("/d/c", '<base target="_top"><base href="/one/"><base href="/two/"><a href="z">z</a>', ["/one/z"]),
        ("/d/e", '<base href="http://[your-server]/x"><a href="z">z</a>', ["/d/z"]),
        (
            "/",
            links("\n\t /a.html \t\n", "/my file.html", "/lo\nng.html"),
            ["/a.html", "/my%20file.html", "/long.html"],
        ),
        ("/", links("/no%2312", "/off50%25", "/a%2Fb", "/bare?"), ["/no%2312", "/off50%25", "/a%2Fb", "/bare?"]),
        ("/x//p.html", links("b.html"), ["/x//b.html"]),
        ("/", '<meta content="2;url=/a" http-equiv="refresh">', ["/a"]),
        ("/", '<meta http-equiv="refresh" content="0; URL=\n   /b">', ["/b"]),
        ("/", '<base href="/sub/"><meta http-equiv="refresh" content="0;url=c">', ["/sub/c"]),
        ("/", '<meta http-equiv="refresh" content="0;url=\'/d\'">', ["/d"]),
        ("/", '<meta http-equiv="refresh" content="30">', []),
    ],
    ids=[
        *("commented base", "late base", "first base", "bad base", "whitespace", "reserved escapes", "empty segment"),
        *("refresh", "refresh with a newline", "refresh with a base", "quoted refresh", "reload"),
    ],
)
def test_references_resolve_as_in_a_browser(visit, path, html, expected):
    with Server({path: html} | dict.fromkeys(expected, "<p>found")) as site:
        crawl = visit(site.url(path))
    assert sorted(paths(site)) == sorted([path, *expected])
    assert set(crawl.pages) == {site.url(each) for each in [path, *expected]}


def test_a_query_is_sent_in_the_encoding_of_its_page(visit):
    body = b'<a href="/\xec\xe8\xf0?q=\xec\xe8\xf0">x</a><a href="/s?q=%EC%E8%F0">y</a>'
    with Server({"/": Response(200, {"Content-Type": "text/html; charset=windows-1251"}, body)}) as site:
        visit(site.url())
    assert set(paths(site)) == {"/", "/%D0%BC%D0%B8%D1%80?q=%EC%E8%F0", "/s?q=%EC%E8%F0"}


def test_slashes_are_not_tidied(visit):
    with Server({"/": links("/docs/a.html", "/docs//a.html", "/shop/"), "/docs/a.html": "a", "/shop/": "b"}) as site:
        crawl = visit(site.url())
    assert crawl.findings("broken_link") == {(site.url("/docs//a.html"), site.url())}
    assert "/shop" not in paths(site)


def test_an_unparsable_href_costs_only_itself(visit):
    bad = ["http://[your-server]/x", "http://site.test]"]
    with Server({"/": links("/one", *bad, "/two"), "/one": "1", "/two": "2"}) as site:
        crawl = visit(site.url())
    assert set(crawl.pages) == {site.url(), site.url("/one"), site.url("/two")}
    assert [crawl[href].outcome for href in bad] == ["invalid"] * 2
    assert crawl.findings("invalid_url") == {(href, site.url()) for href in bad}


def test_an_unparsable_location_or_sitemap_entry_costs_only_itself(visit):
    with Server({"/": links("/go"), "/go": Response(302, {"Location": "http://[your-server]/x"}), "/a": "a"}) as site:
        entries = "".join(f"<url><loc>{url}</loc></url>" for url in ("http://[your-server]/x", site.url("/a")))
        site.routes["/sitemap.xml"] = Response(200, {"Content-Type": "text/xml"}, f"<urlset>{entries}</urlset>")
        crawl = visit(site.url(), sitemaps=True)
    assert crawl[site.url("/go")].outcome == "invalid"
    assert "[your-server]" in crawl[site.url("/go")].reason
    assert site.url("/a") in crawl.pages


def test_international_and_unusual_host_names(visit):
    names = {"fuß": "xn--fu-hia", "my_shop": "my_shop", "a1---b": "a1---b", "BÜCHER": "xn--bcher-kva"}
    with Server({"/": links(*(f"http://{name}.test/" for name in names))}) as site:
        crawl = visit(site.url())
    assert crawl.having("out_of_scope") == {f"http://{name}.test/" for name in names.values()}


def test_srcset_is_not_split_at_every_comma(visit):
    srcset = "/i/w_10,h_10/a.png 1x,/i/w_20,h_20/a.png 2x, data:image/gif;base64,AAAA 3x"
    with Server({"/": f'<img alt="" srcset="{srcset}">'}) as site:
        visit(site.url(), assets=True)
    assert set(paths(site)) == {"/", "/i/w_10,h_10/a.png", "/i/w_20,h_20/a.png"}


def test_a_refresh_inside_noscript_is_only_one_more_link(visit):
    html = '<head><noscript><meta http-equiv="refresh" content="0;url=/need-js"></noscript></head>' + PAGE
    with Server({"/": html}) as site:
        crawl = visit(site.url())
    assert set(paths(site)) == {"/", "/next", "/need-js"}
    assert "marker" in crawl.text(site.url())
