"""Charsets and HTML parsing."""

import pytest
from visiting import PAGE, links, paths

from gossamer.testing import Response, Server

GBK = b'<meta content="text/html; charset=gbk" http-equiv="content-type"><p>\xd6\xd0\xce\xc4'
PROSE = "The kettle was put on at four, and the leaves were left to steep while the table was laid for everyone. "


def typed(content_type, body):
    return Response(200, {"Content-Type": content_type}, body)


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (typed("text/html; charset=iso-8859-2", b"\xef\xbb\xbf<p>caf\xc3\xa9"), "café"),
        (typed("text/html; charset=utf-8", "\ufeff<p>café".encode("utf-16-le")), "café"),
        (typed("text/html", GBK), "中文"),
        (
            typed("text/html", GBK.replace(b"http-equiv", b"httpequiv") + "是中国的语言文字".encode("gbk")),
            "中文是中国的语言文字",
        ),
        (typed("text/html; charset=no-such-label", GBK), "中文"),
        (typed('TEXT/HTML;Charset="Latin1"', b"<p>\x93caf\xe9\x94"), "“café”"),
        (typed("text/html; name=\xc0\xe1.htm", b"<p>marker"), "marker"),
        (typed(None, b"<!doctype html><p>marker"), "marker"),
        (
            Response(
                200, [("Content-Type", "text/html"), ("Content-Type", "text/html; charset=koi8-r")], b"<p>\xc4\xc1"
            ),
            "да",
        ),
    ],
    ids=["bom", "utf-16", "meta", "detected", "bad label", "latin1", "bytes in the type", "no type", "two types"],
)
def test_the_encoding_is_the_one_a_browser_takes(visit, answer, text):
    with Server({"/": answer}) as site:
        assert visit(site.url()).text(site.url()) == text


def test_the_header_beats_the_meta_element_and_the_audit_says_so(visit):
    with Server({"/": Response(body=b'<meta charset="windows-1252"><p>caf\xe9 ok <a href="/next">n</a>')}) as site:
        crawl = visit(site.url())
    assert "caf\ufffd ok" in crawl.text(site.url())
    assert "/next" in paths(site)
    assert "windows-1252" in crawl.details()


def test_a_reason_phrase_that_is_not_utf8(visit, tmp_path):
    lost = b"HTTP/1.1 404 P\xe1gina perdida\r\nConnection: close\r\n\r\n"
    with Server({"/": typed("text/html; name=\xc0\xe1.htm", PAGE), "/next": lost}) as site:
        crawl = visit(site.url())
    assert (crawl[site.url("/next")].outcome, crawl[site.url("/next")].status) == ("http_error", 404)
    for name in ("out.warc.gz", "out.wacz", "out.ttl", "out.xml"):
        crawl.crawl.export(tmp_path / name)
        assert (tmp_path / name).stat().st_size


def test_a_nul_byte_neither_ends_the_page_nor_invents_links(visit):
    with Server({"/": '<a href="tel:1\x002">call</a><p>one\x00 two</p><a href="/next">n</a>'}) as site:
        crawl = visit(site.url())
    assert paths(site) == ["/", "/next"]
    assert "one two" in crawl.text(site.url())
    assert "unexpected-null-character" in crawl.details()


@pytest.mark.parametrize(
    "start",
    ["<div>" * 300, "<div>" * 20_000, '<body><noscript><img src="/i"><noscript><img src="/i"></noscript>'],
    ids=["deep", "very deep", "nested noscript"],
)
def test_odd_nesting_loses_nothing(visit, start):
    with Server({"/": f'{start}<p>marker <a href="/next">n</a></p>'}) as site:
        crawl = visit(site.url())
    assert "/next" in paths(site)
    assert "marker" in crawl.text(site.url())


def test_an_empty_body_is_an_empty_page(visit):
    with Server({"/": links("/empty"), "/empty": ""}) as site:
        crawl = visit(site.url())
    assert site.url("/empty") in crawl.pages
    assert (crawl[site.url("/empty")].size, crawl.text(site.url("/empty"))) == (0, "")


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ("<main><p>alpha</p>beta<div><h3>gamma</h3></div></main>", "alpha beta gamma"),
        (
            f"<main><article><div><br>{PROSE}Then the guests came in from the cold garden.",
            f"{PROSE}Then the guests came in from the cold garden.",
        ),
        ("<table><tr><td><p>one <i>two</i> three <b>four</b> five", "one two three four five"),
        ("<p>un<b>split</b>", "unsplit"),
    ],
    ids=["glued", "doubled", "cut", "split"],
)
def test_text_has_each_word_once_and_in_order(visit, html, words):
    with Server({"/": html}) as site:
        assert visit(site.url()).text(site.url()).split() == words.split()
