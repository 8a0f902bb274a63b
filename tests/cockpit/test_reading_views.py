"""The views that read a crawl's results, in Chromium."""

import csv
import io
import json
import re
from operator import itemgetter
from pathlib import Path
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

import psutil
import pytest
from cockpit_browser import assert_accessible, download, downloaded, go, press, shown_rows
from cockpit_sites import MARKUP, page
from document_files import pdf
from openpyxl import load_workbook
from shops import listing, products, shop
from support import eventually

import gossamer
from gossamer.testing import Response, Server, SyntheticWeb

expect = pytest.importorskip("playwright.sync_api").expect

FORMULA = '=HYPERLINK("http://a.test/","Größe")'
ENGLISH = "The garden is quiet in the morning, and Ada Lovelace walks there with her kettle before the rain begins."
GERMAN = "Der Garten ist am Morgen sehr ruhig, und die Kinder spielen dort gerne mit dem Wasser aus der kettle."
GERMAN += " Der Garten ist ein schöner Garten für die kettle."
LATIN = '<meta charset="iso-8859-1"><title>Latin</title><p>Grüße aus Köln, où il fait déjà beau.'
STRUCTURED = f"""<h2>Brewing</h2>
<ol start=3><li>Warm the pot<ul><li>with care</li></ul></li><li>Add the leaves</li></ol>
<table><tr><th>Leaf<th>Minutes<tr><td>Sencha<td>2<tr><td>Darjeeling<td>4</table>
<blockquote><p>{ENGLISH}</p></blockquote><pre>steep(4)\n  pour()</pre>"""


def article(title, body, language="en"):
    return f"<!doctype html><html lang={language}><meta charset=utf-8><title>{title}</title><main>{body}</main>"


def library():
    filler = "".join(f"<p>Entry {number} tells of one more ordinary day at the mill.</p>" for number in range(4500))
    animals = "aal bär dachs elch fuchs gans hase igel kauz luchs maus nerz otter pfau rabe schaf taube uhu wolf ziege"
    zoo = "".join(f"<p>Wir haben den {name} und auch die {name}familie gesehen.</p>" for name in animals.split())
    routes = {
        "/de": article("Über den Garten", f"<p>{GERMAN}</p>{zoo}", "de"),
        "/formula": page(FORMULA, text="Nothing is worked out here, though it may look so."),
        "/brewing": article("Brewing", f"{STRUCTURED}<img src=/absent.png>"),
        "/long": article(
            "The mill", f"<p>The floor is polished.</p>{filler}<p>At last the samovars were polished.</p>"
        ),
        "/latin": Response(200, {"Content-Type": "text/html"}, LATIN.encode("latin-1")),
        "/latin.txt": Response(200, {"Content-Type": "text/plain"}, "Grüße aus Köln".encode("latin-1")),
        "/files/Pr%C3%BCfung%202.pdf": Response(200, {"Content-Type": "application/pdf"}, pdf("A test.")),
        "/get.php?id=1": Response(200, {"Content-Type": "application/pdf"}, pdf("Another.")),
        "/named": Response(
            200, {"Content-Type": "application/pdf", "Content-Disposition": 'inline; filename="../a b.pdf"'}, pdf("C")
        ),
        "/scripted": article("Scripted", "<h1 id=h>Still</h1><script>h.append(' moving')</script>"),
        "/one": page("One", ("/%C3%9Cbung", "Next"), ("/gone", "Gone"), text=f"{ENGLISH} {MARKUP}"),
    }
    links = [(path, f"Shelf {number}") for number, path in enumerate(routes)]
    return routes | {"/": page("Library", *links), "/%C3%9Cbung": page("Deepest", text="Far from the door.")}


@pytest.fixture(scope="module")
def site(service):
    with Server(library()) as server:
        gossamer.crawl(server.url(), service.root / "library", delay=0, assets=True, entity="Ada Lovelace")
    return server


def visit(tab, view):
    tab.goto(f"/crawls/library{view}")
    expect(tab.locator(".working")).to_have_count(0)


def link(tab, name):
    return tab.locator("main").get_by_role("link", name=name, exact=True)


