"""The same list-and-detail scraper in gossamer and in Scrapy: the same items, and the CPU time of each."""

import json
import statistics
import sys

from compare import RIVALS, rivals_python
from crawls import options, scratch_crawl
from measure import check, measure, table
from scraping._sites import SITES, command


def cpu_and_items(runner, seed, selectors):
    with scratch_crawl([seed]) as crawl:
        file = crawl.scratch / "items.jsonl"
        if runner == "gossamer":
            line = [*command(seed, crawl.folder), "-O", file]
        else:
            line = [rivals_python(), RIVALS / "scrapy_scrape.py", seed, file, runner]
        cpu = measure(line, env={"SELECTORS": selectors}, cwd=crawl.scratch).cpu
        return cpu, sorted(map(json.loads, file.read_bytes().splitlines()), key=lambda item: item["url"])


def compare(name, seed, selectors, repeats):
    seconds, results = {"gossamer": [], "usual": [], "tuned": []}, []
    for runner in [*seconds] * repeats:
        cpu, items = cpu_and_items(runner, seed, selectors)
        print(f"{name}, {runner}: {cpu:.2f}", file=sys.stderr)
        seconds[runner].append(cpu)
        results.append(items)
    ours, usual, tuned = map(statistics.median, seconds.values())
    return {
        "site": name,
        "items": len(items),
        "the same": bool(items) and all(each == items for each in results),
        "gossamer": ours,
        "Scrapy": usual,
        "share": ours / usual,
        "Scrapy, tuned": tuned,
        "share of that": ours / tuned,
    }


given = options(
    __doc__, sites=(",".join(SITES), "which to run"), products=(3000, "in the shop"), repeats=(3, "runs of each")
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
