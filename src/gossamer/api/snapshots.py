"""Results that close their own files, so that nobody has to."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial, update_wrapper
from inspect import isfunction
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from gossamer.output.rows import Row
from gossamer.store.database import storage_errors
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import CrawlReader

if TYPE_CHECKING:
    from gossamer.offline.analyser import Analyser

Summary = TypeVar("Summary")


class Snapshot:
    """One state of a crawl, shared by all the results made of it, and closed when the last of them is dropped."""

    def __init__(self, reader: CrawlReader) -> None:
        self.reader = reader
        weakref.finalize(self, reader.close)


_snapshots: weakref.WeakValueDictionary[object, Snapshot] = weakref.WeakValueDictionary()


def snapshot_of(folder: CrawlFolder) -> Snapshot:
    reader = CrawlReader(folder)
    files = [(folder.database_path(shard.number).stat().st_ino, shard.commit_number) for shard in reader.shards]
    return _snapshots.setdefault((threading.get_ident(), folder.path.resolve(), *files), Snapshot(reader))


class Kept:
    """Stands for a result that can be read again and again. Its derived files are open only while it is being read."""

    def __init__(self, result: object, analyser: "Analyser", snapshot: Snapshot) -> None:
        self._result, self._analyser, self._snapshot = result, analyser, snapshot
        self._lock, self._users = threading.RLock(), 0

    def __getattr__(self, name: str) -> Any:
        result = object.__getattribute__(self, "_result")  # which a half-made copy lacks
        member = getattr(type(result), name, None)
        if isfunction(member):
            return update_wrapper(partial(self._call, name), member)
        if not hasattr(member, "__get__"):
            return getattr(result, name)
        with self._open() as result:
            return getattr(result, name)

    def __iter__(self) -> Iterator[Any]:
        return self._stream("__iter__")

    def __dir__(self) -> list[str]:
        return dir(self._result)

    def __repr__(self) -> str:
        return repr(self._result)

    def _call(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        """An iterator is asked for twice: now, so that bad arguments fail at the call, and when it is read."""
        with self._open() as result:
            answer = getattr(result, name)(*arguments, **keywords)
        return self._stream(name, *arguments, **keywords) if isinstance(answer, Iterator) else answer

    def _stream(self, name: str, /, *arguments: Any, **keywords: Any) -> Iterator[Any]:
        with self._open() as result:
            yield from getattr(result, name)(*arguments, **keywords)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with self._lock:
            self._users += 1
        try:
            with storage_errors(self._snapshot.reader.folder.path):
                try:
                    yield self._result
                except Exception as error:
                    self._analyser.mend(error)
                    raise
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._analyser.close()


class Rows(Iterator[Row], Generic[Summary]):
    """Streamed rows with a `summary`, which is complete once they have all been read."""

    def __init__(self, opened: AbstractContextManager[Any]) -> None:
        self._rows = _report_then_rows(opened)
        self._report = next(self._rows)  # so that a bad option fails at the call

    def __next__(self) -> Row:
        return cast(Row, next(self._rows))

    @property
    def summary(self) -> Summary:
        return cast(Summary, self._report.summary)


def _report_then_rows(opened: AbstractContextManager[Any]) -> Iterator[Any]:
    with opened as report:
        yield report
        yield from report
