"""Results that hold files only while they are being read, so that nobody has to close them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, update_wrapper
from inspect import isfunction
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from gossamer.output.rows import Row
from gossamer.store.database import storage_errors
from gossamer.store.reader import CrawlReader

if TYPE_CHECKING:
    from gossamer.offline.analyser import Analyser

Summary = TypeVar("Summary")


class Reopening:
    """Stands for what `make` gives. A call or an iteration opens the crawl, and the last one to end closes it.

    The result keeps what it has worked out. If the crawl has moved on in between, it is made again.
    """

    def __init__(self, analyser: "Analyser", make: Callable[["Analyser"], Any]) -> None:
        self._analyser, self._make, self._stamp = analyser, make, analyser.stamp()
        self._lock, self._users = threading.RLock(), 0
        self._result = make(analyser)  # while the caller has the analyser open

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
        analyser = self._analyser
        with storage_errors(analyser.reader.folder.path):
            try:
                with self._lock:
                    self._users += 1
                    if self._users == 1:
                        self._reopen()
                yield self._result
            finally:
                with self._lock:
                    self._users -= 1
                    if not self._users:
                        analyser.close()
                        analyser.reader.close()

    def _reopen(self) -> None:
        analyser, known = self._analyser, self._analyser.reader
        analyser.reader = CrawlReader(known.folder)
        if (stamp := analyser.stamp()) == self._stamp:
            known.shards, analyser.reader = analyser.reader.shards, known
        else:
            self._result, self._stamp = self._make(analyser), stamp


class Rows(Iterator[Row], Generic[Summary]):
    """Streamed rows with a `summary`, which is complete once they have all been read."""

    def __init__(self, report: Reopening) -> None:
        self._report, self._rows = report, iter(report)

    def __next__(self) -> Row:
        return cast(Row, next(self._rows))

    @property
    def summary(self) -> Summary:
        return cast(Summary, self._report.summary)
