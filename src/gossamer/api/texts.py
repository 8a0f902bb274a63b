"""The methods of a crawl that read its text."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

if TYPE_CHECKING:
    from gossamer.engine.offline import Offline, Progress
    from gossamer.reports.corpus import CorpusSummary
    from gossamer.reports.extract import ExtractionSummary
    from gossamer.reports.words import WordsSummary

Row = dict[str, Any]
Fields = Mapping[str, str] | Iterable[tuple[str, str]]
Summary = TypeVar("Summary", covariant=True)


class _Report(Protocol[Summary]):
    @property
    def summary(self) -> Summary: ...

    def __iter__(self) -> Iterator[Row]: ...


class Rows(Iterator[Row], Generic[Summary]):
    """Streamed rows with a `summary`, which is complete once they have all been read."""

    def __init__(
        self, opened: AbstractContextManager["Offline"], make: Callable[["Offline"], _Report[Summary]]
    ) -> None:
        def stream() -> Iterator[Any]:
            with opened as offline:
                yield (report := make(offline))
                yield from report

        self._rows = stream()
        self._report: _Report[Summary] = next(self._rows)  # so that a bad option fails at the call

    def __next__(self) -> Row:
        return cast(Row, next(self._rows))

    @property
    def summary(self) -> Summary:
        return self._report.summary


class TextReports:
    """Each method takes `workers`, the number of processes, and `progress(name, done, total)`."""

    def _analysing(self) -> AbstractContextManager["Offline"]:
        raise NotImplementedError

    @contextmanager
    def _reading_text(self, workers: int | None, progress: "Progress | None") -> Iterator["Offline"]:
        from gossamer.engine.offline import Offline

        with self._analysing() as plain, Offline(plain.reader, workers, progress=progress) as offline:
            yield offline

    def corpus(
        self,
        language: str | Iterable[str] | None = None,
        *,
        workers: int | None = None,
        progress: "Progress | None" = None,
        **options: Any,
    ) -> "Rows[CorpusSummary]":
        """Each page's main text, metadata and comments. The options are those of `gossamer corpus`."""
        from gossamer.reports.corpus import Corpus

        return Rows(self._reading_text(workers, progress), lambda offline: Corpus(offline, language, **options))

    def extract(
        self,
        css: Fields = (),
        xpath: Fields = (),
        json_ld: Fields = (),
        *,
        workers: int | None = None,
        progress: "Progress | None" = None,
        **options: Any,
    ) -> "Rows[ExtractionSummary]":
        """A row of fields for each page, as in `extract(css={"price": ".price"})`."""
        from gossamer.reports.extract import Extraction

        opened = self._reading_text(workers, progress)
        return Rows(opened, lambda offline: Extraction(offline, css, xpath, json_ld, **options))

    def words(
        self, top: int | None = None, *, workers: int | None = None, progress: "Progress | None" = None, **options: Any
    ) -> "Rows[WordsSummary]":
        """Words, commonest first. The options are those of `gossamer words`."""
        from gossamer.reports.words import WordCounts

        return Rows(self._reading_text(workers, progress), lambda offline: WordCounts(offline, top, **options))

    def search(
        self,
        query: str,
        limit: int | None = 20,
        *,
        workers: int | None = None,
        progress: "Progress | None" = None,
        **options: Any,
    ) -> list[Row]:
        """The best pages for a query, with snippets. `offset`, `host` and `language` narrow the list."""
        from gossamer.reports.search import search

        with self._reading_text(workers, progress) as offline:
            return search(offline, query, limit, **options)
