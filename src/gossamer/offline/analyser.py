"""Offline analysis: functions mapped over a crawl's pages, in parallel, with their results stored as they come."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gossamer import __version__
from gossamer.bounded import batched
from gossamer.errors import GossamerError, UsageError
from gossamer.offline.batches import pack, run_batch, unpacker
from gossamer.offline.cache import DerivedFile, derived_folder, identity_of, is_damage
from gossamer.offline.pool import Done, run_batches
from gossamer.offline.results import ResultStore, StoredResult
from gossamer.offline.tasks import Task, chosen, in_batches, missing
from gossamer.offline.unreadable import Unreadable, unreadable_among
from gossamer.page.analysis import Analysis, PageFunction
from gossamer.store.reader import CrawlReader
from gossamer.store.tables import Closing

Progress = Callable[[str, int, int], None]  # the work's name, pages done, pages in all
File = TypeVar("File", bound=DerivedFile)


class Result(NamedTuple):
    number: int  # grows with every result stored
    url: str
    value: Any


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
        self._readers: dict[tuple[str, str, Any], tuple[ResultStore, Callable[[bytes], Any]]] = {}
        self._used: dict[str, Analysis] = {}
        self._computed = lru_cache(maxsize=1024)(self.of_page)
        self._tried: set[str] = set()
        self._passed_over: dict[str, str] = {}

    def __exit__(self, _: object = None, error: object = None, *__: object) -> None:
        try:
            self.mend(error)
        finally:
            self.close()

    def mend(self, error: object) -> None:
        """If a damaged derived file caused the error, discard the file and say so."""
        if isinstance(error, Exception) and (is_damage(error) or is_damage(error.__cause__)):
            for name, file in self._files.items():
                if file.discard_if_damaged():
                    del self._files[name]
                    raise GossamerError(
                        f"{file.path} was damaged. Run the same command again to rebuild it."
                    ) from error

    def close(self) -> None:
        """Close the derived files. The reader stays its owner's."""
        self._readers.clear()
        while self._files:
            self._files.popitem()[1].close()

    @cached_property
    def folder(self) -> Path:
        return derived_folder(self.reader.folder)

    def file(self, name: str, kind: type[File], *, kept: bool = True) -> File:
        """A derived database, open until `close`, and gone then unless it is kept."""
        if name not in self._files:
            self._files[name] = kind(self.folder / f"{name}.sqlite" if kept else None)
        file = self._files[name]
        assert isinstance(file, kind)
        return file

    def stamp(self, *analyses: Analysis) -> str:
        """Text that changes whenever the crawl, gossamer or a result of these analyses does, after an update."""
        self.update(*analyses)
        commits = ",".join(str(shard.commit_number) for shard in self.reader.shards)
        states = (self._store(analysis).state() for analysis in analyses)
        return " ".join([self._edition, str(self.reader.folder.spec_count), commits, *states])

    def identity(self, analysis: Analysis) -> str:
        """Text that changes when a result's number no longer tells whether it is new."""
        return f"{self._edition} {analysis.version} {self._store(analysis).identity}"

    def identities(self, names: Iterable[str] | None = None) -> dict[str, str | None]:
        """Of the derived files with these names, or of the open ones. One that is lost or damaged has none."""
        if names is None:
            return {name: file.identity for name, file in self._files.items()}
        return {name: identity_of(self.folder / f"{name}.sqlite") for name in names}

    @property
    def _edition(self) -> str:
        return f"{__version__} {self.reader.folder.manifest.created}"

    def update(self, *analyses: Analysis) -> int:
        """Bring the analyses up to date in one pass over the archive. Returns the number of pages read."""
        self._used |= {analysis.name: analysis for analysis in analyses}
        stale = {analysis.name: analysis for analysis in analyses if self.refresh and not self.is_current(analysis)}
        if not stale:
            return 0
        self._readers.clear()
        for analysis in stale.values():
            self._store(analysis).use_version(f"{self._edition} {analysis.version}")
        # partial() gives each function an identity of its own, even if two analyses share it.
        functions: dict[PageFunction, Analysis] = {partial(each.function): each for each in stale.values()}
        stores = {function: self._store(analysis) for function, analysis in functions.items()}
        for function, analysis in functions.items():
            if analysis.from_crawl:
                for results in batched(self._kept_by_crawl(analysis, {function: stores[function]}), lambda _: 1, 500):
                    stores[function].put(results)
        tasks = partial(missing, self.reader, stores, [key for key, each in functions.items() if each.documents])
        total, done = sum(1 for _ in tasks()), 0
        for batch, answers in self._run(tasks()) if total else ():
            for function, column in zip(batch.functions, zip(*answers, strict=True), strict=True):
                pairs = zip((page.capture for page in batch.pages), column, strict=True)
                stores[function].put(StoredResult(page.url, page.fetched_at, *answer) for page, answer in pairs)
            done += len(answers)
            self.progress("Analysing pages", done, max(total, done))
        for store in stores.values():
            store.finish({shard.number: shard.commit_number for shard in self.reader.shards})
        self._tried |= {self.identity(analysis) for analysis in stale.values()}
        return done

    def _kept_by_crawl(self, analysis: Analysis, stores: dict[PageFunction, ResultStore]) -> Iterator[StoredResult]:
        for shard, capture, _ in missing(self.reader, stores, ()):
            if analysis.from_crawl and (result := analysis.from_crawl(self.reader.shards[shard], capture)):
                yield StoredResult(capture.url, capture.fetched_at, pack(result), None)

    def _run(self, tasks: Iterable[Task]) -> Done:
        return run_batches(in_batches(self.reader, tasks), self.workers, self.executor)

    def is_current(self, analysis: Analysis) -> bool:
        """Whether every page has a result, or has failed under this very analyser."""
        store = self._store(analysis)
        return self._is_readable(analysis) and (
            self.identity(analysis) in self._tried
            or all(store.done_up_to(shard.number) == shard.commit_number for shard in self.reader.shards)
        )

    def _is_readable(self, analysis: Analysis) -> bool:
        return self._store(analysis).note("version") == f"{self._edition} {analysis.version}"

    def _store(self, analysis: Analysis) -> ResultStore:
        name = analysis.name
        if not re.fullmatch(r"[a-z0-9_-]{1,60}", name):
            name = f"{re.sub(r'[^A-Za-z0-9_-]', '_', name)[-60:]}-{zlib.crc32(name.encode(errors='replace')):08x}"
        return self.file(f"pages-{name}", ResultStore, kept=analysis.kept)

    def results(
        self, analysis: Analysis, origin: str | None = None, after: int = 0, wanted: Callable[[str], bool] = bool
    ) -> Iterator[Result]:
        """Each page's result, in the order they were stored, after an update. It is None if its URL is not wanted."""
        self.update(analysis)
        if self._is_readable(analysis):
            unpack = unpacker(analysis.result)
            for number, url, data in self._store(analysis).values(after, origin):
                yield Result(number, url, unpack(data) if wanted(url) else None)

    def result(self, analysis: Analysis, url: str) -> Any:
        """One page's stored result, or None."""
        key = (analysis.name, analysis.version, analysis.result)
        if key not in self._readers:
            if not self._is_readable(analysis):
                return None
            self._readers[key] = (self._store(analysis), unpacker(analysis.result))
        store, unpack = self._readers[key]
        data = store.value(url)
        return None if data is None else unpack(data)

    def result_now(self, analysis: Analysis, url: str) -> Any:
        """For an analysis that few pages may need: unless it has been updated, this one page is read."""
        return self.result(analysis, url) if analysis.name in self._used else self._computed(analysis, url)

    def of_page(self, analysis: Analysis, url: str) -> Any:
        """A result that is not stored. None if the URL is no page, or if that fails, which `unreadable` then tells."""
        entry = self.reader.find(url)
        if not (entry and entry.capture and entry.capture.page):
            return None
        [batch] = in_batches(self.reader, [Task(entry.shard, entry.capture, (analysis.function,))])
        [[answer]] = run_batch(batch, self.reader.shards[entry.shard])
        if answer.value is None:
            self._passed_over[url] = str(answer.error)
        return answer.value and unpacker(analysis.result)(answer.value)

    def urls(self, analysis: Analysis) -> Iterator[str]:
        """Of the pages that have a stored result."""
        return self._store(analysis).urls() if self._is_readable(analysis) else iter(())

    def last_number(self, analysis: Analysis) -> int:
        return self._store(analysis).last_number() or 0

    def count(self, analysis: Analysis) -> int:
        return self._store(analysis).count()

    def sample(self, analysis: Analysis, origin: str, size: int) -> list[Any]:
        """Up to `size` results from all over one origin; the same ones whatever the order of the crawl."""
        stored = self._store(analysis).sample(origin, size) if self._is_readable(analysis) else ()
        return list(map(unpacker(analysis.result), stored))

    def failures(self, analysis: Analysis) -> list[tuple[str, str]]:
        """The pages on which the function raised, each with the error."""
        return self._store(analysis).failures()

    @property
    def has_passed_over(self) -> bool:
        """Whether a page failed whose result is not stored. No stamp tells of that."""
        return bool(self._passed_over)

    def unreadable(self) -> Unreadable | None:
        """The pages that are missing from whatever has been asked of this analyser."""
        stored = (self.failures(analysis) for analysis in self._used.values() if self._is_readable(analysis))
        return unreadable_among(dict(chain(*stored)) | self._passed_over)

    def check_readable(self, *, answered: bool = True) -> None:
        """Fail if no page could be read, or if some could not and the others gave no answer."""
        unread = self.unreadable() if self.refresh else None
        if unread and (not answered or any(self._store(each).has_only_failures() for each in self._used.values())):
            raise GossamerError(f"There is no answer, since {unread}")

    def map(
        self, function: PageFunction, urls: Iterable[str] | None = None, *, strict: bool = True
    ) -> Iterator[tuple[str, Any]]:
        """Apply a function to all pages, or to some, and store nothing. Unless strict, failures go to `unreadable`."""
        total = len(urls) if isinstance(urls, Sequence) else self.reader.tally().pages
        unpack, done = unpacker(), 0
        for batch, answers in self._run(chosen(self.reader, function, urls)):
            for (capture, *_), (answer,) in zip(batch.pages, answers, strict=True):
                if answer.value is not None:
                    yield capture.url, unpack(answer.value)
                elif strict:
                    raise GossamerError(f"Could not analyse {capture.url}: {answer.error}")
                else:
                    self._passed_over[capture.url] = str(answer.error)
            done += len(answers)
            self.progress("Reading pages", done, max(total, done))
