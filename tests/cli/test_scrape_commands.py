"""`scrape`, `shell` and `items`, as they are typed."""

import json
import sys

import pytest
from shops import shop
from support import run

import gossamer
from gossamer.cli.main import run as run_here
from gossamer.testing import Server

HANDLERS = """
def detail(page):
    yield {"name": page.title}

def listing(page):
    for link in page.document.select("h2 a"):
        yield page.follow(link, detail)
"""


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    with Server(shop()) as server:
        yield server


def names(folder):
    return [item["name"] for item in gossamer.open(folder).items()]


def test_a_file_of_handlers(site, tmp_path, command):
    (tmp_path / "shop.py").write_text(f"{HANDLERS}\nseeds = [{site.url()!r}]\noptions = {{'max_pages': 3}}")
    said = command("scrape", "shop.py")[1]
    assert "Items       2" in said and "run the same command again, with --max-pages N" in said
    assert "Next: gossamer items scrape-shop" in command("scrape", "shop.py", "--max-pages", "9")[1]
    command("scrape", "shop.py:detail", site.url("/p/7"), "-o", "one")
    assert len(names("scrape-shop")) == 4 and names("one") == ["Tea h"]


def test_a_file_that_calls_scrape_takes_the_commands_options(site, tmp_path, command):
    call = f"\nimport gossamer\nprint(len(gossamer.scrape({site.url()!r}, listing, 'own', delay=30)))"
    (tmp_path / "shop.py").write_text(HANDLERS + call)
    assert command("scrape", "shop.py")[0] == ["4"]
    (tmp_path / "shop.py").write_text(HANDLERS.replace('"h2 a"', '"a"') + call)
    assert "code has changed" in command("scrape", "shop.py")[1]
    site.requests.clear()
    lines, said = command("scrape", "shop.py", "--offline")
    assert lines == ["4", f"GET {site.url('/about')}", f"GET {site.url('/list/1')}"] and not site.requests
    assert "Incomplete: the archive lacks" in said


@pytest.mark.parametrize(
    ("text", "name", "code", "said"),
    [
        ("", "absent.py", 2, "absent.py is no file"),
        ("def (", "shop.py", 2, "SyntaxError"),
        ("\n1 / 0", "shop.py", 2, "ZeroDivisionError: division by zero (shop.py, line 2"),
        ("", "shop.py", 2, "neither calls"),
        (HANDLERS, "shop.py:other", 2, "no function called 'other'"),
        ("def a(page): yield\ndef b(page): yield", "shop.py", 2, "Which of a, b"),
        ("class A:\n custom_settings = {1: 1}\n def parse(self, page): yield", "shop.py", 2, "custom_settings"),
        ("def parse(self, response): yield", "shop.py", 2, "must take one argument"),
        ("def parse(page): yield {'a': page.titel}", "shop.py", 1, "'titel' (shop.py, line 1, in parse)"),
    ],
)
def test_a_bad_file_gets_its_cause_named(site, tmp_path, command, text, name, code, said):
    (tmp_path / "shop.py").write_text(text)
    assert said in command("scrape", name, site.url(), code=code)[1]


def test_the_shell_has_a_page_of_the_web_or_of_a_folder(site, capsys):
    typed = 'page.document.select("a")[:1]\npage.links_in("a.next")\nfetch("/p/1")\npage.title\nfetch("/nothing")\n'
    asked = run("shell", site.url(), input=typed)
    assert asked.stdout.splitlines() == ['[<a href="/about">us</a>]', repr([site.url("/list/1")]), "'Tea b'"]
    assert "HTTP 404" in asked.stderr
    gossamer.crawl(site.url(), "out", delay=0)
    site.requests.clear()
    stored = run("shell", "out", input=typed)
    assert stored.stdout == asked.stdout and "has not met" in stored.stderr and not site.requests
    assert run_here(["shell", "absent"]) == 2 and "does not exist" in capsys.readouterr().err


def test_items_go_to_stdout_as_json_lines(site, tmp_path, command, capsys):
    (tmp_path / "shop.py").write_text(HANDLERS)
    command("scrape", "shop.py", site.url(), "--max-pages", "3")
    assert run_here(["items", "scrape-shop"]) == 0
    out, err = capsys.readouterr()
    assert [*map(json.loads, out.splitlines())] == [{"name": "Tea a"}, {"name": "Tea b"}] and "is partial" in err


def test_one_command_writes_the_items_and_closes_the_files_own(site, tmp_path, command):
    own = 'log = open("own.txt", "w")\ndef parse(page):\n    yield {"size": log.write(page.title)}'
    (tmp_path / "shop.py").write_text(own)
    assert "use -O" in command("scrape", "shop.py", site.url(), "-o", "items.csv", code=2)[1]
    assert run("scrape", "shop.py", site.url(), "-O", "items.csv").returncode == 0
    assert (tmp_path / "items.csv").read_text() == "size\n6\n" and (tmp_path / "own.txt").read_text() == "List 0"


SPIDER = """
from __future__ import annotations
import enum, functools, msgspec
from ..items import Named

class Tea(Named, kw_only=True, rename="camel"):
    is_new: bool = True
    like: list[Tea] = []
    url: str

    def __post_init__(self):
        self.url = self.url[-3:] if isinstance(self, Tea) else ""

Kind = enum.Enum("Kind", {"GREEN": "green"})
KINDS = msgspec.json.Decoder(Kind)

@functools.cache
def kind(text):
    return KINDS.decode(text)

def detail(page):
    assert kind('"green"') is Kind.GREEN
    yield msgspec.convert({"name": page.title, "url": page.url, "like": [{"name": "", "url": ""}]}, Tea)
    yield page.data["tea"]

class Spider:
    start_urls, options, routes = SEEDS, {"delay": 0}, {"tea": detail}

    def parse(self, page):
        yield page.follow("/p/1", self.routes["tea"], tea=Tea("listed", url="/p/1"))
        yield page.follow("/p/2", self.broken)

    def broken(self, page):
        yield {"name": page.titel}
"""


@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_class_in_a_package_with_structs(site, tmp_path, command, workers):
    (spiders := tmp_path / f"project{workers}" / "spiders").mkdir(parents=True)
    for folder in (spiders, spiders.parent):
        (folder / "__init__.py").touch()
    (spiders.parent / "items.py").write_text("import msgspec\nclass Named(msgspec.Struct):\n    name: str")
    (spiders / "shop.py").write_text(SPIDER.replace("SEEDS", repr([site.url()])), "utf-8-sig", newline="\r\n")
    said = command("scrape", f"{spiders}/shop.py:Spider", "--workers", workers, "--shards", workers)[1]
    blank = {"name": "", "isNew": True, "like": [], "url": ""}
    teas = [blank | {"name": "Tea b", "like": [blank], "url": "p/1"}, blank | {"name": "listed", "url": "p/1"}]
    assert list(gossamer.open("scrape-shop").items()) == teas and "(shop.py, line 34, in broken)" in said


def test_a_file_that_calls_ascrape_takes_the_commands_options_too(site, tmp_path, command):
    call = f"\nimport asyncio, gossamer\nasyncio.run(gossamer.ascrape({site.url()!r}, listing, 'own', delay=0))"
    (tmp_path / "shop.py").write_text(HANDLERS + call)
    command("scrape", "shop.py", "-o", "out", "--max-pages", "3")
    site.requests.clear()
    assert len(command("scrape", "shop.py", "-o", "out", "--offline")[0]) == 2 and not site.requests
    assert len(names("out")) == 2 and not (tmp_path / "own").exists()
