"""Archives in the hands of a real replay tool, and a real browser."""

import os
import shutil
from pathlib import Path

import pytest
from archive_sites import PIXEL, crawl, records, state, tagged, typed, warcs
from support import missing
from wayback import viewer, wayback

from gossamer import UsageError
from gossamer.crawler.render.browser import find_chromium
from gossamer.testing import Server


@pytest.fixture
def chromium():
    try:
        return find_chromium() or missing("Chromium is not on the PATH")
    except UsageError as error:
        return missing(str(error))


def test_a_recrawl_replays_with_its_images_and_styles(tmp_path, chromium):
    program = shutil.which("wayback", path=os.environ.get("GOSSAMER_TEST_PYWB"))
    if not program:
        missing("pywb is not installed; set GOSSAMER_TEST_PYWB to the folder that holds its `wayback`")
    assets = {
        "/a.css": tagged("@import 'b.css'; body { background: url(paper.gif) }", "text/css"),
        "/b.css": tagged(".hidden { display: none }", "text/css"),
        "/paper.gif": tagged(PIXEL, "image/gif"),
        "/same.gif": tagged(PIXEL, "image/gif"),
        "/set.gif": typed("image/gif", PIXEL + b"\0"),
    }
    page = '<link rel=stylesheet href=/a.css><p>shown<p class=hidden>not<img src=/same.gif><img srcset="/set.gif 1x">'
    with Server(assets | {"/": tagged(page)}) as site, viewer(chromium) as view:
        live = view(site.url())
        new = crawl(site.url(), tmp_path / "old", assets=True).recrawl(tmp_path / "new")
        profiles = {record.fields["WARC-Profile"] for record in records(new.path) if record.kind == "revisit"}
        asked = len(site.requests)
        with wayback(Path(program).parent, warcs(new.path), tmp_path) as prefix:
            replayed = view(prefix + site.url())
        assert len(site.requests) == asked
    assert len(profiles) == 2
    assert (live.loaded, live.widths, live.text) == ({site.url(path) for path in assets}, [1, 1], "shown")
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
