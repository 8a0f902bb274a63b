"""Several rows from a page: --each, --json, --tables, types, and analyses that yield."""

import csv
import json
import random
from datetime import date, datetime, timedelta

import pytest
from icu4py.messageformat import MessageFormat
from support import run

import gossamer
from gossamer import UsageError
from gossamer.page.extraction.days import read_date
from gossamer.page.extraction.locales import Locale, UnreadableValue, locale_named
from gossamer.page.extraction.numbers import read_number
from gossamer.testing import Response, Server

SHOP = """<html lang="de"><h1>Tee</h1><ul>
<li id="a"><a href="/a">Assam</a> <b>1.234,50 €</b> <time datetime="2024-03-05T10:00">gestern</time> <i>x</i><i>y</i>
<li id="b"><a href="/b">Bancha</a> <b>1.200 €</b> <time>5. Mai 2023</time>
<li id="c"><a href="/c">Chai</a> <b>auf Anfrage</b>
<li id="d"><b content="1.250">1,25</b></ul>"""
TABLES = """<table><tr><td><a href="/">Menu</a><td>
<table id="teas"><caption>Teas</caption>
<tfoot><tr><td colspan="2">All<td>3</tfoot>
<thead><tr><th rowspan="2">Name<th colspan="2">Price<tr><th>low<th>high</thead>
<tr><td rowspan="0"><span hidden>zz</span>Assam<td>1.5<td>2<sup>[1]</sup>
<tr><td><img alt="none" src="x.png"><td><table><tr><th>url<th>url<tr><td>in<td>side</table>
</table></table>
<table><tr><th colspan="99">Facts<tr><th>Leaf<td>green<tr><th>From<td></table>
<table><tr><td><b>A</b><td><b>B</b><tr><td>1<td>2<tr><td>A<td>B<tr><td>3</table>"""
ITEMS = {
    "items": [{"id": 1, "at": 1700000000, "price": "9.50", "tags": ["a", "b"]}, {"id": 2, "at": "2024-01-02T03:04Z"}]
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    routes = {"/shop": SHOP, "/tables": TABLES, "/huge": "<table><tr><th>a" + "<tr><td colspan=1000>x" * 1001}
    routes["/api"] = Response(200, {"Content-Type": "application/json"}, json.dumps(ITEMS))
    with Server(routes) as site:
        folder = tmp_path_factory.mktemp("rows") / "out"
        return gossamer.crawl(map(site.url, routes), folder, delay=0, workers=1, max_depth=0)


def values(rows):
    return [tuple(row.values())[1:] for row in rows]


@pytest.mark.parametrize("each", ["li", "//li"])
def test_fields_are_relative_to_each_match(stored, each):
    css = {"id": "::attr(id)", "name": "> a", "tags[]": "i", "own": "li::attr(id)"}
    rows = values(stored.extract(css, {"link": "a/@href", "shop": "//h1"}, each=each, workers=1))
    assert (len(rows), rows[0]) == (4, ("a", "Assam", ["x", "y"], "a", "/a", "Tee"))
    assert rows[3] == ("d", None, [], "d", None, "Tee")


def test_types_say_what_they_could_not_read_and_what_they_assumed(stored):
    done = run("extract", stored.path, "--each", "li", "--css", "price:number=b", "--css", "day:date=time")
    rows = values(map(json.loads, done.stdout.splitlines()))
    assert rows == [(1234.5, "2024-03-05"), (1200, "2023-05-05"), (None, None), (1.25, None)]
    assert 'price: 1 value left null, since it has no number. One is "auf Anfrage" on http' in done.stderr
    assert "price: 1 value read as in de, the page's language" in done.stderr
    assert "price: matched on 3 of 4 rows" in done.stderr
    rows = stored.extract({"price:number": "b"}, each="#b, #c", locale="en-GB", workers=1)
    assert (values(rows), rows.summary.unread) == ([(1.2,), (None,)], {"price": 1})


def test_json(stored):
    fields = {"id": "id", "day:date": "at", "price:number": "price", "tags": "tags", "n": "length(tags)"}
    rows = stored.extract(json=fields, each="items", workers=1)
    assert values(rows) == [(1, "2023-11-14", 9.5, ["a", "b"], 2), (2, "2024-01-02", None, None, None)]
    assert rows.summary.unread == {"n": 1}
    assert values(stored.extract(json={"ids": "items[].id"}, workers=1)) == [([1, 2],)]
    assert len(list(stored.extract({"x": "h1"}, workers=1))) == 3


def test_tables(stored):
    rows = [dict(list(row.items())[1:]) for row in stored.extract(tables=True, include="/tables", workers=1)]
    teas = {"table": 1, "caption": "Teas"}
    assert rows == [
        teas | {"Name": "Assam", "Price / low": "1.5", "Price / high": "2[1]"},
        teas | {"Name": "Assam", "Price / low": "none", "Price / high": rows[1]["Price / high"]},
        teas | {"Name": "All", "Price / low": "All", "Price / high": "3"},
        {"table": 2, "caption": None, "url_2": "in", "url_3": "side"},
        {"table": 3, "caption": "Facts", "column_1": "Leaf", "column_2": "green"},
        {"table": 3, "caption": "Facts", "column_1": "From", "column_2": None},
        {"table": 4, "caption": None, "A": "1", "B": "2"},
        {"table": 4, "caption": None, "A": "3", "B": None},
    ]
    chosen = stored.extract(column={"high:number": "price / high"}, each="#teas", workers=1)
    assert [row["high"] for row in chosen] == [2, None, 3]


def test_a_file_of_tables_has_every_column_and_what_is_left_out_is_said(stored):
    done = run("extract", stored.path, "--tables", "--format", "csv")
    rows = list(csv.DictReader(done.stdout.splitlines(keepends=True)))
    assert (rows[0]["Name"], rows[-1]["A"], rows[-1]["Name"]) == ("Assam", "3", "")
    assert "1 table taken for layout" in done.stderr
    assert "over 1,000,000 cells" in done.stderr


@pytest.mark.parametrize(
    "options",
    [
        {"css": {"x": "a"}, "each": "a["},
        {"css": {"x": "a"}, "each": ""},
        {"css": {"x": "a"}, "locale": "zz"},
        {"css": {"x": "a"}, "tables": True},
        {"css": {"x": "a"}, "json": {"y": "a"}},
        {"json": {"x": "a["}},
        {"json": {"x": "nothing(a)"}},
        {"column": {"table": "A"}},
        {"each": "li"},
    ],
)
def test_a_mistake_is_one_line_before_any_page_is_read(stored, options):
    with pytest.raises(UsageError, match=r"\A.*\Z"):
        stored.extract(**options)


def test_an_analysis_that_yields_gives_several_rows_and_keeps_them(stored):
    def items(page):
        row = {}
        for link in page.document.select("li a"):
            row["name"] = link.text
            yield row

    for pages_read in (4, 0):
        done = stored.analyse(items, workers=1)
        assert (values(done), done.pages_read) == ([("Assam",), ("Bancha",), ("Chai",)], pages_read)
    assert len(list(done.values())) == 3
    assert values(stored.analyse(lambda page: [1, 2], workers=1)) == [([1, 2],)] * 4


def read(reader, text, tag):
    try:
        return reader(text, locale_named(tag) or Locale()).value
    except UnreadableValue:
        return None


NUMBERS = {
    "": {"£51.77": 51.77, "In stock (22 available)": 22, "1 234,56 €": 1234.56, "CHF 1'299.–": 1299, "19,-": 19},
    "?": {"1,234": None, "1.234": None, "$1,234": 1234, "0.123": 0.123, "1,234.5": 1234.5, "1.234.567": 1234567},
    "en": {"-$5": -5, "$-5": -5, "−5 °C": -5, "SKU-12": 12, "($1,200)": -1200, "(12)": 12, ".5": 0.5, "12%": 12},
    "en-US": {"3.4k": 3400, "$2.5m": 2500000, "5 m": 5, "5 kg": 5, "2 million": 2 * 10**6, "80 m²": 80, "1e-3": 0.001},
    "en-IN": {"₹12,34,567": 1234567, "Rs. 500": 500, "4.5 of 5": None, "10–20": None, "1½": None, "1.2.3": None},
    "de": {"1.234": 1234, "1,234": 1.234, "4.5": 4.5, "1,5 Mio. €": 1500000, "05.03.2024": None, "1 234,567": 1234.567},
    "ja": {"1.5万円": 15000, "１，２００円": 1200, "1万2000": None},
    "fa": {"۱٬۲۳۴٫۵": 1234.5},
}
DATES = {
    "": {"03/04/2024": None, "13/04/2024": "2024-04-13", "04/13/24": "2024-04-13", "3.4.2024": "2024-04-03"},
    "?": {"Tue, 05 Mar 2024 23:10:00 -0800": "2024-03-05", "Posted March 5th, 2024 at 3:15 pm": "2024-03-05"},
    "en": {"03/04/2024": None, "2 days ago": None, "March 2024": None, "March 5": None, "30 Feb 2024": None},
    "en-US": {"03/04/2024": "2024-03-04", "Sept. 5, 1850": "1850-09-05", "5-Mar-24": "2024-03-05", "1.2.3": None},
    "en-GB": {
        "03/04/2024": "2024-04-03",
        "3–5 May 2024": None,
        "1 May 2024 to 2 May 2024": None,
        "20240305": "2024-03-05",
    },
    "hr": {"5. listopada 2024.": "2024-10-05"},
    "pl": {"5 listopada 2024": "2024-11-05"},
    "fr": {"le 1er août 2024 à 10:30": "2024-08-01", "mar. 5 juil. 2022": "2022-07-05"},
    "ja": {"2024年3月5日 10:00": "2024-03-05", "24/03/05": "2024-03-05"},
    "fa": {"۱۴۰۲/۹/۲": None},
}


@pytest.mark.parametrize(("reader", "samples"), [(read_number, NUMBERS), (read_date, DATES)])
def test_as_sites_write_them(reader, samples):
    for tag, wanted in samples.items():
        assert {text: read(reader, text, tag) for text in wanted} == wanted


@pytest.mark.parametrize(
    "tag",
    [
        "en-US",
        "en-GB",
        "en-IN",
        "de",
        "de-CH",
        "fr",
        "es",
        "es-MX",
        "pt-BR",
        "it",
        "nl",
        "sv",
        "fi",
        "cs",
        "hu",
        "tr",
        "ru",
        "el",
        "zh",
        "ko",
        "hi",
        "ar-EG",
    ],
)
def test_what_a_locale_writes_is_read_back(tag):
    chance = random.Random(tag)
    for _ in range(50):
        number = round(chance.uniform(-1, 1) * 10 ** chance.randrange(9), chance.randrange(4))
        day = date(1990, 1, 1) + timedelta(chance.randrange(20_000))
        given = {"n": number, "d": datetime(day.year, day.month, day.day, 12)}
        written = MessageFormat("{n,number}|{d,date,short}|{d,date,medium}|{d,date,full}", tag).format(given).split("|")
        assert read(read_number, written[0], tag) == number, written
        assert [read(read_date, text, tag) for text in written[1:]] == [day.isoformat()] * 3, written


def test_any_text_is_read_or_refused():
    chance, pieces = random.Random(1), [*"0123456789" * 3, *".,/-:'e()$kM 年", "2024", "May", "²", "٣", "e99"]
    for _ in range(3000):
        text, tag = "".join(chance.choices(pieces, k=chance.randrange(12))), chance.choice(["", "de", "ja"])
        json.dumps([read(read_number, text, tag), read(read_date, text, tag)], allow_nan=False)


def test_what_only_styles_tell(tmp_path):
    prices = ["$19<span>99</span>", "<b>1.299</b><b>00</b> €", "<b>19.</b>99", "<b>1</b>999", "kr. 1.299,-"]
    html = "<html lang=en>" + "".join(f"<p>{price}</p>" for price in prices)
    html += '<table><tr><th>a<th>b<tr><td style="display:none">sort key<td>1<td>2</table>'
    html += "<table><tr><th hidden>id<th>b<tr><td hidden>1<td>2</table>"
    with Server({"/": html}) as site:
        crawl = gossamer.crawl(site.url(), tmp_path, delay=0, workers=1)
    rows = crawl.extract({"price:number": ":scope"}, each="p", workers=1)
    assert values(rows) == [(19.99,), (1299.0,), (19.99,), (1999,), (1299,)]
    first, second = crawl.extract(tables=True, workers=1)
    assert (first["a"], first["b"], second["id"], second["b"]) == ("1", "2", "1", "2")
