"""Kills a scraper at random moments until it ends, and checks that each item is there exactly once."""

import math
import os
import random
import subprocess
import time

from crawls import options, scratch_crawl
from measure import check, table
from scraping._sites import SHOP_SELECTORS, command, shop_server

import gossamer

given = options(__doc__, kills=(20, "of one scraper"), products=(10_000, "in the shop"), seed=(1, "of the moments"))
chance, rows = random.Random(given.seed), []
environment = os.environ | {"SELECTORS": SHOP_SELECTORS}
with shop_server(given.products) as site, scratch_crawl([seed := site.url()]) as crawl:
    subprocess.run(command(seed, whole := crawl.scratch / "whole"), env=environment, check=True)
    wanted, needed = sorted(gossamer.open(whole).items(), key=str), len(site.requests)
    site.requests.clear()
    # Moments are counted in requests, so that they spread over the run on any machine. Some come during start-up.
    for moment in sorted(chance.sample(range(given.products), given.kills)):
        deadline = time.monotonic() + (chance.uniform(0.2, 2) if chance.random() < 0.25 else math.inf)
        with subprocess.Popen(command(seed, crawl.folder), env=environment) as process:
            while (
                (is_running := process.poll() is None) and len(site.requests) < moment and time.monotonic() < deadline
            ):
                time.sleep(0.005)
            process.kill()
        count = len(list(gossamer.open(crawl.folder).items())) if (crawl.folder / "crawl.json").exists() else 0
        rows.append({"requests so far": len(site.requests), "was running": is_running, "items then": count})
    subprocess.run(command(seed, crawl.folder), env=environment, check=True)
    done = gossamer.open(crawl.folder)
    table(rows)
    print(f"{len(site.requests):,} requests, against {needed:,} with no kill")
    check(
        {
            "every kill hit a running scraper": all(row["was running"] for row in rows),
            f"the same {len(wanted):,} items as with no kill, each once": sorted(done.items(), key=str) == wanted,
            "one for each product": len({item["url"] for item in wanted}) == len(wanted) == given.products,
            "verify": done.verify().ok,
        }
    )
