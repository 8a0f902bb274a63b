"""Fields from stored pages."""

import json

import pytest
from support import run

from gossamer.errors import UsageError


@pytest.mark.parametrize(
    ("syntax", "name", "expression", "value"),
    [
        ("css", "x", ".price", "9 euros"),
        ("css", "x", ".price::text", "9"),
        ("css", "x[]", ".price ::text", ["9", "euros"]),
        ("css", "x", ".price b::html", "<b>euros</b>"),
        ("css", "x[]", "a.more", ["one", "two"]),
        ("css", "x[]", "a.more::attr(href)", ["plain1"]),
        ("css", "x", "meta[name=author]", "A. Potter"),
        ("css", "x", "title", "Teapot"),
        ("css", "x", "video", None),
        ("xpath", "x", "//a[@rel='next']/@href", "plain1"),
        ("xpath", "x", "count(//a)", 3),
        ("xpath", "x", "number(//h1)", None),
        ("xpath", "x", "//h1/text()", "Teapot"),
        ("xpath", "x", "string(//video)", None),
        ("json_ld", "x[]", "Product.offers.price", [9.5, 12]),
        ("json_ld", "x", "Offer", {"@type": "Offer", "price": 9.5}),
        ("json_ld", "x", "name", "Pot"),
        ("json_ld", "x", "Recipe.name", None),
    ],
)
def test_a_field(text_crawl, syntax, name, expression, value):
    [row] = text_crawl.extract(**{syntax: {name: expression}}, include="teapot")
    assert row["x"] == value


def test_the_command_says_where_each_field_matched(text_crawl):
    done = run(
        "extract", text_crawl.path, "--css", "head=h1", "--css", "a[rel=next]::url(href)", "--json-ld", "no=Event"
    )
    found = [json.loads(line) for line in done.stdout.splitlines()]
    [teapot] = [row for row in found if row["head"] == "Teapot"]
    assert len(found) == 16
    assert teapot["a[rel=next]::url(href)"] == teapot["url"].replace("teapot", "plain1")
    assert "head: matched on 14 of 16 pages" in done.stderr
    assert "no: matched on 0 of 16 pages" in done.stderr


def test_pages_without_a_match_can_be_skipped(text_crawl):
    assert [row["x"] for row in text_crawl.extract({"x": ".price"}, skip_empty=True, all_matches=True)] == [["9 euros"]]


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"css": {"x": "a["}},
        {"css": {"x": ""}},
        {"css": {"x": "a::before"}},
        {"css": {"url": "a"}},
        {"xpath": {"x": "//a["}},
        {"xpath": {"x": "nothing()"}},
        {"json_ld": {"x": "Product..name"}},
        {"css": {"x": "a"}, "xpath": {"x": "//a"}},
    ],
)
def test_a_bad_field_is_refused_before_any_page_is_read(text_crawl, fields):
    with pytest.raises(UsageError, match="field"):
        text_crawl.extract(**fields)
