"""Starting cluster crawls, and checking what they leave."""

import io
import os
import re
import time
from collections import Counter
from contextlib import contextmanager

import fsspec
from forked_dask import start
from support import eventually
from warcio.archiveiterator import ArchiveIterator

import gossamer
from gossamer.testing import SyntheticWeb

NAMES = {"resolve": "*.test:127.0.0.1", "allow_private": True}


def linked_web(**options):
    return SyntheticWeb(**{"hosts": 6, "pages": 20, "cross_links": 2, "addressing": "names", **options})


@contextmanager
def crawling(web, place, cluster, *options):
    """The command, running in the background. `finish` waits for it."""
    command = ["crawl", *web.seeds, *web.crawl_arguments, "-o", place, "--cluster", cluster.address, *options]
    with start("gossamer", command, os.environ) as process:
        try:
            yield process
        finally:
            process.kill()


def finish(process, code=0):
    ended, said = process.wait(180), process.stderr.read()
    assert ended == code, said
    return said


def wait_for_pages(place, process, count):
    def published():
        time.sleep(0.2)
        assert process.poll() is None, process.stderr.read()
        try:
            return gossamer.open(place).status().pages >= count
        except gossamer.UsageError:
            return False

    eventually(published, 120)


def placements(place):
    """(shard, worker) for each slice, in order."""
    with fsspec.open(f"{place}/info.log", "rt") as log:
        return [
            (int(shard), worker) for shard, worker in re.findall(r"Shard (\d+), epoch \d+, is on (\S+)", log.read())
        ]


def archived(place):
    """How often each URL is in the WARC files that the storage holds, as another tool reads them."""
    storage, root = fsspec.url_to_fs(place, use_listings_cache=False)
    return Counter(
        record.rec_headers["WARC-Target-URI"]
        for path in storage.find(root)
        if path.endswith(".warc.gz")
        for record in ArchiveIterator(io.BytesIO(storage.cat_file(path)))
        if record.rec_type in ("response", "revisit")
    )


def assert_whole(place, web):
    crawl, pages = gossamer.open(place), sorted(web.page_urls())
    assert (crawl.status().state, crawl.status().stop_reason) == ("finished", "complete")
    assert sorted(page["url"] for page in crawl.pages()) == pages
    assert sorted(crawl.graph()) == sorted(web.edges())
    copies = archived(place)
    assert {url: copies[url] for url in pages} == dict.fromkeys(pages, 1)


def shortest_gap(web):
    """Between two requests to one host."""
    last, gaps = {}, []
    for request in web.requests:
        host = request.headers["host"]
        gaps += [request.time - last[host]] if host in last else []
        last[host] = request.time
    return min(gaps)
