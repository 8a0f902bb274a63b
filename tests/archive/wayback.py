"""Real pywb, and a Chromium that can reach only the servers it is given. A benchmark uses them too."""

import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit


@contextmanager
def wayback(programs, archives, scratch):
    """Serve WARC files; yields the prefix that replays a URL."""
    for arguments in (["init", "c"], ["add", "c", *archives]):
        subprocess.run([Path(programs, "wb-manager"), *arguments], cwd=scratch, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(programs, "wayback"), "-b", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, "pywb did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/c/2999mp_/"
        finally:
            server.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def viewer(chromium):
    """Yields `view(url)`: what a page shows, when all but its own server is out of reach."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        no_names = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*"
        browser = playwright.chromium.launch(executable_path=chromium, args=[no_names, "--no-proxy-server"])
        page = browser.new_context(service_workers="block").new_page()
        seen = SimpleNamespace(server=None, loaded=set())

        def admit(route):
            route.continue_() if urlsplit(route.request.url).netloc == seen.server else route.abort()

        def note(response):
            if response.status == 200 and response.request.resource_type in ("image", "stylesheet", "font"):
                seen.loaded.add(response.url[response.url.rindex("http://") :])

        def view(url, picture=None):
            seen.server, seen.loaded = urlsplit(url).netloc, set()
            if "mp_/" in url:  # outside a frame, pywb's script would move to its framed page
                page.goto(f"http://{seen.server}/static/no-such-page")
                page.set_content(f'<body style="margin:0"><iframe style="width:100%;height:99vh;border:0" src="{url}">')
                frame = page.frames[1]
            else:
                page.goto(url)
                frame = page.main_frame
            frame.wait_for_load_state("networkidle")  # a background image does not hold up "load"
            widths = frame.evaluate("[...document.images].map(image => image.naturalWidth)")
            if picture:
                page.screenshot(path=picture)
            return SimpleNamespace(loaded=set(seen.loaded), widths=widths, text=frame.inner_text("body"))

        page.route("**", admit)
        page.on("response", note)
        try:
            yield view
        finally:
            browser.close()
