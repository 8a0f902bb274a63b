"""Replays the SQLite site in pywb, imports and mirrors the PostgreSQL manual, and recrawls both.

Needs wget and Chromium, and the programs that GOSSAMER_TEST_PYWB, GOSSAMER_WACZ and GOSSAMER_LYCHEE name.
"""

import json
import os
import re
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from crawls import FULL_SPEED, GOSSAMER, options, real_seeds
from measure import check, measure, table
from warcio import ArchiveIterator
from wayback import browser_tab, view, wayback

import gossamer
from gossamer.crawler.render.browser import find_chromium

EMBEDDED = re.compile(
    r"""(?:\b(?:src|srcset|data|background)\s*=|url\(|@import|<link[^>]*href=)\s*["']?([^"'\s>)]+)""", re.I
)


def crawled(seed, folder):
    measure([GOSSAMER, "crawl", seed, "-o", folder, "--assets", *FULL_SPEED])
    return gossamer.open(folder)


def covering(crawl):
    """Pages that between them name every embedded file. A pattern finds those, so as not to trust the crawler."""
    named = set()
    for url in [page["url"] for page in crawl.pages()]:
        mentions = EMBEDDED.findall(crawl.body(url).decode(errors="replace"))
        if files := {urljoin(url, mention) for mention in mentions} - named:
            named |= files
            yield url


def replay(crawl, scratch, most, pictures):
    served, replayed, differing, pages = set(), set(), [], list(covering(crawl))[:most]
    archives = sorted(crawl.path.glob("shards/*/*.warc.gz"))
    with browser_tab(find_chromium(), urlsplit(pages[0]).hostname) as tab:
        originals = [view(tab, url) for url in pages]
    with (
        browser_tab(find_chromium(), "127.0.0.1") as tab,
        wayback(os.environ["GOSSAMER_TEST_PYWB"], archives, scratch) as address,
    ):
        for number, (url, live) in enumerate(zip(pages, originals, strict=True)):
            again = view(tab, address(url), picture=pictures and f"{pictures}/{number}.png")
            served, replayed = served | live.loaded, replayed | again.loaded
            differing += [url] * (sorted(again.widths) != sorted(live.widths))
    print(*sorted(served - replayed), *differing, sep="\n")
    table([{"pages viewed": len(pages), "files served": len(served), "files replayed": len(served & replayed)}])
    crawl.export(scratch / "site.wacz")
    valid = subprocess.run([os.environ["GOSSAMER_WACZ"], "validate", "-f", scratch / "site.wacz"]).returncode == 0
    return {"every image and stylesheet replays": served and served <= replayed and not differing, "valid WACZ": valid}


def import_from_wget(crawl, scratch):
    seed = crawl.spec.get_seed_urls()[0]
    fetch = ["wget", "-q", "-r", "-l", "inf", "-p", "--delete-after", "--no-proxy", "--warc-file=wget", seed]
    measure(fetch, cwd=scratch, exit_codes=(0, 8))
    usage = measure([GOSSAMER, "import", scratch / "wget.warc.gz", "-o", scratch / "imported"])
    both = {"gossamer": crawl, "wget, imported": gossamer.open(scratch / "imported")}
    edges = {name: set(each.graph()) for name, each in both.items()}
    table([{"crawl": name, "pages": each.status().pages, "edges": len(edges[name])} for name, each in both.items()])
    print(f"The import took {usage.cpu:.1f} CPU-seconds.")
    return {"the same graph": edges["gossamer"] and edges["gossamer"] == edges["wget, imported"]}


def mirror(crawl, scratch):
    usage = measure([GOSSAMER, "export", crawl.path, scratch / "mirror", "--mirror"])
    lychee = [os.environ["GOSSAMER_LYCHEE"], "--offline", "--include-fragments", "--format", "json", scratch / "mirror"]
    found = json.loads(subprocess.run(lychee, stdout=subprocess.PIPE).stdout)
    links = {"sound links": found["successful"], "live addresses": found["excludes"], "broken": found["errors"]}
    table([{"mirror's CPU-seconds": usage.cpu, "MB": usage.peak("memory"), **links}])
    return {"no broken link in the mirror": found["successful"] and not found["errors"]}


def body_bytes(crawl):
    """Those of the responses that this run received; a copied response keeps its earlier date."""
    total, start = 0, crawl.status().started_at
    for path in crawl.path.glob("shards/*/*.warc.gz"):
        with path.open("rb") as file:
            for record in ArchiveIterator(file):
                if record.http_headers and record.rec_type != "request":
                    fresh = datetime.fromisoformat(record.rec_headers["WARC-Date"]).timestamp() >= start
                    total += fresh * int(record.http_headers.get_header("Content-Length", 0))
    return total


def recrawl(name, old):
    measure([GOSSAMER, "recrawl", old.path, "-o", f"{old.path}-again"])
    new = gossamer.open(f"{old.path}-again")
    first, second = body_bytes(old), body_bytes(new)
    with_heads = new.status().bytes / old.status().bytes
    table(
        [
            {
                "site": name,
                "body bytes": first,
                "again": second,
                "%": 100 * second / first,
                "% with heads": 100 * with_heads,
            }
        ]
    )
    same = set(old.graph()) == set(new.graph()) and not list(old.diff(new)) and new.verify().ok
    return {f"{name}: under 2% of the body bytes": second < 0.02 * first, f"{name}: whole and unchanged": same}


def main():
    given = options(__doc__, size=(10_000, "pages to view"), pictures=("", "a folder for screenshots of the replay"))
    with tempfile.TemporaryDirectory(prefix="gossamer-benchmark-") as name:
        scratch, seeds = Path(name), real_seeds()
        postgres, sqlite = crawled(seeds[1], scratch / "postgres"), crawled(seeds[3], scratch / "sqlite")
        claims = import_from_wget(postgres, scratch) | recrawl("postgres", postgres) | recrawl("sqlite", sqlite)
        claims |= mirror(postgres, scratch) | replay(sqlite, scratch, given.size, given.pictures)
    check(claims)


if __name__ == "__main__":
    main()
