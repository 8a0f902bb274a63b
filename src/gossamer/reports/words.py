"""Word counts over a crawl's text. They are kept on disk, so no vocabulary is too large."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from gossamer.analysis import words as lists
from gossamer.analysis.language import known_language
from gossamer.engine.offline import Offline
from gossamer.errors import UsageError
from gossamer.reports.text_index import UNKNOWN_LANGUAGE, host_filter, open_index
from gossamer.store.text_index import ANY, TextIndex

WORD_FIELDS = ("word", "count", "pages")
GROUPINGS = ("language", "host")
_MINOR_LANGUAGE = 0.02  # below this share of the words, a language's stop words would cost the others more than it


def words(
    offline: Offline,
    top: int | None = None,
    language: str | None = None,
    host: str | None = None,
    stop_words: bool = False,
    ignore: Iterable[str] = (),
    by: str | None = None,
    min_length: int = 1,
) -> Iterator[dict[str, Any]]:
    """Words, commonest first. `stop_words` leaves out function words; `by` counts each language or host apart."""
    if by is not None and by not in GROUPINGS:
        raise UsageError(f"Words can be counted by {' or '.join(GROUPINGS)}, not by {by!r}.")
    if top is not None and top < 0:
        raise UsageError(f"top must be 0 or more, not {top}.")
    only_language = language if language == UNKNOWN_LANGUAGE else known_language(language) if language else ANY
    only_host = host_filter(host)
    ignored = {
        word for entry in ([ignore] if isinstance(ignore, str) else ignore) for word in lists.fold(entry).split()
    }
    index = open_index(offline)
    scopes: Iterable[tuple[str, str]] = [(only_host, only_language)]
    if by == "language" and not only_language:
        scopes = [(only_host, code) for code, _, _ in index.languages(only_host)]
    elif by == "host" and not only_host:
        scopes = ((name, only_language) for name in index.hosts())

    def rows(name: str, code: str) -> Iterator[dict[str, Any]]:
        group = {by: name if by == "host" else code} if by else {}
        left_out = ignored | _stop_words(index, name, code) if stop_words else ignored
        for word, count, pages in index.words(name, code):
            if word not in left_out and len(word) >= min_length:
                yield {**group, "word": word, "count": count, "pages": pages}

    return (row for scope in scopes for row in islice(rows(*scope), top and min(top, 2**62)))


def _stop_words(index: TextIndex, host: str, language: str) -> frozenset[str]:
    if language:
        return lists.stop_words(language)
    present = index.languages(host)
    least = _MINOR_LANGUAGE * sum(count for _, _, count in present)
    return frozenset[str]().union(*(lists.stop_words(code) for code, _, count in present if count >= least))


def languages(offline: Offline, host: str | None = None) -> list[dict[str, Any]]:
    """Each language's words, counted by paragraph, and the pages that have any; most words first."""
    found = open_index(offline).languages(host_filter(host))
    return [{"language": code, "pages": pages, "words": count} for code, pages, count in found]
