"""Offline analysis: functions mapped over a crawl's pages, in parallel, with their results stored as they come."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gossamer import __version__
from gossamer.bounded import batched
from gossamer.errors import GossamerError, UsageError
from gossamer.offline.batches import Batch, StoredPage, unpacker
from gossamer.offline.cache import DerivedFile, ResultStore, StoredResult, derived_folder
from gossamer.offline.pool import run_batches
from gossamer.page.analysis import Analysis, PageFunction
from gossamer.store.reader import CrawlReader, Entry
from gossamer.store.rows import Capture
from gossamer.store.tables import Closing

Progress = Callable[[str, int, int], None]  # the work's name, pages done, pages in all
File = TypeVar("File", bound=DerivedFile)

BATCH_PAGES = 100
BATCH_BYTES = 8_000_000


class Result(NamedTuple):
    number: int  # grows with every result stored
    url: str
    value: Any


class _Task(NamedTuple):
    shard: int
    capture: Capture
    functions: tuple[PageFunction, ...]


class Analyser(Closing):
    """The analyses of one snapshot of a crawl. With `refresh=False` nothing is computed, and results may be stale."""

    def __init__(
        self,
        reader: CrawlReader,
        workers: int | None = None,
        executor: Executor | None = None,
        progress: Progress | None = None,
        refresh: bool = True,
    ) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"workers must be at least 1, not {workers}.")
        self.reader, self.workers, self.executor, self.refresh = reader, workers, executor, refresh
        self.progress: Progress = progress or (lambda name, done, total: None)
        self._files: dict[str, DerivedFile] = {}
        self._readers: dict[tuple[str, str], tuple[ResultStore, Callable[[bytes], Any]]] = {}

    def close(self) -> None:
        """Close the derived files. The reader stays its owner's."""
        self._readers.clear()
        while self._files:
            self._files.popitem()[1].close()

    @cached_property
    def folder(self) -> Path:
        return derived_folder(self.reader.folder)

    def file(self, name: str, kind: type[File]) -> File:
        """A derived database, kept open until `close`."""
        if name not in self._files:
            self._files[name] = kind(self.folder / f"{name}.sqlite")
        file = self._files[name]
        assert isinstance(file, kind)
        return file

    def stamp(self) -> str:
        """Text that changes whenever the crawl, or gossamer, does."""
        commits = ",".join(str(shard.commit_number) for shard in self.reader.shards)
        return f"{self._edition} {self.reader.folder.spec_count} {commits}"

    @property
    def _edition(self) -> str:
        return f"{__version__} {self.reader.folder.manifest.created}"

    def update(self, *analyses: Analysis) -> int:
        """Bring the analyses up to date in one pass over the archive. Returns the number of pages read."""
        if not self.refresh:
            return 0
        stores = {analysis.name: self._store(analysis) for analysis in analyses}
        stale = {analysis.name: analysis for analysis in analyses if not self.is_current(analysis)}.values()
        if not stale:
            return 0
        self._readers.clear()
        for analysis in stale:
            stores[analysis.name].use_version(f"{self._edition} {analysis.version}")
        # partial() gives each function an identity of its own, even if two analyses share it.
        by_function: dict[PageFunction, ResultStore] = {partial(a.function): stores[a.name] for a in stale}
        total, done = sum(1 for _ in self._missing(by_function)), 0
        for batch, answers in run_batches(self._batches(self._missing(by_function)), self.workers, self.executor):
            for function, column in zip(batch.functions, zip(*answers, strict=True), strict=True):
                pairs = zip((page.capture for page in batch.pages), column, strict=True)
                by_function[function].put(StoredResult(page.url, page.fetched_at, *answer) for page, answer in pairs)
            done += len(answers)
            self.progress("Analysing pages", done, max(total, done))
        for store in by_function.values():
            with store.transaction():
                for shard in self.reader.shards:
                    store.set_note(f"commit {shard.number}", str(shard.commit_number))
        return done

    def is_current(self, analysis: Analysis) -> bool:
        store = self._store(analysis)
        return self._is_readable(analysis) and all(
            _done_up_to(store, shard.number) == shard.commit_number for shard in self.reader.shards
        )

    def _is_readable(self, analysis: Analysis) -> bool:
        return self._store(analysis).note("version") == f"{self._edition} {analysis.version}"

    def _store(self, analysis: Analysis) -> ResultStore:
        name = analysis.name
        if not re.fullmatch(r"[a-z0-9_-]{1,60}", name):
            name = f"{re.sub(r'[^A-Za-z0-9_-]', '_', name)[-60:]}-{zlib.crc32(name.encode(errors='replace')):08x}"
        return self.file(f"pages-{name}", ResultStore)

    def _missing(self, stores: dict[PageFunction, ResultStore]) -> Iterator[_Task]:
        """The pages that lack a result. On the way, results for what is no longer a page are dropped."""
        for shard in self.reader.shards:
            since = min(_done_up_to(store, shard.number) for store in stores.values())
            for capture in shard.captures_changed_since(since):
                lacking = tuple(key for key, store in stores.items() if not store.has(capture.url, capture.fetched_at))
                if capture.page and lacking:
                    yield _Task(shard.number, capture, lacking)
                elif not capture.page and len(lacking) < len(stores):
                    for store in stores.values():
                        store.drop(capture.url)

    def _batches(self, tasks: Iterable[_Task]) -> Iterator[Batch]:
        for (shard, functions), run in groupby(tasks, key=lambda task: (task.shard, task.functions)):
            for captures in batched((task.capture for task in run), lambda c: c.size or 0, BATCH_BYTES, BATCH_PAGES):
                yield Batch(self.reader.folder, shard, [self._stored_page(shard, c) for c in captures], functions)

    def _stored_page(self, shard: int, capture: Capture) -> StoredPage:
        assert capture.url_id is not None
        row = self.reader.shards[shard].url(capture.url_id)
        redirects = self.reader.path_to(Entry(shard, row, capture))[-1 - row.hops :] if row.hops else [row.url]
        return StoredPage(capture, redirects[0], row.clicks)

    def results(self, analysis: Analysis, origin: str | None = None, after: int = 0) -> Iterator[Result]:
        """Each page's result, in the order they were stored, after an update."""
        self.update(analysis)
        if self._is_readable(analysis):
            unpack = unpacker(analysis.result)
            for number, url, data in self._store(analysis).values(after, origin):
                yield Result(number, url, unpack(data))

    def result(self, analysis: Analysis, url: str) -> Any:
        """One page's stored result, or None."""
        key = (analysis.name, analysis.version)
        if key not in self._readers:
            if not self._is_readable(analysis):
                return None
            self._readers[key] = (self._store(analysis), unpacker(analysis.result))
        store, unpack = self._readers[key]
        data = store.value(url)
        return None if data is None else unpack(data)

    def count(self, analysis: Analysis) -> int:
        return self._store(analysis).count()

    def sample(self, analysis: Analysis, origin: str, size: int) -> list[Any]:
        """Up to `size` results from all over one origin; the same ones whatever the order of the crawl."""
        stored = self._store(analysis).sample(origin, size) if self._is_readable(analysis) else ()
        return list(map(unpacker(analysis.result), stored))

    def failures(self, analysis: Analysis) -> list[tuple[str, str]]:
        """The pages on which the function raised, each with the error."""
        return self._store(analysis).failures()

    def forget_failures(self, analysis: Analysis) -> None:
        """Have the next update try those pages again."""
        self._store(analysis).forget_failures()

    def map(self, function: PageFunction, urls: Iterable[str] | None = None) -> Iterator[tuple[str, Any]]:
        """Apply a function to all pages, or to some, and store nothing."""
        total = len(urls) if isinstance(urls, Sequence) else self.reader.tally().pages
        unpack, done = unpacker(), 0
        for batch, answers in run_batches(self._batches(self._tasks(function, urls)), self.workers, self.executor):
            for (capture, *_), (answer,) in zip(batch.pages, answers, strict=True):
                if answer.value is None:
                    raise GossamerError(f"Could not analyse {capture.url}: {answer.error}")
                yield capture.url, unpack(answer.value)
            done += len(answers)
            self.progress("Reading pages", done, max(total, done))

    def _tasks(self, function: PageFunction, urls: Iterable[str] | None) -> Iterator[_Task]:
        if urls is None:
            for shard in self.reader.shards:
                yield from (_Task(shard.number, capture, (function,)) for capture in shard.captures(pages_only=True))
            return
        for url in urls:
            if (entry := self.reader.find(url)) and entry.capture and entry.capture.page:
                yield _Task(entry.shard, entry.capture, (function,))


def _done_up_to(store: ResultStore, shard: int) -> int:
    return int(store.note(f"commit {shard}") or -1)
