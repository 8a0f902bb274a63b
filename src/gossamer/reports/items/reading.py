"""Stored items, and the table that they make together."""

import json
from collections.abc import Iterable, Iterator
from hashlib import sha1
from typing import Any

from gossamer.errors import UsageError
from gossamer.output.escaping import storable_text
from gossamer.output.rows import Row
from gossamer.store.calls import stored_items
from gossamer.store.reader import CrawlReader

MAX_COLUMNS = 1000
_EXACT_AS_FLOAT, _INT64 = 2**53, 2**63
Columns = dict[str, type]


def keyed_items(reader: CrawlReader, skipped: int = 0) -> Iterator[tuple[str, Row]]:
    """Each item, after a text that names its request, its handler and its place among what that yielded."""
    scraped = reader.tally().scraped
    for shard in reader.shards if scraped else ():
        assert scraped
        for url, name, lines in stored_items(shard, scraped.generation):
            if skipped >= (count := lines.count(b"\n") + 1):
                skipped -= count
                continue
            call = sha1(f"{url} {name}".encode()).hexdigest()[:24]
            items = json.loads(b"[%b]" % lines.replace(b"\n", b","))
            yield from ((f"{call}-{place}", item) for place, item in enumerate(items[skipped:], skipped + 1))
            skipped = 0


def columns_of(items: Iterable[Row]) -> Columns:
    """Every field, with the narrowest type that loses none of its values. Lists and mixtures are text."""
    kinds: dict[str, set[type]] = {}
    large: set[str] = set()
    for item in items:
        for name, value in item.items():
            kinds.setdefault(name, set()).add(kind := type(value))
            if kind is int and abs(value) > _EXACT_AS_FLOAT:
                large.add(name)
                kinds[name].add(int if abs(value) < _INT64 else str)
        if len(kinds) > MAX_COLUMNS:
            raise UsageError(f"The items have more than {MAX_COLUMNS:,} different fields. Write them as JSON lines.")
    return {name: _common(found - {type(None)}, name in large) for name, found in kinds.items()}


def _common(kinds: set[type], is_large: bool) -> type:
    if kinds == {int, float} and not is_large:
        return float
    return kinds.pop() if kinds in ({int}, {float}, {bool}) else str


def typed(item: Row, columns: Columns) -> Row:
    return {name: _as(kind, item.get(name)) for name, kind in columns.items()}


def _as(kind: type, value: Any) -> Any:
    if value is None or kind is not str:
        return value if value is None else kind(value)
    return storable_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
