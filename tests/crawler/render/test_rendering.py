"""--render in a real Chromium. Every address that these pages name is one of the test's own listeners."""

import json
import os
import socket
import subprocess
import sys
import zipfile
from itertools import pairwise

import psutil
import pytest
from scripted_pages import gaps, running, script, shown
from support import GOSSAMER, eventually, run
from visiting import Visited, links, moved, paths, robots

from gossamer.crawler.render import browser, choice, history, page_requests, revealing
from gossamer.errors import UsageError
from gossamer.spec.settings import CrawlSettings
from gossamer.testing import Response, Server
from gossamer.web.html import read_page

SHELL = '<!doctype html><title>App</title><div id="app"></div><noscript>No.</noscript><script src="/app.js"></script>'
APP = """fetch("/api" + location.pathname).then(response => response.json()).then(page => {
    document.title = page.title;
    app.innerHTML = `<p>${page.text}</p>` + page.links.map(href => `<a href="${href}">more</a>`).join(" ");
})"""
CONTENT = {"/": ["/green", "/black"], "/green": ["/green/sencha"], "/black": ["/"], "/green/sencha": ["/black"]}


def application():
    routes = {"/app.js": script(APP)}
    for path, targets in CONTENT.items():
        page = {"title": f"Tea {path}", "text": f"Brûlé notes on {path}", "links": targets}
        routes |= {path: SHELL, f"/api{path}": Response(200, {"Content-Type": "application/json"}, json.dumps(page))}
    return Server(routes)


def browsers(parent=None):
    """Main browser processes, without the shell scripts that start them."""
    found = []
    for child in psutil.Process(parent).children(recursive=True):
        try:
            line = " ".join(child.cmdline())
            if "--remote-debugging-pipe" in line and "--type=" not in line and not child.exe().endswith("sh"):
                found.append(child)
        except psutil.Error:
            pass
    return found


def test_an_application_is_crawled_whole_and_archived_with_its_responses(render, tmp_path):
    with application() as site:
        crawl = render(site.url(), per_host=4)
    assert set(crawl.crawl.graph()) == {(site.url(a), site.url(b)) for a in CONTENT for b in CONTENT[a]}
    assert (crawl[site.url("/black")].title, crawl[site.url("/black")].alias_of) == ("Tea /black", None)
    assert "Brûlé notes on /black" in crawl.text(site.url("/black"))
    assert sorted(paths(site)) == sorted(site.routes)  # each once, the script included
    archive = crawl.archive()
    assert archive.count(b"WARC-Type: conversion") == len(CONTENT)
    assert all(part.encode() in archive for part in (SHELL, APP, '"links": ["/black"]'))
    assert not browsers()
    run("verify", crawl.crawl.path)
    crawl.crawl.export(tmp_path / "app.wacz")
    with zipfile.ZipFile(tmp_path / "app.wacz") as package:
        listed = package.read("pages/pages.jsonl").decode()
    assert site.url() in listed


def test_a_plain_crawl_suggests_rendering_which_can_then_be_added(render, tmp_path):
    with application() as site:
        assert "--render auto" in run("crawl", site.url(), "-o", tmp_path / "crawl", "--delay", 0).stderr
        assert "--render" not in run("crawl", "-o", tmp_path / "crawl", "--render", "auto").stderr
    assert len(render().pages) == len(CONTENT)


def test_auto_starts_no_browser_for_ordinary_pages_and_always_does(render, monkeypatch):
    html = f"<p>{'Plenty of prose. ' * 40}<script>document.body.innerHTML += '<a href=/more>more</a>'</script>"
    with Server({"/": html}) as site:
        with monkeypatch.context() as patch:
            patch.setattr(browser.Browser, "_launch", None)
            render(site.url())
        assert paths(site) == ["/"]
        render(site.url(), render="always")
    assert paths(site) == ["/", "/", "/more"]


