"""Crawls pages of 500 new links each, on one worker, until it knows many URLs; then ten times as many."""

from crawls import FULL_SPEED, options, scratch_crawl
from measure import check, measure, table

from gossamer.testing import SyntheticWeb

LINKS = 500

given = options(__doc__, size=(1_000_000, "known URLs in the smaller crawl"))
rows = []
with SyntheticWeb(hosts=8, pages=10**12, branching=LINKS, links=0, cross_links=0, process=True) as web:
    for urls in (given.size, 10 * given.size):
        with scratch_crawl(web.seeds) as crawl:
            usage = measure(crawl.command(*FULL_SPEED, "--workers", 1, "--max-pages", urls // LINKS))
            status = crawl.status()
            known = sum(({"queued": status["queued"]} | status["outcomes"]).values())
            disk = sum(path.stat().st_size for path in crawl.folder.rglob("*")) / 1e6
        row = {"known URLs": known, "worker MB": usage.peak("largest"), "folder MB": disk}
        rows.append(row | {"µs per URL": usage.wall / known * 1e6, "CPU µs per URL": usage.cpu / known * 1e6})
table(rows)
small, large = rows
check(
    {
        "the crawls knew as many URLs as intended": large["known URLs"] >= 10 * given.size,
        "at most 150 MB a worker in the smaller crawl": small["worker MB"] <= 150,
        "memory grows by under 20%": large["worker MB"] < 1.2 * small["worker MB"],
        "time per URL grows by under 2 times": large["µs per URL"] < 2 * small["µs per URL"],
    }
)
