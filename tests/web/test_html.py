import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import shared

from gossamer.page.page import Page
from gossamer.page.places import places
from gossamer.web.css import stylesheet_urls
from gossamer.web.html import MAX_LINKS, page_feeds, read_page
from gossamer.web.parsing import is_html, parse_html

SITE = "http://site.test"
UTF8 = "text/html; charset=utf-8"


def read(body, content_type=UTF8, **options):
    return read_page(body.encode() if isinstance(body, str) else body, f"{SITE}/d/p", content_type, **options)


def targets(urls):
    return [url.removeprefix(SITE) for url in urls]


def refresh(content):
    return f'<meta content="{content}" http-equiv="Refresh">'


@pytest.mark.parametrize(
    ("body", "links"),
    [
        ('<!-- <base href="/old/"> --><a href="x">x</a>', ["/d/x"]),
        ("<head><!--" + " " * 9000 + '--><base href="/new/"></head><a href="y">y</a>', ["/new/y"]),
        ("<a href=y></a><base target=x><base href=/one/><base href=/two/>", ["/one/y"]),
        ('<base href="http://[bad]/"><base href=/two/><a href=y>', ["/d/y"]),
        ("<base href=/b/><a href=#top></a><a href=?q></a>", ["/b/", "/b/?q"]),
        (refresh("2;url=/a"), ["/a"]),
        (refresh("0; URL=\n   /b"), ["/b"]),
        ("<base href=/sub/>" + refresh("0;url=c"), ["/sub/c"]),
        (refresh("0;url='/d' x") + refresh("1, /e"), ["/d", "/e"]),
        (refresh("30") + refresh("soon;url=/x") + refresh("1;"), []),
        (f"<head><noscript>{refresh('0;url=/need-js')}</noscript></head><a href=/next>", ["/need-js", "/next"]),
        ('<a href="tel:1\x002">call</a><p>one\x00 two</p><a href="/next">n</a>', ["/next"]),
        ("<div>" * 5000 + "<a href=/next>n</a>", ["/next"]),
        ("", []),
        ("<a href=b#1></a><area href=a><a href=b#2></a><iframe src=c></iframe>", ["/d/b", "/d/a", "/d/c"]),
        ("<frameset><frame src=menu><frame src=main></frameset>", ["/d/menu", "/d/main"]),
        ("<template><base href=/t/><a href={{x}}></a></template><a href=y>", ["/d/y"]),
        ("<div><template shadowrootmode=open><a href=s></a></template></div>", ["/d/s"]),
        ("<svg><a xlink:href=s></a></svg>", ["/d/s"]),
        ("<script>'<a href=s>'</script><textarea><a href=t></textarea><form action=f><link href=l><a name=n>", []),
        ("<a href='?a=1&copy=2&amp;b=3'>", ["/d/p?a=1&copy=2&b=3"]),
    ],
    ids=lambda value: str(value)[:40].replace("\0", ""),
)
def test_links(body, links):
    assert targets(read(body).links) == links


def test_invalid_links_are_reported_and_the_rest_kept():
    page = read("<a href=/one><a href=http://[your-server]/x><a href=http://site.test]><a href=mailto:x><a href=/two>")
    assert targets(page.links) == ["/one", "/two"]
    assert page.invalid == ["http://[your-server]/x", "http://site.test]"]


def test_links_beyond_the_limit_are_counted():
    page = read("".join(f"<a href=/{number}></a>" for number in range(MAX_LINKS + 7)))
    assert (len(page.links), page.links_cut) == (MAX_LINKS, 7)


def test_a_legacy_page_keeps_its_encoding_in_queries():
    body = b'<a href="/\xec\xe8\xf0?q=\xec\xe8\xf0">x</a><a href="/s?q=%EC%E8%F0">y</a>'
    links = read(body, "text/html; charset=windows-1251").links
    assert targets(links) == ["/%D0%BC%D0%B8%D1%80?q=%EC%E8%F0", "/s?q=%EC%E8%F0"]


def test_xhtml_elements_can_close_themselves():
    body = '<html><head><title/><script src="s.js"/></head><body><a href="/next">n</a></body></html>'
    assert targets(read(body, "application/xhtml+xml").links) == ["/next"]


