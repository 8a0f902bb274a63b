"""The audit's settings, and the files that go to a client."""

import sqlite3
from contextlib import closing

import openpyxl
import pytest
import turbohtml
from audit_sites import links, sound
from support import rows, run

import gossamer
from gossamer.output import workbook
from gossamer.testing import Server

TEXTS = ["=1+1", "007", "&lt;r>&lt;t>x&lt;/t>&lt;/r>", "_x0041_ \u202e", "http://a.test/"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    routes = {f"/p{n}": sound(n, links("/menu") + "<img src=/logo.png>", title=f"P{n}") for n in range(12)}
    odd = "".join(f'<a href="/gone{n}">{text}</a>' for n, text in enumerate(TEXTS))
    with Server(routes | {"/": sound("home", odd + links(*routes))}) as site:
        return gossamer.crawl(site.url("/"), tmp_path_factory.mktemp("audited") / "crawl", delay=0).path


def test_the_workbook_has_a_summary_and_a_filtered_sheet_for_each_kind(folder, tmp_path):
    run("audit", folder, "-o", tmp_path / "audit.xlsx", "--fail-on", "broken", code=3)
    book, counts = openpyxl.load_workbook(tmp_path / "audit.xlsx"), gossamer.open(folder).audit().counts()
    assert book.sheetnames == ["Summary", *counts]
    assert {sheet.title: sheet.auto_filter.ref for sheet in book.worksheets[1:]} == {
        kind: f"A1:K{places + 1}" for kind, places in counts.items()
    }
    assert {cell.data_type for sheet in book for row in sheet for cell in row if cell.value} == {"s", "n"}
    texts = [row[6].strip() for row in book["broken_link"].iter_rows(2, 6, values_only=True)]
    assert texts[:3] == ["=1+1", "007", "<r><t>x</t></r>"]
    assert book["Summary"]["E6"].value.endswith("/menu")
    assert "Add -o" in run("audit", folder, "--format", "xlsx", code=2).stderr


def test_a_kind_that_outgrows_a_sheet_goes_on_in_another(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 10)
    gossamer.open(folder).audit("broken_link", output=tmp_path / "audit.xlsx")
    sheets = openpyxl.load_workbook(tmp_path / "audit.xlsx").worksheets[1:]
    assert [(sheet.title, sheet.max_row) for sheet in sheets] == [("broken_link", 11), ("broken_link 2", 8)]


def test_the_page_opens_with_ten_repairs(folder):
    document = turbohtml.parse(run("audit", folder, "--format", "html").stdout)
    repairs = [each.text for each in document.select("main > section:first-child li summary")]
    assert len(repairs) == 10
    assert "/menu" in repairs[0]
    assert "no alt text" in repairs[6]


def test_findings_are_chosen_by_check_or_severity(folder):
    assert {row["check"] for row in rows("audit", folder, "--kind", "warning")} == {"missing_alt"}
    assert "12 places of content" in run("audit", folder, "--fail-on", "title_too_short", code=3).stderr
    run("audit", folder, "--fail-on", "title_too_long")


def test_thresholds_and_ignore_rules_come_from_the_file(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = gossamer.open(folder).audit().by_check()
    assert before == {"broken_link": (17, 6), "missing_alt": (12, 1), "title_too_short": (12, 12)}
    (tmp_path / "gossamer.toml").write_text(
        """[audit]
        min_title_length = 3
        ignore = ["accessibility", {url = "*/gone*"}, {check = ["broken"], page = "/p[2-9]$", reason = "soon gone"}]
        """
    )
    audit = gossamer.open(folder).audit()
    assert (audit.by_check(), audit.ignored) == ({"broken_link": (4, 1), "title_too_short": (10, 10)}, 25)
    (tmp_path / "gossamer.toml").rename("other.toml")
    assert "Ignore rules hide 25" in run("audit", folder, "--config", tmp_path / "other.toml").stderr
    assert gossamer.open(folder).audit().by_check() == before


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[audit]\nmax_titel_length = 3", "Did you mean max_title_length?"),
        ("[audit]\nmin_words = -1", "min_words"),
        ("[audit]\nignore = ['missing_alts']", "rule 1: .* Did you mean missing_alt?"),
        ("[[audit.ignore]]\nreason = 'all'", "would hide everything"),
        ("[[audit.ignore]]\nurl = 're:('", "not a usable regex"),
        ("[[audit.ignore]]\nurls = 'x'", "unknown field `urls`"),
        ("audit = 3", "should be TOML"),
    ],
)
def test_a_mistake_in_the_file_is_named(folder, tmp_path, text, words):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(gossamer.UsageError, match=words):
        list(gossamer.open(folder).audit(config=tmp_path / "bad.toml"))


def test_findings_that_the_first_release_stored_are_made_again(folder):
    before = list(gossamer.open(folder).audit())
    (folder / "derived/findings.sqlite-sum").unlink(missing_ok=True)
    with closing(sqlite3.connect(folder / "derived/findings.sqlite")) as db:
        db.execute("ALTER TABLE causes DROP COLUMN severity")
    assert list(gossamer.open(folder).audit()) == before
