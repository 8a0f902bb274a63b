import gzip
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from graph_site import AWKWARD_PATH, AWKWARD_TITLE, LONG_PATH, page

import gossamer
from gossamer.testing import Response, Server, SyntheticWeb


@pytest.fixture
def site():
    with Server({}) as server:
        yield server


@pytest.fixture(scope="session")
def run_gossamer():
    def run(*arguments, code=0):
        command = [Path(sys.executable).with_name("gossamer"), *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A crawl of a site with one of everything: a redirect, aliases, a menu, a file, a 404 and outside links."""
    twin = page("Twin", '<a href="/a">to a</a>')
    routes = {
        "/": page(
            "Home",
            '<a href="/old">moved</a> <a href="/a#part"><img src="data:,"></a> <a href="/a" rel="nofollow">Read A</a>'
            '<a href="/twin">1</a> <a href="/twin-copy">2</a> <a href="/gone">404</a> <a href="/file.pdf">PDF</a>'
            '<a href="http://BÜCHER.test/">out</a> <a href="/away">away</a> <a href="/A">capital</a>'
            f'<a href="{AWKWARD_PATH}">=1+1 &lt;b&gt;\x1b[31m "q" \\</a> <a href="{LONG_PATH}">long</a>',
        ),
        "/old": Response(301, {"Location": "/b"}),
        "/away": Response(302, {"Location": "http://other.test/x"}),
        "/a": Response(200, {"Last-Modified": "Wed, 21 Oct 2015 07:28:00 GMT"}, page("A", '<a href="/a">self</a>')),
        "/A": Response(
            200,
            {"Content-Type": "text/html; charset=windows-1252", "Content-Encoding": "gzip"},
            gzip.compress(page("Café", '<meta name="robots" content="noindex">').encode("cp1252")),
        ),
        "/b": page(
            "B", '<link rel="canonical" href="/a"><a href="/twin-copy">c</a> <a href="http://other.test/x">x</a>'
        ),
        "/twin": twin,
        "/twin-copy": twin,
        "/file.pdf": Response(200, {"Content-Type": "application/pdf"}, b"%PDF-1.4"),
        AWKWARD_PATH: page(AWKWARD_TITLE.replace("&", "&amp;").replace("<", "&lt;"), "a NUL \0 and 😀" + "x" * 70_000),
        LONG_PATH: page("Long", ""),
    }
    folder = tmp_path_factory.mktemp("small") / "crawl"
    with Server(routes) as site:
        crawl = gossamer.crawl([site.url("/")], folder, delay=0)
        return SimpleNamespace(crawl=crawl, folder=folder, origin=site.origin, host=site.host, routes=routes)


@pytest.fixture(scope="session")
def wide(tmp_path_factory):
    """A crawl of several hosts in several shards."""
    folder = tmp_path_factory.mktemp("wide") / "crawl"
    with SyntheticWeb(hosts=4, pages=300, addressing="names") as web:
        command = [Path(sys.executable).with_name("gossamer"), "crawl", *web.seeds, "-o", folder, *web.crawl_arguments]
        subprocess.run([*command, "--delay=0", "--per-host=4", "--shards=3", "--workers=1"], check=True)
        pages, edges = set(web.page_urls()), set(web.edges())
    return SimpleNamespace(crawl=gossamer.open(folder), folder=folder, pages=pages, edges=edges)
