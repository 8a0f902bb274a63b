"""How fast the cockpit's views answer on a large crawl, and how much an open cockpit slows a running one."""

import http.client
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from html import unescape
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil
from crawls import FULL_SPEED, GOSSAMER, options
from measure import check, table
from playwright.sync_api import sync_playwright

import gossamer
from gossamer.crawler.render.browser import find_chromium
from gossamer.testing import SyntheticWeb

HOSTS = 20
ITEMS_A_PAGE = 100
TOKEN = os.urandom(12).hex()
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
ENVIRONMENT |= {"GOSSAMER_TOKEN": TOKEN, "GOSSAMER_MODEL": "none"}


@contextmanager
def serving(root):
    command = [GOSSAMER, "serve", root, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENVIRONMENT) as server:
        try:
            yield psutil.Process(server.pid), server.stdout.readline().decode().strip()
        finally:
            for job in psutil.Process(server.pid).children(recursive=True):
                with suppress(psutil.Error):
                    job.kill()
            server.kill()


def get(address, path):
    with closing(http.client.HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request("GET", path, headers={"Authorization": f"Bearer {TOKEN}"})
        response = connection.getresponse()
        body = response.read()
    assert response.status == 200, (path, body[:500])
    return body


def crawl_command(web, folder, *more):
    return [GOSSAMER, "crawl", *web.seeds, *web.crawl_arguments, *FULL_SPEED, "--quiet", "-o", folder, *more]


def make_crawls(root, size):
    """A focused crawl that stops with a queue, and a small one to compare it with."""
    with SyntheticWeb(hosts=HOSTS, pages=size * 6 // 5 // HOSTS, addressing="addresses", process=True) as web:
        for name, pages in (("small", size // 100), ("large", size)):
            focus = ("--topic", "astronomy", "--entity", "comet", "--max-pages", str(pages))
            subprocess.run(crawl_command(web, root / name, *focus), env=ENVIRONMENT, check=True)


def listing(page):
    yield from ({"url": page.url, "place": place, "title": page.title} for place in range(ITEMS_A_PAGE))
    yield from (page.follow(url, listing) for url in page.links)


def make_items(folder, size):
    with SyntheticWeb(pages=size // ITEMS_A_PAGE, process=True) as web:
        gossamer.scrape(web.seeds, listing, folder, delay=0)


def first_link(address, path, pattern):
    return unescape(re.search(f'href="([^"]*{pattern}[^"]*)"', get(address, path).decode())[1])


def views_of(address, size):
    """Every view in the menu, and then the costly ways of asking for them."""
    newest = json.loads(get(address, "/api/crawls/large/pages?sort=newest&limit=1"))["items"][0]["url"]
    home = json.loads(get(address, "/api/crawls/large"))["seeds"][0]
    menu = re.search('<nav class="menu".*?</nav>', get(address, "/crawls/large").decode(), re.DOTALL)[0]
    paths = {
        **{path[1:] or "overview": path for path in re.findall('href="/crawls/large([^"]*)"', menu)},
        "pages, last": f"/pages?offset={size - 50}",
        "pages, by score": "/pages?sort=score",
        "pages, by depth": "/pages?sort=depth",
        "pages, filtered": "/pages?q=comet",
        "pages, no match": "/pages?" + urlencode({"q": "über"}),
        "pages, one site": "/pages?" + urlencode({"host": urlsplit(home).netloc}),
        "every address": "/pages?outcome=all",
        "every address, filtered": "/pages?outcome=all&q=comet",
        "every address, by size": "/pages?outcome=all&sort=size",
        "a home page": "/page?" + urlencode({"url": home}),
        "its links in": "/links?" + urlencode({"url": home, "direction": "in"}),
        "a deep page, marked": "/page?" + urlencode({"url": newest, "q": "the"}),
        "its history": "/history?" + urlencode({"url": newest}),
        "search, two words": "/search?q=comet+nebula",
        "search, word on every page": "/search?q=the",
        "graph, without menus": "/graph?view=content",
        "graph, by site": "/graph?view=hosts",
        "graph, a dot": "/graph?" + urlencode({"dot": home}),
        "audit, one kind": "/audit?kind=metadata",
        "an entity": "/entity?called=comet",
        "changes, since another crawl": "/changes?since=small",
        "rounds": "/rounds",
    }
    others = {"campaigns": "/", "new": "/new", "bin": "/bin", "items, last": f"/crawls/items/items?offset={size - 50}"}
    return others | {name: f"/crawls/large{path}" for name, path in paths.items()}


def wait_for_analyses(address, views):
    for name, path in views.items():
        began = time.monotonic()
        while b"note working" in (shown := get(address, path)):
            time.sleep(0.5)
        assert b"The analysis failed" not in shown, path
        if (waited := time.monotonic() - began) > 1:
            print(f"{name} was ready after {waited:.0f} s", flush=True)


def time_views(root, size, repeats):
    with serving(root) as (server, address):
        wait_for_analyses(address, views := views_of(address, size))
        views["audit, one check"] = first_link(address, views["audit"], "kind=")
        views["audit, one cause"] = first_link(address, views["audit, one check"], "cause=")
        for name, path in views.items():
            times, cpu = [], sum(server.cpu_times()[:2])
            for _ in range(repeats):
                began = time.perf_counter()
                get(address, path)
                times.append(1000 * (time.perf_counter() - began))
            cpu = 1000 * (sum(server.cpu_times()[:2]) - cpu) / repeats
            yield {"view": name, "median ms": statistics.median(times), "slowest ms": max(times), "CPU ms": cpu}


def watched_rate(web, root, browser, view, seconds):
    """Pages a second of a crawl at full speed: alone, or with a server and a browser tab on one of its views."""
    folder = root / "running"
    command = crawl_command(web, folder, "--max-time", str(seconds))
    if view is None:
        subprocess.run(command, env=ENVIRONMENT, check=True)
    else:
        with serving(root) as (_, address), browser.new_context() as context:
            tab = context.new_page()
            tab.goto(f"{address}?token={TOKEN}")
            with subprocess.Popen(command, env=ENVIRONMENT):
                while not (folder / "status.json").exists():
                    time.sleep(0.05)
                assert tab.goto(f"{address}crawls/running{view}").ok
    rate = json.loads((folder / "status.json").read_text())["pages_per_second"]
    shutil.rmtree(folder)
    return rate


def slowdowns(root, seconds, rounds):
    views = {"closed": None, "overview": "", "search": "/search?q=comet"}
    rates = {name: [] for name in views}
    with SyntheticWeb(hosts=HOSTS, pages=10**6, addressing="addresses", process=True) as web, sync_playwright() as tool:
        browser = tool.chromium.launch(executable_path=find_chromium())
        for _ in range(rounds):
            for name, view in views.items():
                rates[name].append(watched_rate(web, root, browser, view, seconds))
    for name, measured in rates.items():
        slower = 100 * (1 - statistics.median(measured) / statistics.median(rates["closed"]))
        spread = f"{min(measured):,.0f} to {max(measured):,.0f}"
        yield {"cockpit": name, "pages/s": statistics.median(measured), "range": spread, "% slower": slower}


def main():
    given = options(
        __doc__,
        size=(100_000, "pages in the large crawl; 0 skips the views"),
        keep=("", "a folder in which the large crawl and its analyses are kept for the next run"),
        repeats=(5, "requests for each view"),
        seconds=(30, "length of each watched crawl"),
        rounds=(3, "watched crawls of each kind; 0 skips them"),
    )
    claims = {}
    with tempfile.TemporaryDirectory(prefix="gossamer-benchmark-") as scratch:
        if given.size:
            root = Path(given.keep or scratch, "views")
            if not (root / "large").exists():
                make_crawls(root, given.size)
            if not (root / "items").exists():
                make_items(root / "items", given.size)
            table(rows := list(time_views(root, given.size, given.repeats)))
            claims["every view answers within 300 ms"] = all(row["slowest ms"] < 300 for row in rows)
        if given.rounds:
            table(rows := list(slowdowns(Path(scratch, "watched"), given.seconds, given.rounds)))
            claims["an open cockpit slows a crawl by under 10%"] = all(row["% slower"] < 10 for row in rows)
    check(claims)


if __name__ == "__main__":
    main()