def test_auto_learns_which_shells_of_a_site_are_not_worth_it(render, monkeypatch):
    monkeypatch.setattr(history, "FRUITLESS_RENDERINGS", 2)
    small = {f"/{number}": f'<script src="/count.js"></script>{links(f"/{number + 1}")}' for number in range(4)}
    with Server(small | {"/count.js": script("1"), "/4": running("return 'built'")}) as site:
        crawl = render(site.url("/0"))
    assert crawl.archive().count(b"WARC-Type: conversion") == 3
    assert "added nothing" in crawl[site.url("/3")].reason
    assert shown(crawl, site.url("/4")) == "built"


def test_modern_pages(render):
    component = """customElements.define("x-card", class extends HTMLElement { connectedCallback() {
        this.attachShadow({mode: "open"}).innerHTML = "<a href=/in-shadow>a</a><slot></slot>"; } })"""
    pages = {
        "/shadow": f"<x-card><a href=/in-slot>b</a></x-card><script>{component}</script>",
        "/module": '<body><script type="module" src="/latest"></script>',
        "/moving": "<script>location = '/moved-to'</script>",
        "/router": "<body><script>history.replaceState(0, '', '/r/'); document.write('<a href=x>x</a>')</script>",
        "/late": "<body><script>setTimeout(() => document.body.innerHTML = '<a href=/later>x</a>', 900)</script>",
        "/dialog": "<body><script>alert(1); document.write('<iframe src=/framed></iframe><a href=/>x</a>')</script>",
        "/worker": "<body><script>new Worker('/w.js').onmessage = e => document.body.innerHTML = e.data</script>",
        "/legacy": Response(
            200, {"Content-Type": "text/html; charset=koi8-r"}, running("return 'да'").encode("koi8-r")
        ),
    }
    parts = {
        "/latest": moved("/v2/main.js"),
        "/v2/main.js": script("import {html} from './part.js'; document.body.innerHTML = html"),
        "/v2/part.js": script("export const html = '<a href=/imported>x</a>'"),
        "/w.js": script("fetch('/work').then(answer => answer.text()).then(html => postMessage(html))"),
        "/work": "<a href=/worked>x</a>",
    }
    with Server({"/": links(*pages)} | pages | parts) as site:
        crawl = render(site.url(), per_host=4)
    found = {"/in-shadow", "/in-slot", "/imported", "/moved-to", "/r/x", "/later", "/framed", "/worked"}
    assert crawl.having("http_error") == set(map(site.url, found))
    assert shown(crawl, site.url("/legacy")) == "да"


def test_the_pages_requests_obey_the_crawls_rules(render):
    with Server(fallback="private") as inner, Server({"/robots.txt": robots("Disallow: /")}) as closed:
        tried = ["/open", "/closed", "/big", "/excluded", "/to-inner", "/to-closed", inner.url(), closed.url("/a")]
        posted = "await attempt('/open', {method: 'PUT'})"
        source = f"return [...await Promise.all({tried}.map(url => attempt(url))), {posted}]"
        routes = {
            "/": running(source),
            "/open": "yes",
            "/big": "x" * 20_000,
            "/robots.txt": robots("Disallow: /closed"),
        }
        with Server(routes | {"/to-inner": moved(inner.url()), "/to-closed": moved("/closed")}) as site:
            crawl = render(site.url(), max_bytes=10_000, exclude=["excluded"], allow=[closed.host], delay=0.3)
    assert shown(crawl, site.url()) == "yes" + ",denied" * 8
    assert sorted(paths(site)) == ["/", "/big", "/open", "/to-closed", "/to-inner"]
    assert (inner.requests, closed.targets) == ([], ["/robots.txt"])
    assert min(later.time - earlier.time for earlier, later in pairwise(site.requests)) > 0.2
    assert "rendered without" in crawl[site.url()].reason


def test_nothing_else_leaves_the_browser(render):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        address, stun = f"127.0.0.1:{tcp.getsockname()[1]}", f"127.0.0.1:{udp.getsockname()[1]}"
        ways = [
            f"new WebSocket('ws://{address}/')",
            f"new EventSource('http://{address}/')",
            f"navigator.sendBeacon('http://{address}/', 'x')",
            f"open('http://{address}/')",
            f"new WebTransport('https://{stun}/')",
            f"new SharedWorker(URL.createObjectURL(new Blob([`fetch('http://{address}/')`])))",
            f"const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{stun}'}}]}});"
            "peer.createDataChannel('x'); peer.setLocalDescription()",
        ]
        source = "".join(f"try {{ {way} }} catch {{}};" for way in ways)
        hints = "".join(f'<link rel="{rel}" href="http://{address}/">' for rel in ("preconnect", "prefetch"))
        page = running(f"{source} await new Promise(done => setTimeout(done, 1000)); return 'tried'")
        with Server(
            {"/": f'{page}{hints}<img src="http://{address}/"><iframe src="http://{address}/"></iframe>'}
        ) as site:
            assert shown(render(site.url()), site.url()) == "tried"
        for listener, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()


