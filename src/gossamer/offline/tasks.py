"""Which captures some functions have yet to see, and the batches in which they are handed over."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from gossamer.bounded import batched
from gossamer.offline.batches import Batch, StoredPage
from gossamer.offline.results import ResultStore
from gossamer.page.analysis import PageFunction
from gossamer.store.documents import has_text
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Capture

BATCH_PAGES = 100
BATCH_BYTES = 8_000_000


class Task(NamedTuple):
    shard: int
    capture: Capture
    functions: tuple[PageFunction, ...]


def missing(
    reader: CrawlReader, stores: Mapping[PageFunction, ResultStore], for_documents: Collection[PageFunction]
) -> Iterator[Task]:
    """The pages and documents that lack a result. On the way, results for what is neither any more are dropped."""
    for shard in reader.shards:
        since = min(store.done_up_to(shard.number) for store in stores.values())
        for capture in shard.captures_changed_since(since):
            due: Collection[PageFunction] = stores
            if not capture.page:
                if capture.title is None and not any(store.knows(capture.url) for store in stores.values()):
                    continue
                now = reader.find(capture.url)
                if now and now.capture and now.capture.id != capture.id:
                    continue  # the current capture speaks for the URL
                due = for_documents if has_text(now) else ()
                for key in stores.keys() - due:
                    stores[key].drop(capture.url)
            if lacking := tuple(key for key in due if not stores[key].has(capture.url, capture.fetched_at)):
                yield Task(shard.number, capture, lacking)


def chosen(reader: CrawlReader, function: PageFunction, urls: Iterable[str] | None) -> Iterator[Task]:
    """The pages and documents among some URLs, or else all pages."""
    if urls is None:
        for shard in reader.shards:
            yield from (Task(shard.number, capture, (function,)) for capture in shard.captures(pages_only=True))
        return
    for entry in map(reader.find, urls):
        if entry and entry.capture and has_text(entry):
            yield Task(entry.shard, entry.capture, (function,))


def in_batches(reader: CrawlReader, tasks: Iterable[Task]) -> Iterator[Batch]:
    for (shard, functions), run in groupby(tasks, key=lambda task: (task.shard, task.functions)):
        for captures in batched((task.capture for task in run), lambda c: c.size or 0, BATCH_BYTES, BATCH_PAGES):
            yield Batch(reader.folder, shard, [_stored_page(reader, shard, each) for each in captures], functions)


def _stored_page(reader: CrawlReader, shard: int, capture: Capture) -> StoredPage:
    assert capture.url_id is not None
    row = reader.shards[shard].url(capture.url_id)
    redirects = reader.path_to(Entry(shard, row, capture))[-1 - row.hops :] if row.hops else [row.url]
    return StoredPage(capture, redirects[0], row.clicks)
