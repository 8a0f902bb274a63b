"""Ranks, writes and draws the graph of a made-up crawl folder with ten million edges."""

import json
import os
import tempfile
from pathlib import Path

import numpy as np
from crawls import GOSSAMER, options
from measure import check, measure, table

from gossamer.spec.options import build_spec
from gossamer.store.folder import CrawlFolder
from gossamer.store.layout import deal_buckets
from gossamer.store.rows import Capture, Found, Outcome, UrlRow
from gossamer.store.writer import ShardWriter
from gossamer.web.domains import bundled_suffixes


def make_crawl(path, pages, links):
    """The state that a crawl would leave, without its archive. A few pages get most of the links."""
    folder = CrawlFolder(path)
    with folder.locked():
        folder.create(build_spec(None, ["http://site.test/"], {}), deal_buckets(1, []), bundled_suffixes())
        writer, random = ShardWriter(folder, 0), np.random.default_rng(0)
        for page in range(1, pages + 1):
            url = f"http://site.test/section-{page % 100}/an-article-of-ordinary-length-{page}.html"
            writer.add_url(UrlRow(0, url, Found.LINK, 1, Outcome.FETCHED, capture=page))
            capture = Capture(0, url, page, page, 200, "text/html", 1, page=True, size=1000, title=f"Article {page}")
            writer.add_capture(capture)
            targets = dict.fromkeys((random.random(3 * links) ** 3 * pages + 1).astype(int).tolist())
            writer.set_links(page, [target for target in targets if target != page][:links])
        writer.commit()
        writer.close()


given = options(__doc__, pages=(1_000_000, "pages in the crawl"), links=(10, "links on each page"))
with tempfile.TemporaryDirectory(prefix="gossamer-benchmark-") as scratch:
    crawl, ranks = Path(scratch, "crawl"), Path(scratch, "ranks.jsonl")
    make_crawl(crawl, given.pages, given.links)
    commands = {
        "rank": ["rank", crawl, "--format", "jsonl", "-o", ranks],
        "graph --format edges": ["graph", crawl, "--format", "edges", "-o", os.devnull],
        "graph --format svg": ["graph", crawl, "--format", "svg", "-o", os.devnull],
    }
    usages = {name: measure([GOSSAMER, *arguments]) for name, arguments in commands.items()}
    with ranks.open() as lines:
        edges = sum(json.loads(line)["out_links"] for line in lines)
table([{"command": name, "edges": edges, "CPU s": u.cpu, "peak MB": u.peak("memory")} for name, u in usages.items()])
check(
    {
        "every edge was ranked": edges == given.pages * given.links,
        "ranking takes under 1 GB": usages["rank"].peak("memory") < 1000,
    }
)
