"""How changes are shown: on a terminal, as a page, as a feed, and by the exit code."""

from xml.etree import ElementTree

import pytest
import turbohtml
from archive_sites import article, crawl
from support import rows, run

from gossamer.cli.main import run as run_here
from gossamer.testing import Response, Server

ATOM = "{http://www.w3.org/2005/Atom}"
HOSTILE = "&lt;script&gt;alert(1)&lt;/script&gt;&#27;[2J]]&gt;"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Round 2 has edits, round 3 none, and in round 4 all is down."""
    folder = tmp_path_factory.mktemp("rounds")
    home = article("home", "/shop", "/old", "/busy")
    shop = "<title>{0}</title><p>A blue mug costs {1} in the shop.</p><p>It is in stock.</p><button>{2}</button>"
    with Server({"/": home, "/shop": shop.format("Shop", "€9", "Sold out"), "/old": "Old", "/busy": "Busy"}) as site:
        watched = crawl(site.url(), folder, retries=0)
        site.routes |= {"/shop": shop.format(HOSTILE, "€12", HOSTILE), "/old": Response(404), "/busy": Response(500)}
        watched.refresh().refresh()
        site.routes |= dict.fromkeys(site.routes, Response(500))
        watched.refresh()
    return folder


def test_a_terminal_gets_each_edit_in_colour(folder, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert run_here(["diff", str(folder), "--round", "2"]) == 0
    shown, said = capsys.readouterr()
    assert "A blue mug costs \x1b[31m\x1b[1m€9\x1b[0m in the shop." in shown
    assert "\x1b[32m\x1b[1m€12" in shown and "\x1b[2J" not in shown
    assert "0 added, 1 removed, 1 changed, 0 broken, 1 unchanged, 1 not compared." in said
    monkeypatch.setenv("NO_COLOR", "1")
    run_here(["diff", str(folder), "--round", "2"])
    assert "  + A blue mug costs €12 in the shop.\n" in (shown := capsys.readouterr().out) and "\x1b" not in shown


def test_a_page_has_both_versions_side_by_side(folder, tmp_path):
    run("diff", folder, "--round", 2, "-o", tmp_path / "changes.html")
    page = turbohtml.parse((tmp_path / "changes.html").read_text("utf-8"))
    sides = [[" ".join(cell.text.split()) for cell in row.select("td")] for row in page.select(".edits tr")]
    assert ["text", "A blue mug costs €9 in the shop.", "A blue mug costs €12 in the shop."] in sides
    assert not page.select("script") and "1 page(s) were not compared" in page.select_one("#summary").text


def test_a_feed_has_an_entry_for_each_row_and_keeps_its_ids(folder):
    def entries(*options):
        feed = ElementTree.fromstring(run("diff", folder, "--format", "atom", *options).stdout)
        return {each.findtext(f"{ATOM}id"): each.findtext(f"{ATOM}title") for each in feed.iter(f"{ATOM}entry")}

    second = entries("--round", 2)
    assert [title.partition(":")[0] for title in second.values()] == [
        "Removed",
        "Changed",
        "What this comparison lacks",
    ]
    assert entries("--round", 2) == second and not entries().keys() & second.keys()


@pytest.mark.parametrize(
    ("round_", "kinds", "code"),
    [
        (2, "any", 3),
        (2, "added,button", 3),
        (2, "added", 0),
        (3, "any", 0),
        (4, "any", 1),
        (2, "moved", 2),
        (1, "any", 2),
    ],
)
def test_fail_on_sets_the_exit_code(folder, round_, kinds, code):
    assert run_here(["diff", str(folder), "--round", str(round_), "--fail-on", kinds]) == code


def test_a_selector_that_matches_nothing_is_told(folder):
    assert "matches nothing" in run("diff", folder, "--round", 2, "--select", ".price").stderr
    assert "not a CSS selector" in run("diff", folder, "--drop", "p[", code=2).stderr
    assert [row["change"] for row in rows("diff", folder, "--since", 1)] == ["removed", "changed"]
