"""Crawls the mirror hosts with default settings, and reads the gaps between requests from nginx's log."""

import itertools
import time
from collections import defaultdict

from crawls import REALWEB, mirror_seeds, options, scratch_crawl
from measure import check, measure, table

DELAY = 0.5

given = options(__doc__, size=(200, "hosts, at most 200"), pages=(60, "pages from each host"))
seeds, log = mirror_seeds(given.size), REALWEB / "access.log"
offset = log.stat().st_size
with scratch_crawl(seeds) as crawl:
    usage = measure(crawl.command("--max-pages-per-host", given.pages))
    pages = crawl.status()["pages"]
time.sleep(1.5)  # nginx flushes its log once a second

times = defaultdict(list)
with log.open("rb") as lines:
    lines.seek(offset)
    for when, address, *_ in map(bytes.split, lines):
        if address.startswith(b"127.0.2."):
            times[address].append(float(when))
gaps = sorted(later - earlier for host in times.values() for earlier, later in itertools.pairwise(host))
rate, allowed = pages / usage.wall, len(seeds) / DELAY
table(
    [
        {
            "hosts": len(times),
            "pages": pages,
            "pages/s, start-up included": rate,
            "allowed": allowed,
            "least gap ms": gaps[0] * 1000,
            "median gap ms": gaps[len(gaps) // 2] * 1000,
        }
    ]
)
check(
    {
        "no gap under 90% of the delay": gaps[0] >= 0.9 * DELAY,
        "at least 85% of the allowed rate": rate >= 0.85 * allowed,
    }
)
