"""Walks the real sites' files past the trap detector in three orders: what it costs, and whether it cuts anything."""

import random
import re
import time
from collections import Counter, deque
from pathlib import Path
from urllib.parse import unquote, urlsplit

from crawls import REALWEB, options, real_seeds
from measure import check, table

from gossamer.frontier.traps.watch import TrapWatch
from gossamer.web.html import read_page


def site_reader(root):
    def read(url):
        path = Path(root + unquote(urlsplit(url).path))
        path = path / "index.html" if url.endswith("/") else path
        if path.suffix != ".html" or not path.is_file():
            return None
        body = path.read_bytes()
        return body, read_page(body, url, "text/html")

    return read


def walk(seed, origin, read, order, totals):
    """Like a crawl, but it goes on past any verdict, so that it counts every page that would be lost."""
    watch, queue, seen, bodies, chance = TrapWatch(None), deque([seed]), {seed}, set(), random.Random(0)
    while queue:
        if order == "random":
            queue.rotate(chance.randrange(len(queue)))
        url = queue.pop() if order == "depth" else queue.popleft()
        started = time.thread_time()
        trap = watch.verdict(url)
        totals.update(urls=1, verdict=time.thread_time() - started)
        if page := read(url):
            body, reading = page
            new = [link for link in reading.links if link not in seen and link.startswith(origin)]
            duplicate, started = hash(body) in bodies, time.thread_time()
            watch.observe(url, body, reading, duplicate, new)
            totals.update(observe=time.thread_time() - started, pages=1, lost=int(bool(trap)))
            bodies.add(hash(body))
            seen.update(new)
            queue.extend(new)
    totals["state"] = max(totals["state"], len(watch.state()))


def row(name, totals):
    return {
        "site": name,
        "pages": totals["pages"] // 3,
        "lost": totals["lost"],
        "µs per URL": totals["verdict"] / totals["urls"] * 1e6,
        "µs per page": totals["observe"] / totals["pages"] * 1e6,
        "state bytes": totals["state"],
    }


def main():
    given = options(__doc__, size=(10, "real sites"))
    seeds = real_seeds()[: given.size]
    sites = re.findall(r"root (\S+); } # (\w+)", (REALWEB / "nginx.conf").read_text())
    rows, overall = [], Counter()
    for seed, (root, name) in zip(seeds, sites, strict=False):
        origin, totals = f"http://{urlsplit(seed).netloc}/", Counter()
        read = site_reader(root)
        for order in ("breadth", "depth", "random"):
            walk(seed, origin, read, order, totals)
        rows.append(row(name, totals))
        overall.update(totals)
    table([*rows, row("all", overall)])
    check({"no page is lost in any order": not overall["lost"]})


if __name__ == "__main__":
    main()
