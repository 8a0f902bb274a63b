"""How shards on one machine reach their coordinator, and each other's mail."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from msgspec import Struct

from gossamer.crawler.protocol import Job, Orders, Report
from gossamer.store.folder import CrawlFolder
from gossamer.store.reader import ShardReader
from gossamer.store.rows import Message

PREFIX = 4


class LocalLink:
    """Shards that share a folder read each other's committed mail from it."""

    def __init__(self, folder: CrawlFolder, exchange: Callable[[Report], Awaitable[Orders]]) -> None:
        self._folder, self._exchange = folder, exchange

    async def exchange(self, report: Report) -> Orders:
        return await self._exchange(report)

    async def mail(self, source: int, target: int, sequence: int) -> list[Message]:
        with ShardReader(self._folder, source) as sender:
            return sender.mail(target, sequence)


class Assignment(Struct, tag=True):
    job: Job
    shards: list[int]


class Reporting(Struct, tag=True):
    report: Report


class Ordering(Struct, tag=True):
    shard: int
    orders: Orders


class WorkerFailure(Struct, tag=True):
    text: str
    expected: bool  # a fault with a known remedy, which a restart would only meet again


_DECODER = msgspec.msgpack.Decoder(Assignment | Reporting | Ordering | WorkerFailure)


def pack(frame: Assignment | Reporting | Ordering | WorkerFailure) -> bytes:
    body = msgspec.msgpack.encode(frame)
    return len(body).to_bytes(PREFIX) + body


def unpack(body: bytes) -> Any:
    return _DECODER.decode(body)
