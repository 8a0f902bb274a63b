"""Kills a crawl, or one of its workers, at a random moment; runs the same command again; checks what it left."""

import random
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress

import psutil
from crawls import FULL_SPEED, GOSSAMER, options, real_seeds, scratch_crawl
from fastwarc.warc import ArchiveIterator as FastWarcIterator
from measure import check, measure, table
from warcio.archiveiterator import ArchiveIterator as WarcioIterator

from gossamer.testing import SyntheticWeb

ARGUMENTS = (*FULL_SPEED, "--workers", 2)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def is_worker(process, crawl):
    with suppress(psutil.NoSuchProcess):
        return any(file.path.startswith(str(crawl.folder)) for file in process.open_files())
    return False


def kill(crawl, moment, whole, chance):
    """Return who was killed, or None if there was nobody to kill, and whether any process outlived the crawl."""
    child = subprocess.Popen(crawl.command(*ARGUMENTS), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    time.sleep(moment)
    if child.poll() is not None:
        return None, False
    family = psutil.Process(child.pid).children(recursive=True)
    victims = [child] if whole else [process for process in family if is_worker(process, crawl)]
    if not victims:
        child.wait()
        return None, False
    with suppress(psutil.NoSuchProcess):
        chance.choice(victims).kill()
    child.wait()
    deadline = time.monotonic() + 5
    while (orphans := list(filter(is_alive, family))) and time.monotonic() < deadline:
        time.sleep(0.05)
    for orphan in orphans:
        orphan.kill()
    return "crawl" if whole else "worker", bool(orphans)


def responses(files, reader, header):
    found = Counter()
    for path in files:
        with path.open("rb") as stream:
            for record in reader(stream):
                if header(record, "WARC-Type") in ("response", "revisit"):
                    found[header(record, "WARC-Target-URI")] += 1
    return found


def inspect(crawl, pages, edges):
    files = list(crawl.folder.rglob("*.warc.gz"))
    by_warcio = responses(files, WarcioIterator, lambda record, name: record.rec_headers.get_header(name))
    by_fastwarc = responses(files, FastWarcIterator, lambda record, name: record.headers.get(name))
    return {
        "same pages": sorted(crawl.pages()) == pages,
        "same edges": sorted(crawl.edges()) == edges,
        "each page once for warcio": all(by_warcio[page] == 1 for page in pages),
        "and for FastWARC": by_fastwarc == by_warcio,
        "gzip -t": bool(files) and subprocess.run(["gzip", "-t", *files]).returncode == 0,
        "verify": subprocess.run([GOSSAMER, "verify", crawl.folder], capture_output=True).returncode == 0,
    }


@contextmanager
def sites(real, pages):
    """Seeds, and the pages and edges that they lead to if those are known."""
    if real:
        yield real_seeds()[:real], None
        return
    with SyntheticWeb(hosts=8, pages=pages, latency=0.03, addressing="addresses", process=True) as web:
        yield web.seeds, (web.page_urls(), web.edges())


def main():
    given = options(
        __doc__,
        size=(20, "kills"),
        pages=(800, "pages on each of 8 synthetic hosts"),
        real=(0, "crawl so many of the real sites instead"),
        seed=(0, "for the moments"),
    )
    chance, rows = random.Random(given.seed), []
    with sites(given.real, given.pages) as (seeds, known):
        with scratch_crawl(seeds) as crawl:
            duration = measure(crawl.command(*ARGUMENTS)).wall
            pages, edges = map(sorted, known or (crawl.pages(), crawl.edges()))
            rows.append({"killed": "nobody", "at s": duration, "no orphan": True, **inspect(crawl, pages, edges)})
        for _ in range(4 * given.size):
            with scratch_crawl(seeds) as crawl:
                moment = chance.uniform(0, duration)
                victim, orphans = kill(crawl, moment, len(rows) % 2, chance)
                if victim:
                    measure(crawl.command(*ARGUMENTS))
                    row = {"killed": victim, "at s": moment, "no orphan": not orphans}
                    rows.append(row | inspect(crawl, pages, edges))
            if len(rows) > given.size:
                break
    table(rows)
    claims = {name: all(row[name] for row in rows) for name in list(rows[0])[2:]}
    check({f"{given.size} kills landed": len(rows) > given.size, **claims})


if __name__ == "__main__":
    main()
