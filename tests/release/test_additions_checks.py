"""An audit check is one new file, and every door then has it."""

import json

import pytest
from additions import package_with
from serving import serving
from support import ROOT, python, rows, run
from test_portability import HEAVY, imported_by

import gossamer
from gossamer.testing import Response, Server

IMAGES = '''\
"""Images that push the text aside as they load."""

from collections.abc import Iterator

from gossamer.page.analysis import Analysis
from gossamer.page.page import Page
from gossamer.reports.audit.check import Check, CheckRun, Finding, Kind


def unsized_images(page: Page) -> list[tuple[str | None, int | None]]:
    return [(image.attr("src"), image.source_line) for image in page.document.select("img:not([width])")]


def find(run: CheckRun) -> Iterator[Finding]:
    for _, url, images in run.analyser.results(UNSIZED):
        for source, line in images:
            yield Finding("unsized_image", url, "no width", cause=f"{source} has no width", line=line)


UNSIZED = Analysis("unsized_images", unsized_images)
KIND = Kind("layout", "What makes a page jump", label="Shifts of layout")
CHECKS = [Check("unsized_image", KIND, "warning", "Give it a width and a height.", find, (UNSIZED,))]
'''
# A second check for a released kind, with a gap of its own.
SHARED_KIND = """\
from gossamer.reports.audit.check import Check, Finding
from gossamer.reports.audit.checks.links import BROKEN_ASSET
from gossamer.reports.audit.gaps import Gap, Remedy

def find(run):
    run.leave_out("http://cards.test/a.png", Gap("cards", "{urls} of cards", Remedy("check_external")))
    yield Finding("dead_card", None, "gone", "the card is gone", url="http://cards.test/b.png")

CHECKS = [Check("dead_card", BROKEN_ASSET, "error", "Restore it.", find)]
"""
PAGES = 120  # more than one batch, so that the workers are called in


@pytest.fixture
def folder(tmp_path):
    routes = {f"/{n}": f"<title>{n}</title><img src=/logo.png width=9>" for n in range(1, PAGES)}
    routes["/"] = "".join(f"<a href={path}>on</a>" for path in routes) + "\n<img src=/cup.png>"
    with Server(routes | {"/logo.png": Response(200, {"Content-Type": "image/png"}, b"png")}) as site:
        gossamer.crawl([site.url("/")], tmp_path / "root/tea", delay=0, check_assets=True)
    return tmp_path / "root/tea"


def test_a_new_check_appears_at_every_door(folder, tmp_path, monkeypatch):
    package_with(tmp_path, monkeypatch, {"reports/audit/checks/images.py": IMAGES})
    cause = "/cup.png has no width"

    assert "layout          What makes a page jump" in run("audit", "--help").stdout
    assert f"Read {PAGES} of {PAGES} pages" in run("analyse", folder, "--workers", 2).stderr
    assert "Read 0 of" in run("analyse", folder, "unsized_images").stderr
    (row,) = rows("audit", folder, "--kind", "layout")
    assert (row["kind"], row["line"], row["cause"], row["url"]) == ("layout", 2, cause, row["page"])
    assert "1 place of layout" in run("audit", folder, "--fail-on", "layout", code=3).stderr
    for format_ in ("table", "csv", "html", "junit"):
        assert cause in run("audit", folder, "--format", format_).stdout
    run("audit", folder, "-o", tmp_path / "known.csv")
    run("audit", folder, "--baseline", tmp_path / "known.csv", "--fail-on", "any")

    audit = "import gossamer, json, sys; print(json.dumps(list(gossamer.open(sys.argv[1]).audit('layout'))))"
    assert json.loads(python(audit, folder)) == [row]
    with serving(folder.parent) as service:
        assert service.get("/api/crawls/tea/audit?kind=layout")["items"] == [row]
        view = service.ask("GET", "/crawls/tea/audit").body.decode()
    assert "Shifts of layout" in view
    assert "What makes a page jump" in view
    assert "<li>Orphans, because no sitemap was read</li>" in view  # without the advice for a terminal
    manual = python("from check_reference import check_reference; print(check_reference())")
    assert "| `unsized_image` | `layout` | warning | Give it a width and a height. |" in manual


def test_a_check_can_join_a_kind_that_has_stored_findings(folder, tmp_path, monkeypatch):
    assert [row["url"][-7:] for row in rows("audit", folder, "--kind", "broken_asset")] == ["cup.png"]
    package_with(tmp_path, monkeypatch, {"reports/audit/checks/cards.py": SHARED_KIND})
    assert rows("audit", folder, "--kind", "broken_link") == []
    done = run("audit", folder, "--kind", "broken_asset", "--format", "jsonl")
    assert [json.loads(line)["url"][-6:] for line in done.stdout.splitlines()] == ["/b.png", "up.png"]
    assert "Not checked: 1 URL of cards: add --check-external" in done.stderr


def test_a_new_check_runs_on_a_cluster(folder, tmp_path, monkeypatch):
    package_with(tmp_path, monkeypatch, {"reports/audit/checks/images.py": IMAGES})
    monkeypatch.syspath_prepend(ROOT / "tests/cluster")
    from cluster_servers import Cluster

    with Cluster(tmp_path / "dask", workers=1) as cluster:
        assert f"Read {PAGES} of" in run("analyse", folder, "--cluster", cluster.address).stderr
    assert len(rows("audit", folder, "--kind", "layout")) == 1


def test_listing_the_kinds_imports_nothing_heavy():
    assert not imported_by("audit", "--help") & HEAVY