@pytest.mark.parametrize(
    ("content_type", "body", "text"),
    [
        ("text/html; charset=iso-8859-2", b"\xef\xbb\xbf<p>caf\xc3\xa9", "café"),
        (UTF8, b'<meta charset="windows-1252"><p>caf\xe9 ok', "caf\ufffd ok"),
        ("text/html", b'<meta content="text/html; charset=gbk" http-equiv="content-type">\xd6\xd0\xce\xc4', "中文"),
        ("text/html", b'<meta content="text/html; charset=gbk" httpequiv="content-type">\xd6\xd0\xce\xc4', "中文"),
        ("text/html; name=\xc0\xe1.htm", b"caf\xc3\xa9", "café"),
        ("text/html; charset=nonsense", b"<meta charset=koi8-r>\xd6", "ж"),
        ('text/html; x="a,b;charset=gbk"; Charset="KOI8-R"', b"\xd6", "ж"),
        ("text/html; charset=koi8-r, text/html", b"\xd6", "ж"),
        ("text/html; charset=latin1", b"\x80", "€"),
        ("text/html", b'<?xml version="1.0" encoding="koi8-r"?>\xd6', "ж"),
        ("text/html", "é".encode("utf-16"), "é"),
    ],
)
def test_charsets(content_type, body, text):
    assert parse_html(body, content_type).text == text


def test_public_charset_cases():
    count = 0
    for path in shared("conformance/encoding").glob("*.dat"):
        for body, label in re.findall(rb"#data\n(.*?)\n#encoding\n(\S+)", path.read_bytes(), re.DOTALL):
            assert parse_html(body, "text/html").encoding.lower() == label.decode().lower(), body[:200]
            count += 1
    assert count == 82


def test_what_counts_as_html():
    assert is_html("TEXT/HTML;x", b"%PDF") and is_html("application/xhtml+xml") and is_html("")
    assert is_html("", b"\xef\xbb\xbf\n<!DOCTYPE html>") and is_html("nonsense", b"<p>x")
    assert not is_html("text/plain", b"<html>")
    assert not any(is_html("", body) for body in (b"%PDF", b"", b'<?xml version="1.0"?><rss>'))


def test_the_title_is_the_documents_own():
    assert read("<svg><title>icon</title></svg><title> Tea\n time </title><title>2</title>").title == "Tea time"


@pytest.mark.parametrize(
    ("body", "header", "expected"),
    [
        ('<meta name=ROBOTS content="NoIndex,follow">', "", (True, False)),
        ("<meta name=gossamer content=none>", "", (True, True)),
        ("<meta name=otherbot content=none><meta name=robots content='max-image-preview: none'>", "", (False, False)),
        ("", "nofollow, otherbot: noarchive, noindex", (False, True)),
        ("", "unavailable_after: Fri, 1 Jan 2100 00:00:00 GMT, max-image-preview: none, noindex", (True, False)),
        ("", "otherbot: none, gossamer: nofollow", (False, True)),
    ],
)
def test_robots_directives(body, header, expected):
    page = read(body, headers={"x-robots-tag": header})
    assert (page.noindex, page.nofollow) == expected


def test_a_honeypot_is_always_both_hidden_and_nofollow():
    page = read("""
        <a href=/1 rel=nofollow style="display: none">x</a> <div hidden><p><a href=/2 rel="x NOFOLLOW">x</a></div>
        <a href=/3 rel=nofollow></a> <a href=/4 rel=nofollow><img width=1 height=1></a>
        <a href=/hidden hidden>x</a> <a href=/seen rel=nofollow style="opacity:0.5">x</a>
        <a href=/twice rel=nofollow hidden>x</a> <a href=/twice#x>x</a> <a href=/icon rel=nofollow class=icon></a>
        <nav><ul style="display:none"><li><a href=/menu rel=nofollow>x</a></ul></nav>
        <ul class=dropdown-menu hidden><li><a href=/login rel=nofollow>x</a></ul>""")
    assert sorted(targets(page.honeypots)) == ["/1", "/2", "/3", "/4"]


def test_what_follows_a_nested_noscript_is_part_of_the_page():
    document = read('<body><noscript><img src="/i"><noscript><img src="/i"></noscript><p>marker</p>').document
    assert document.select_one("body > p").text == "marker"


def test_empty_shells():
    assert read("<div id=app></div><noscript>" + "Enable scripts. " * 30 + "</noscript><script src=a>").empty_shell
    assert not read("<p>" + "Words. " * 40 + "<script src=a></script>").empty_shell
    assert not read("<p>Short<script type=application/ld+json>{}</script>").empty_shell


