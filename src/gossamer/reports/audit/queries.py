"""Questions that only the audit and the report put to a crawl's state."""

from collections.abc import Iterator

from gossamer.store.database import columns, first
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import ELSEWHERE, RobotsRow, UrlRow
from gossamer.store.tables import URLS, unpack_ids


def found_as(crawl: CrawlReader, bits: int) -> Iterator[Entry]:
    """The URLs that were met in any of these ways."""
    for shard in crawl.shards:
        for row in shard.db.execute(f"{URLS} WHERE found & ? AND outcome != ? ORDER BY id", (bits, ELSEWHERE)):
            yield shard.entry(UrlRow(*row))


def anything_works_under(crawl: CrawlReader, folder: str) -> bool:
    """Whether a URL that starts with `folder`, which ends in a slash, was fetched."""
    shard = crawl.shards[crawl.folder.layout.shard_of(folder)]
    query = "SELECT 1 FROM urls WHERE url >= ? AND url < ? AND outcome = 'fetched' LIMIT 1"
    return bool(first(shard.db, query, folder, f"{folder[:-1]}0"))


def stylesheets(crawl: CrawlReader) -> Iterator[tuple[Entry, list[str]]]:
    """Whatever embeds other files and is not a page, with those files' URLs."""
    query = (
        f"SELECT l.assets, {columns(UrlRow, 'u.')} FROM links l JOIN urls u ON u.id = l.source "
        "JOIN captures c ON c.id = u.capture WHERE NOT c.page AND length(l.assets) > 0"
    )
    for shard in crawl.shards:
        for assets, *row in shard.db.execute(query):
            yield shard.entry(UrlRow(*row)), [shard.url(asset).url for asset in unpack_ids(assets)]


def robots_files(crawl: CrawlReader) -> Iterator[RobotsRow]:
    for shard in crawl.shards:
        yield from (
            RobotsRow(*row) for row in shard.db.execute(f"SELECT {columns(RobotsRow)} FROM robots ORDER BY host")
        )
