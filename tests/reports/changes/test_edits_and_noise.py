"""Which differences between two copies of a page are edits, of what kind, and which are noise."""

import itertools
import random
import time

import pytest
from archive_sites import PIXEL, crawl, tagged, typed
from corpus_prose import paragraph

from gossamer.reports.changes.alignment import Version
from gossamer.reports.changes.edits import edits_between
from gossamer.reports.changes.outline import Line
from gossamer.reports.changes.restless import Restless
from gossamer.testing import Response, Server

LIST = "<ul>" + "".join(f'<li><a href="https://example.org/{n}">Glaze recipes, edition {n}</a>' for n in range(5))
EDITS = {
    "a word": ("<p>The kiln is {}.</p>", "cold", "hot", "text"),
    "a time": ("<p>The winning time was {}.</p>", "2:14:33", "2:01:09", "text"),
    "an appointment": ("<p>Doors open {}</p>", "2031-05-01 18:00:00", "2031-05-02 19:30:00", "text"),
    "a time in a table": ("<table><tr><td>Ada<td>{}</table>", "01:12:45", "01:11:58", "text"),
    "a price": ("<p>{}</p>", "$19.99", "$17.49", "text"),
    "a figure about visitors": ("<p>The museum had {} visitors.</p>", "5,000", "6,200", "text"),
    "stock": ("<p>{} left in stock</p>", "12", "3", "text"),
    "a date": ("<p>Entries close on {}.</p>", "3 May 2031", "9 May 2031", "text"),
    "a date that applies": ("<p>The new rates apply as of {}.</p>", "1 March 2031", "1 June 2031", "text"),
    "a meal": ("<p>Breakfast is served at {}.</p>", "7:30", "8:30", "text"),
    "a past": ("<p>It was buried {} years ago.</p>", "4000", "6000", "text"),
    "a price among clocks": ('<p class="category-clocks">{}</p>', "$20", "$35", "text"),
    "a price beside a counter": ("<p>{} <span class=view-count>17 views</span></p>", "$20", "$35", "text"),
    "a figure for a year": ("<p>Visitors in 2030: {}</p>", "50,000", "60,000", "text"),
    "an account": ("<p>Pay to {}</p>", "DE89370400440532013000", "DE12500105170648489890", "text"),
    "a checksum under its name": ("<h3>SHA-256</h3><p>{}</p>", "9f86d081884c7d659a2f", "60303ae22b998861bce3", "text"),
    "a struck price": ("<p>Now <{0}>$20</{0}></p>", "b", "del", "text"),
    "an icon": ('<p>Wi-Fi <i aria-label="{}"></i></p>', "yes", "no", "text"),
    "a story by its number": ('<p><a href="https://example.org/?sid={}">Next</a></p>', "101", "202", "link"),
    "a set of sizes": ('<picture><source srcset="/{}.avif 2x"><img src="/a.png"></picture>', "old", "new", "image"),
    "a capital": ('<input type="Submit" value="{}">', "Sold out", "Buy", "button"),
    "a checksum": (
        "<p>SHA-256: {}</p>",
        "9f86d081884c7d659a2feaa0c55ad015",
        "60303ae22b998861bce3b28f33eec1be",
        "text",
    ),
    "indentation": ("<pre>if hot:\n    wait()\n{}open()</pre>", "", "    ", "text"),
    "Chinese": ("<p>窑里的温度是{}度左右。</p>", "九百", "一千", "text"),
    "a new entry": (LIST + "{}</ul>", "", '<li><a href="https://example.org/5">Glaze recipes, edition 5</a>', "entry"),
    "a target": ('<p>Get <a href="https://example.org/{}">it</a>.</p>', "a.zip?v=1.0", "a.zip?v=1.1", "link"),
    "a video": ('<p><a href="https://example.org/watch?v={}">Watch</a></p>', "dQw4w9WgXcQ", "9bZkp7q19f0", "link"),
    "a picture": ('<img src="/{}.png" alt="The kiln">', "old", "new", "image"),
    "a lazy picture": ('<img src="data:," data-src="/{}.png">', "old", "new", "image"),
    "a background": ('<div style="background: url(/{}.jpg)">Sale</div>', "old", "new", "image"),
    "a frame": ('<iframe src="https://example.org/{}"></iframe>', "old", "new", "image"),
    "a button": ("<button>{}</button>", "Sold out", "Add to cart", "button"),
    "a form's button": ('<form><input type="submit" value="Buy" {}></form>', "disabled", "", "button"),
    "a choice": ("<select><option>S{}</select>", "", "<option>XL", "button"),
    "a title": ("<title>{}</title>", "Kilns", "Ovens", "title"),
    "noindex": ('<meta name="robots" content="{}">', "index", "noindex", "noindex"),
    "a canonical": ('<link rel="canonical" href="https://example.org/{}">', "a", "b", "canonical"),
    "a refresh": ("{}", "", '<meta http-equiv="refresh" content="0; url=https://example.org/">', "redirect"),
    "a sidebar": ("<nav>Open on {}</nav>", "Monday", "Tuesday", "side"),
}
NOISE = {
    "a nonce": ('<script nonce="{0}">var a = "{0}"</script><input type="hidden" value="{0}">', "a81f", "77c2"),
    "markup": ('<p class="{0}">Same <{0}>words</{0}></p><!-- {0} -->', "em", "b"),
    "white space": ("<p>Same{}words</p>", " ", "\n   "),
    "what is hidden": ("<div hidden>{}</div>", "one", "two"),
    "a cache-buster": ('<img src="/a.png?v={}">', "1", "2"),
    "a stamp on a link": ('<p><a href="https://example.org/a?t={}">Go</a></p>', "1700000000", "1700086400"),
    "a time in a link": ('<p><a href="https://example.org/?from={}">New</a></p>', "20310501100000", "20310502100109"),
    "a nonce in a link": ('<p><a href="https://example.org/a?id=3&_wpnonce={}">Go</a></p>', "a81f09c3", "77c2d0e1"),
    "a session": ('<p><a href="https://example.org/a;jsessionid={}">Go</a></p>', "A81F", "77C2"),
    "a masked address": (
        '<p><a href="/cdn-cgi/l/email-protection#{0}" data-cfemail="{0}">x</a></p>',
        "01604163",
        "02634260",
    ),
    "a clock": ("<p>Server time: {}</p>", "Mon, 06 May 2024 08:00:00 GMT", "Tue, 07 May 2024 09:31:12 GMT"),
    "a clock by its class": ('<p><span class="clock">{}</span></p>', "08:00", "09:31"),
    "a clock in the footer": ("<div role=contentinfo>{}</div>", "2024-05-06 08:00:01", "2024-05-07 09:31:12"),
    "a running time": ("<p>Page generated in {} seconds, 14 queries.</p>", "0.031", "0.2"),
    "an age": ("<p>Posted by Ada {}</p>", "just now", "3 hours ago"),
    "a counter": ("<p>You are visitor number {}.</p>", "1,041", "1,187"),
    "views": ("<p>By Ada | {} | Pottery</p>", "1 view", "2 views"),
    "who is online": ("<p>There are {} users online</p>", "4", "17"),
    "a column of views": ("<table><tr><th>Topic<th>Views<tr><td>Kilns<td>{}</table>", "114", "131"),
    "an age in Spanish": ("<p>Publicado hace {}</p>", "4 minutos", "2 horas"),
    "where lines break": ("<{0}>Same</{0}> <{0}>words</{0}>", "div", "span"),
    "a profile": ("<pre>CPU time usage: {} seconds</pre>", "0.007", "0.008"),
    "the crawler's own trail": ('<div class="recently-viewed">{}</div>', "Mugs", "Lids"),
    "a request": ("<p>Request ID: {}</p>", "8c1f2e9a", "77c2d0e1"),
    "a token": ("<p>{}</p>", "123e4567-e89b-12d3-a456-426614174000", "9b2c1d3e-0f4a-4b5c-8d6e-7f8091a2b3c4"),
}


