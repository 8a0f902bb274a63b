"""The seams of the request path: what answers a request, and what reads the answer."""

import asyncio
from functools import partial

from visiting import links

import gossamer
from gossamer.crawler.run.coordinator import Watcher
from gossamer.crawler.run.planning import prepared
from gossamer.crawler.run.runners import run_locally
from gossamer.crawler.run.session import run_session
from gossamer.crawler.visit.readers import READERS, Contents
from gossamer.crawler.visit.stored import response_from
from gossamer.fetch.transport import Transport
from gossamer.testing import Response, Server

SITE = "http://nowhere.invalid"


class InMemory(Transport):
    def __init__(self, routes):
        self.routes = routes

    async def send(self, request):
        answer = self.routes.get(request.url.removeprefix(SITE), Response(404)).to_bytes()
        head, blank, payload = answer.partition(b"\r\n\r\n")
        return response_from(request.url, head + blank, payload, 1e9, None)


def crawl_through(routes, folder):
    watcher = Watcher(lambda status: None, lambda text: None)
    with prepared(SITE, folder, None, {"delay": 0, "workers": 1}, watcher, has_callback=False) as coordinator:
        runner = partial(run_locally, on_page=None, transport=lambda settings, site_of: InMemory(routes))
        asyncio.run(run_session(coordinator, runner))
    return gossamer.open(folder)


def outcomes(crawl):
    return {row["url"].removeprefix(SITE): row["outcome"] for row in crawl.pages(all=True)}


def test_a_crawl_over_another_transport_and_its_import_come_to_the_same(tmp_path):
    routes = {f"/hop{number}": Response(301, {"Location": f"/hop{number + 1}"}) for number in range(8)}
    routes |= {
        "/robots.txt": Response(301, {"Location": "/hop0"}),
        "/hop8": Response(200, {"Content-Type": "text/plain"}, "User-agent: *\nDisallow: /private"),
        "/": Response(body=links("/old", "/private", "/gone")),
        "/old": Response(301, {"Location": "/new"}),
        "/new": Response(body=links("/")),
    }
    done = crawl_through(routes, tmp_path / "crawl")
    expected = {"/": "fetched", "/old": "redirect", "/new": "fetched", "/private": "blocked", "/gone": "http_error"}
    assert outcomes(done) == expected and done.verify().ok
    imported = gossamer.import_warc(done.path.glob("shards/*/*.warc.gz"), tmp_path / "imported", seeds=SITE)
    assert outcomes(imported).items() >= expected.items()
    assert set(imported.graph()) == set(done.graph()) == {(f"{SITE}/", f"{SITE}/new"), (f"{SITE}/new", f"{SITE}/")}


def test_a_reader_is_chosen_by_media_type(visit, monkeypatch):
    monkeypatch.setitem(READERS, "text/uri-list", lambda body, settings: Contents(assets=body.data.decode().split()))
    with Server({"/": links("/list")}, fallback=Response(200, {"Content-Type": "image/png"}, "png")) as site:
        site.routes["/list"] = Response(200, {"Content-Type": "Text/URI-List; charset=utf-8"}, site.url("/a.png"))
        assert visit(site.url(), assets=True)[site.url("/a.png")].outcome == "fetched"
