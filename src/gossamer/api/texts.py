"""The methods of a crawl that read its text."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

if TYPE_CHECKING:
    from gossamer.offline.analyser import Analyser, Progress
    from gossamer.reports.text.corpus import CorpusSummary
    from gossamer.reports.text.extract import ExtractionSummary
    from gossamer.reports.text.words import WordsSummary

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
        self, opened: AbstractContextManager["Analyser"], make: Callable[["Analyser"], _Report[Summary]]
    ) -> None:
        def stream() -> Iterator[Any]:
            with opened as analyser:
                yield (report := make(analyser))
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

    def _analysing(self) -> AbstractContextManager["Analyser"]:
        raise NotImplementedError

    @contextmanager
    def _reading_text(self, workers: int | None, progress: "Progress | None") -> Iterator["Analyser"]:
        from gossamer.offline.analyser import Analyser

        with self._analysing() as plain, Analyser(plain.reader, workers, progress=progress) as analyser:
            yield analyser

    def corpus(
        self,
        language: str | Iterable[str] | None = None,
        *,
        workers: int | None = None,
        progress: "Progress | None" = None,
        **options: Any,
    ) -> "Rows[CorpusSummary]":
        """Each page's main text, metadata and comments. The options are those of `gossamer corpus`."""
        from gossamer.reports.text.corpus import Corpus

        return Rows(self._reading_text(workers, progress), lambda analyser: Corpus(analyser, language, **options))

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
        from gossamer.reports.text.extract import Extraction

        opened = self._reading_text(workers, progress)
        return Rows(opened, lambda analyser: Extraction(analyser, css, xpath, json_ld, **options))

    def words(
        self, top: int | None = None, *, workers: int | None = None, progress: "Progress | None" = None, **options: Any
    ) -> "Rows[WordsSummary]":
        """Words, commonest first. The options are those of `gossamer words`."""
        from gossamer.reports.text.words import WordCounts

        return Rows(self._reading_text(workers, progress), lambda analyser: WordCounts(analyser, top, **options))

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
        from gossamer.reports.text.search import search

        with self._reading_text(workers, progress) as analyser:
            return search(analyser, query, limit, **options)
