"""Kills a scraper at random moments until it ends, and checks that each item is there exactly once."""

import os
import random
import subprocess
import time

from crawls import options, scratch_crawl
from measure import check, table
from scraping._sites import command, shop

import gossamer

given = options(__doc__, kills=(20, "of one scraper"), products=(20_000, "in the shop"), seed=(1, "of the moments"))
chance, rows = random.Random(given.seed), []
with shop(given.products) as (seed, selectors), scratch_crawl([seed]) as crawl:
    environment = os.environ | {"SELECTORS": selectors}
    subprocess.run(command(seed, whole := crawl.scratch / "whole"), env=environment, check=True)
    wanted = sorted(gossamer.open(whole).items(), key=str)
    share = gossamer.open(whole).status().seconds / given.kills
    for _ in range(given.kills):
        with subprocess.Popen(command(seed, crawl.folder), env=environment) as process:
            time.sleep(moment := chance.uniform(0.3, 1.5 + share))
            is_running = process.poll() is None
            process.kill()
        count = len(list(gossamer.open(crawl.folder).items())) if (crawl.folder / "crawl.json").exists() else 0
        rows.append({"killed after": moment, "was running": is_running, "items then": count})
    subprocess.run(command(seed, crawl.folder), env=environment, check=True)
    done = gossamer.open(crawl.folder)
    table(rows)
    check(
        {
            "every kill hit a running scraper": all(row["was running"] for row in rows),
            f"the same {len(wanted):,} items as with no kill, each once": sorted(done.items(), key=str) == wanted,
            "one for each product": len({item["url"] for item in wanted}) == len(wanted) == given.products,
            "verify": done.verify().ok,
        }
    )
