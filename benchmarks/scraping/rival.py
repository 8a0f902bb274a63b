"""The same list-and-detail scraper in gossamer and in Scrapy: the same items, and the CPU time of each."""

import json
import statistics

from compare import RIVALS, rivals_python
from crawls import GOSSAMER, options, scratch_crawl
from measure import check, measure, table
from scraping._sites import SITES, command


def ours(seed, crawl, items, env):
    scraping = measure(command(seed, crawl.folder), env=env)
    return scraping.cpu + measure([GOSSAMER, "items", crawl.folder, "-o", items]).cpu


def theirs(seed, crawl, items, env):
    return measure([rivals_python(), RIVALS / "scrapy_scrape.py", seed, items], env=env, cwd=crawl.scratch).cpu


def compare(name, seed, selectors, repeats):
    cpu, items = {ours: [], theirs: []}, {}
    for run in [ours, theirs] * repeats:
        with scratch_crawl([seed]) as crawl:
            cpu[run].append(run(seed, crawl, file := crawl.scratch / "items.jsonl", {"SELECTORS": selectors}))
            items[run] = sorted(map(json.loads, file.read_bytes().splitlines()), key=lambda item: item["url"])
    mine, other = statistics.median(cpu[ours]), statistics.median(cpu[theirs])
    is_same = bool(items[ours]) and items[ours] == items[theirs]
    return {
        "site": name,
        "items": len(items[ours]),
        "the same": is_same,
        "gossamer": mine,
        "Scrapy": other,
        "share": mine / other,
    }


given = options(
    __doc__, sites=(",".join(SITES), "which to run"), products=(10_000, "in the shop"), repeats=(3, "runs of each")
)
rows = []
for name in given.sites.split(","):
    with SITES[name](given.products) as (seed, selectors):
        rows.append(compare(name, seed, selectors, given.repeats))
print("CPU seconds, medians, with start-up and the export as JSON lines")
table(rows)
check(
    {"the items are the same": all(row["the same"] for row in rows)}
    | {f"{row['site']}: at most a quarter of Scrapy's CPU time": row["share"] <= 0.25 for row in rows}
)
