"""Common Crawl and the Wayback Machine are mocks of their documented behaviour; pywb is the real one."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from blogs import page
from support import eventually, missing

import gossamer
from gossamer.testing import Response, Server


def as_json(value, status=200):
    return Response(status, {"Content-Type": "application/json"}, json.dumps(value))


def query_of(request):
    return {name: values[0] for name, values in parse_qs(urlsplit(request.target).query).items()}


def captures(*names):
    rows = ({"url": f"https://site.test/{name}", "status": "404" if name == "gone" else "200"} for name in names)
    return "\n".join(map(json.dumps, rows))


@pytest.fixture
def cdx(command):
    return lambda server, *more, code=0: command(
        "discover", "--cdx", "site.test/docs/", "--cdx-server", server, *more, code=code
    )


def common_crawl(pages):
    """`pages` holds, for each page, its successive answers."""

    def answer(request):
        query = query_of(request)
        if request.target == "/collinfo.json":
            return as_json([{"id": name, "cdx-api": f"/{name}-index"} for name in ("CC-2", "CC-1")])
        assert (query["url"], query["output"]) == ("site.test/docs/*", "json")
        if "showNumPages" in query:
            return as_json({"pages": len(pages), "pageSize": 5, "blocks": 5 * len(pages)})
        answers = pages[int(query["page"])]
        return answers.pop(0) if len(answers) > 1 else answers[0]

    return Server({}, fallback=answer)


def test_pages_are_read_through_gaps_and_overload(cdx):
    cut_short = b"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n" + captures("c").encode()[:30]
    pages = [
        [captures("a", "a", "gone", "b")],
        [as_json({"error": "No Captures found"}, 404)],
        [Response(503, {"Retry-After": "1"}), Response(504), cut_short, captures("b", "c")],
    ]
    with common_crawl(pages) as server:
        urls, told = cdx(server.url("/collinfo.json"))
        assert urls == [f"https://site.test/{name}" for name in "abc"]
        assert all(target.startswith("/CC-2-index?") for target in server.targets[1:])
        assert server.requests[-3].time - server.requests[-4].time >= 1
        assert "HTTP 503" in told


def test_choosing_an_index(cdx):
    with common_crawl([[captures("a")]]) as server:
        assert cdx(server.url(), "--cdx-index", "CC-1", "--cdx-index", "CC-2")[0] == ["https://site.test/a"]
        assert {target.partition("?")[0] for target in server.targets[1:]} == {"/CC-1-index", "/CC-2-index"}
        assert "CC-2, CC-1" in cdx(server.url(), "--cdx-index", "CC-9", code=2)[1]


def test_a_whole_domain(cdx):
    with Server({}, fallback=captures("a")) as server:
        assert cdx(server.url("/cdx"), "--scope", "domain")[0] == ["https://site.test/a"]
        assert [query_of(request)["url"] for request in server.requests] == ["*.site.test"]


def test_lasting_overload_fails_after_giving_what_it_has(cdx):
    with common_crawl([[captures("a")], [Response(503)]]) as server:
        urls, told = cdx(server.url(), "--retries", 1, code=1)
        assert urls == ["https://site.test/a"] and "Try again later" in told


@pytest.mark.parametrize(
    "empty", [as_json({"message": "No Captures"}, 404), as_json({"pages": 0}), as_json([]), "0", ""]
)
def test_no_captures(cdx, empty):
    with Server({}, fallback=empty) as server:
        assert cdx(server.url("/cdx")) == ([], "Found 0 URLs.\n")


@pytest.mark.parametrize("answer", [Response(404, {}, "<h1>Not found</h1>"), page()])
def test_a_wrong_endpoint_is_not_taken_for_no_captures(cdx, answer):
    with Server({}, fallback=answer) as server:
        assert server.url("/wrong") in cdx(server.url("/wrong"), code=1)[1]


@pytest.mark.parametrize("paging", ["numbers", "keys"])
def test_waybacks_dialect(cdx, paging):
    def answer(request):
        query = query_of(request)
        if "showNumPages" in query:
            return "2\n" if paging == "numbers" else Response(400)
        is_second = query.get("page") == "1" or query.get("resumeKey") == "test,site)/a 2020!"
        more = [[], ["test%2Csite%29%2Fa+2020%21"]] if "showResumeKey" in query and not is_second else []
        row = ["key", "2020", f"http://site.test:80/{'b' if is_second else 'a'}", "200"]
        return as_json([["urlkey", "timestamp", "original", "statuscode"], row, *more])

    with Server({}, fallback=answer) as server:
        assert cdx(server.url("/cdx/search/cdx"))[0] == ["http://site.test/a", "http://site.test/b"]


def test_a_real_pywb(command, tmp_path):
    wayback = shutil.which("wayback", path=os.environ.get("GOSSAMER_TEST_PYWB"))
    if not wayback:
        missing("pywb is not installed; set GOSSAMER_TEST_PYWB to the folder that holds its `wayback`")
    with Server({"/": page("/docs/a", "/docs/b?x=1", "/docs/gone"), "/docs/a": page(), "/docs/b?x=1": page()}) as site:
        done = gossamer.crawl(site.url(), tmp_path / "crawl", delay=0)
    manager = Path(wayback).with_name("wb-manager")
    for arguments in (["init", "c"], ["add", "c", *done.path.rglob("*.warc.gz")]):
        subprocess.run([manager, *arguments], cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_listening():
        assert pywb.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([wayback, "-b", "127.0.0.1", "-p", str(port)], cwd=tmp_path) as pywb:
        try:
            eventually(is_listening)
            search = ("discover", "--cdx", "--cdx-server", f"http://127.0.0.1:{port}/c/cdx")
            assert command(*search, site.url("/docs/"))[0] == [site.url("/docs/a"), site.url("/docs/b?x=1")]
            assert command(*search, site.url("/nothing/"))[0] == []
        finally:
            pywb.kill()
