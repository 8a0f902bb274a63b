"""Whole crawls of a site that refuses HTTP/1.1, through a SOCKS proxy."""

from types import SimpleNamespace
from urllib.request import urlopen

import pytest
from archive_sites import warcs
from real_servers import microsocks, nginx
from test_replay_tools import pywb
from warcio import ArchiveIterator
from wayback import browser_tab, view, wayback

import gossamer
from gossamer.testing import Server

DELAY = 0.6
ROUTES = {"/": "<h1>home</h1><a href=/b>on</a>", "/b": "<p>second"}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("http2")
    refusal = "if ($server_protocol != HTTP/2.0) { return 505; }"
    with Server(ROUTES) as site, nginx(folder, site, directives=refusal) as front, microsocks(folder) as proxy:
        options = {"ca_file": front.ca_file, "proxy": proxy.origin, "delay": DELAY, "retries": 0}
        done = gossamer.crawl(front.url(), folder / "crawl", **options)
        return SimpleNamespace(done=done, url=front.url(), logged=front.logged(4), folder=folder)


def protocols(files):
    found = []
    for path in files:
        with open(path, "rb") as file:
            for record in ArchiveIterator(file, check_digests="raise", verify_http=True):
                record.content_stream().read()
                if record.rec_type in ("response", "request"):
                    found.append(record.rec_headers["WARC-Protocol"])
    return found


def test_the_request_that_is_sent_again_keeps_the_delay(made):
    assert [line.status for line in made.logged[:2]] == ["505", "404"]
    assert float(made.logged[1].at) - float(made.logged[0].at) > DELAY / 2  # a busy server may log the first late
    assert len(list(made.done.pages())) == 2


def test_records_name_the_protocol_also_after_an_export_and_an_import(made, tmp_path):
    assert set(protocols(warcs(made.folder / "crawl"))) == {"h2"}
    made.done.export(tmp_path / "all.warc.gz")
    gossamer.import_warc([tmp_path / "all.warc.gz"], tmp_path / "again")
    assert set(protocols(warcs(tmp_path / "again"))) == {"h2"}


def test_it_replays(made, tmp_path, chromium):
    with made.done.replay() as replay, browser_tab(chromium, "127.0.0.1", "*.localhost") as tab:
        assert view(tab, replay.link(made.url + "b")).text == "second"
    with (
        wayback(pywb(), warcs(made.folder / "crawl"), tmp_path) as address,
        urlopen(address(made.url, "2999id_")) as got,
    ):
        assert got.read().decode() == ROUTES["/"]


def test_what_a_rendered_page_loads_takes_the_same_way(tmp_path, chromium):
    routes = {"/": "<main></main><script>fetch('/word')</script>"}
    with Server(routes | {"/word": "loaded"}) as site, nginx(tmp_path, site) as front, microsocks(tmp_path) as proxy:
        options = {"ca_file": front.ca_file, "proxy": proxy.origin, "delay": 0, "http2": True, "render": "always"}
        gossamer.crawl(front.url(), tmp_path / "crawl", **options)
        logged = front.logged(len(site.requests))
    assert "/word" in site.targets
    assert {line.protocol for line in logged} == {"HTTP/2.0"}
    assert len({line.connection for line in logged}) == proxy.output.count("connected to") == 1
