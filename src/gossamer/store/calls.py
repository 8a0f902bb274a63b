"""A scraper's calls: one for each request and handler. A call's row holds its items, so none can be there twice."""

from collections.abc import Iterator
from hashlib import sha1
from typing import TYPE_CHECKING, Final, NamedTuple

import msgspec
from msgspec import Struct

from gossamer.store.database import first
from gossamer.store.rows import Outcome
from gossamer.store.tables import ShardTables
from gossamer.web.keys import Key, parse_key

if TYPE_CHECKING:
    from gossamer.store.writer import ShardWriter

FIRST_HANDLER: Final = ""  # the name of the one that gets the seeds, whatever it is called
# A call waits for its request's answer, or is ready to be run on the stored one.
WAITING, READY, DONE, FAILED = range(4)


class Call(Struct, array_like=True, gc=False):
    generation: int  # each --offline begins a new one, and the calls of earlier ones count for nothing
    handler: str = FIRST_HANDLER
    data: bytes = b""
    again: bool = False
    body: bytes = b""
    headers: dict[str, str] = {}
    requested_url: str | None = None  # if it has been redirected

    @property
    def name(self) -> str:
        """What tells it from the other calls of its request."""
        return f"{self.handler} {sha1(self.data).hexdigest()}" if self.again and self.data else self.handler


class CallRow(NamedTuple):
    id: int
    url: int
    failed_before: bool
    call: Call


class Items(NamedTuple):
    """What one call gave."""

    url: str
    name: str
    lines: bytes  # of JSON


encode_call, decode_call = msgspec.msgpack.Encoder().encode, msgspec.msgpack.Decoder(Call).decode
_ADD = """
    INSERT INTO calls (url, name, generation, state, call, changed) VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET generation = ?3, state = ?4, call = ?5, changed = ?6, other_data = 0, failed_before = 0, count = 0, items = NULL
    WHERE generation < ?3"""


class CallTable:
    """The calls of the shard's present generation. It keeps the tally's counts true."""

    def __init__(self, store: "ShardWriter") -> None:
        assert store.tally.scraped
        self._store, self._db, self._tally = store, store.db, store.tally.scraped
        self.generation = self._tally.generation

    def add(self, url_id: int, call: Call, state: int) -> bool:
        """Says whether it is new."""
        row = (url_id, call.name, self.generation, state, encode_call(call), self._store.commit_number)
        return bool(self._db.execute(_ADD, row).rowcount)

    def note_other_data(self, url_id: int, url: str, call: Call) -> None:
        """Count it, if the call that came first had other data."""
        query = "SELECT id, call FROM calls WHERE url = ? AND name = ? AND NOT other_data"
        if (known := self._db.execute(query, (url_id, call.name)).fetchone()) and decode_call(
            known[1]
        ).data != call.data:
            self._change("other_data = 1", "id = ?", known[0])
            share = self._tally.other_data
            share.count, share.example = share.count + 1, share.example or url

    def of(self, url_id: int) -> list[CallRow]:
        return self._rows("url = ?", url_id)

    def ready(self, count: int) -> list[CallRow]:
        return self._rows(f"state = {READY} ORDER BY id LIMIT ?", count)

    def _rows(self, where: str, value: int) -> list[CallRow]:
        query = f"SELECT id, url, failed_before, call FROM calls WHERE generation = {self.generation} AND {where}"
        return [CallRow(row[0], row[1], row[2], decode_call(row[3])) for row in self._db.execute(query, (value,))]

    def finish(self, call_id: int, state: int, items: list[bytes]) -> None:
        values = (state, len(items), b"\n".join(items) or None, call_id)
        if self._change("state = ?, count = ?, items = ?", f"id = ? AND state < {DONE}", *values):
            self._tally.items += len(items)

    def make_ready(self, url_id: int) -> bool:
        return bool(self._change(f"state = {READY}", f"url = ? AND state = {WAITING}", url_id))

    def retry_failed(self) -> None:
        self._change(f"state = {READY}, failed_before = 1", f"state = {FAILED}")

    def has_failed(self, url_id: int) -> bool:
        query = f"SELECT 1 FROM calls WHERE url = ? AND generation = ? AND state = {FAILED}"
        return bool(first(self._db, query, url_id, self.generation))

    def take_back(self, url_id: int) -> None:
        """The answer that they were run on no longer stands."""
        query = "SELECT total(count) FROM calls WHERE url = ? AND generation = ?"
        self._tally.items -= int(first(self._db, query, url_id, self.generation))
        self._change(f"state = {WAITING}, count = 0, items = NULL", "url = ?", url_id)

    def unwanted(self) -> Iterator[int]:
        """Ids of the URLs that no call waits for, and that have no answer or an earlier handler's failure."""
        query = """
            SELECT id FROM urls WHERE id > ? AND (outcome IN ('queued', 'skipped') OR reason LIKE '["handler_failed"%')
            AND NOT EXISTS (SELECT 1 FROM calls WHERE url = urls.id AND generation = ?) ORDER BY id LIMIT 1000"""
        after = 0
        while found := self._db.execute(query, (after, self.generation)).fetchall():
            yield from (url_id for (url_id,) in found)
            after = found[-1][0]

    def _change(self, columns: str, where: str, *values: object) -> int:
        query = f"UPDATE calls SET changed = ?, {columns} WHERE generation = {self.generation} AND {where}"
        return self._db.execute(query, (self._store.commit_number, *values)).rowcount


def lacking_requests(shard: ShardTables) -> Iterator[Key]:
    return (parse_key(row.url) for row in shard.urls((Outcome.QUEUED,)))


def stored_items(shard: ShardTables, generation: int) -> Iterator[Items]:
    """In the order in which their requests were first yielded."""
    query = "SELECT u.url, name, items FROM calls c CROSS JOIN urls u ON u.id = c.url WHERE generation = ? AND count"
    return (Items(*row) for row in shard.db.execute(f"{query} ORDER BY c.id", (generation,)))
