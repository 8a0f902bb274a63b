"""Documents in a crawl, and in the reports on it."""

import shutil

import pytest
from corpus_prose import ENGLISH, GERMAN, page, paragraph
from document_files import DOCX, PDF, PICTURE, docx, line, pdf, served, wrapped
from support import rows, run
from visiting import links, paths

import gossamer
from gossamer.page.documents import converter
from gossamer.testing import Server

DOCUMENTS = {"/a.pdf": PDF, "/b.docx": DOCX, "/c.md": "text/markdown", "/d.txt": "text/plain", "/get?id=1": PDF}
BEHIND = {"/from-pdf", "/from-docx", "/from-md", "/from-txt"}


def report(word):
    return pdf(line("More", 70) + wrapped(f"{ENGLISH} The {word} ripens.", 100), links=["from-pdf"], Title="Rivers")


def fill(site):
    site.routes |= {path: f"<p>{paragraph(path)}" for path in BEHIND} | {
        "/": page("Home", paragraph(0), links(*DOCUMENTS, "/e.zip")),
        "/a.pdf": served(report("kumquat")),
        "/b.docx": served(docx("Fluss", GERMAN, link="/from-docx"), DOCX),
        "/c.md": served("# Notes\n\nOn [medlars](from-md).", "application/octet-stream"),
        "/d.txt": served(f"Quinces\n\nSee {site.url('/from-txt')}.", "text/plain"),
        "/get?id=1": served(pdf(wrapped(paragraph(5), 100)), "application/octet-stream"),
        "/e.zip": served(b"PK\3\4" + bytes(50), "application/zip"),
    }
    return site


@pytest.fixture
def site():
    with Server({}) as server:
        yield fill(server)


def target(url):
    return url[url.index("/", 8) :]


def documents_of(crawl):
    found = {target(row["url"]): row["content_type"] for row in crawl.corpus(workers=1)}
    return {path: kind for path, kind in found.items() if kind != "text/html"}


def gaps(crawl):
    return {gap.kind: gap.count for gap in crawl.status().gaps}


def test_documents_reach_the_reports_and_lead_on_but_are_no_pages(site, visit):
    done = visit(site.url(), preset="corpus")
    crawl, status = done.crawl, done.crawl.status()
    assert set(map(target, done.pages)) == {"/", *BEHIND}
    assert (status.pages, status.documents, status.complete) == (5, 5, True)
    assert documents_of(crawl) == DOCUMENTS
    [german] = crawl.corpus("de")
    assert (german["title"], german["date"], german["language"]) == ("Fluss", "2021-03-04", "de")
    assert [(target(row["url"]), row["title"]) for row in crawl.search("kumquat")] == [("/a.pdf", "Rivers")]
    assert "medlars" in {row["word"] for row in crawl.words(1000)}
    assert crawl.why(site.url("/from-pdf"))["path"][-2] == site.url("/a.pdf")
    assert crawl.body(site.url("/a.pdf")) == report("kumquat")
    assert crawl.graph().node_count == len(list(crawl.extract(css={"title": "title"}))) == 5
    assert not list(crawl.audit("broken")) and crawl.verify().ok


def test_documents_use_up_no_page_budget(site, visit):
    status = visit(site.url(), documents=True, max_pages=5, max_pages_per_host=5).crawl.status()
    assert (status.pages, status.documents) == (5, 5)


@pytest.mark.parametrize("stored", [[], ["--assets"]])
def test_without_the_option_they_are_counted_and_a_resume_with_it_reads_them(site, tmp_path, stored):
    said = run("crawl", site.url(), "-o", tmp_path, "--delay", "0", *stored).stderr
    passed_over = f"{5 if stored else 4} URLs of documents that were passed over"  # only its body tells what /get is
    assert passed_over in said and "--documents" in said
    assert passed_over in run("corpus", tmp_path).stderr
    assert "Documents   5" in run("resume", tmp_path, "--documents").stderr
    assert documents_of(gossamer.open(tmp_path)) == DOCUMENTS
    asked = paths(site)
    run("resume", tmp_path, "--max-depth", "9")
    assert paths(site) == asked


@pytest.mark.parametrize("seed", ["/a.pdf", "/d.txt"])
def test_a_document_can_be_the_seed(site, visit, seed):
    done = visit(site.url(seed), preset="corpus")
    assert list(documents_of(done.crawl)) == [seed]
    assert len(done.pages) == 1 and done.crawl.status().complete


def test_a_sitemap_in_plain_text_is_no_document(site, visit):
    site.routes["/sitemap.txt"] = served(site.url("/from-md"), "text/plain")
    site.routes["/"] = page("Home", links("/sitemap.txt"))
    done = visit(site.url(), preset="corpus")
    assert (len(done.pages), done.crawl.status().documents) == (2, 0)


