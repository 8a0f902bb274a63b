"""A crawl's documents. They are no pages, but one that was read has a title as a page has, if only an empty one."""

import re
from collections.abc import Iterator

from gossamer.reasons import Why
from gossamer.store.database import columns
from gossamer.store.fates import Fate
from gossamer.store.reader import CrawlReader, Entry, PageEntry, ShardReader
from gossamer.store.rows import Capture, Tally, UrlRow

_PAGER = re.compile(r"[/?&_-](?:paged?|seite|offset|start)[/=_-]?\d+(?!\w)", re.IGNORECASE)
_READ = (Why.DOCUMENT, Why.DOCUMENT_PARTLY_SCANNED)


def has_text(entry: Entry | None) -> bool:
    """Whether a URL's current capture is a page or a document."""
    return bool(entry and entry.capture and (entry.capture.page or _is_document(entry.capture)))


def leads_to_pages(shard: ShardReader, row: UrlRow) -> bool:
    """Whether it continues a list, or is on the shortest way to another page or document, as an article is not."""
    if _PAGER.search(row.url):
        return True
    return any(each.parent == row.id and has_text(shard.entry(each)) for each in map(shard.url, shard.links(row.id)))


def _is_document(capture: Capture) -> bool:
    return capture.title is not None and "html" not in capture.content_type.lower()


def count_documents(tally: Tally) -> int:
    return sum(share.count for name, share in tally.fates.items() if Fate.named(name).why in _READ)


def documents(reader: CrawlReader) -> Iterator[PageEntry]:
    query = f"SELECT {columns(Capture, 'c.')} FROM captures c JOIN urls u ON u.id = c.url_id AND u.capture = c.id"
    for shard in reader.shards:
        for row in shard.db.execute(f"{query} WHERE c.title NOT NULL AND NOT c.page ORDER BY c.id"):
            if _is_document(capture := Capture(*row)):
                yield PageEntry(shard.number, shard.url(capture.url_id or 0), capture)
