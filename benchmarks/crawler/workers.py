"""Crawls the mirror hosts without delay, on one worker and on two."""

from crawls import FULL_SPEED, mirror_seeds, options, scratch_crawl
from measure import check, measure, table

given = options(__doc__, size=(200, "hosts, at most 200"), pages=(200, "pages from each host"))
rows = []
for workers in (1, 2):
    with scratch_crawl(mirror_seeds(given.size)) as crawl:
        usage = measure(crawl.command(*FULL_SPEED, "--max-pages-per-host", given.pages, "--workers", workers))
        pages = crawl.status()["pages"]
    rows.append({"workers": workers, "pages": pages, "pages/s": pages / usage.wall, "CPU s": usage.cpu})
table(rows)
ratio = rows[1]["pages/s"] / rows[0]["pages/s"]
check({f"two workers give at least 1.5 times the rate of one ({ratio:.2f})": ratio >= 1.5})
