"""Archives in the hands of the real pywb and ReplayWeb.page, in a real browser."""

import os
import shutil
import subprocess
import sys
import zipfile
import zlib
from contextlib import contextmanager
from pathlib import Path

import brotli
import pytest
from archive_sites import PIXEL, crawl, records, shown_by_route, state, tagged, typed, warcs
from support import missing
from warcio import ArchiveIterator
from wayback import browser_tab, replaywebpage, view, wayback

from gossamer.reports.export.cdxj import index_key
from gossamer.reports.export.formats import wacz
from gossamer.testing import Response, Server

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ODD = ["/wiki/Category%3AFruit", "/wiki/%7Euser", "/wiki//Zebra", "/wiki/a|b/", "/wiki/x?b=%2F&a=1+2"]
CODERS = {"zstd": zstd.compress, "br": brotli.compress, "deflate": zlib.compress}


def pywb():
    program = shutil.which("wayback", path=os.environ.get("GOSSAMER_TEST_PYWB"))
    return Path(program).parent if program else missing("GOSSAMER_TEST_PYWB names no folder with pywb's `wayback`")


@contextmanager
def opened_in(tool, package, chromium):
    """Yields what a URL shows. The live site has stopped by now."""
    if tool == "pywb":
        serving = wayback(pywb(), [package], package.parent)
    else:
        player = os.environ.get("GOSSAMER_REPLAYWEBPAGE") or missing("GOSSAMER_REPLAYWEBPAGE does not name the package")
        serving = replaywebpage(player, package)
    with serving as address, browser_tab(chromium, "127.0.0.1") as tab:
        yield lambda *url, until="true": view(tab, address(*url), until)


each_tool = pytest.mark.parametrize("tool", ["pywb", "ReplayWeb.page"])


def coded(coding, content_type, body):
    return Response(200, {"Content-Type": content_type, "Content-Encoding": coding}, CODERS[coding](body))


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    """Its pages' keys lie between the two keys of each odd address."""
    others = [
        f"/wiki/{name}{number}" for name in ("%24", "-", "0", "A", "Category-", "Category9", "Z") for number in "123"
    ]
    routes = {
        "/a.css": coded("br", "text/css", b".hidden { display: none }"),
        "/a.gif": coded("zstd", "image/gif", PIXEL),
        "/same.gif": coded("zstd", "image/gif", PIXEL),
    }
    for path in ODD + others:
        page = f"<link rel=stylesheet href=/a.css><p>{path}<p class=hidden>no<img src=/a.gif><img src=/same.gif>"
        routes[path] = coded("deflate", "text/html", page.encode())
    routes["/"] = "".join(f'<a href="{path}">page</a>' for path in ODD + others)
    with Server(routes) as site:
        done = crawl(site.url(), tmp_path_factory.mktemp("wiki") / "crawl", assets=True)
    assert {request.headers["accept-encoding"] for request in site.requests} == {"gzip"}
    return done, site.origin


@each_tool
def test_a_wacz_opens_with_images_styles_and_odd_addresses(wiki, tool, chromium, tmp_path, monkeypatch):
    done, origin = wiki
    monkeypatch.setattr(wacz, "_BLOCK_LINES", 2)
    done.export(package := tmp_path / "wiki.wacz")
    assert zipfile.ZipFile(package).read("indexes/index.idx").count(b"\n") > 10
    with opened_in(tool, package, chromium) as show:
        for path in ODD:
            shown = show(origin + path)
            assert (shown.text, shown.widths) == (path, [1, 1])


@each_tool
def test_routes_replay_with_the_answers_to_their_posts(app, tool, chromium, tmp_path):
    done, url = app
    done.export(package := tmp_path / "app.wacz")
    with opened_in(tool, package, chromium) as show:
        assert show(url, until="document.links.length").text == shown_by_route("home")
        if tool == "pywb":  # its frame forgets the fragment that it is opened with
            second = show(url, until="document.links[0]?.click() || document.body.innerText.includes('two')")
        else:
            second = show(url + "#/two", until="document.links.length")
        assert second.text == shown_by_route("two")


@each_tool
def test_a_revisit_shows_the_round_that_it_refers_to(refreshed, tool, chromium, tmp_path):
    done, url = refreshed
    done.export(package := tmp_path / "rounds.wacz")
    with opened_in(tool, package, chromium) as show:
        assert show(url + "twin").text == "first"