def test_pages_are_filtered_sorted_and_downloaded_as_shown(tab, site):
    titles = tab.locator("tbody a")
    visit(tab, "/pages")
    tab.get_by_label("Order").select_option("Deepest first")
    press(tab, "Filter")
    expect(titles.first).to_have_text("Deepest")
    rows = shown_rows(tab)
    assert [row["title"] for row in rows] == titles.all_inner_texts()
    assert FORMULA in titles.all_inner_texts()
    expect(tab.locator(".pager")).to_contain_text(f"of {len(rows)}")
    assert f"'{FORMULA}" in [row["title"] for row in csv.DictReader(io.StringIO(downloaded(tab, link(tab, "CSV"))))]
    sheet = load_workbook(io.BytesIO(Path(download(tab, link(tab, "Excel")).path()).read_bytes())).active
    assert {cell.data_type for row in sheet for cell in row if cell.value == FORMULA} == {"s"}

    tab.get_by_label("Outcome").select_option("all")
    press(tab, "Filter")
    expect(tab.get_by_label("Order")).to_have_value("depth")
    depths = [row["depth"] for row in shown_rows(tab)]
    assert depths == sorted(depths, reverse=True) and depths[0] > depths[-1]
    for outcome in ("", "all"):
        for word, found in {"über": "Über den Garten", "GRÖßE": FORMULA, "übung": "Deepest"}.items():
            visit(tab, f"/pages?q={quote(word)}&outcome={outcome}")
            expect(titles).to_have_text([found])


def test_a_csv_file_from_downloads_is_marked_for_excel_and_a_programs_is_not(tab, service, site):
    visit(tab, "/downloads")
    plain = service.ask("GET", "/api/crawls/library/downloads/pages.csv").body
    assert plain.startswith(b"url,") and "Über".encode() in plain
    assert Path(download(tab, link(tab, "Pages: CSV")).path()).read_bytes() == "\ufeff".encode() + plain


def test_a_hit_opens_with_its_lists_and_tables_at_the_match(tab, site):
    visit(tab, "/search?q=darjeeling")
    assert [row["title"] for row in shown_rows(tab)] == ["Brewing"]
    expect(tab.locator(".pager")).to_contain_text("of 1")
    link(tab, "Brewing").click()
    expect(tab.locator("article td #match")).to_have_text("Darjeeling")
    expect(tab.locator("article ol > li[value='3'] ul > li")).to_have_text("with care")
    expect(tab.locator("article ol > li")).to_have_count(2)
    expect(tab.locator("article blockquote")).to_have_text(ENGLISH)
    assert tab.locator("article pre").inner_text() == "steep(4)\n  pour()"
    assert_accessible(tab)
    assert "| Sencha | 2 |" in downloaded(tab, link(tab, "Download the text"))
    link(tab, "All 1").click()
    assert [row["title"] for row in shown_rows(tab)] == ["Library"]
    assert_accessible(tab)

    visit(tab, "/search?q=samovar+polish")
    link(tab, "The mill").click()
    expect(tab.locator("article mark")).to_have_text(["samovars", "polished"])
    expect(tab.locator("#match")).to_have_text("samovars")
    expect(tab.locator("#match")).to_be_in_viewport()
    link(tab, "Previous").first.click()
    expect(tab.locator(".text p").first).to_have_text("The floor is polished.")


def test_words_of_one_language_stay_in_that_language(tab, site):
    visit(tab, "/words")
    link(tab, "German").click()
    words = {row["word"]: row["count"] for row in shown_rows(tab)}
    assert words["kettle"] == 2 and "mill" not in words and "der" not in words
    expect(tab.locator(".pager")).to_contain_text(f"of {len(words)}")
    link(tab, "Next").click()
    bar = tab.locator("tbody .share rect:not(.track)").first
    expect(bar).to_have_attribute("width", f"{100 / max(words.values()):.1f}%")
    link(tab, "Previous").click()
    link(tab, "kettle").click()
    expect(tab.locator(".results > li > a")).to_have_text(["Über den Garten"])