def test_each_unread_document_is_listed_with_its_reason(site, visit):
    whole = pdf(wrapped(ENGLISH, 100))
    unread = {
        "/scan.pdf": (pdf(PICTURE), "scanned"),
        "/locked.pdf": (pdf(wrapped(ENGLISH, 100), locked=True), "password"),
        "/damaged.pdf": (whole[:200], "damaged"),
        "/large.pdf": (whole + b" " * 30_000, "longer than 20,000 bytes"),
    }
    site.routes |= {path: served(body) for path, (body, _) in unread.items()} | {"/": links(*unread, "/a.pdf")}
    done = visit(site.url(), documents=True, max_bytes=20_000)
    for path, (_, cause) in unread.items():
        assert cause in done[site.url(path)].reason
    assert gaps(done.crawl) == {"max_bytes": 1, "unreadable_document": 3}
    assert list(documents_of(done.crawl)) == ["/a.pdf"]
    crawl = visit(max_bytes=50_000).crawl
    assert sorted(documents_of(crawl)) == ["/a.pdf", "/large.pdf"] and crawl.status().complete


def test_a_document_that_never_ends_its_reading_costs_only_itself(site, visit, monkeypatch):
    monkeypatch.setattr(converter, "MAX_SECONDS", 1.0)
    site.routes |= {"/slow.md": served("*a* [b](c)\n\n" * 700_000, "text/markdown"), "/": links("/slow.md", "/d.txt")}
    done = visit(site.url(), documents=True)
    assert "too costly" in done[site.url("/slow.md")].reason
    assert list(documents_of(done.crawl)) == ["/d.txt"]


def test_an_endless_chain_of_documents_is_a_trap(site, visit):
    site.routes |= {f"/{n}.md": served(f"Nothing yet. [Next]({n + 1}.md)", "text/markdown") for n in range(1500)}
    done = visit(site.url("/0.md"), documents=True)
    assert done.having("trap") and done.crawl.status().documents < 1000


def test_the_focus_scores_a_document_and_prefers_a_link_to_one_on_its_subject(site, visit):
    others = [f"/p{n}" for n in range(12)]
    site.routes |= {path: page(path, paragraph(path)) for path in others}
    site.routes["/"] = page("Home", links(*others), "<p><a href=/a.pdf>The kumquat harvest</a>")
    done = visit(site.url(), documents=True, entity="kumquat", max_pages=4)
    assert paths(site)[1] == "/a.pdf"
    assert done[site.url("/a.pdf")].score > done[done.pages[-1]].score


def test_a_callback_chooses_among_a_document_s_links(site, visit):
    done = visit(site.url(), documents=True, on_page=lambda page: [] if "pdf" in page.content_type else None)
    assert set(map(target, done.pages)) == {"/", *BEHIND} - {"/from-pdf"}


def test_a_diff_compares_the_text_of_documents(site, visit, tmp_path):
    old = visit(site.url(), documents=True).crawl
    site.routes["/a.pdf"] = served(report("quince"))
    site.routes["/b.docx"] = served(docx("Fluss", GERMAN, link="/from-docx", created="2024-01-01"), DOCX)
    site.routes["/get?id=1"] = served(pdf(PICTURE))
    site.routes |= {"/new.txt": served("News", "text/plain")}
    site.routes["/c.md"] = served("# Notes\n\nOn [medlars](from-md).[](new.txt)", "text/markdown")
    del site.routes["/d.txt"]
    changes = old.diff(old.recrawl(tmp_path / "new", delay=0))
    found = {target(row["url"]): (row["change"], row["detail"]) for row in changes}
    assert found.pop("/a.pdf") == ("changed", "“kumquat” → “quince”")
    assert {path: change for path, (change, _) in found.items()} == {
        "/b.docx": "changed",  # in its bytes alone
        "/c.md": "changed",
        "/new.txt": "added",
        "/d.txt": "removed",
        "/from-txt": "removed",
    }
    assert "documents that the newer crawl did not read" in changes.left_out[0]


def test_several_workers_read_the_documents_of_several_hosts(site, tmp_path):
    with Server({}, address="127.0.0.2") as other:
        run("crawl", site.url(), fill(other).url(), "-o", tmp_path, "--delay", "0", "--documents", "--workers", "2")
    found = rows("corpus", tmp_path, "--keep-duplicates", "--workers", "2")
    assert sum(row["content_type"] != "text/html" for row in found) == gossamer.open(tmp_path).status().documents == 10


def test_an_import_and_a_repair_read_documents(site, visit, tmp_path):
    crawl = visit(site.url(), documents=True).crawl
    warcs = list(crawl.path.rglob("*.warc.gz"))
    assert "import with --documents" in run("import", *warcs, "-o", tmp_path / "plain").stderr
    run("import", *warcs, "-o", tmp_path / "read", "--documents")
    assert documents_of(gossamer.open(tmp_path / "read")) == DOCUMENTS
    copy = shutil.copytree(crawl.path, tmp_path / "copy")
    next(copy.glob("shards/*/*.sqlite")).write_bytes(b"rubbish" * 1000)
    gossamer.open(copy).verify(repair=True)
    assert documents_of(gossamer.open(copy)) == DOCUMENTS


def test_an_import_reads_a_document_that_nothing_links_to(site, visit, tmp_path):
    crawl = visit(site.url("/from-md"), site.url("/a.pdf"), documents=True).crawl
    imported = gossamer.import_warc(crawl.path.rglob("*.warc.gz"), tmp_path / "read", documents=True)
    assert documents_of(imported).keys() == {"/a.pdf"}