def test_a_page_has_its_own_sites_login_but_not_another_sites(render):
    def answer(request):
        name = request.headers["host"].partition(":")[0]
        if request.target == "/":
            return running(source) if name == "site.test" else "other"
        shared = {"Access-Control-Allow-Origin": "*"} if request.target == "/shared" else {}
        return Response(200, shared, request.headers.get("x-login", "stranger") + request.headers.get("x-token", ""))

    with Server(fallback=answer) as site:
        home, other = f"http://site.test:{site.port}/", f"http://other.test:{site.port}/"
        token = "{headers: {'X-Token': '+' + 'tok' + 'en'}}"
        source = f"return [await attempt('/me'), await attempt('{other}shared', {token}), await attempt('{other}own')]"
        crawl = render(home, other, resolve=["*.test:127.0.0.1"], header=["X-Login: ann"])
    assert shown(crawl, home) == "ann,stranger+token,denied"
    assert b"x-token: " not in crawl.archive().lower().replace(b"'x-token'", b"")


def test_a_page_that_asks_without_end_is_cut_off(render, monkeypatch):
    monkeypatch.setattr(page_requests, "MAX_PAGE_REQUESTS", 5)
    monkeypatch.setattr(page_requests, "MAX_PAGE_BYTES", 5000)
    asking = "let count = 0; while (await attempt(location.pathname + '/' + count) != 'denied') count++; return count"
    routes = {"/small": running(asking), "/large": running(asking), "/huge": running("return 'x'.repeat(50000)")}
    with Server(routes, fallback=lambda request: "x" * (3000 if "large" in request.target else 1)) as site:
        crawl = render(*map(site.url, routes), max_bytes=10_000)
    assert [shown(crawl, site.url(path)) for path in ("/small", "/large")] == ["5", "2"]
    assert (crawl[site.url("/huge")].size, crawl[site.url("/huge")].truncated) == (10_000, True)
    assert gaps(crawl) == {"render_limit": 2, "max_bytes": 1}


def test_a_page_that_never_settles_is_taken_as_it_stands(render, monkeypatch):
    monkeypatch.setattr(revealing, "TIMEOUTS_PER_PAGE", 0.1)
    with Server({"/": running("fetch('/poll'); return 'so far'"), "/poll": lambda request: request.stall()}) as site:
        crawl = render(site.url(), timeout=20)
    assert shown(crawl, site.url()) == "so far"
    assert "before it had finished" in crawl[site.url()].reason
    assert gaps(crawl) == {"render_timeout": 1}


def test_a_page_that_polls_is_not_waited_for(render):
    source = """setInterval(fetch, 150, '/same');
        (async () => { for (let n = 0; ; n++) {
            await fetch('/new?' + n); await new Promise(go => setTimeout(go, 900)) } })();
        return 'polling'"""
    with Server({"/": running(source)}, fallback="") as site:
        crawl = render(site.url(), per_host=2)
    assert (shown(crawl, site.url()), gaps(crawl)) == ("polling", {})


def test_the_guard_holds_for_posts_pictures_and_frames(render):
    with Server(fallback="private") as inner:
        posts = f"{[inner.url(), '/on']}.map(url => attempt(url, {{method: 'POST', body: 'x'}}))"
        embedded = "".join(f"<{tag} src={url}></{tag}>" for tag in ("img", "iframe") for url in (inner.url(), "/on"))
        page = running(f"await new Promise(go => onload = go); return Promise.all({posts})") + embedded
        with Server({"/": page, "/on": moved(inner.url(), 307)}) as site:
            crawl = render(site.url(), screenshots=True, assets=True)
    assert (shown(crawl, site.url()), inner.requests) == ("denied,denied", [])