def test_stored_text_is_readable_and_stored_files_have_their_names(tab, site):
    for path in ("/latin", "/latin.txt"):
        visit(tab, f"/page?url={quote(site.url(path))}")
        link(tab, "Stored source").click()
        expect(tab.locator("body")).to_contain_text("Grüße aus Köln")
    names = {"/files/Pr%C3%BCfung%202.pdf": "Prüfung 2.pdf", "/get.php?id=1": "get.pdf", "/named": "a b.pdf"}
    for path, name in names.items():
        visit(tab, f"/page?url={quote(site.url(path))}")
        assert download(tab, link(tab, "Stored file")).suggested_filename == name


def test_the_audit_goes_from_severity_to_fix_to_place(tab, service, site):
    audit = list(gossamer.open(service.root / "library").audit())
    errors = [row for row in audit if row["severity"] == "error"]
    warnings = [row for row in audit if row["severity"] == "warning"]
    visit(tab, "/audit")
    expect(tab.locator("main h2").first).to_have_text("Errors")
    link(tab, f"{len(warnings)} warnings").click()
    expect(tab.locator("tr", has_text="Missing alt")).to_contain_text("Describe the image")
    expect(link(tab, "Broken link")).to_have_count(0)
    shown = csv.DictReader(io.StringIO(downloaded(tab, link(tab, "CSV")).removeprefix("\ufeff")))
    assert [(row["kind"], row["cause"]) for row in shown] == [(row["kind"], row["cause"]) for row in warnings]

    link(tab, f"{len(errors)} errors").click()
    book = load_workbook(io.BytesIO(Path(download(tab, link(tab, "Excel workbook")).path()).read_bytes()))
    cells = {cell for sheet in book for row in sheet.values for cell in row}
    assert site.url("/gone") in cells and "missing_alt" not in cells
    link(tab, "Broken link").click()
    assert [row["places"] for row in shown_rows(tab)] == [1]
    assert_accessible(tab)
    tab.locator("tbody a").click()
    assert [(row["page"], row["text"]) for row in shown_rows(tab)] == [(site.url("/one"), "Gone")]
    expect(tab.locator(".pager")).to_contain_text("of 1")


def test_an_entity_leads_to_its_pages_and_passages(tab, service, site):
    crawl = gossamer.open(service.root / "library")
    visit(tab, "/entities")
    counts = itemgetter("name", "pages", "mentions")
    assert [*map(counts, shown_rows(tab))] == [*map(counts, crawl.entities())]
    tab.get_by_label("Part of a name").fill("LOVE")
    press(tab, "Filter")
    expect(tab.locator("tbody a")).to_have_text(["Ada Lovelace"])
    link(tab, "Ada Lovelace").click()
    assert {row["url"] for row in shown_rows(tab)} == {site.url("/one"), site.url("/brewing")}
    expect(tab.locator(".passages mark")).to_have_text(["Ada Lovelace"] * 2)
    assert tab.locator("main img").count() == 0
    assert_accessible(tab)
    tab.locator(".passages a").first.click()
    expect(tab.locator("#match")).to_contain_text("Ada Lovelace")


def test_an_archived_page_runs_apart_from_the_cockpit(tab, service, site):
    visit(tab, f"/page?url={quote(site.url('/scripted'))}")
    with tab.context.expect_page() as opened:
        link(tab, "As it looked").click()
    heading = opened.value.frame_locator("iframe").locator("h1")
    expect(heading).to_have_text("Still moving")
    assert re.fullmatch(r"http://.+\.replay\.localhost:\d+", heading.evaluate("origin"))
    assert heading.evaluate("[document.cookie, window.opener]") == ["", None]
    ask = "(_, cockpit) => fetch(`${cockpit}/api/crawls`, { credentials: 'include' }).then((reply) => reply.text())"
    assert "Not in this archive" in heading.evaluate(ask, service.origin)
    from_afar = service.ask("GET", f"/crawls/library/archived?url={quote(site.url())}", Host="192.0.2.1")
    assert from_afar.status == 409 and b"WACZ" in from_afar.body