def test_assets_and_feeds():
    page = read(
        """<link rel=preconnect href=//other.test><link rel="dns-prefetch preconnect" href=//other.test><link href=/n>
        <link rel="shortcut icon" href=/i.ico><link rel=alternate type=application/atom+xml href=/atom>
        <link rel=alternate hreflang=de href=/de><link rel=sitemap href=/map><style>@import "/s.css";</style>
        <img src="" srcset="/i/w_10,h_10/a.png 1x,/i/w_20,h_20/a.png 2x, data:image/gif;base64,AAAA 3x, /b.png, /c.png">
        <p style="background:url(/p.png)"><video poster=/v.jpg></video><svg><use href=#x /></svg>""",
        assets=True,
    )
    images = ["/i/w_10,h_10/a.png", "/i/w_20,h_20/a.png", "/b.png", "/c.png", "/p.png", "/v.jpg"]
    assert targets(page.assets) == ["/i.ico", "/s.css", *images]
    assert targets(page_feeds(page.document, f"{SITE}/")) == ["/atom", "/map"]


def test_stylesheets():
    css = rb"""@import 'a.css' print; @import url("b.css"); @namespace svg url(http://www.w3.org/2000/svg);
        /* url(no.png) */ p { content: "url(no.png)"; background: URL( c\).png ), url(data:,x), url(#f) }
        q { background: image-set("d.avif" type("image/avif"), url('\65 .png') 2x); font-family: "no" }"""
    found = stylesheet_urls(css, f"{SITE}/s/main.css", "text/css")
    assert targets(found) == ["/s/a.css", "/s/b.css", "/s/c).png", "/s/d.avif", "/s/e.png"]


MARKUP = (
    "<a href=|<base href=|<meta http-equiv=refresh content=0;|<meta charset=|<template>|<svg>|<table>|<img srcset=|"
    "<style>url(|<title>|<frameset>|<noscript>|<select>|</a>|>|'| rel=nofollow| hidden|utf-16|gbk|//|?|#|é|\\|\0"
)
soup = st.lists(st.sampled_from(MARKUP.encode().split(b"|")) | st.binary(max_size=3), max_size=25).map(b"".join)


@settings(max_examples=400)
@given(soup, st.sampled_from(["", UTF8, "application/xhtml+xml"]) | st.text().map("text/html;charset={}".format))
def test_any_bytes_can_be_read_and_both_readers_agree(body, content_type):
    page = read(body, content_type, assets=True)
    found = places(Page(f"{SITE}/d/p", body, content_type))
    assert page.links == list(dict.fromkeys(r.url for r in found if not r.invalid and not r.asset))
    assert page.assets == list(dict.fromkeys(r.url for r in found if not r.invalid and r.asset))
    assert all(url.startswith("http") for url in stylesheet_urls(body, f"{SITE}/", content_type))


@pytest.mark.parametrize(
    ("body", "header", "canonical"),
    [
        (
            "<base href=/b/><link rel='Canonical x' href=c#top><link rel=canonical href=/2>",
            "</h>; rel=canonical",
            "/b/c",
        ),
        ("<base href=/b/>", '</s.css>; rel=preload; title="a, <b>; rel=canonical", <h,1>;REL="Canonical"', "/d/h,1"),
        ("<link rel=canonical href='http://[bad]/'>", "</caf\xc3\xa9>; rel=canonical", "/caf%C3%A9"),
        ("<template><link rel=canonical href=/t></template>", '</h>; rel=canonical; anchor="/other"', None),
        ("<link rel=canonical href=''>", "", None),
    ],
)
def test_the_canonical_url_is_the_markups_or_else_the_headers(body, header, canonical):
    assert read(body, headers={"link": header}).canonical == (canonical and SITE + canonical)


def test_a_link_is_discouraged_only_if_it_is_always_nofollow():
    page = read(
        "<a href=/a rel=nofollow>a</a><a href=/a rel='ugc NoFollow'>a</a><a href=/b rel=nofollow>b</a><a href=/b>b</a>"
        "<a href=/d/c rel=nofollow>c</a><a href=c#top>c</a><a href=/e>e</a>"
    )
    assert targets(page.discouraged) == ["/a"]
