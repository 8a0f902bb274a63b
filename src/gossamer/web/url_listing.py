"""What a sitemap or a feed lists."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import NamedTuple

from gossamer.web.urls import InvalidUrl, normalise

MAX_ENTRIES = 50_000  # the sitemap protocol's limit, applied to feeds too
_MAX_PROBLEMS = 20


class Entry(NamedTuple):
    url: str
    lastmod: str | None = None  # ISO 8601: a date, or a time in UTC


class UrlListing:
    """`kind` is sitemap, index, text, rss, atom or json; None if the document is none of them."""

    def __init__(self) -> None:
        self.kind: str | None = None
        self.pages: list[Entry] = []
        self.sitemaps: list[str] = []  # nested sitemaps, and further pages of a feed
        self.problems: list[str] = []
        self.is_full = False
        self._entries = 0
        self._seen: set[tuple[str, bool]] = set()

    def add(self, text: str, base: str, when: str = "", *, is_sitemap: bool = False) -> None:
        self._entries += 1
        if self._entries > MAX_ENTRIES:
            self.is_full = True
            return
        if not text:
            self.note(f"entry {self._entries} has no URL")
            return
        try:
            url = normalise(text, base)
        except InvalidUrl as error:
            self.note(f"entry {self._entries}: {text[:200]!r}: {error}")
            return
        if (url, is_sitemap) in self._seen:
            return
        self._seen.add((url, is_sitemap))
        if is_sitemap:
            self.sitemaps.append(url)
            return
        lastmod = iso_time(when) if when else None
        if when and not lastmod:
            self.note(f"entry {self._entries}: {when[:50]!r} is not a date")
        self.pages.append(Entry(url, lastmod))

    def note(self, problem: str) -> None:
        if len(self.problems) <= _MAX_PROBLEMS:
            self.problems.append(problem if len(self.problems) < _MAX_PROBLEMS else "more entries have problems")


def iso_time(text: str) -> str | None:
    """Read a W3C or RFC 822 time. One without a zone is taken as UTC."""
    with suppress(ValueError, OverflowError, IndexError, TypeError):
        if re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", text):
            return date.fromisoformat(f"{text}-01-01"[:10]).isoformat()
        if text[:4].isdigit():
            moment = datetime.fromisoformat(text.upper())
        else:
            from email.utils import parsedate_to_datetime

            moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="seconds")
    return None