def test_the_archive_follows_its_crawl_and_ends_with_it(service):
    def replayed(url):
        link = service.ask("GET", f"/crawls/growing/archived?url={quote(url)}").headers["Location"]
        return f"http://127.0.0.1:{urlsplit(link).port}/{url}"

    with Server({"/": page("First", ("/second", "Next")), "/second": page("Second")}) as site:
        gossamer.crawl(site.url(), service.root / "growing", delay=0, max_pages=1)
        first = replayed(site.url())
        gossamer.crawl(site.url(), service.root / "growing", delay=0, max_pages=2)
    for address, title in {replayed(site.url("/second")): b"Second", first: b"First"}.items():
        with urlopen(address) as answer:
            assert title in answer.read()
    server, port = psutil.Process(service.process.pid), urlsplit(first).port
    assert service.ask("DELETE", "/api/crawls/growing").status == 200
    eventually(lambda: port not in [each.laddr.port for each in server.net_connections() if each.status == "LISTEN"])


def test_odd_text_is_marked_and_odd_filters_are_plain_text(service):
    body = "<p>東京の喫茶店でお茶を飲む。</p><pre>a\x1fb\x02c\x03 green</pre><p>tea, and more</p>" + "<ul><li>deep" * 60
    with Server({"/": article("[^Σίσυφος]*", body)}) as site:
        gossamer.crawl(site.url(), service.root / "odd", delay=0)
    for query, marks in {"喫茶店": ["喫茶店"], '"green tea"': ["green", "tea"], "-": [], "absent": []}.items():
        shown = service.ask("GET", f"/crawls/odd/page?url={quote(site.url())}&q={quote(query)}").body.decode()
        assert re.findall("<mark[^>]*>(.*?)</mark>", shown) == marks and shown.count("deep") == 60
    for words, total in {"[^ΣΊΣΥΦΟΣ]*": 1, "σ?σ": 0, "σ*φ": 0}.items():
        assert service.get(f"/api/crawls/odd/pages?q={quote(words)}")["total"] == total
    for file, named in {"audit.csv?kind=odd": "odd", "graph.csv?content_links=perhaps": "perhaps"}.items():
        assert named in service.ask("GET", f"/api/crawls/odd/downloads/{file}").json["error"]["message"]


def test_the_graph_is_downloaded_as_shown_and_its_dots_open(tab, service):
    with SyntheticWeb(pages=220) as web:
        gossamer.crawl(web.seeds, service.root / "web", delay=0)
    edges = set()
    for view in ("content", "pages"):
        tab.goto(f"/crawls/web/graph?view={view}")
        heading = tab.locator("h2", has_text="links").inner_text()
        edges.add(count := downloaded(tab, link(tab, "Download GraphML")).count("<edge "))
        assert f" {count:,} links" in heading
    assert len(edges) == 2
    assert downloaded(tab, link(tab, "Links as CSV")).count("\n") == count + 1

    dots = json.loads(tab.locator(".graph").get_attribute("data-picture"))["dots"]
    pages, number, url = max((dot["pages"], number, dot["url"]) for number, dot in enumerate(dots))
    tab.locator(f'[data-dot="{number}"]').press("Enter")
    link(tab, "List its pages").click()
    expect(tab.locator("#ranked h2")).to_contain_text(f"{pages} pages")
    listed = [row["url"] for row in shown_rows(tab, "#ranked")]
    assert len(listed) == pages and url in listed


def test_scraped_items_are_listed_a_screen_at_a_time(tab, service):
    with Server(shop(lists=3, each=20)) as site:
        gossamer.scrape(site.url(), listing, service.root / "products", delay=0)
    tab.goto("/crawls/products")
    go(tab, "Items")
    expect(tab.locator("thead th")).to_have_text(["listed", "price"])
    rows = shown_rows(tab)
    assert sorted(rows, key=lambda row: row["price"]) == products(60)
    link(tab, "Next").click()
    expect(tab.locator("tbody td:first-child")).to_have_text([row["listed"] for row in rows[50:]])
    expect(tab.locator(".pager")).to_contain_text("51–60 of 60")
    tab.get_by_label("Words in any field").fill("H tEA")
    tab.keyboard.press("Enter")
    expect(tab.locator("#results h2")).to_have_text("6 items")
    assert shown_rows(tab) == [row for row in rows if "h" in row["listed"].lower()]
    assert_accessible(tab)
