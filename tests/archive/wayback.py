"""Real pywb and ReplayWeb.page, and a Chromium that reaches only the hosts it is given. Benchmarks use them too."""

import html
import json
import re
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, quote, urlsplit

from gossamer.testing import Response, Server

WIDTH, HEIGHT = 1280, 900
_BAR = 32  # pixels above the frame of `gossamer replay`
_FILL = "<!doctype html><style>html, body, replay-web-page { display: block; margin: 0; height: 100% }</style><body>"
_SETTLED = "document.readyState == 'complete' && document.fonts.status == 'loaded'"


@contextmanager
def wayback(programs, archives, scratch):
    """Serve WARC or WACZ files; yields the function that gives a URL's address there."""
    unpack = ["--unpack-wacz"] if str(archives[0]).endswith(".wacz") else []
    for arguments in (["init", "c"], ["add", *unpack, "c", *archives]):
        subprocess.run([Path(programs, "wb-manager"), *arguments], cwd=scratch, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(programs, "wayback"), "-b", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, "pywb did not start"
                time.sleep(0.1)
            yield lambda url, when="2999": f"http://127.0.0.1:{port}/c/{when}/{url}"
        finally:
            server.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def replaywebpage(package, wacz):
    """Serve npm's `replaywebpage` and a WACZ, by ranges; yields the function that gives a URL's address there."""

    def answer(request):
        path, query = urlsplit(request.target)[2:4]
        if path.endswith(".js"):
            return Response(200, {"Content-Type": "text/javascript"}, Path(package, Path(path).name).read_bytes())
        if path == "/x.wacz":
            return _range_of(Path(wacz), request.headers.get("range", "bytes=0-"))
        if path == "/replay/":  # as its service worker answers, once that is ready
            return "<!doctype html><html class=no-overflow><script src=/ui.js></script><replay-app-main>"
        if path != "/embed":
            return Response(404)
        asked = "".join(f' {name}="{html.escape(values[0])}"' for name, values in parse_qs(query).items())
        player = f'<replay-web-page source="/x.wacz" embed="replayonly"{asked}></replay-web-page>'
        return Response(body=f"{_FILL}{player}<script src=/ui.js></script>")

    with Server(fallback=answer) as server:
        yield lambda url, when="": server.url(f"/embed?url={quote(url, safe='')}&ts={when}")


def _range_of(path, header):
    """In pieces, since it learns the size by asking for all of it and hanging up."""
    size, (first, last) = path.stat().st_size, re.fullmatch(r"bytes=(\d*)-(\d*)", header).groups()
    start, end = (int(first), min(int(last or size) + 1, size)) if first else (max(size - int(last), 0), size)
    about = {
        "Content-Range": f"bytes {start}-{end - 1}/{size}",
        "Content-Length": str(end - start),
        "Connection": "close",
    }
    yield Response(206, about).to_bytes()
    with path.open("rb") as file:
        file.seek(start)
        while piece := file.read(min(end - file.tell(), 1 << 20)):
            yield piece


@contextmanager
def browser_tab(chromium, *hosts):
    from playwright.sync_api import sync_playwright

    rules = "--host-resolver-rules=MAP * ~NOTFOUND" + "".join(f", EXCLUDE {host}" for host in hosts)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[rules, "--no-proxy-server"])
        try:
            yield browser.new_context(viewport={"width": WIDTH, "height": HEIGHT}).new_page()
        finally:
            browser.close()


def open_frame(tab, address):
    """The frame that shows the page, whether it is live, on disk or in one of the three replay tools."""
    is_own, is_others = ".localhost:" in address, re.search(r"/embed\?|/c/\d+/http", address)
    tab.goto("about:blank")
    tab.set_viewport_size({"width": WIDTH, "height": HEIGHT + _BAR * is_own})
    tab.goto(address)
    deadline, sign = time.monotonic() + 30, ".replay.localhost:" if is_own else "mp_/" if is_others else ""
    while not (frame := next((frame for frame in tab.frames if sign in frame.url), None)):
        assert time.monotonic() < deadline, f"{address} shows no page"
        tab.wait_for_timeout(50)
    frame.wait_for_function(_SETTLED)
    return frame


def view(tab, address, until="true", picture=None):
    """What a page shows once `until` holds in it, and nothing more is loading."""
    loaded = set()

    def note(response):
        if response.status == 200 and response.request.resource_type in ("image", "stylesheet", "font"):
            loaded.add(urlsplit(response.url[max(response.url.rfind("http://"), 0) :]).path)

    tab.on("response", note)
    frame = open_frame(tab, address)
    frame.wait_for_function(until)
    frame.wait_for_function("[...document.images].every(image => (image.loading = 'eager') && image.complete)")
    frame.wait_for_load_state("networkidle")  # a background image does not hold up "load"
    tab.remove_listener("response", note)
    if picture:
        top = tab.viewport_size["height"] - HEIGHT
        tab.screenshot(path=picture, clip={"x": 0, "y": top, "width": WIDTH, "height": HEIGHT}, animations="disabled")
    # Unlike `evaluate`, a wait outlives the frame's reloading, as pywb's does when the route changes.
    shown = "JSON.stringify([document.body.innerText, [...document.images].map(image => image.naturalWidth)])"
    is_whole = "[...document.images].every(image => image.complete)"
    text, widths = json.loads(
        frame.wait_for_function(f"document.body && ({until}) && {is_whole} && {shown}").json_value()
    )
    return SimpleNamespace(loaded=loaded, widths=widths, text=text)
