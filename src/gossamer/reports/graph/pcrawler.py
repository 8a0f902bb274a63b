"""PCrawler's output: a block for each page, with its digest and every link on it."""

from collections.abc import Iterator

from gossamer.output.documents import pcrawler_block
from gossamer.store.reader import MAX_REDIRECTS, CrawlReader, Entry, PageEntry


def pcrawler_blocks(reader: CrawlReader) -> Iterator[str]:
    for number, page in enumerate(reader.pages(), 1):
        capture, asked = page.capture, _asked_for(reader, page)
        digest = (capture.sha1 or b"").hex()
        links = reader.links_from(page)
        yield pcrawler_block(number, capture.size or 0, capture.fetched_at, asked, page.row.url, digest, links)


def _asked_for(reader: CrawlReader, page: PageEntry) -> str:
    """The start of the redirects by which the crawl reached a page; without any, the page itself."""
    step = Entry(*page)
    for _ in range(MAX_REDIRECTS):
        before = reader.find(reader.shards[step.shard].url(step.row.parent).url) if step.row.parent else None
        if not (before and before.capture and before.capture.redirect_to):
            break
        step = before
    return step.row.url
