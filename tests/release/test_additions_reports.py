"""A report is one new file, and so is an export format. Every door then has them."""

import json
import tomllib
from importlib import import_module
from pkgutil import iter_modules

import pytest
from additions import package_with
from mcp_client import mcp_server
from serving import serving
from support import ROOT, python, rows, run
from test_portability import HEAVY, imported_by

import gossamer
from gossamer.api.reports import summaries
from gossamer.testing import Server

FORMS = '''\
"""Pages with forms."""

from collections.abc import Iterator

from gossamer.page.analysis import Analysis
from gossamer.reports.base import Report, Row, option

ACTIONS = Analysis("form_actions", lambda page: [form.attr("action") for form in page.document.select("form")])


class Forms(Report):
    """List the pages that have forms, and where those are sent."""

    at_least: int = option(1, "Only pages with so many forms.", "N")

    columns, table, needs = ("url", "forms", "actions"), ("url", "forms"), (ACTIONS,)

    def rows(self) -> Iterator[Row]:
        for _, url, actions in self.analyser.results(ACTIONS):
            if len(actions) >= self.at_least:
                yield {"url": url, "forms": len(actions), "actions": actions}
'''
URL_LIST = '''\
"""A crawl as a list of URLs."""

from gossamer.offline.analyser import Analyser
from gossamer.output.files import write_text
from gossamer.reports.export.base import Export, Exported


def write(analyser: Analyser, target: str) -> Exported:
    write_text((f"{page.row.url}\\n" for page in analyser.reader.pages()), target)
    return Exported(target, {"URLs": analyser.reader.tally().pages}, [])


EXPORT = Export("the pages' URLs, one on each line", write, suffixes=(".urls",))
'''
EVERY_KIND_OF_OPTION = '''\
"""Its options."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from gossamer.reports.base import Report, argument, option


class Echo(Report):
    """List the options."""

    url: str = argument("Required.", "URL")
    tag: Sequence[str] = option((), "Repeats.")
    share: float = option(0.5, "A fraction.")
    side: Literal["left", "right"] | None = option(None, "A choice.")
    file: Path | None = option(None, "On this machine.")

    def rows(self):
        yield {"url": self.url, "tag": self.tag, "share": self.share, "side": self.side, "file": bool(self.file)}
'''
PAGES = {"/": "<form action=/find></form><a href=/a></a><a href=/b></a>", "/a": "<form></form>" * 2, "/b": "<p>Tea"}


def manual():
    return python("from report_reference import report_reference; print(report_reference())")


@pytest.fixture
def folder(tmp_path):
    with Server(PAGES) as site:
        return gossamer.crawl(site.url("/"), tmp_path / "root/tea", delay=0).path


def test_a_new_report_appears_at_every_door(folder, tmp_path, monkeypatch):
    package_with(tmp_path, monkeypatch, {"reports/catalogue/forms.py": FORMS})
    with serving(folder.parent) as service:  # first, so that the service has to run the analysis itself
        listing = service.get("/api/crawls/tea/forms?wait=200")
        home, other = listing["items"]
        assert (listing["current"], home["actions"], other["forms"]) == (True, ["/find"], 2)
        assert service.get("/api/crawls/tea/forms?at_least=2")["items"] == [other]
        assert service.get("/api/crawls/tea/forms?limit=1")["next_offset"] == 1
        assert service.ask("GET", "/api/crawls/tea/forms?at_least=many").status == 422
        assert "downloads/forms.csv" in service.ask("GET", "/crawls/tea/downloads").body.decode()
        download = service.ask("GET", "/api/crawls/tea/downloads/forms.jsonl").body
        assert list(map(json.loads, download.splitlines())) == [home, other]
    with mcp_server(folder.parent) as call:
        assert call.tools()["forms"].description == "List the pages that have forms, and where those are sent."
        assert call.rows("forms", crawl="tea", at_least=2) == [other]

    assert "forms      Pages with forms." in run("--help").stdout
    assert not imported_by("--help") & (HEAVY | {"asyncio", "sqlite3", "turbohtml"})
    assert "Only pages with so many forms." in run("forms", "--help").stdout
    assert "gossamer forms" in run("froms", code=2).stderr
    assert rows("forms", folder, "--at-least", 2, "--workers", 1) == [other]
    assert run("forms", folder, "--format", "table").stdout.split()[:3] == ["url", "forms", home["url"]]

    call = "import gossamer, json, sys; print(json.dumps(list(gossamer.open(sys.argv[1]).forms(at_least=2))))"
    assert json.loads(python(call, folder)) == [other]
    assert "| Pages with forms. | **url**, **forms**, actions | `forms.csv`, `forms.jsonl` |" in (page := manual())
    assert "| `/forms` | `at_least` | `form_actions` |" in page


def test_every_kind_of_option_is_read_alike_but_no_file_is_named_over_http(folder, tmp_path, monkeypatch):
    package_with(tmp_path, monkeypatch, {"reports/catalogue/echo.py": EVERY_KIND_OF_OPTION})
    row = {"url": "u", "tag": ["a", "b"], "share": 0.25, "side": "left", "file": False}
    given = ("u", "--tag", "a", "--tag", "b", "--share", 0.25, "--side", "left", "--file", folder / "crawl.json")
    assert rows("echo", folder, *given) == [row | {"file": True}]
    with serving(folder.parent) as service:
        route = "/api/crawls/tea/echo"
        assert service.get(f"{route}?url=u&tag=a&tag=b&share=0.25&side=left&file=crawl.json")["items"] == [row]
        assert service.get(f"{route}?url=u")["items"] == [row | {"tag": [], "share": 0.5, "side": None}]
        assert [service.ask("GET", route + query).status for query in ("", "?url=u&side=up")] == [422, 422]
        assert service.ask("GET", "/api/crawls/tea/downloads/echo.csv").status == 404


def test_a_new_export_appears_at_every_door(folder, tmp_path, monkeypatch):
    package_with(tmp_path, monkeypatch, {"reports/export/formats/site.py": URL_LIST})
    urls = "".join(f"{row['url']}\n" for row in gossamer.open(folder).pages())

    assert "x.urls       the pages' URLs, one on each line" in run("export", "--help").stdout
    assert "x.urls" in run("export", folder, tmp_path / "x.odd", code=2).stderr
    assert "Wrote 3 URLs" in run("export", folder, tmp_path / "a.urls").stderr
    python("import gossamer, sys; gossamer.open(sys.argv[1]).export(sys.argv[2])", folder, tmp_path / "b.URLS")
    assert (tmp_path / "a.urls").read_text() == (tmp_path / "b.URLS").read_text() == urls
    with serving(folder.parent) as service:
        assert "downloads/site.urls" in service.ask("GET", "/crawls/tea/downloads").body.decode()
        assert service.ask("GET", "/api/crawls/tea/downloads/site.urls").body.decode() == urls
    assert "| `x.urls` | the pages' URLs, one on each line | `.urls` |" in manual()


def test_the_line_in_the_help_is_the_reports_docstring():
    assert summaries() == {name: import_module(f"gossamer.reports.catalogue.{name}").__doc__ for name in summaries()}


def test_the_doors_contract_forbids_every_package_but_those_meant_for_doors():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"]
    (contract,) = [each for each in contracts if each["name"] == "No door reaches past the API"]
    named = {name.removeprefix("gossamer.") for name in contract["forbidden_modules"] + contract["source_modules"]}
    allowed = {module.name for module in iter_modules(gossamer.__path__)} - named
    assert allowed == {"__main__", "api", "workspace", "spec", "output", "errors", "reasons", "testing"}
    assert [key for key in contract if key.startswith("ignore")] == []
