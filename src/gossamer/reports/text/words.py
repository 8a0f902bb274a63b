"""Word counts over a crawl's text. They are kept on disk, so no vocabulary is too large."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from gossamer.errors import UsageError
from gossamer.offline.analyser import Analyser
from gossamer.page.text import words as lists
from gossamer.page.text.language import known_language
from gossamer.page.text.main_text import FAST_TEXT
from gossamer.reports.text.index import UNKNOWN_LANGUAGE, host_filter, open_index
from gossamer.reports.text.store import ANY, TextIndex

GROUPINGS = ("language", "host")
_MINOR_LANGUAGE = 0.02  # below this share of the words, a language's stop words would cost the others more than it


@dataclass
class WordsSummary:
    """What was counted, before any word was left out of the listing."""

    words: int
    pages: int
    copies: int  # pages that were not counted, because another has the same text
    failures: list[tuple[str, str]]  # pages that could not be read, with the error

    def __str__(self) -> str:
        gaps = {"with the same text as another": self.copies, "unreadable": len(self.failures)}
        left_out = ", ".join(f"{count:,} {reason}" for reason, count in gaps.items() if count)
        return f"Counted {self.words:,} words on {self.pages:,} pages." + (left_out and f" Pages left out: {left_out}.")


class WordCounts:
    """Words, commonest first. `stop_words` leaves out function words; `by` counts each language or host apart."""

    def __init__(
        self,
        analyser: Analyser,
        top: int | None = None,
        language: str | None = None,
        host: str | None = None,
        stop_words: bool = False,
        ignore: Iterable[str] = (),
        by: str | None = None,
        min_length: int = 1,
    ) -> None:
        if by is not None and by not in GROUPINGS:
            raise UsageError(f"Words can be counted by {' or '.join(GROUPINGS)}, not by {by!r}.")
        if top is not None and top < 0:
            raise UsageError(f"top must be 0 or more, not {top}.")
        self._language = language if language == UNKNOWN_LANGUAGE else known_language(language) if language else ANY
        self._host = host_filter(host)
        self._ignored = set(lists.fold(ignore if isinstance(ignore, str) else " ".join(ignore)).split())
        self._top, self._stop_words, self._by = top and min(top, sys.maxsize), stop_words, by
        self._min_length = min_length
        self._index = index = open_index(analyser)
        totals = index.totals(self._host, self._language)
        self.summary = WordsSummary(*totals, index.copies(self._host), analyser.failures(FAST_TEXT))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        scopes: Iterable[tuple[str, str]] = [(self._host, self._language)]
        if self._by == "language" and not self._language:
            scopes = [(self._host, code) for code, _, _ in self._index.languages(self._host)]
        elif self._by == "host" and not self._host:
            scopes = ((host, self._language) for host in self._index.hosts())
        for scope in scopes:
            yield from islice(self._rows(*scope), self._top)

    def _rows(self, host: str, language: str) -> Iterator[dict[str, Any]]:
        group = {self._by: host if self._by == "host" else language} if self._by else {}
        left_out = self._ignored | _stop_words(self._index, host, language) if self._stop_words else self._ignored
        for word, count, pages in self._index.words(host, language):
            if word not in left_out and len(word) >= self._min_length:
                yield {**group, "word": word, "count": count, "pages": pages}


def words(analyser: Analyser, top: int | None = None, **options: Any) -> Iterator[dict[str, Any]]:
    return iter(WordCounts(analyser, top, **options))


def _stop_words(index: TextIndex, host: str, language: str) -> frozenset[str]:
    if language:
        return lists.stop_words(language)
    present = index.languages(host)
    least = _MINOR_LANGUAGE * sum(count for _, _, count in present)
    return frozenset[str]().union(*(lists.stop_words(code) for code, _, count in present if count >= least))


def languages(analyser: Analyser, host: str | None = None) -> list[dict[str, Any]]:
    """Each language's words, counted by paragraph, and the pages that have any; most words first."""
    found = open_index(analyser).languages(host_filter(host))
    return [{"language": code, "pages": pages, "words": count} for code, pages, count in found]
