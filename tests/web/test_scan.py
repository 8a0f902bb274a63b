import gzip
import random

import pytest
from scans import CONTENT_TYPES, URL, compare, is_scanned, tag_soup
from support import shared

from gossamer.api import is_compiled
from gossamer.page.page import Page
from gossamer.web.html import read_page
from gossamer.web.parsing import scan_markup

pytestmark = pytest.mark.skipif(not is_compiled(), reason="gossamer was installed without a compiler")


@pytest.mark.parametrize(
    "markup",
    [
        "<ul><li><a href=a>one<li>two</ul><p>the link is reopened",
        "<table><col><td><a href=a>a<tr><th>b</table>",
        "<p>in quirks mode<table><tr><td>the paragraph goes on</table>",
        "<!DOCTYPE html><p>otherwise<table><tr><td>it ends</table>",
        "<head><noscript><img src=pixel></noscript><link rel=canonical href=c></head><body id=late>",
        "<script><!-- <script> </script> <a href=no> --> </script><a href=yes>",
        "<title><a href=no>&amp;</title><textarea>\n<a href=no></textarea><!-- --!><a href=yes>",
        "<svg><title>no title</title><a xlink:href=a /><style><a href=yes /></style></svg>",
        "<template><a href=no id=no></a></template><select><option>a<option>b</select>",
        "<a href='?a=1&copy=2&amp;b=&#x33;\r\n' HREF=no>é\r\n\r<a href=cut",
        "<meta charset=koi8-r><a href='?ж'>ж</a>",
    ],
)
def test_sloppy_markup_is_scanned_as_it_is_parsed(markup):
    assert compare(markup.encode())


@pytest.mark.parametrize(
    ("markup", "links"),
    [
        (b"<table><tr><td><a href=2></a></td></tr><a href=1></a></table>", ["1", "2"]),
        (b"<a href=1><div></a><a href=2>", ["1", "2"]),
        (b"<table><col></col><col><tr><td><a href=1></table>", ["1"]),
        (b"<frameset><frame src=1><a href=2>", ["1"]),
        (b"<svg><![CDATA[><a href=2>]]></svg><a href=1>", ["1"]),
        (b"<template shadowrootmode=open><a href=1></a></template>", ["1"]),
        ("<a href=1>".encode("utf-16"), ["1"]),
        (b"<div>" * 1000 + b"<a href=1>", ["1"]),
    ],
)
def test_where_the_tree_matters_the_parser_takes_over(markup, links):
    assert not is_scanned(markup)
    assert read_page(markup, URL, "text/html").links == [URL[:-1] + link for link in links]


def test_reopened_formatting_cannot_multiply_a_page_without_bound():
    opened = b"".join(b"<%s>" % tag * 3 for tag in (b"b", b"i", b"u", b"s", b"em", b"tt", b"big", b"font"))
    assert not is_scanned(b"<p>" + opened + b"<p>x" * 5000)


def test_a_link_that_is_reopened_over_and_over_is_left_to_the_parser():
    assert is_scanned(b"<p><a href=x>" + b"<p>again" * 20)
    assert not is_scanned(b"<p><a href=x>" + b"<p>again" * 2000)


def test_a_page_takes_a_subclass_of_text_for_its_url():
    class Address(str): ...

    assert Page(Address(URL), b"<a href=x>").links == [URL[:-1] + "x"]


def test_a_selector_that_a_scan_cannot_answer_is_refused():
    with pytest.raises(ValueError, match="only"):
        scan_markup(b"<p class=a>", "text/html").select("p.a")


def test_scan_and_parser_agree_on_tag_soup():
    chance = random.Random(1)
    assert sum(compare(tag_soup(chance), chance.choice(CONTENT_TYPES)) for _ in range(15_000)) > 5000


def test_scan_and_parser_agree_on_pages_of_the_web():
    paths = sorted(shared("conformance/page-types/html").iterdir())[::15]
    assert sum(compare(gzip.decompress(path.read_bytes())) for path in paths) > 0.8 * len(paths)
