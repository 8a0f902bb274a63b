"""An option is one new field, and every door then has it."""

import json
from urllib.parse import urlencode

import pytest
from additions import package_with
from serving import serving
from support import python, run
from turbohtml import parse

from gossamer.testing import Server

MAX_LINKS = """\
    max_links: Positive | None = option(None, LIMITS, "Links from one page", "Follow so many links of a page.")
"""
RUN_OPTION = """\
    max_memory: Positive | None = option(None, RUN, help="Megabytes for each worker.")
"""


def add(place, monkeypatch, file, field, before):
    package_with(place, monkeypatch, {file: lambda text: text.replace(before, field + before)})


@pytest.fixture
def added(tmp_path, monkeypatch):
    add(tmp_path, monkeypatch, "spec/settings.py", MAX_LINKS, "    max_depth:")


@pytest.fixture
def site():
    with Server({"/": "<title>Tea</title>"}) as server:
        yield server


def stored(folder):
    return json.loads(run("spec", "convert", folder).stdout)["crawlSettings"]["maxLinks"]


def test_a_new_option_is_in_the_spec_and_the_manual(added, tmp_path):
    for name in ("spec.json", "spec.ttl", "spec.rdf", "spec.jsonld"):
        run("spec", "new", "example.org", "--max-links", "2k", "-o", tmp_path / name)
        assert stored(tmp_path / name) == 2000
    assert "gs:maxLinks 2000" in (tmp_path / "spec.ttl").read_text()
    assert "must be at least 1" in run("spec", "new", "example.org", "--max-links", 0, code=2).stderr
    schema = json.loads(run("spec", "schema").stdout)["$defs"]["CrawlSettings"]["properties"]
    assert {"type": "integer", "minimum": 1} in schema["maxLinks"]["anyOf"]
    limits = " ".join(run("crawl", "--help").stdout.split("Limits:")[1].split("\n\n")[0].split())
    assert "--max-links N Follow so many links of a page." in limits
    manual = python("from option_reference import option_reference; print(option_reference())")
    row = "| `--max-links N` | `max_links` | Follow so many links of a page. | `crawlSettings.maxLinks` | judges |"
    assert row in manual


def test_a_crawl_takes_a_new_option(added, site, tmp_path):
    run("crawl", site.url("/"), "-o", tmp_path / "typed", "--max-links", 5)
    assert stored(tmp_path / "typed") == 5
    program = """
import sys, gossamer
from gossamer.spec.redo import Redo, redo_after
done = gossamer.crawl(sys.argv[1], sys.argv[2], max_links=6)
print(done.status().pages, done.spec.crawl_settings.max_links)
print(Redo.JUDGE in redo_after(done.spec, done.steer(max_links=7)))
"""
    assert python(program, site.url("/"), tmp_path / "called").split() == ["1", "6", "True"]
    assert stored(tmp_path / "called") == 7


def test_the_form_and_the_service_take_a_new_option(added, site, tmp_path):
    name = "crawlSettings.maxLinks"
    with serving(tmp_path / "root") as service:
        form = parse(service.ask("GET", "/new").body.decode())
        (section,) = (card for card in form.select("details") if card.select(f"input[name='{name}']"))
        assert section.select_one("h2").text == "Limits"
        assert section.select_one(f"label[for='{name}']").text == "Links from one page"

        typed = {"name": "tea", "action": "save", "htmlCrawlSpec.seedURLs": site.url("/"), name: "8"}
        reply = service.ask("POST", "/new", urlencode(typed), Content_Type="application/x-www-form-urlencoded")
        assert reply.status == 303
        assert stored(tmp_path / "root/tea") == 8
        form = parse(service.ask("GET", "/crawls/tea/edit").body.decode())
        assert form.select_one(f"input[name='{name}']").attr("value") == "8"

        service.post("/api/crawls", {"name": "cake", "seeds": [site.url("/")], "max_links": 9}, status=201)
        assert service.ended("cake")["state"] == "finished"
        assert stored(tmp_path / "root/cake") == 9


def test_a_new_option_of_the_run_stays_out_of_the_spec(site, tmp_path, monkeypatch):
    add(tmp_path, monkeypatch, "spec/run_options.py", RUN_OPTION, "    retry_failed:")
    assert "Megabytes for each worker." in run("crawl", "--help").stdout.split("This run:")[1]
    assert "1 or more" in run("crawl", site.url("/"), "-o", tmp_path / "typed", "--max-memory", 0, code=2).stderr
    run("crawl", site.url("/"), "-o", tmp_path / "typed", "--max-memory", 500)
    python("import sys, gossamer; gossamer.crawl(*sys.argv[1:], max_memory=500)", site.url("/"), tmp_path / "called")
    assert "emory" not in run("spec", "convert", tmp_path / "called").stdout
