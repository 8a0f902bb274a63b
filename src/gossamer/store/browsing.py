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
_KEYS = {"fetched": "fetched_at", "newest": "-fetched_at", "score": "-score", "size": "-size"}
_SORTS = {"fetched": "id", "newest": "id DESC"}  # within a shard, ids follow the clock and need no sorting
_DEEPEST = f"-(depth % {UNLINKED})"
_CAPTURED = "+capture IN (SELECT id FROM captures WHERE {})"  # two scans take a third of the time of a join
_ODD_CASES = {"σ": "ς", "ß": "ẞ", "i": "İ"}  # forms to which no change of case leads


@dataclass(frozen=True)
class UrlFilter:
    """Without an outcome, only pages match. The outcome "all" stands for every known URL."""

    text: str = ""  # in the URL, or in a page's title
    host: str = ""
    outcome: str = ""
    version: int | None = None  # of the spec
    order: Order = "fetched"

    def conditions(self) -> tuple[str, list[Any]]:
        outcomes = list(Outcome) if self.outcome == "all" else [self.outcome] if self.outcome else []
        where = [f"+outcome IN ({', '.join('?' * len(outcomes))})" if outcomes else "page"]
        values: list[Any] = [*outcomes]
        for word in unicodedata.normalize("NFC", self.text).split()[:8]:
            in_url, (title_test, in_title) = _url_patterns(word), _title_test(word)
            tests = [
                *["url LIKE ? ESCAPE '\\'"] * len(in_url),
                _CAPTURED.format(title_test) if outcomes else title_test,
            ]
            where.append(f"({' OR '.join(tests)})")
            values += [*in_url, in_title]
        if self.host:
            where.append("(url >= ? AND url < ? OR url >= ? AND url < ?)")
            values += [f"{scheme}://{self.host}{edge}" for scheme in ("http", "https") for edge in "/0"]
        if self.version:
            where.append("spec = ?")
            values.append(self.version)
        if self.outcome in ("all", Outcome.INVALID, Outcome.OUT_OF_SCOPE):
            where.append("(host NOT NULL OR held(url))")
        return " AND ".join(where), values


def _url_patterns(word: str) -> list[str]:
    """LIKE ignores case only in ASCII, and a URL has other letters percent-encoded."""
    spellings = {word} if word.isascii() else {word, word.lower(), word.upper(), word.title(), word.capitalize()}
    return [_containing(quote(each, punctuation, errors="replace")) for each in spellings]


def _title_test(word: str) -> tuple[str, str]:
    if word.isascii():
        return "title LIKE ? ESCAPE '\\'", _containing(word)
    return "title GLOB ?", f"*{''.join(map(_any_case, word))}*"


def _containing(text: str) -> str:
    return "%" + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"


def _any_case(letter: str) -> str:
    forms = {letter, letter.upper(), letter.lower()[0], letter.upper().lower(), *_ODD_CASES.get(letter.lower()[0], "")}
    return letter if letter == "^" else f"[{''.join(form for form in forms if len(form) == 1)}]"


def _first_matches(wanted: UrlFilter, where: str) -> list[str]:
    """Queries for the sort key, the shard and the id of so many URLs. Their rows, one after another, are in order."""
    if wanted.order == "depth":
        where = where if wanted.outcome else _CAPTURED.format(where)
        return [f"SELECT {_DEEPEST}, ?, id FROM urls WHERE {where} ORDER BY 1, id LIMIT ?"]
    key, order = _KEYS[wanted.order], _SORTS.get(wanted.order, "1, id")
    captures = f"SELECT coalesce({key}, 0), ?, url_id FROM captures WHERE"
    if not wanted.outcome:
        return [f"{captures} {where} ORDER BY {order} LIMIT ?"]
    theirs = f"SELECT capture FROM urls WHERE capture NOT NULL AND {where}"
    if wanted.order in _SORTS:  # the limit can then apply before any capture is read
        fetched = f"{captures} id IN ({theirs} ORDER BY {order.replace('id', 'capture')} LIMIT ?) ORDER BY {order}"
    else:  # sorted first, so that the look at their URLs can stop at the limit
        ordered = f"SELECT coalesce({key}, 0) AS key, id AS own, url_id FROM captures ORDER BY 1, 2 LIMIT -1"
        is_current = f"EXISTS (SELECT 1 FROM urls WHERE id = url_id AND capture = own AND {where})"
        fetched = f"SELECT key, ?, url_id FROM ({ordered}) WHERE {is_current} LIMIT ?"
    return [fetched, f"SELECT 9e999, ?, id FROM urls WHERE capture IS NULL AND {where} ORDER BY id LIMIT ?"]


def matching_entries(reader: CrawlReader, wanted: UrlFilter, offset: int, limit: int) -> tuple[list[Entry], int]:
    """A window on the matches, and their number."""
    where, values = wanted.conditions()
    table, found, total = "urls" if wanted.outcome else "captures", [], 0
    for shard in reader.shards:
        _define_held(reader, shard)
        own, given, count = where, values, None
        if wanted.text and wanted.outcome:  # a search of addresses and titles is too slow to be made twice
            search = f"SELECT json_group_array(id), count(*) FROM urls WHERE {where}"
            ids, count = shard.db.execute(search, values).fetchone()
            own, given = "id IN (SELECT value FROM json_each(?))", [ids]
        queries = _first_matches(wanted, own)
        rows = (row for query in queries for row in shard.db.execute(query, (shard.number, *given, offset + limit)))
        found.append(list(islice(rows, offset + limit)))
        if count is not None or len(found[-1]) < offset + limit:
            total += count or len(found[-1])
        elif wanted == UrlFilter(order=wanted.order):
            total += shard.committed_tally().pages
        else:
            total += first(shard.db, f"SELECT count(*) FROM {table} WHERE {where}", *values)
    window = islice(heapq.merge(*found), offset, offset + limit)
    return [reader.shards[number].entry(reader.shards[number].url(url_id)) for _, number, url_id in window], total


def _define_held(reader: CrawlReader, shard: ShardReader) -> None:
    """Several shards can hold a URL that was never sent to its owner. It is listed once."""

    def held(url: str) -> bool:
        entry = reader.find(url) if len(reader.shards) > 1 else None
        return entry is None or entry.shard == shard.number

    shard.db.create_function("held", 1, held)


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
