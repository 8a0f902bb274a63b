"""When each site's TLS certificate ends, as the crawl last saw it."""

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from gossamer.store.tables import ShardTables

if TYPE_CHECKING:
    from gossamer.store.writer import ShardWriter

_KEY = "certificate "  # and the origin, in a shard's key-value state


class Certificate(Struct, array_like=True):
    expires_at: float
    seen_at: float


def note_certificate(store: "ShardWriter", origin: str, expires_at: float) -> None:
    store.put(_KEY + origin, Certificate(expires_at, time.time()))


def stored_certificates(shard: ShardTables) -> Iterator[tuple[str, Certificate]]:
    for key, value in shard.db.execute("SELECT key, value FROM state WHERE key GLOB ? ORDER BY key", (f"{_KEY}*",)):
        yield key.removeprefix(_KEY), msgspec.json.decode(value, type=Certificate)
