"""`gossamer replay`, in a real browser that could reach the live sites."""

import http.client
import re
import select
import signal
import socket
import subprocess
from contextlib import closing, suppress
from datetime import datetime
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit
from urllib.request import urlopen

import pytest
from archive_sites import PIXEL, crawl, flip, record_of, shown_by_route, splice, typed
from hypothesis import given
from hypothesis import strategies as st
from support import GOSSAMER, run
from warcio import ArchiveIterator
from wayback import browser_tab, open_frame, view

import gossamer
from gossamer.archive.replay.origins import Origins, archived_origin
from gossamer.testing import Response, Server
from gossamer.web.urls import normalise, origin_of

GIF, JS = typed("image/gif", PIXEL), "text/javascript"
APP = """
const text = await (await fetch(`OTHER/data?_=${Date.now()}`)).json();
document.querySelector("main").innerHTML = `${location.pathname} ${word} ${text}<img src="OTHER/late.gif">`;
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory, chromium):
    with Server() as site, Server(address="127.0.0.2") as other:
        other.fallback = Response(200, {"Access-Control-Allow-Origin": "*"}, '"fetched"')  # JSON, sent as HTML
        other.routes = {
            "/robots.txt": Response(404),
            "/a.css": typed("text/css", f"p {{ background: url('{other.url('/paper.gif')}') }} i {{ display: none }}"),
            "/word.js": Response(
                200, {"Content-Type": JS, "Access-Control-Allow-Origin": "*"}, "export const word = 'tea'"
            ),
            "/old.js": typed(JS, "document.write('old ')"),
            "/paper.gif": GIF,
            "/late.gif": GIF,
        }
        site.routes = {
            "/": f"""<meta http-equiv=Content-Security-Policy content="img-src {site.origin} {other.origin}">
                <link rel=stylesheet href="{other.url("/a.css")}" integrity="sha256-{"A" * 43}="><title>Home</title>
                <p>café<i>hidden</i><img src="//{site.host}/a.gif"><a href="{site.url("/moved")}" target=_blank>app</a>
                <script>document.write('<script src="{other.url("/old.js")}"><\\/script>')</script>
                <script src="{other.url("/old.js")}" type=unused></script>
                <a href=/a.gif>picture</a> <a href=/a.pdf>paper</a> <a href="/a|b">odd</a>""",
            "/moved": Response(301, {"Location": site.url("/shop/app")}),
            "/shop/app": "<main></main><script type=module src=app.js></script>",
            "/shop/app.js": typed(JS, f'import {{ word }} from "OTHER/word.js";{APP}'.replace("OTHER", other.origin)),
            "/a.gif": GIF,
            "/a.pdf": typed("application/pdf", b"%PDF-1.4"),
            "/a|b": "<p>odd",
        }
        site.routes["/"] = typed("text/html; charset=latin1", site.routes["/"].encode("latin-1"))
        done = crawl(
            site.url(), tmp_path_factory.mktemp("replay") / "crawl", assets=True, render="auto", allow_private=True
        )
        with done.replay() as replay, browser_tab(chromium, "127.0.0.*", "*.localhost") as tab:
            yield SimpleNamespace(site=site, other=other, done=done, replay=replay, tab=tab)


@pytest.fixture
def archive(served):
    """No test may reach the live sites."""
    asked = len(served.site.requests), len(served.other.requests)
    yield served
    assert (len(served.site.requests), len(served.other.requests)) == asked


def get(replay, url, host=None, **headers):
    port = urlsplit(replay.url).port
    address = urlsplit(Origins(port).address(url))
    connection = http.client.HTTPConnection("127.0.0.1", port)
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET", address.path, headers={"Host": host or address.netloc, **named})
    with connection.getresponse() as answer:
        return SimpleNamespace(status=answer.status, headers=answer.headers, body=answer.read())


def test_a_page_shows_with_its_files_and_its_date(archive):
    shown = view(archive.tab, archive.replay.link(archive.site.url()))
    assert (shown.text, shown.widths) == ("caféapp old picture paper odd", [1])
    assert shown.loaded == {"/a.css", "/paper.gif", "/a.gif"}
    with next(archive.done.path.glob("shards/*/*.warc.gz")).open("rb") as file:
        records = [record.rec_headers for record in ArchiveIterator(file) if record.rec_type == "response"]
    [moment] = [
        datetime.fromisoformat(each["WARC-Date"]) for each in records if each["WARC-Target-URI"] == archive.site.url()
    ]
    assert archive.tab.inner_text("#captured") == f"Captured {moment:%Y-%m-%d %H:%M} UTC"


def test_links_lead_on_and_an_app_runs_on_what_it_loaded(archive):
    tab = archive.tab
    tab.goto(archive.replay.url + "?q=home")
    tab.click("li a")
    frame = tab.frame_locator("iframe")
    frame.get_by_text("app").click()
    frame.get_by_text("/shop/app tea fetched").wait_for()
    tab.frames[1].wait_for_function("document.images[0].naturalWidth == 1")
    tab.wait_for_url(archive.replay.link(archive.site.url("/shop/app")))
    assert tab.inner_text("#url") == archive.site.url("/shop/app")


def test_a_page_finds_nothing_that_another_stored(archive):
    link = archive.replay.link(archive.site.url())
    assert open_frame(archive.tab, link).evaluate("localStorage.modules = 'cached'; localStorage.length") == 1
    assert open_frame(archive.tab, link).evaluate("localStorage.length") == 0


def test_the_bar_follows_links_to_files_and_to_what_is_absent(archive):
    tab, site = archive.tab, archive.site
    for text, path in (("picture", "/a.gif"), ("paper", "/a.pdf")):
        open_frame(tab, archive.replay.link(site.url())).click(f"text={text}")
        tab.wait_for_url(archive.replay.link(site.url(path)))
    with tab.expect_download() as saved:
        tab.frames[1].click("text=Save it")
    assert saved.value.path().read_bytes() == b"%PDF-1.4"
    open_frame(tab, archive.replay.link(site.url())).click("text=odd")
    tab.frames[1].wait_for_function("document.body.innerText == 'odd'")
    open_frame(tab, archive.replay.link(site.url())).evaluate("url => { location = url }", site.url("/never"))
    tab.frame_locator("iframe").get_by_text("Not in this archive").wait_for()
    tab.get_by_text("Not captured").wait_for()


# A blank frame has the browser's own functions, without the script that leads addresses into the archive.
WAYS_OUT = """async (url) => {
  const blank = () => document.body.appendChild(document.createElement("iframe")).contentWindow;
  const write = (markup) => blank().document.write(markup);
  const ways = [
    () => blank().fetch(url, { mode: "no-cors" }),
    () => blank().navigator.sendBeacon(url),
    () => new (blank().WebSocket)(url.replace("http", "ws")),
    () => write(`<img src=${url}><script src=${url}></script><link rel=stylesheet href=${url}><iframe src=${url}>`),
    () => write(`<link rel=prefetch href=${url}><link rel=preconnect href=${url}><object data=${url}></object>`),
    () => write(`<form method=post action=${url}></form><script>document.forms[0].submit()</script>`),
    () => write(`<meta http-equiv=refresh content="0;${url}">`),
    () => new Worker(URL.createObjectURL(new Blob([`fetch("${url}")`]))),
    () => new (blank().RTCPeerConnection)(),
    () => open(url),
    () => { top.location = url },
    () => navigator.serviceWorker.register("/shop/app.js", { type: "module" }),
  ];
  await Promise.allSettled(ways.map(async (way) => way()));
  await new Promise((resolve) => setTimeout(resolve, 500));
  const top_ = await (async () => top.document.title)().catch(String);
  return [(await navigator.serviceWorker.getRegistrations()).length, top_];
}"""


def test_a_page_reaches_no_other_server(archive):
    with Server() as outside:
        frame = open_frame(archive.tab, archive.replay.link(archive.site.url()))
        workers, top = frame.evaluate(WAYS_OUT, outside.url())
        assert (workers, top.partition(":")[0]) == (0, "SecurityError")
        with archive.tab.expect_event("console", lambda message: "frame-src" in message.text):
            frame.evaluate("url => { NavigateEvent.prototype.preventDefault = null; location = url }", outside.url())
        assert (outside.requests, outside.open_connections, len(archive.tab.context.pages)) == ([], 0, 1)
        archive.tab.goto(outside.url())
        assert outside.requests  # the browser itself could


CALL_OUT = """async (urls) => {
  document.body.appendChild(document.createElement("iframe"));
  const peer = new frames[0].RTCPeerConnection({ iceServers: [{ urls }] });
  peer.createDataChannel("");
  await peer.setLocalDescription();
  await new Promise((resolve) => setTimeout(resolve, 1000));
}"""


def test_nor_by_webrtc(archive):
    from playwright.sync_api import Error

    with socket.socket(type=socket.SOCK_DGRAM) as stun, closing(archive.tab.context.new_page()) as tab:
        stun.bind(("127.0.0.1", 0))
        frame = open_frame(tab, archive.replay.link(archive.site.url()))
        with suppress(Error):  # Chromium may end the page
            frame.evaluate(CALL_OUT, f"stun:127.0.0.1:{stun.getsockname()[1]}")
        assert not select.select([stun], [], [], 0)[0]


def test_a_page_opened_by_itself_gets_the_frame(archive):
    archive.tab.goto(Origins(urlsplit(archive.replay.url).port).address(archive.site.url()))
    assert archive.tab.url == archive.replay.link(archive.site.url())


def test_routes_run_on_their_own_posts_also_after_an_export_and_an_import(archive, app, tmp_path):
    done, url = app
    done.export(tmp_path / "app.wacz")
    for each in (done, gossamer.import_warc(tmp_path / "app.wacz", tmp_path / "again", on_notice=print)):
        with each.replay() as replay:
            assert view(archive.tab, replay.link(url + "#/two"), "document.links.length").text == shown_by_route("two")
            archive.tab.frames[1].click("text=back")
            archive.tab.frames[1].get_by_text("form-home").wait_for()
            archive.tab.wait_for_url(replay.link(url) + "#/")


def test_each_round_shows_its_own_capture(refreshed):
    done, url = refreshed
    for number, word in ((1, b"first"), (2, b"second")):
        with gossamer.open(done.path, round=number).replay() as replay:
            assert word in get(replay, url).body


def test_other_sites_cannot_read_the_archive(archive):
    url = archive.site.url("/a.gif")
    assert get(archive.replay, url, host="rebound.example").status == 421
    answer = get(archive.replay, url, origin="http://rebound.example")
    assert (answer.body, answer.headers["access-control-allow-origin"]) == (PIXEL, None)
    assert answer.headers["memento-datetime"].endswith("GMT")


def test_a_plain_client_needs_only_the_printed_address(archive):
    def follow(answer, pattern):
        address = urljoin(answer.url, re.search(pattern, answer.text)[1])
        assert address.startswith(archive.replay.url)
        with urlopen(address) as got:
            return SimpleNamespace(url=got.url, headers=got.headers, text=got.read().decode(errors="replace"))

    listing = follow(SimpleNamespace(url=archive.replay.url, text="/"), "(/)")
    page = follow(listing, 'href="([^"]+)">Home')
    assert "café" in page.text and re.search(r"Captured \d{4}-", page.text) and page.headers["memento-datetime"]
    assert "script-src 'none'" in page.headers["content-security-policy"]
    assert follow(follow(page, r'href="([^"]+\.css)"'), r'url\("([^"]+)"').text.startswith("GIF")
    assert follow(page, 'href="([^"]+/moved)"').url.endswith("/shop/app")


def test_ranges(archive):
    url = archive.site.url("/a.gif")
    assert get(archive.replay, url, range="bytes=2-5").body == PIXEL[2:6]
    assert get(archive.replay, url, range="bytes=999-").status == 416


def test_the_command_serves_until_it_is_interrupted_and_names_damage(tmp_path):
    with Server({"/": "<title>&lt;b&gt;</title><a href=/a>a</a>", "/a": "<p>a"}) as site:
        done = crawl(site.url(), tmp_path / "crawl")
    splice(record_of(done.path, site.url("/a")), flip)
    with subprocess.Popen(
        [*GOSSAMER, "replay", done.path], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            replay = SimpleNamespace(url=process.stdout.readline().strip())
            assert b"&lt;b&gt;" in get(replay, site.url(), host="127.0.0.1").body
            assert b"verify --repair" in get(replay, site.url("/a")).body
            assert (
                "Choose another --port" in run("replay", done.path, "--port", urlsplit(replay.url).port, code=2).stderr
            )
        finally:
            process.send_signal(signal.SIGINT)
        assert "Add --preset archive" in process.communicate()[1]
    assert process.returncode == 130


@given(
    st.sampled_from(["http", "https"]),
    st.from_regex(
        re.compile(r"(?:[a-z_][a-z0-9-]{0,3}\.|https?\.){0,3}[a-w]{1,3}\.?|\[::[0-9a-f]\]|10\.0\.0\.1"), fullmatch=True
    ),
    st.sampled_from(["", ":80", ":443", ":8080"]),
)
def test_each_origin_has_an_address_of_its_own(scheme, host, port):
    url = normalise(f"{scheme}://{host}{port}/")
    assert archived_origin(urlsplit(Origins(1).address(url)).netloc) == origin_of(url)
