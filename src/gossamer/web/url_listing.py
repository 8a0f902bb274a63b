"""What a sitemap or a feed lists."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import NamedTuple

import msgspec

from gossamer.web.routes import page_url
from gossamer.web.urls import InvalidUrl

MAX_SITEMAP_BYTES = 50 * 1024 * 1024  # after decompression, as the protocol says
BYTES_PER_ENTRY = 100  # many sites list more than the protocol's 50,000 entries, so their number follows the bytes
_MAX_PROBLEMS = 20
_BATCH = 10_000


class Entry(NamedTuple):
    url: str
    lastmod: str | None = None  # ISO 8601: a date, or a time in UTC


class Entries:
    """Entries in their order, held in compressed batches. A URL is in a batch once, but may be in several."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self._latest: dict[str, str | None] = {}

    def add(self, url: str, lastmod: str | None = None) -> None:
        self._latest.setdefault(url, lastmod)
        if len(self._latest) == _BATCH:
            self._packed.append(zlib.compress(msgspec.msgpack.encode(self._latest), 1))
            self._latest = {}

    def __len__(self) -> int:
        return len(self._packed) * _BATCH + len(self._latest)

    def __iter__(self) -> Iterator[Entry]:
        for batch in self._packed:
            yield from map(Entry._make, msgspec.msgpack.decode(zlib.decompress(batch)).items())
        yield from map(Entry._make, self._latest.items())


class UrlListing:
    """`kind` is sitemap, index, text, llms, rss, atom or json; None if the document is none of them."""

    def __init__(self, most_entries: int) -> None:
        self.kind: str | None = None
        self.pages = Entries()
        self.alternates = Entries()  # the pages' translations and other versions
        self.problems: list[str] = []
        self.is_full = False  # a limit of ours ended it
        self.is_cut = False  # it broke off by itself
        self.most_entries = most_entries
        self._sitemaps: dict[str, None] = {}
        self._entries = 0

    @property
    def sitemaps(self) -> list[str]:
        """Nested sitemaps, and further pages of a feed."""
        return list(self._sitemaps)

    @property
    def has_room(self) -> bool:
        return self._entries <= self.most_entries

    def add(self, text: str, base: str, when: str = "", *, is_sitemap: bool = False) -> None:
        self._entries += 1
        if not self.has_room:
            self.fill_up(f"{self.most_entries:,} entries")
        elif not text:
            self.note(f"entry {self._entries} has no URL")
        elif (url := self._url(text, base)) and is_sitemap:
            self._sitemaps[url] = None
        elif url:
            lastmod = iso_time(when) if when else None
            if when and not lastmod:
                self.note(f"entry {self._entries}: {when[:50]!r} is not a date")
            self.pages.add(url, lastmod)

    def add_alternate(self, text: str, base: str) -> None:
        """Another URL of the latest entry."""
        if len(self.alternates) >= self.most_entries:
            self.fill_up(f"{self.most_entries:,} alternates")
        elif text and self.has_room and (url := self._url(text, base)):
            self.alternates.add(url)

    def _url(self, text: str, base: str) -> str | None:
        try:
            return page_url(text, base)
        except InvalidUrl as error:
            self.note(f"entry {self._entries}: {text[:200]!r}: {error}")
            return None

    def fill_up(self, amount: str) -> None:
        if not self.is_full:
            self.is_full = True
            self.problems.insert(0, f"only the first {amount} were read")

    def break_off(self, problem: str) -> None:
        if not (self.is_cut or self.is_full):
            self.is_cut = True
            self.problems.insert(0, problem)

    def note(self, problem: str) -> None:
        if len(self.problems) <= _MAX_PROBLEMS:
            self.problems.append(problem if len(self.problems) < _MAX_PROBLEMS else "more entries have problems")


def latest_meaning(lastmod: str) -> float:
    """The last moment that an entry's date can mean, in any time zone. A bare month or year reads as its first day."""
    start = datetime.fromisoformat(lastmod).replace(tzinfo=UTC).timestamp()
    if "T" in lastmod:
        return start + 60
    days = 366 if lastmod.endswith("-01-01") else 31 if lastmod.endswith("-01") else 1
    return start + (days + 0.5) * 86_400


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