def test_a_wacz_in_the_zip64_form_opens(wiki, chromium, tmp_path, monkeypatch):
    """The form that it has above 2 GB. The benchmark archive/large opens one of over 4 GB."""
    done, origin = wiki
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 2000)
    done.export(package := tmp_path / "wiki.wacz")
    assert b"PK\x06\x06" in package.read_bytes()
    with opened_in("ReplayWeb.page", package, chromium) as show:
        assert show(origin + ODD[0]).widths == [1, 1]


def test_an_export_holds_other_codings_decoded_under_true_digests(wiki, tmp_path):
    done, origin = wiki
    [note] = done.export(path := tmp_path / "wiki.warc.gz").notes
    assert "Decoded for replay: 28 responses" in note
    found = {}
    with path.open("rb") as file:
        for record in ArchiveIterator(file, check_digests="raise"):
            if record.rec_type in ("response", "revisit"):
                assert "Content-Encoding" not in record.http_headers
                about = record.rec_headers["WARC-Payload-Digest"], record.http_headers["Content-Length"]
                found[record.rec_headers["WARC-Target-URI"]] = (*about, record.raw_stream.read())
    digest = found[origin + "/a.gif"][0]
    assert found[origin + "/a.gif"] == (digest, str(len(PIXEL)), PIXEL)
    assert found[origin + "/same.gif"] == (digest, str(len(PIXEL)), b"")


def test_index_keys_are_those_of_pywb():
    paths = [*ODD, "/a/..%2Fb", "/%2525", "/A%20b/%C3%A9", "/a?", "/a?b&a=&A", "/a%3Fb", "/a;b=c?d=%23", "///", "/a|b^"]
    urls = [origin + path for origin in ("https://www2.a.example.org.", "http://127.0.0.1:81") for path in paths]
    code = "import sys; from pywb.utils.canonicalize import canonicalize as key; print(*map(key, sys.argv[1:]))"
    theirs = subprocess.check_output([pywb() / "python", "-c", code, *urls], text=True)
    assert list(map(index_key, urls)) == theirs.split()


def test_a_recrawl_replays_with_its_images_and_styles(tmp_path, chromium):
    assets = {
        "/a.css": tagged("@import 'b.css'; body { background: url(paper.gif) }", "text/css"),
        "/b.css": tagged(".hidden { display: none }", "text/css"),
        "/paper.gif": tagged(PIXEL, "image/gif"),
        "/same.gif": tagged(PIXEL, "image/gif"),
        "/set.gif": typed("image/gif", PIXEL + b"\0"),
    }
    page = '<link rel=stylesheet href=/a.css><p>shown<p class=hidden>not<img src=/same.gif><img srcset="/set.gif 1x">'
    with Server(assets | {"/": tagged(page)}) as site, browser_tab(chromium, "127.0.0.1") as tab:
        live = view(tab, site.url())
        new = crawl(site.url(), tmp_path / "old", assets=True).recrawl(tmp_path / "new")
        profiles = {record.fields["WARC-Profile"] for record in records(new.path) if record.kind == "revisit"}
        asked = len(site.requests)
        with wayback(pywb(), warcs(new.path), tmp_path) as address:
            replayed = view(tab, address(site.url()))
        assert len(site.requests) == asked
    assert len(profiles) == 2
    assert (live.loaded, live.widths, live.text) == (set(assets), [1, 1], "shown")
    assert (replayed.widths, replayed.text) == (live.widths, live.text)
    assert replayed.loaded >= live.loaded


def test_renderings_are_verified_rebuilt_and_recrawled(tmp_path, chromium):
    script = "fetch('/data').then(r => r.text()).then(t => document.body.innerHTML = t)"
    routes = {"/": tagged(f"<div id=app></div><script>{script}</script>"), "/next": tagged("<p>next")}
    with Server(routes | {"/data": typed("text/plain", '<a href="/next">first</a>')}) as site:
        old = crawl(site.url(), tmp_path / "old", render="auto")
        site.routes["/data"] = typed("text/plain", '<a href="/next">second</a>')
        new = old.recrawl(tmp_path / "new")
    assert [(row["url"], row["change"]) for row in old.diff(new)] == [(site.url(), "changed")]
    for done, word in ((old, b">first<"), (new, b">second<")):
        assert done.verify().ok
        before = state(done)
        (done.path / "shards/000/state.sqlite").unlink()
        assert done.verify(repair=True).ok
        assert state(done) == before
        assert word in done.body(site.url())