def page(part):
    head = part if part.startswith(("<title", "<meta", "<link")) else ""
    return f"<!doctype html>{head}<main><p>{paragraph(1)}</p>{'' if head else part}<p>{paragraph(2)}</p></main>"


def path_of(name):
    return "/" + "".join(filter(str.isalpha, name))


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """Two plain crawls, so that no second look helps."""
    folder, cases = tmp_path_factory.mktemp("edits"), EDITS | NOISE
    with Server() as site:
        for version in (1, 2):
            site.routes |= {path_of(name): page(case[0].format(case[version])) for name, case in cases.items()}
            last = crawl([site.url(path_of(name)) for name in cases], folder / str(version), per_host=8)
    changes = type(last)(folder / "1").diff(last)
    return {row["url"].removeprefix(site.origin): row for row in changes}, changes


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_listed_by_its_kind(compared, name):
    assert compared[0][path_of(name)]["what"] == [EDITS[name][3]]


@pytest.mark.parametrize("name", NOISE)
def test_noise_is_not_listed(compared, name):
    assert compared[0].get(path_of(name)) is None


def test_the_summary_counts_the_noise(compared):
    assert (compared[1].noisy, compared[1].counts["unchanged"]) == (len(NOISE), len(NOISE))
    assert f"({len(NOISE)} differ only by noise)" in str(compared[1])


