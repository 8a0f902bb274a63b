"""Scrolling, clicking, waiting and screenshots, in a real Chromium."""

import re
import struct

import pytest
from archive_sites import PIXEL, typed
from scripted_pages import gaps
from support import run
from visiting import Visited, paths

from gossamer.crawler.render import tab
from gossamer.errors import UsageError
from gossamer.testing import Server

LIST = """<!doctype html><style>li { height: 50px }</style><div id=box><ul id=list></ul><p id=end>.</p></div><script>
    let count = 0, busy = false;
    const add = size => { while (size--) list.insertAdjacentHTML("beforeend", `<li>Item ${++count}.`) };
    async function more(size, total) {
        if (busy || count >= total) return;
        busy = true; await fetch("/data?" + count); add(size); busy = false;
    }
    %s</script>"""
OBSERVED = "new IntersectionObserver(([seen]) => seen.isIntersecting && more(%d, %d)).observe(end)"
WINDOWED = """box.style = "height: 400px; overflow: auto";
    list.style = "height: 10000px; position: relative; margin: 0";
    (box.onscroll = () => {
        const first = Math.min(Math.floor(box.scrollTop / 50), 190);
        for (let at = 0; at < 10; at++) {
            const row = %s ?? list.appendChild(document.createElement("li"));
            row.style = `position: absolute; top: ${50 * (first + at)}px`; row.textContent = `Item ${first + at + 1}.`;
        }
        while (list.children.length > 10) list.firstChild.remove();
    })()"""


def items(crawl, url):
    return [int(number) for number in re.findall(r"Item (\d+)\.", crawl.crawl.body(url).decode())]


def test_lists_that_load_by_scrolling_come_whole(render):
    pages = {
        "/observed": (200, OBSERVED % (20, 200)),
        "/short": (6, OBSERVED % (2, 6)),  # its trigger never leaves the screen
        "/slow": (60, "add(30); onscroll = () => { clearTimeout(self.t); t = setTimeout(more, 900, 30, 60) }"),
        "/boxed": (60, 'box.style = "height: 300px; overflow: auto";' + OBSERVED % (20, 60)),
        "/replaced": (200, WINDOWED % "null"),
        "/reused": (200, WINDOWED % "list.children[at]"),
    }
    with Server({path: LIST % code for path, (_, code) in pages.items()}, fallback="") as site:
        crawl = render(*map(site.url, pages), per_host=4)
    for path, (total, _) in pages.items():
        assert items(crawl, site.url(path)) == list(range(1, total + 1)), path
    assert not gaps(crawl)


def test_the_bound_is_a_gap_that_a_higher_one_closes(render):
    with Server({"/": LIST % (OBSERVED % (20, 80))}, fallback="") as site:
        crawl = render(site.url(), max_scrolls=2)
        assert (len(items(crawl, site.url())), gaps(crawl)) == (60, {"max_scrolls": 1})
        assert not crawl.crawl.status().complete
        crawl = render(max_scrolls=100)
    assert (len(items(crawl, site.url())), gaps(crawl)) == (80, {})


def test_clicks_go_on_while_they_bring_more_and_submit_no_form(render):
    buttons = """<button class=more onclick="more(5, 15)">More</button><a class=more href=/next>Next</a>
        <button class=more
        onclick="self.extra ? extra.remove() : this.insertAdjacentHTML('afterend', '<p id=extra>Kept')"
        >Switch</button><form onsubmit="fetch('/sent')" action=/sent><button class=more>Send</button></form>"""
    with Server({"/": LIST % "" + buttons, "/next": "<p>No button"}, fallback="") as site:
        crawl = render(site.url(), render="never", click=".more", per_host=2)
    assert items(crawl, site.url()) == list(range(1, 16))
    assert b'<p id="extra">Kept' in crawl.crawl.body(site.url())
    assert b"refresh" not in crawl.crawl.body(site.url())
    assert not [path for path in paths(site) if "sent" in path]
    assert gaps(crawl) == {"render_denied": 1, "click": 1}


def test_a_selector_is_waited_for_and_its_absence_is_a_gap(render):
    late = LIST % "const timer = setInterval(() => { add(1); clearInterval(timer) }, 2500)" + "<a href=''>x</a>"
    with Server({"/": late, "/never": "<p>Static"}) as site:
        crawl = render(site.url(), site.url("/never"), render="always", wait_for="li", timeout=4, per_host=2)
    assert (items(crawl, site.url()), gaps(crawl)) == ([1], {"wait_for": 1})
    assert crawl[site.url("/never")].reason == "--wait-for li matched nothing"


def test_a_bad_selector_is_refused(tmp_path):
    with pytest.raises(UsageError, match=r"--click.*not a CSS selector"):
        Visited(tmp_path / "crawl", ["http://127.0.0.1:1/"], {"click": "a["})


def test_screenshots_are_archived_and_exported(render, tmp_path, monkeypatch):
    monkeypatch.setattr(tab, "MAX_SCREENSHOT_HEIGHT", 2000)
    routes = {
        "/": "<!doctype html><body style='margin: 0; height: 1500px'><img src=/a.gif><a href=/long>x</a>",
        "/long": "<body style='height: 3000px'>",
        "/a.gif": typed("image/gif", PIXEL),
    }
    with Server(routes) as site:
        with pytest.raises(UsageError, match="--screenshots"):
            render(site.url()).crawl.export(tmp_path / "none", screenshots=True)
        crawl = render(screenshots=True)
    assert ("/a.gif" in site.targets, gaps(crawl)) == (True, {"screenshot": 1})
    run("export", crawl.crawl.path, tmp_path / "shots", "--screenshots")
    pictures = {path.name: path.read_bytes() for path in (tmp_path / "shots").rglob("*.png")}
    sizes = {name: struct.unpack(">II", png[16:24]) for name, png in pictures.items()}
    assert sizes == {"index.png": (1280, 1500), "long.png": (1280, 2000)}
    (crawl.crawl.path / "shards/000/state.sqlite").unlink()
    crawl.crawl.verify(repair=True)
    assert (crawl.crawl.verify().ok, gaps(crawl)) == (True, {"screenshot": 1})
    assert crawl.crawl.screenshot(site.url()) == pictures["index.png"]


def test_assets_are_also_what_scripts_ask_for_and_what_they_replace(render):
    page = """<div id=app><img src=/spinner.gif></div><script>new Image().src = '/built' + '.gif';
        app.innerHTML = `<img src="/${'shown'}.gif" onerror="this.remove()">`</script>"""
    with Server({"/": page}, fallback=typed("image/gif", PIXEL)) as site:
        crawl = render(site.url(), assets=True)
    assert sorted(paths(site)) == ["/", "/built.gif", "/shown.gif", "/spinner.gif"]
    assert b'<img src="/shown.gif"' in crawl.crawl.body(site.url())
