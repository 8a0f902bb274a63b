"""Times search, top words and languages on a large index, as the cockpit calls them.

The index is filled directly with made-up pages whose words follow Zipf's law, so no crawl of that size is needed.
The commonest words are on every page, which is the worst case for ranking.
"""

import tempfile
import time
from pathlib import Path

import numpy
from crawls import options
from measure import check, table

import gossamer
from gossamer.offline.analyser import Analyser
from gossamer.reports.catalogue.search import Search
from gossamer.reports.catalogue.words import Languages, Words
from gossamer.reports.text.index import open_index
from gossamer.reports.text.store import ANY, IndexedPage
from gossamer.store.reader import CrawlReader
from gossamer.testing import Server

VOCABULARY = 500_000
VIEWS = {
    "a rare word": lambda offline: list(Search(offline, "w20000")),
    "a word on a tenth of the pages": lambda offline: list(Search(offline, "w300")),
    "a word on every page": lambda offline: list(Search(offline, "w1")),
    "three words on every page": lambda offline: list(Search(offline, "w1 w2 w3")),
    "a phrase of such words": lambda offline: list(Search(offline, '"w1 w2"')),
    "a word on every page, one host": lambda offline: list(Search(offline, "w1", host="host1.test")),
    "a prefix of 111 words": lambda offline: list(Search(offline, "w1234*")),
    "top 100 words": lambda offline: list(Words(offline, 100, stop_words=True)),
    "languages": lambda offline: list(Languages(offline)),
}


def fill(index, pages, length):
    names = numpy.array([f"w{rank}" for rank in range(1, VOCABULARY + 1)], dtype=object)
    odds = numpy.cumsum(1 / numpy.arange(1, VOCABULARY + 1))
    random, counts = numpy.random.default_rng(0), numpy.zeros((2, VOCABULARY), int)
    with index.transaction():
        for number in range(pages):
            ranks = numpy.searchsorted(odds, random.random(length) * odds[-1])
            numpy.add.at(counts[0], ranks, 1)
            counts[1][ranks] += 1
            host, text = f"host{number % 10}.test", " ".join(names[ranks])
            index.add(IndexedPage(f"http://{host}/{number}", host, "en", number, text[:30], text, b""))
        for language in (ANY, "en"):
            index.add_counts(ANY, language, zip(names, *counts.tolist(), strict=True), (pages * length, pages))


def cpu_ms(folder, view):
    started = time.process_time()
    with CrawlReader(folder) as reader, Analyser(reader, refresh=False) as offline:
        assert view(offline), "a view that finds nothing measures nothing"
    return (time.process_time() - started) * 1000


def main():
    given = options(__doc__, pages=(100_000, "pages in the index"), words=(500, "words on each"))
    with tempfile.TemporaryDirectory(prefix="gossamer-benchmark-") as scratch, Server({"/": "<p>Hello"}) as site:
        folder = gossamer.crawl([site.url()], Path(scratch, "crawl"), delay=0).path
        with CrawlReader(folder) as reader, Analyser(reader, refresh=False) as offline:
            fill(open_index(offline), given.pages, given.words)
        times = {name: sorted(cpu_ms(folder, view) for _ in range(3))[1] for name, view in VIEWS.items()}
    table([{"view": name, "CPU ms, median of 3": ms} for name, ms in times.items()])
    check({"every view answers within 300 ms": max(times.values()) <= 300})


if __name__ == "__main__":
    main()