def test_an_edit_comes_with_its_context(compared):
    (edit,) = compared[0]["/atime"]["edits"]
    assert edit == {
        "kind": "text",
        "old": "2:14:33.",
        "new": "2:01:09.",
        "before": "The winning time was",
        "after": "",
        "side": False,
    }
    assert [(edit["old"], edit["new"]) for edit in compared[0]["/Chinese"]["edits"]] == [("九百", "一千")]


def refreshed(tmp_path, before, after, **options):
    with Server(before) as site:
        watched = crawl([site.url(path) for path in before], tmp_path, **options)
        site.routes |= after
        watched.refresh()
    return lambda **options: {row["url"].removeprefix(site.origin): row for row in watched.diff(**options)}


def test_a_second_look_finds_the_noise_that_no_rule_knows(tmp_path):
    lot, counter = random.Random(1), itertools.count()
    words = paragraph(3).split()

    def route(price):
        def answer(request):
            picks = "".join(f"<li><a href=https://example.org/{n}>Pot {n}</a>" for n in lot.sample(range(40), 5))
            own = f"<p>Baked on node {next(counter)}, and the price is {price} for a set of six.</p>"
            return page(f"{own}<q>{' '.join(lot.sample(words, 8))}</q><ul>{picks}</ul>{time.time()}")

        return answer

    rows = refreshed(tmp_path, {"/a": route(5), "/b": route(5)}, {"/b": route(6)})
    assert {path: [(edit["old"], edit["new"]) for edit in row["edits"]] for path, row in rows().items()} == {
        "/b": [("5", "6")]
    }
    assert rows(noise=True).keys() == {"/a", "/b"}


def test_restless_paragraphs_do_not_hide_an_edit_of_the_one_beside_them(tmp_path):
    lot, words = random.Random(1), paragraph(3).split()

    def route(state):
        return lambda _: f"<p>The kiln is {state}." + "".join(f"<p>{' '.join(lot.sample(words, 6))}" for _ in range(3))

    assert [edit["new"] for edit in refreshed(tmp_path, {"/": route("cold")}, {"/": route("hot")})()["/"]["edits"]] == [
        "hot."
    ]


def test_a_second_look_hides_no_edit(tmp_path):
    numbers = itertools.count()

    def row(price):
        return lambda _: page(f"<table><tr><td>{next(numbers)}<td>{price}<td>{next(numbers)}</table>")

    def lists(price):
        def drawn():
            return "".join(f"<li><a href=https://example.org/{n}>Pot {n}</a>" for n in itertools.islice(numbers, 4))

        return lambda _: page(f"<ol><li>Price {price}</ol><ol>{drawn()}</ol>")

    flaky = iter([page("<p>21"), "<title>Sorry</title>Something went wrong"])
    before = {"/row": row(20), "/lists": lists(20), "/flaky": page("<p>20")}
    rows = refreshed(tmp_path, before, {"/row": row(21), "/lists": lists(21), "/flaky": lambda _: next(flaky)})()
    assert {path: row["detail"] for path, row in rows.items()} == dict.fromkeys(before, "“20” → “21”")


def test_products_that_sell_out_together_are_rows_of_their_own_and_an_edit_link_is_the_template(tmp_path):
    def pages(branch, sold):
        link = f'<footer><a href="https://example.org/{branch}/pots/{{}}.md">Edit</a></footer>'
        return {
            f"/pots/{n}": page(f"<button>{'Sold out' if n < sold else 'Buy'}</button>") + link.format(n)
            for n in range(20)
        }

    rows = refreshed(tmp_path, pages("master", 0), pages("main", 11), per_host=8)()
    assert [(row["what"], len(row["pages"])) for row in rows.values()] == [(["button"], 0)] * 11 + [
        (["template", "side"], 20)
    ]


