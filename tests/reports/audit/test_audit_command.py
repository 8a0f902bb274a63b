import csv
import io
from xml.etree import ElementTree

import pytest
import turbohtml
from audit_sites import links, page, prose
from support import rows, run

import gossamer
from gossamer.testing import Response, Server

NASTY = "=1+1 &lt;script&gt;alert(1)&lt;/script&gt; \x1b[31m"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = f'<a href="/gone">{NASTY}</a><a href="/a#&quot;><b>">x</a><a href="http://[<i>">y</a>{links("/b", "/c")}'
    tea = "The tea is brewed with water that has just come to the boil, and is left to stand for three minutes. "
    routes = {"/": page(home, NASTY), "/a": page(tea * 3, NASTY), "/b": page(prose(1)), "/c": page(prose(1))}
    rules = Response(
        200, {"Content-Type": "text/plain"}, "User-agent: Googlebot\nAllow: /\n\nUser-agent: *\nDisallow: /"
    )
    with Server(routes) as site, Server({"/robots.txt": rules}) as shut:
        return gossamer.crawl(
            [site.url("/"), shut.url("/")], tmp_path_factory.mktemp("audited") / "crawl", delay=0
        ).path


def test_the_table_groups_and_ends_with_what_was_not_checked(folder):
    table = run("audit", folder, "--format", "table").stdout
    assert "broken_link: 1 place, 1 cause" in table
    assert "missing description  (3 pages)" in table
    assert "--preset audit" in table.partition("Not checked:")[2]
    assert "\x1b" not in table


def test_fail_on_sets_the_exit_code_and_junit_agrees(folder):
    run("audit", folder, "--fail-on", "redirect_loop,soft_404")
    suites = ElementTree.fromstring(
        run("audit", folder, "--fail-on", "broken_link", "--format", "junit", code=3).stdout
    )
    assert [case.get("classname") for case in suites.iterfind(".//testcase[failure]")] == ["broken_link"]
    assert (suites.get("failures"), suites.get("tests")) == ("1", str(len(suites.findall(".//testcase"))))
    assert "<script>" in suites.findtext(".//failure")


def test_crawled_text_stays_text(folder):
    found = next(csv.DictReader(io.StringIO(run("audit", folder, "--kind", "broken_link", "--format", "csv").stdout)))
    assert found["text"].startswith("'=1+1")
    for html in (run("audit", folder, "--format", "html").stdout, gossamer.open(folder).report()):
        document = turbohtml.parse(html)
        assert "<script>alert(1)</script>" in document.text
        assert not document.select("script, link, img, iframe, [src]")
        assert "\x1b" not in html


def test_the_report_answers_its_questions(folder, tmp_path):
    run("report", folder, "-o", tmp_path / "report.html")
    document = turbohtml.parse((tmp_path / "report.html").read_text("utf-8"))
    tiles = [tile.text for tile in document.select(".tiles section")]
    assert tiles[0] == "4pages on 1 host"
    assert tiles[3:] == ["25%of pages repeat another, or nearly", "50%of hosts ban unknown crawlers"]
    assert len(document.select(".picture circle")) >= 4
    assert {"en", "404", "Parsing"} <= {cell.text.strip() for cell in document.select(".bars .name")}


def test_a_pages_language_is_the_declared_one_only_when_its_text_does_not_tell(serve, crawled):
    german = "Der Tee wird mit Wasser aufgebrüht, das gerade gekocht hat, und bleibt dann drei Minuten stehen. " * 3
    names = "Chapter 68. GiST Indexes"  # the detector takes this for German
    routes = {"/": f'<html lang="en"><p>{german}<a href="/names"></a>', "/names": f'<html lang="en"><p>{names}'}
    assert list(crawled(serve(routes)).analyse("language").values()) == ["de", "en"]


def test_any_page_of_rows_or_groups_can_be_read(folder):
    audit = gossamer.open(folder).audit()
    everything, groups = list(audit), audit.groups()
    assert len(everything) == sum(audit.counts().values()) == sum(group.places for group in groups) > 8
    for offset in range(len(everything) + 2):
        assert list(audit.rows(offset=offset, limit=3)) == everything[offset : offset + 3]
        assert audit.groups(offset=offset, limit=2) == groups[offset : offset + 2]


@pytest.mark.parametrize("form", ["jsonl", "json", "csv", "tsv", "jsonl.gz", "folder"])
def test_a_baseline_leaves_only_new_findings(serve, crawled, tmp_path, form):
    site = serve({"/": page(links("/known"))})
    baseline = crawled(site, "old").path
    if form != "folder":
        run("audit", baseline, "-o", baseline := tmp_path / f"baseline.{form}")
    assert list(gossamer.open(tmp_path / "old").audit(baseline=baseline)) == []
    site.routes["/"] = page("<p>Now two lines\nlower\n" + links("/known", "/new"))
    new = crawled(site, "new").path
    assert [row["url"] for row in rows("audit", new, "--baseline", baseline)] == [site.url("/new")]


@pytest.mark.parametrize(
    ("name", "first_line"),
    [("known.jsonl", "# accepted in March"), ("known.csv", "sep=,"), ("known.csv", "Findings; March")],
)
def test_a_baseline_may_have_comments_and_a_spreadsheets_hint(folder, tmp_path, name, first_line):
    run("audit", folder, "-o", path := tmp_path / name)
    path.write_bytes(f"{first_line}\r\n".encode() + path.read_bytes())
    assert list(gossamer.open(folder).audit(baseline=path)) == []


def test_a_failed_check_says_why_in_the_log(folder, tmp_path):
    log = run("audit", folder, "--fail-on", "broken_link", "-o", tmp_path / "reports" / "audit.xml", code=3).stderr
    assert "/gone" in log
    assert "missing description" not in log
    assert (tmp_path / "reports" / "audit.xml").is_file()


def test_a_crawl_without_pages_does_not_pass(serve, tmp_path):
    site = serve({"/robots.txt": Response(200, {"Content-Type": "text/plain"}, "User-agent: *\nDisallow: /")})
    run("crawl", site.url("/"), "-o", tmp_path / "shut", "--delay", 0, code=1)
    assert "has no pages" in run("audit", tmp_path / "shut", "--fail-on", "broken", code=1).stderr
    run("audit", tmp_path / "shut")


def test_bad_input_names_its_remedy(folder, tmp_path):
    assert "Did you mean broken_link?" in run("audit", folder, "--fail-on", "broken_links", code=2).stderr
    (tmp_path / "notes.txt").write_text("Not findings")
    for baseline in ("notes.txt", "absent.jsonl"):
        with pytest.raises(gossamer.UsageError, match="Make one with"):
            list(gossamer.open(folder).audit(baseline=tmp_path / baseline))
