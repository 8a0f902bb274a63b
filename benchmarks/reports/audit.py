"""The audit of the ten real sites: what it finds, and what the first and second runs cost."""

import json
import shutil
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

from crawls import FULL_SPEED, GOSSAMER, options, real_seeds, scratch_crawl
from measure import check, measure, table

SITES = ("python", "postgres", "django", "sqlite", "git", "apache", "handbook", "linux", "java", "cpp")
KNOWN = {"postgres": (0, 0, 0), "git": (1, 0, 0), "sqlite": (426, 31, 2)}
COUNTED = ("broken_link", "missing_anchor", "alias", "near_duplicate", "soft_404", "suspected_spam", "honeypot")


def main():
    chosen = options(__doc__, folder=("", "a crawl of the sites with --preset audit; its derived/ is deleted"))
    seeds = real_seeds()
    with scratch_crawl(seeds) as crawl:
        if chosen.folder:
            crawl.folder = Path(chosen.folder)
            shutil.rmtree(crawl.folder / "derived", ignore_errors=True)
        else:
            measure(crawl.command(*FULL_SPEED, "--preset", "audit"))
        pages, saved = crawl.status()["pages"], crawl.scratch / "audit.jsonl"
        first, second = (measure([GOSSAMER, "audit", str(crawl.folder), "-o", str(saved)]) for _ in range(2))
        rows = [json.loads(line) for line in saved.read_text("utf-8").split("\n") if line]

    distinct = defaultdict(set)
    for row in rows:
        distinct[urlsplit(row["page"] or row["url"]).netloc, row["kind"]].add(row["url"])
    found = {
        site: {kind: len(distinct[urlsplit(seed).netloc, kind]) for kind in COUNTED}
        for site, seed in zip(SITES, seeds, strict=True)
    }
    print("Distinct targets; for duplicates, clusters.")
    table([{"site": site, **counts} for site, counts in found.items()])
    table(
        [
            {"run": name, "pages": pages, "rows": len(rows), "wall s": run.wall, "CPU s": run.cpu}
            | {"CPU ms a page": 1000 * run.cpu / pages, "peak MB": run.peak("memory")}
            for name, run in (("first", first), ("second", second))
        ]
    )
    check(
        {f"{site} has the known faults": tuple(found[site].values())[:3] == known for site, known in KNOWN.items()}
        | {"the first audit costs at most 5 ms of CPU a page": first.cpu / pages <= 0.005}
        | {"the second takes under two seconds": second.wall < 2}
    )


if __name__ == "__main__":
    main()