def test_a_banner_that_one_second_look_happened_to_repeat_is_known_from_other_pages(tmp_path):
    def route(*banners):
        turns = iter(banners)
        return lambda request: page(f"<p>{next(turns)}</p>")

    mugs, lids, jugs = "Mugs are half price", "Try our new lids", "All about jugs"
    assert refreshed(tmp_path, {"/a": route(mugs, lids, lids), "/b": route(mugs, lids, jugs)}, {})() == {}


@pytest.mark.parametrize(
    "form", ["%H:%M, %d %B %Y", "%Y-%m-%dT%H:%M:%SZ", "%Y%m%d%H%M%S", "%d.%m.%Y %H:%M:%S", "epoch"]
)
def test_the_time_of_the_request_is_a_clock_wherever_it_stands(form):
    """Hours lie between the two copies, which no crawl in a test can wait for."""

    def version(asked, off=7200):
        written = (
            str(int(asked + 1 + off - 7200)) if form == "epoch" else time.strftime(form, time.gmtime(asked + 1 + off))
        )
        lines = [Line(f"Changes from {written} on"), Line(f'"at": "{written}",', "code")]
        return Restless(Version(lines, asked), None)

    assert not list(edits_between(version(1.9e9 + 130), version(1.9e9 + 20_000)))
    assert len(list(edits_between(version(1.9e9 + 130), version(1.9e9 + 20_000, off=7500)))) >= 2


def test_a_redirect_that_is_drawn_by_lot_is_noise(tmp_path):
    targets = (Response(302, {"Location": f"https://example.org/{number}"}) for number in itertools.count())
    assert refreshed(tmp_path, {"/": page(""), "/random": lambda _: next(targets)}, {})() == {}


def test_one_change_of_template_is_one_row(tmp_path):
    def pages(year, notice):
        return {
            f"/{n}": f"<title>{n} - Shop {year}</title><div>{notice}</div><p>{paragraph(n)}<footer>{n} © {year}"
            for n in range(6)
        }

    after = pages(2031, "Closed in May")
    after["/0"] = after["/0"].replace("<p>", "<p>Cracked. ")
    rows = refreshed(tmp_path, pages(2030, "Open daily"), after)()
    assert {path: (row["what"], len(row["pages"])) for path, row in rows.items()} == {
        "/0": (["text"], 0),
        "/1": (["template", "title", "text", "side"], 6),
    }


def test_select_and_drop_say_what_is_watched(tmp_path):
    def pages(price, review):
        return {"/a": page(f"<b class=price>{price}</b>"), "/b": page(f"<b class=price>1</b><p id=review>{review}")}

    rows = refreshed(tmp_path, pages(5, "Good"), pages(6, "Bad"))
    assert (list(rows()), list(rows(select=".price")), list(rows(drop=".price"))) == (["/a", "/b"], ["/a"], ["/b"])
    assert list(rows(select="main", drop="#review")) == ["/a"]


def test_headers_redirects_and_files(tmp_path):
    body = page("")
    before = {"/header": tagged(body), "/moves": body, "/moved": Response(302, {"Location": "/header"})}
    before |= {
        "/nonce": Response(302, {"Location": "https://example.org/?nonce=1"}),
        "/i.gif": typed("image/gif", PIXEL),
    }
    after = {
        "/header": lambda request: Response(
            304 if "if-none-match" in request.headers else 200, {"X-Robots-Tag": "noindex"}, body
        ),
        "/moves": Response(301, {"Location": "/header"}),
        "/moved": Response(302, {"Location": "/moves"}),
        "/nonce": Response(302, {"Location": "https://example.org/?nonce=2"}),
        "/i.gif": typed("image/gif", PIXEL[:-1] + b"!"),
    }
    rows = refreshed(tmp_path, before, after, assets=True, whitelist=["127.0.0.1"])()
    assert {path: row["what"] for path, row in rows.items()} == {
        "/header": ["noindex"],
        "/moves": ["redirect"],
        "/moved": ["redirect"],
        "/i.gif": ["file"],
    }


def test_a_page_with_a_nonce_in_its_address_is_neither_added_nor_removed(tmp_path):
    visits = itertools.count()
    with Server(
        {"/": lambda _: page(f"<a href=/basket?csrf={next(visits)}>Basket</a>")}, fallback=page("Empty")
    ) as site:
        assert list(crawl(site.url(), tmp_path).refresh().diff()) == []