def test_a_page_that_hangs_costs_one_retry_and_keeps_its_plain_links(render):
    hanging = f"{links('/next')}<script>fetch('/started').then(() => {{ for (;;); }})</script>"
    with Server({"/": hanging, "/started": "", "/next": running("return 'fine'")}) as site:
        crawl = render(site.url(), timeout=3)
    assert crawl[site.url()].reason == "not rendered: the page hung the browser twice"
    assert (paths(site).count("/started"), gaps(crawl)) == (2, {"render_failed": 1})
    assert shown(crawl, site.url("/next")) == "fine"


@pytest.mark.parametrize("fault", ["kill", "suspend"])
def test_a_dead_or_frozen_browser_is_replaced(render, monkeypatch, fault):
    def data(request):
        if not victims:
            victims.extend(browsers())
            getattr(victims[0], fault)()
        return "fine"

    victims = []
    monkeypatch.setattr(browser, "_CLOSING_SECONDS", 2)
    with Server({"/": running("return attempt('/data')"), "/data": data}) as site:
        assert shown(render(site.url(), timeout=3), site.url()) == "fine"
    assert paths(site) == ["/", "/data", "/data"]
    assert not browsers()


def test_the_pool_is_bounded_and_renewed(render, monkeypatch):
    def data(request):
        inside.add(request.target)
        most.append(len(inside))
        seen.update(process.pid for process in browsers())
        request.stall(0.3)
        inside.discard(request.target)
        return "fine"

    inside, most, seen = set(), [], set()
    monkeypatch.setattr(browser, "PAGES_PER_BROWSER", 3)
    pages = {f"/{name}": running(f"return attempt('/data/{name}')") for name in "abcde"}
    with Server(pages | {"/robots.txt": robots()}, fallback=data) as site:
        crawl = render(*map(site.url, pages), per_host=8)
    assert [shown(crawl, url) for url in crawl.pages] == ["fine"] * 5
    assert (max(most) <= browser.MAX_TABS, len(seen)) == (True, 2)


