"""Renders small sites built from npm's frameworks. Each has 200 items, behind scrolling, clicks, routes or POSTs."""

import json
import re
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from crawls import FULL_SPEED, options, scratch_crawl
from measure import check, measure, table

import gossamer
from gossamer.testing import Response, Server

SOURCES = Path(__file__).with_name("script_sites")
BUILT = Path(tempfile.gettempdir(), "gossamer-script-sites")
ITEMS = [f"Item {number}. A tea of the valley, picked in spring and dried over charcoal." for number in range(1, 201)]
# Nothing in the markup of the second says that there is more, so `auto` stops at its first 20 items.
NEEDS = {"urql": ("--click", ".more"), "infinite-scroll": ("--render", "always")}
FURNITURE = "<nav>" + '<a href="#top">Tea</a> ' * 30 + f"</nav><footer>{'We ship to every valley. ' * 40}</footer>"


def build():
    shutil.copytree(SOURCES, BUILT, dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--silent", "--legacy-peer-deps", "--ignore-scripts"], cwd=BUILT, check=True)
    entries = sorted(path.name for path in SOURCES.iterdir() if path.suffix != ".json")
    flags = ["--bundle", "--minify", "--splitting", "--format=esm", "--jsx=automatic", "--log-level=error"]
    subprocess.run([BUILT / "node_modules/.bin/esbuild", *entries, *flags, "--outdir=out"], cwd=BUILT, check=True)
    return [Path(entry).stem for entry in entries]


def as_json(value):
    return Response(200, {"Content-Type": "application/json"}, json.dumps(value))


def rows(start, site):
    more = f'<p hx-post="/rows?from={start + 20}" hx-trigger="revealed" hx-swap="outerHTML">...</p>'
    shown = "".join(f'<p style="height: 60px">{item}</p>' for item in ITEMS[start : start + 20])
    return shown + more * (site == "htmx" and start < 180)


def answer(site, request):
    path, query = urlsplit(request.target).path, parse_qs(urlsplit(request.target).query)
    sent = json.loads(request.body) if request.body.startswith(b"{") else {}
    start = int(sent.get("variables", sent).get("from") or query.get("from", [0])[0])
    items = ITEMS[start : start + int(query.get("count", [20])[0])]
    if path == "/":
        first = rows(0, site) if site in ("htmx", "infinite-scroll") else ""
        style = f"<link rel=stylesheet href=/{site}.css>" * (BUILT / f"out/{site}.css").exists()
        return f"<!doctype html>{style}{FURNITURE}<div id=app>{first}</div><script type=module src=/{site}.js></script>"
    if path.endswith(".md"):
        start = int(re.sub(r"\D", "", path) or 0)
        onward = f"[Next](shelf{start + 20}.md?id=teas)" * (start < 180)
        text = "\n\n".join(["# Shelf", "## Teas", *ITEMS[start : start + 20], onward])
        return Response(200, {"Content-Type": "text/markdown"}, text)
    if (file := BUILT / "out" / Path(path).name).is_file():
        return Response(
            200, {"Content-Type": f"text/{'css' if file.suffix == '.css' else 'javascript'}"}, file.read_bytes()
        )
    return {
        "/items": as_json(items),
        "/graphql": as_json({"data": {"items": items}}),
        "/rows": rows(start, site),
        "/token": Response(204, {"Set-Cookie": "XSRF-TOKEN=7"}),
        "/guarded": as_json(items) if request.headers.get("x-xsrf-token") == "7" else Response(403),
    }.get(path, Response(404))


def crawl_of(site):
    with Server(fallback=partial(answer, site)) as server, scratch_crawl([server.url()]) as crawl:
        usage = measure(crawl.command(*FULL_SPEED, "--render", "auto", *NEEDS.get(site, ())))
        done, status = gossamer.open(crawl.folder), crawl.status()
        text = "".join(row["text"] for row in done.corpus(keep_duplicates=True, workers=1))
        html = "".join(done.body(url).decode() for url in crawl.pages())
    return {
        "site": site,
        "items": len(set(re.findall(r"Item \d+\.", html))),
        "in the corpus": len(set(re.findall(r"Item \d+\.", text))),
        "pages": status["pages"],
        "gaps": " ".join(gap["kind"] for gap in status["gaps"]),
        "seconds": usage.wall,
        "CPU": usage.cpu,
    }


def main():
    given = options(__doc__, only=("", "one site"))
    results = [crawl_of(site) for site in build() if given.only in ("", site)]
    table(results)
    check({"every site gives its 200 items": all(row["items"] == len(ITEMS) for row in results)})


if __name__ == "__main__":
    main()
