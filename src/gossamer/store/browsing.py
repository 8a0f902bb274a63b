"""Filtered windows on a crawl's rows, quick enough to page through by hand."""

import heapq
import re
import unicodedata
from dataclasses import dataclass
from itertools import islice
from string import punctuation
from typing import Any, Literal
from urllib.parse import quote

from gossamer.store.database import first
from gossamer.store.reader import CrawlReader, Entry, ShardReader
from gossamer.store.rows import UNLINKED, HostRow, Outcome
from gossamer.store.tables import HOSTS

Order = Literal["fetched", "newest", "score", "size", "depth"]
_KEYS = {
    "fetched": "coalesce({fetched_at}, 9e999)",
    "newest": "-coalesce({fetched_at}, 0)",
    "score": "-coalesce({score}, 0)",
    "size": "-coalesce({size}, 0)",
    "depth": f"-({{depth}} % {UNLINKED})",
}
_SORTS = {"fetched": "id", "newest": "id DESC"}  # within a shard, captures' ids follow the clock and need no sorting
_ODD_CASES = {"σ": "ς", "ß": "ẞ", "i": "İ"}  # forms to which no change of case leads
_CAPTURED = ("title", "fetched_at", "score", "size")
_COLUMNS = {
    "captures": {name: name for name in _CAPTURED} | {"depth": "(SELECT depth FROM urls WHERE id = url_id)"},
    "urls": {name: f"(SELECT {name} FROM captures WHERE id = capture)" for name in _CAPTURED} | {"depth": "depth"},
}


@dataclass(frozen=True)
class UrlFilter:
    """Without an outcome, only pages match. The outcome "all" stands for every known URL."""

    text: str = ""  # in the URL, or in a page's title
    host: str = ""
    outcome: str = ""
    version: int | None = None  # of the spec
    order: Order = "fetched"

    @property
    def table(self) -> str:
        return "urls" if self.outcome else "captures"

    def conditions(self) -> tuple[str, list[Any]]:
        outcomes = list(Outcome) if self.outcome == "all" else [self.outcome] if self.outcome else []
        where = [f"+outcome IN ({', '.join('?' * len(outcomes))})" if outcomes else "page"]
        values: list[Any] = [*outcomes]
        for word in self.text.split()[:8]:
            patterns = _patterns(word)
            where.append("(" + " OR ".join(test.format_map(_COLUMNS[self.table]) for test, _ in patterns) + ")")
            values += [pattern for _, pattern in patterns]
        if self.host:
            where.append("(url >= ? AND url < ? OR url >= ? AND url < ?)")
            values += [f"{scheme}://{self.host}{edge}" for scheme in ("http", "https") for edge in "/0"]
        if self.version:
            where.append("spec = ?")
            values.append(self.version)
        if self.outcome in ("all", Outcome.INVALID, Outcome.OUT_OF_SCOPE):
            where.append("held(url, host)")
        return " AND ".join(where), values


def _patterns(word: str) -> list[tuple[str, str]]:
    """Tests, each with its pattern. LIKE ignores case only in ASCII, and a URL has other letters percent-encoded."""
    word = unicodedata.normalize("NFC", word)
    spellings = {word} if word.isascii() else {word, word.lower(), word.upper(), word.title(), word.capitalize()}
    encoded = {quote(each, punctuation, errors="replace") for each in spellings}
    tests = [("url LIKE ? ESCAPE '\\'", _containing(each)) for each in sorted(encoded)]
    if word.isascii():
        return [*tests, ("{title} LIKE ? ESCAPE '\\'", _containing(word))]
    return [*tests, ("{title} GLOB ?", f"*{''.join(map(_any_case, word))}*")]


def _containing(text: str) -> str:
    return "%" + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"


def _any_case(letter: str) -> str:
    forms = {letter, letter.upper(), letter.lower()[0], letter.upper().lower(), *_ODD_CASES.get(letter.lower()[0], "")}
    return letter if letter == "^" else f"[{''.join(form for form in forms if len(form) == 1)}]"


def matching_entries(reader: CrawlReader, wanted: UrlFilter, offset: int, limit: int) -> tuple[list[Entry], int]:
    """A window on the matches, and their number."""
    where, values = wanted.conditions()
    table, key = wanted.table, _KEYS[wanted.order].format_map(_COLUMNS[wanted.table])
    if wanted.outcome:
        query = f"SELECT {key}, ?, id FROM urls WHERE {where} ORDER BY 1, id"
    else:
        query = f"SELECT {key}, ?, url_id FROM captures WHERE {where} ORDER BY {_SORTS.get(wanted.order, '1, id')}"
    found, total = [], 0
    for shard in reader.shards:
        _define_held(reader, shard)
        found.append(shard.db.execute(f"{query} LIMIT ?", (shard.number, *values, offset + limit)).fetchall())
        if len(found[-1]) < offset + limit:
            total += len(found[-1])
        elif wanted == UrlFilter(order=wanted.order):
            total += shard.committed_tally().pages
        else:
            total += first(shard.db, f"SELECT count(*) FROM {table} WHERE {where}", *values)
    window = islice(heapq.merge(*found), offset, offset + limit)
    return [reader.shards[number].entry(reader.shards[number].url(url_id)) for _, number, url_id in window], total


def _define_held(reader: CrawlReader, shard: ShardReader) -> None:
    """Several shards can hold a URL that was never sent to its owner. It is listed once."""

    def held(url: str, host: int | None) -> bool:
        entry = reader.find(url) if host is None and len(reader.shards) > 1 else None
        return entry is None or entry.shard == shard.number

    shard.db.create_function("held", 2, held)


def busiest_hosts(
    reader: CrawlReader, text: str, offset: int, limit: int
) -> tuple[list[tuple[ShardReader, HostRow]], int]:
    """A window on the hosts whose name holds the text, most pages first, and their number."""
    where, found, total = "FROM hosts WHERE instr(name, ?)", list[tuple[int, str, int]](), 0
    for shard in reader.shards:
        query = f"SELECT -pages, name, ? {where} ORDER BY 1, 2 LIMIT ?"
        found += shard.db.execute(query, (shard.number, text, offset + limit))
        total += first(shard.db, f"SELECT count(*) {where}", text)
    places = ((reader.shards[number], name) for _, name, number in sorted(found)[offset : offset + limit])
    return [
        (shard, HostRow(*shard.db.execute(f"{HOSTS} WHERE name = ?", (name,)).fetchone())) for shard, name in places
    ], total


def head_of_queue(reader: CrawlReader, count: int) -> list[Entry]:
    """The queued URLs with the highest priority. Among equals, the hosts take turns."""
    found = []
    for shard in reader.shards:
        query = "SELECT id FROM hosts WHERE waiting IS NOT NULL ORDER BY waiting DESC LIMIT ?"
        for (host,) in shard.db.execute(query, (count,)).fetchall():
            head = enumerate(shard.queue_head(host, count))
            found += [(-priority, turn, url_id, shard.number) for turn, (url_id, priority) in head]
    best = heapq.nsmallest(count, found)
    return [Entry(number, reader.shards[number].url(url_id), None) for _, _, url_id, number in best]


def count_posts(reader: CrawlReader) -> int:
    return sum(first(shard.db, "SELECT count(*) FROM posts") for shard in reader.shards)