def test_no_browser_outlives_a_killed_crawl(render, tmp_path):
    with Server({"/": running("return attempt('/data')"), "/data": lambda request: request.stall()}) as site:
        command = [*GOSSAMER, "crawl", site.url(), "-o", tmp_path / "crawl", "--render", "auto", "--delay", "0"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as crawler:
            try:
                eventually(lambda: "/data" in site.targets)
                (chromium,) = browsers(crawler.pid)
            finally:
                crawler.kill()
        eventually(lambda: not chromium.is_running() or chromium.status() == psutil.STATUS_ZOMBIE)
        site.routes["/data"] = "fine"
        assert shown(render(), site.url()) == "fine"


def test_what_is_missing_is_named_before_anything_is_written(tmp_path, monkeypatch):
    with Server() as site:
        monkeypatch.setitem(os.environ, "GOSSAMER_CHROMIUM", str(tmp_path / "absent"))
        with pytest.raises(UsageError, match=r"GOSSAMER_CHROMIUM|render extra"):
            Visited(tmp_path / "crawl", [site.url()], {"render": "auto"})
        monkeypatch.setitem(sys.modules, "playwright", None)
        with pytest.raises(UsageError, match=r"pip install '\.\[render\]'"):
            Visited(tmp_path / "crawl", [site.url()], {"render": "auto"})
    assert not (tmp_path / "crawl").exists()


def test_auto_renders_where_the_content_is_missing_however_much_else_there_is(render):
    frame = f"<nav>{links(*(f'#{n}' for n in range(30)))}</nav><div>{'About our shop and its history. ' * 60}</div>"
    fill = "<script>setTimeout(() => document.querySelector('.x').innerHTML = '<p>Fresh ' + 'tea', 700)</script>"
    places = ["<main class=x></main>", "<div class=x>Loading...</div>", "<ul id=product-list class=x></ul>"]
    places.append("<ul class='x infinite-scroll'><li>The first of many teas that this shop has to offer</ul>")
    pages = {f"/{n}": frame + place + fill for n, place in enumerate(places)}
    ordinary = f"{frame}<div class=modal><div id=modal-content></div></div><div id=top></div><script></script>"
    with Server(pages | {"/ordinary": ordinary}) as site:
        crawl = render(*map(site.url, site.routes), per_host=2)
    assert all(b"Fresh tea" in crawl.crawl.body(site.url(path)) for path in pages)
    assert crawl.archive().count(b"WARC-Type: conversion") == len(pages)


def test_auto_reads_script_files_for_what_fills_a_list_or_a_slot(render):
    items = f"<ul>{'<li style=height:99px>One of the many teas that this shop has to offer' * 20}</ul>"
    routes = {
        "/endless": f"{items}<script type=module src=/main.js></script>",
        "/whole": f"{items}<script src=/menu.js></script>",
        "/whole-too": f"{items}<script src=/menu.js></script>",
        "/slot": f"<p>{'About our shop. ' * 90}</p><div id=katalog></div><script src=/fill.js></script>",
        "/prose": f"<p>{'Plenty of prose. ' * 90}<script src=/unread.js></script>",
    }
    files = {
        "/main.js": script("import './more.js'"),
        "/more.js": script("onscroll = () => { onscroll = null; document.body.append('Fresh ' + 'tea') }"),
        "/fill.js": script("document.getElementById('katalog').innerHTML = 'Fresh ' + 'tea'"),
        "/menu.js": script("onscroll = () => document.body.classList.add('moved')"),
    }
    with Server(routes | files) as site:
        crawl = render(*map(site.url, routes), per_host=1)
    assert all(b"Fresh tea" in crawl.crawl.body(site.url(path)) for path in ("/endless", "/slot"))
    assert crawl.archive().count(b"WARC-Type: conversion") == 2
    assert sorted(paths(site)) == sorted(routes | files)


@pytest.mark.parametrize(
    "markup",
    [
        "<main>INTRO<div class=card-skeleton></div></main><script></script>",
        "<main>INTRO<table><thead><tr><th>Price</thead><tbody></tbody></table></main><script></script>",
        "<main>INTRO<p>Please enable JavaScript to go on.</main><script></script>",
        "INTRO INTRO INTRO INTRO<div id=view></div><script></script>",
        "INTRO INTRO INTRO INTRO<div class=app></div><script></script>",
        "INTRO INTRO INTRO INTRO<shop-page></shop-page><script></script>",
        "INTRO INTRO INTRO INTRO<h1>{{ title }}</h1><script></script>",
        "<body onload=build()><main></main>",
    ],
)
def test_signs_of_missing_content(markup):
    page = read_page(
        markup.replace("INTRO", f"<p>{'About our shop. ' * 20}</p>").encode(), "http://a.test/", "text/html"
    )
    assert not choice.sign_of_missing_content(page, CrawlSettings()).only_if


def test_scripts_share_the_crawls_cookies_but_not_the_hidden_ones(render):
    def setting(body, *cookies):
        head = "".join(f"Set-Cookie: {cookie}\r\n" for cookie in cookies)
        return f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()

    source = """await attempt('/token'); const seen = document.cookie;
        document.cookie = 'own=3'; document.cookie = 'session=stolen'; document.cookie = 'old=; max-age=0';
        return seen + '|' + await attempt('/echo')"""
    routes = {
        "/": setting(running(source) + links("/next"), "session=1; HttpOnly", "old=0"),
        "/token": setting("", "token=2"),
        "/echo": lambda request: request.headers["cookie"],
    }
    with Server(routes) as site:
        seen, sent = (set(part.split("; ")) for part in shown(render(site.url()), site.url()).split("|"))
    assert (seen, sent) == ({"old=0", "token=2"}, {"session=1", "token=2", "own=3"})


def test_a_failed_request_for_data_is_a_gap_that_a_resume_closes(render):
    with Server({"/": running("return attempt('/data')"), "/data": Response(500, {}, "oops")}) as site:
        assert gaps(render(site.url())) == {"render_failed": 1}
        site.routes["/data"] = "fine"
        crawl = render()
    assert (shown(crawl, site.url()), crawl.crawl.status().complete) == ("fine", True)
