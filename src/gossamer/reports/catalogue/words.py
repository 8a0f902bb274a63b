"""Word counts."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from gossamer.output.rows import write_rows
from gossamer.page import words as lists
from gossamer.page.text.language import known_language
from gossamer.reports.base import Listing, Report, Row, Section, Window, as_rows, option
from gossamer.reports.catalogue.hosts import host_filter
from gossamer.reports.text.index import UNKNOWN_LANGUAGE, open_index
from gossamer.reports.text.reading import TEXT
from gossamer.reports.text.store import ANY, TextIndex

_MINOR_LANGUAGE = 0.02  # below this share of the words, a language's stop words would cost the others more than it


@dataclass
class WordsSummary:
    """What was counted, before any word was left out of the listing."""

    words: int
    pages: int
    copies: int  # pages that were not counted, because another has the same text
    failures: list[tuple[str, str]]  # pages that could not be read, with the error
    documents: bool = False  # are among the pages

    def __str__(self) -> str:
        gaps = {"with the same text as another": self.copies, "unreadable": len(self.failures)}
        left_out = ", ".join(f"{count:,} {reason}" for reason, count in gaps.items() if count)
        pages = f"{self.pages:,} pages{' and documents' * self.documents}"
        return f"Counted {self.words:,} words on {pages}." + (left_out and f" Pages left out: {left_out}.")


class Words(Report):
    """How often each word occurs in the pages' main text and comments, and on how many pages."""

    top: int | None = option(None, "Only the commonest. Default: 30 on a terminal, else all.", "N", served=False)
    stop_words: bool = option(False, 'Leave out function words such as "the" and "und".')
    stop_list: Path | None = option(None, "Leave out the words in this file.", "FILE")
    min_length: int = option(1, "Leave out shorter words.", "N", served=False)
    language: str | None = option(None, "Only paragraphs in this language.", "CODE")
    host: str | None = option(None, "Only this host's pages.", "HOST")
    by: Literal["language", "host"] | None = option(None, "Count each language or host apart.", served=False)
    ignore: Iterable[str] = ()

    columns, needs, partial_as = ("word", "count", "pages"), ("index",), "count"
    downloads = (Section("Words", "How often each word occurs, and on how many pages.", as_rows("words")),)

    def __post_init__(self) -> None:
        super().__post_init__()
        named = self.language or ANY
        self._language = named if named in (ANY, UNKNOWN_LANGUAGE) else known_language(named)
        self._host = host_filter(self.host)
        ignore = lists.read_word_list(self.stop_list.read_bytes()) if self.stop_list else self.ignore
        self._ignored = set(lists.fold(ignore if isinstance(ignore, str) else " ".join(ignore)).split())
        index = open_index(self.analyser)
        totals = index.totals(self._host, self._language)
        has_documents = self.analyser.count(TEXT) > self.reader.tally().pages
        self.summary = WordsSummary(*totals, index.copies(self._host), self.analyser.failures(TEXT), has_documents)

    def write(self, format_: str | None, output: str | None) -> None:
        write_rows(self, [*filter(None, [self.by]), *self.columns], format_, output)

    def rows(self) -> Iterator[Row]:
        index = open_index(self.analyser)
        scopes: Iterable[tuple[str, str]] = [(self._host, self._language)]
        if self.by == "language" and not self._language:
            scopes = [(self._host, code) for code, _, _ in index.languages(self._host)]
        elif self.by == "host" and not self._host:
            scopes = ((host, self._language) for host in index.hosts())
        for scope in scopes:
            yield from islice(self._rows(index, *scope), self.top and min(self.top, sys.maxsize))

    def _rows(self, index: TextIndex, host: str, language: str) -> Iterator[Row]:
        group: Row = {self.by: host if self.by == "host" else language} if self.by else {}
        left_out = self._left_out(index, host, language)
        for word, count, pages in index.words(host, language):
            if word not in left_out and len(word) >= self.min_length:
                yield {**group, "word": word, "count": count, "pages": pages}

    def _left_out(self, index: TextIndex, host: str, language: str) -> set[str]:
        return self._ignored | _stop_words(index, host, language) if self.stop_words else self._ignored

    def window(self, offset: int, limit: int) -> Window:
        if self.by or self.top:
            return super().window(offset, limit)
        index, scope = open_index(self.analyser), (self._host, self._language)
        total = index.distinct_words(*scope, self.min_length, self._left_out(index, *scope))
        return Window.of(self.rows(), offset, limit, total)


class Languages(Listing):
    """Each language's words, counted by paragraph, and the pages that have any; most words first."""

    route, needs = "languages", ("index",)

    def rows(self) -> list[Row]:
        found = open_index(self.analyser).languages(ANY)
        return [{"language": code, "pages": pages, "words": count} for code, pages, count in found]


def _stop_words(index: TextIndex, host: str, language: str) -> frozenset[str]:
    if language:
        return lists.stop_words(language)
    present = index.languages(host)
    least = _MINOR_LANGUAGE * sum(count for _, _, count in present)
    return frozenset[str]().union(*(lists.stop_words(code) for code, _, count in present if count >= least))
