"""Which captures some functions have yet to see, and the batches in which they are handed over."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from gossamer.bounded import batched
from gossamer.offline.batches import Batch, StoredPage
from gossamer.offline.results import ResultStore
from gossamer.page.analysis import PageFunction
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Capture

BATCH_PAGES = 100
BATCH_BYTES = 8_000_000


class Task(NamedTuple):
    shard: int
    capture: Capture
    functions: tuple[PageFunction, ...]


def missing(reader: CrawlReader, stores: Mapping[PageFunction, ResultStore]) -> Iterator[Task]:
    """The pages that lack a result. On the way, results for what is no longer a page are dropped."""
    for shard in reader.shards:
        since = min(store.done_up_to(shard.number) for store in stores.values())
        for capture in shard.captures_changed_since(since):
            if capture.page:
                if lacking := tuple(
                    key for key, each in stores.items() if not each.has(capture.url, capture.fetched_at)
                ):
                    yield Task(shard.number, capture, lacking)
            elif (knowing := [each for each in stores.values() if each.knows(capture.url)]) and not _page(
                reader, capture.url
            ):
                for store in knowing:
                    store.drop(capture.url)


def chosen(reader: CrawlReader, function: PageFunction, urls: Iterable[str] | None) -> Iterator[Task]:
    """The pages among some URLs, or else all."""
    if urls is None:
        for shard in reader.shards:
            yield from (Task(shard.number, capture, (function,)) for capture in shard.captures(pages_only=True))
        return
    for url in urls:
        if page := _page(reader, url):
            yield Task(*page, (function,))


def _page(reader: CrawlReader, url: str) -> tuple[int, Capture] | None:
    entry = reader.find(url)
    return (entry.shard, entry.capture) if entry and entry.capture and entry.capture.page else None


def in_batches(reader: CrawlReader, tasks: Iterable[Task]) -> Iterator[Batch]:
    for (shard, functions), run in groupby(tasks, key=lambda task: (task.shard, task.functions)):
        for captures in batched((task.capture for task in run), lambda c: c.size or 0, BATCH_BYTES, BATCH_PAGES):
            yield Batch(reader.folder, shard, [_stored_page(reader, shard, each) for each in captures], functions)


def _stored_page(reader: CrawlReader, shard: int, capture: Capture) -> StoredPage:
    assert capture.url_id is not None
    row = reader.shards[shard].url(capture.url_id)
    redirects = reader.path_to(Entry(shard, row, capture))[-1 - row.hops :] if row.hops else [row.url]
    return StoredPage(capture, redirects[0], row.clicks)
